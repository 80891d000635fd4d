"""The formats whose pixels Pillow decodes, unless they have more than 8 bits."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from pillow_nncodec.cli.convert.formats.trailers import after_pixels
from pillow_nncodec.cli.convert.frame import COLOURS, Frame
from pillow_nncodec.cli.convert.settings import extra, refusal
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.cli.convert.targets import register_heif
from pillow_nncodec.foreign import boxes, exif, gif, jpeg, photoshop, webp
from pillow_nncodec.foreign.items import UNREADABLE, Items, add_resolution
from pillow_nncodec.picture import Colour

_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis")
_TO_BACKGROUND = 2  # a GIF's disposal method
_GIF_SHORTEST = 20  # milliseconds; browsers show a frame with a shorter delay for 100


def read_jpeg(source: Source) -> Iterator[Frame]:
    views = jpeg.split(source.data)
    for number, (pixels, items) in enumerate(views, 1):
        yield Frame.of_image(source.loaded(source.opened(pixels)), items, more=number < len(views), is_lossy=True)


def read(source: Source) -> Iterator[Frame]:
    if source.start[4:8] == b"ftyp" and not register_heif() and source.start[8:12] in _HEIF_BRANDS:
        raise ValueError("HEIC needs pillow-heif: pip install pillow-heif")
    image = source.opened(source.data)
    items, bits, is_lossy = _inventory(image, source)
    count = 1 if image.format == "PSD" else getattr(image, "n_frames", 1)
    if count == 1:
        items.pop("loop", None)
    for number in range(count):
        if count > 1:
            image.seek(number)
        if image.format == "HEIF" and count > 1:  # its images are pages, each with its own
            items = _inventory(image, source)[0]
        fields: dict[str, Any] = {"more": number + 1 < count, "is_lossy": is_lossy}
        if bits > 8 and (samples := _deep_samples(image, number, count, source)) is not None:
            peak = {"peak": b"%d" % ((1 << bits) - 1)} if bits < 16 and samples.dtype.kind == "u" else {}
            colour = COLOURS[np.atleast_3d(samples).shape[2]] if image.mode != "CMYK" else Colour.CMYK
            frame = Frame.of_samples(samples, colour, {**items, **peak}, **fields)
        else:
            source.loaded(image)
            shown = _full_range(image, bits) if bits < 8 else image.copy() if count > 1 else image
            frame = Frame.of_image(shown, items | after_pixels(image, source), **fields)
        if image.format == "GIF":
            _dispose_as_browsers_do(image)
        if image.format == "AVIF" and bits > 8 and count > 1:
            image.load()  # only then is the duration known
        frame.duration = image.info.get("duration") if count > 1 else None
        yield _as_played(frame, number) if image.format == "GIF" else frame


def _full_range(image: Image.Image, bits: int) -> Image.Image:
    """Pillow only shifts a JPEG 2000's few bits, which leaves white grey."""
    if image.format != "JPEG2000" or image.mode.startswith("P"):
        return image
    return image.point(lambda level: round((level >> 8 - bits) * 255 / ((1 << bits) - 1)))


def _dispose_as_browsers_do(gif: Any) -> None:
    """Pillow restores an opaque background where the frame has no transparent index of its own."""
    if gif.mode == "RGBA" and gif.disposal_method == _TO_BACKGROUND and gif.dispose:
        gif.dispose = Image.new("RGBA", gif.dispose.size).im


def _as_played(frame: Frame, number: int) -> Frame:
    """Pillow gives a GIF's first frame a palette and the rest none, and only like frames can share context."""
    assert isinstance(frame.pixels, Image.Image)
    frame.pixels.info["lossless"] = True
    if (frame.more or number) and (frame.duration or 0) < _GIF_SHORTEST:
        frame.items["storage/gif delay"] = b""
    return frame.expanded() if frame.more and frame.pixels.mode == "P" else frame


def _inventory(image: ImageFile.ImageFile, source: Source) -> tuple[Items, int, bool]:
    """The items, the bits of a sample, and whether the coding is lossy."""
    data, info = source.data, image.info
    if image.format == "GIF":
        return gif.split(data), 8, False
    if image.format == "WEBP":
        items, is_lossless = webp.split(data)
        return items | {"loop": info.get("loop", 1)}, 8, not is_lossless
    items, bits = {}, 8
    if image.format in ("AVIF", "HEIF"):
        items, bits = boxes.split(data)
        bits = info.get("bit_depth", bits)
        if info.get("icc_profile"):  # in these formats it overrides the code points
            items.pop("cicp", None)
        exif.read_resolution(exif.tags_of(info.get("exif")), items)
    elif image.format == "JPEG2000":
        items, bits = boxes.split_jp2(data)
        if info.get("comment", b"").startswith(b"Created by"):  # the encoder's own
            del info["comment"]
    elif image.format == "SGI":
        bits = 8 * data[3]
    elif image.format == "PSD":
        resources = (
            b"8BIM%b\0\0%b%b" % (kind.to_bytes(2), len(body).to_bytes(4), body + bytes(len(body) % 2))
            for kind, _, body in getattr(image, "resources", ())
            if kind != 1039
        )
        photoshop.split(b"".join(resources), items)
        items |= {"layers": UNREADABLE} if getattr(image, "layers", ()) else {}
        if int.from_bytes(data[12:14]) > len(image.getbands()):
            items["alpha or spot channels"] = UNREADABLE
    elif image.format == "BMP":
        items = _of_bmp(data)
    elif len(info.get("sizes", ())) > 1:
        items["icon sizes"] = data if image.format == "ICO" else UNREADABLE
        source.log.note("the picture is the icon's largest size")
    found = {**info, "comment": info.get("comment") or info.get("id_section")}
    for name in ("icc_profile", "exif", "xmp", "comment"):
        if isinstance(value := found.get(name), bytes | str) and value:
            items[name] = value.encode() if isinstance(value, str) else value
    with suppress(TypeError, ValueError):
        add_resolution(items, *map(float, info.get("dpi", ())), units_per_inch=1)  # type: ignore[misc]
    return items, bits, image.format in ("AVIF", "HEIF")


def _of_bmp(data: bytes) -> Items:
    def number(at: int) -> int:
        return int.from_bytes(data[at : at + 4], "little")

    items, end = Items(), number(2)
    if number(14) >= 56 and data[28:34] == b"\x10\0\3\0\0\0" and number(66):  # a mask in 16 bits
        items["alpha"] = UNREADABLE
    if number(14) >= 124 and data[70:74] == b"DEBM":
        items["icc_profile"] = data[14 + number(126) :][: number(130)]
    return items | ({"trailer": data[end:]} if number(10) + number(34) <= end and number(34) and data[end:] else {})


def _deep_samples(image: Image.Image, number: int, count: int, source: Source) -> NDArray[Any] | None:
    """None where 8 bits are all that can be read, and the user accepts that."""
    if image.format == "SGI":
        if "depth" not in source.settings.drop:
            raise refusal("has more than 8 bits a sample, and Pillow reads only 8 from this kind of file", "depth")
        source.log.loss("samples were reduced to 8 bits")
        return None
    source.guard.admit(image.width * image.height, 4 * len(image.getbands()))
    if image.format == "HEIF":
        file = extra("pillow_heif", "HEIC").open_heif(source.data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        return np.array(file[number])
    codecs = extra("imagecodecs", f"{image.format} of more than 8 bits")
    if image.format == "AVIF":
        return np.asarray(codecs.avif_decode(source.data, index=number if count > 1 else None))
    return np.asarray(codecs.jpeg2k_decode(source.data, planar=False))
