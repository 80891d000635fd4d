"""What each format that Pillow writes can hold. Most of its writers drop the rest without a word."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, AUTO
from pillow_nncodec.cli.files import OUR_EXTENSIONS
from pillow_nncodec.cli.files import extension as extension_of
from pillow_nncodec.signatures import SIGNATURES

METADATA = ("icc_profile", "dpi", "exif", "xmp", "comment")
_TIMING = ("duration", "loop")


class Target(NamedTuple):
    modes: tuple[str, ...] = ("1", "L", "RGB")  # of 8 bits
    keywords: tuple[str, ...] = ()  # the options of `convert` that apply; with "exif", viewers turn the picture
    frames: Literal["animation", "pages"] | None = None  # pages may differ in size and mode
    passed: tuple[str, ...] = ()  # the items that Pillow's writer is given
    largest: int = (1 << 31) - 1  # side


_JPEG = Target(("L", "RGB", "CMYK"), ("quality", *METADATA), largest=65500)
_BLOCKS = ("icc_profile", "exif", "xmp")
_TARGETS = {
    "PNG": Target(("1", "L", "LA", "P", "RGB", "RGBA"), ("lossless", *METADATA, *_TIMING), "animation"),
    "TIFF": Target((), ("lossless", "nodata", *METADATA), "pages"),
    "JPEG": _JPEG,
    "MPO": _JPEG._replace(frames="pages"),
    "WEBP": Target(("RGB", "RGBA"), ("quality", "lossless", "kmax", *METADATA, *_TIMING), "animation", largest=16383),
    "AVIF": Target(("L", "RGB", "RGBA"), ("quality", "lossless", *METADATA, *_TIMING), "animation", _BLOCKS, 32768),
    "HEIF": Target(("L", "RGB", "RGBA"), ("quality", *_BLOCKS), passed=_BLOCKS, largest=16384),
    "GIF": Target(("L", "P", "RGB", "RGBA"), ("comment", "xmp", *_TIMING), "animation", largest=65535),
    "JPEG2000": Target(("L", "LA", "RGB", "RGBA", "CMYK"), ("lossless", "comment"), passed=("comment",)),
    "PDF": Target(("1", "L", "P", "RGB", "CMYK"), ("quality", "dpi"), "pages", ("dpi",), 65500),
    "BMP": Target(("1", "L", "P", "RGB"), ("lossless", "dpi"), passed=("dpi",)),
    "PPM": Target(("1", "L", "RGB"), ("lossless",)),
    "TGA": Target(("L", "LA", "P", "RGB", "RGBA"), ("lossless",), largest=65535),
    "PCX": Target(("1", "L", "P", "RGB"), ("lossless",), largest=65534),
    "SGI": Target(("RGB", "RGBA"), ("lossless",), largest=65535),
    **dict.fromkeys(("QOI", "DDS"), Target(("RGB", "RGBA"), ("lossless",))),
    **dict.fromkeys(("ICO", "ICNS"), Target(("RGB", "RGBA"))),
    ARRAY_FORMAT: Target(keywords=("lossless",)),
}
_UNREAD_IMAGES = re.compile(
    r"arw|cr[23w]|czi|dcm|dng|[ew]mf|eps|exr|hdr|jx[lr]|lif|lsm|nd2|[np]ef|nii|nrw|orf|pdf|psb|ra[fw]|rw2|srw"
    r"|stk|sv[gs]|xcf"
)
_HEIF_EXTENSIONS = (".heic", ".heif", ".hif")
# Pillow knows these by their headers only, or hands them to another program.
_NOT_IMAGES = ("BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PDF", "WMF")


def target_of(format: str) -> Target:
    return _TARGETS.get(format, Target())


def is_readable(format: str) -> bool:
    return format not in (*_NOT_IMAGES, "PALM")


@cache
def register_heif() -> bool:
    """Whether pillow-heif is installed."""
    try:
        import_module("pillow_heif").register_heif_opener()
    except ImportError:
        return False
    return True


def format_of(extension: str) -> str | None:
    """The format that is written under this extension, if any is."""
    if own := {**OUR_EXTENSIONS, ".npy": ARRAY_FORMAT}.get(extension):
        return own
    from PIL import Image

    if extension in _HEIF_EXTENSIONS:
        register_heif()
    format = Image.registered_extensions().get(extension)
    return format if format in Image.SAVE else None


def readable_extensions() -> set[str]:
    from PIL import Image

    return {".npy", *_HEIF_EXTENSIONS} | {
        key for key, format in Image.registered_extensions().items() if format not in _NOT_IMAGES
    }


def looks_like_image(path: str) -> bool:
    """By an extension that nothing here reads, or by its first bytes."""
    from PIL import Image

    if _UNREAD_IMAGES.fullmatch(extension_of(path)[1:]):
        return True
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(16)
        with suppress(Exception):  # on a short file, Pillow's tests raise several kinds
            return any(accept(start) is True for name, (_, accept) in Image.OPEN.items() if accept and name in _TARGETS)
    return False


def check_keywords(format: str, keywords: Mapping[str, Any]) -> None:
    """Raises ValueError for a bad value, and for an option that the format would ignore."""
    from pillow_nncodec.options import checked, parse_options

    if format == AUTO:
        for own in SIGNATURES:
            check_keywords(own, keywords)
        return
    if format in SIGNATURES:
        from pillow_nncodec.plugin.previews import check_preview

        check_preview(keywords.get("preview"), format, parse_options(format, keywords))
        return
    for name in keywords.keys() - {"threads", "image_axes", *target_of(format).keywords}:
        raise ValueError(f"--{name.replace('_', '-')} does not apply to {format}")
    for name in keywords.keys() & {"kmax", "nodata"}:
        checked(name, keywords[name])
    if "quality" in keywords:
        checked("quality", keywords["quality"])
        if "lossless" in keywords:
            raise ValueError("quality and lossless contradict each other: give one of them")
