"""The formats that Pillow writes, or imagecodecs where the samples are deep. Each then gets the items that it holds."""

import io
import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from pillow_nncodec.cli.convert.fitting import gif_frames
from pillow_nncodec.cli.convert.formats.raw import write_netpbm
from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import Log, Settings, extra
from pillow_nncodec.cli.convert.targets import METADATA, target_of
from pillow_nncodec.foreign import boxes, exif, gif, jpeg, png, webp
from pillow_nncodec.foreign.items import Items

_DEFAULT_DURATION = 100  # milliseconds, for pages that become an animation; browsers give a delay of 0 as much
_TICKS = {"GIF": (10, 2), "WEBP": (1, 0), "AVIF": (1, 1)}  # milliseconds in a tick, and the fewest that play right
_LONGEST = {"GIF": 10 * 0xFFFF, "PNG": 1000 * 0xFFFF, "WEBP": 0xFFFFFF}  # milliseconds of one frame
_LARGEST_ICON = 256
_FINE_QUALITY = 90  # from here on, JPEG keeps colour at full resolution


def write(frames: Sequence[Frame], settings: Settings, log: Log) -> bytes:
    """The frames fit the format. All share the first one's items, except in MPO."""
    format, first, items = settings.format, frames[0], frames[0].items
    options = {name: settings.keywords[name] for name in ("quality", "lossless", "kmax") if name in settings.keywords}
    options |= {"quality": round(options["quality"])} if "quality" in options else {}
    if format in ("JPEG", "MPO"):
        options.setdefault("quality", _FINE_QUALITY if first.is_lossy else 95)
        options["subsampling"] = "4:4:4" if options["quality"] >= _FINE_QUALITY else -1
        main, *views = (_saved([frame], "JPEG", settings, options, log) for frame in frames)
        return jpeg.join(main, items, [jpeg.join(view, f.items) for view, f in zip(views, frames[1:], strict=True)])
    if format == "PPM" and first.samples.dtype.kind == "u":
        return write_netpbm(first)
    if format == "AVIF" and len(frames) == 1:
        is_plain = first.image and "lossless" not in options
        return boxes.join_still(
            _saved(frames, format, settings, options, log) if is_plain else _avif(first, options, log), items
        )
    if not first.image and format == "JPEG2000":
        return boxes.join_jp2(_jpeg_2000(first, settings), items)
    if not first.image and format == "PNG":
        return png.join(_deep_png(first), items)
    if format == "AVIF":
        if "lossless" in options:
            raise ValueError("--lossless cannot write an animated AVIF; PNG, WebP and CPN hold one exactly")
        exif.absorb(items, resolution=True, comment=True)
    if format not in ("PNG", "WEBP", "GIF"):
        options |= {name: items.pop(name) for name in METADATA if name in items and name in target_of(format).passed}
    data = _saved(frames, format, settings, options, log)
    if format == "WEBP":
        return webp.join(data, items, first.size, first.is_transparent or any(f.is_transparent for f in frames[1:]))
    joiners = {"PNG": png.join, "GIF": gif.join, "AVIF": boxes.join_sequence, "JPEG2000": boxes.join_jp2}
    return joiners[format](data, items) if format in joiners else data


def _saved(frames: Sequence[Frame], format: str, settings: Settings, options: dict[str, Any], log: Log) -> bytes:
    images = [frame.image or Image.fromarray(frame.samples.reshape(frame.size[::-1])) for frame in frames]
    items, target = frames[0].items, target_of(format)
    # The writers take some settings from `info`, where an opened file also keeps its own state.
    images = [image.copy() if isinstance(image, ImageFile.ImageFile) else image for image in images]
    for image in images:
        image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    is_animated = len(frames) > 1 and target.frames == "animation"
    if is_animated:
        shown, durations = _timing(frames, format, log)
        images = [images[number] for number in shown]
        options = {**options, "duration": durations if len(images) > 1 else durations[0]}
        plays = items.get("loop", 1) if format == "AVIF" else items.pop("loop", 1)  # with no count, it plays once
        options["loop"] = (
            gif.repeats(plays) if format == "GIF" else min(plays, 0x7FFFFFFF if format == "PNG" else 0xFFFF)
        )
    count = len(images)
    if format == "GIF":
        is_transparent = any(image.has_transparency_data for image in images)
        images = gif_frames(images, log)
        if any(image.has_transparency_data for image in images):  # a frame either clears the one before, or adds to it
            options = {**options, "disposal": 2 if is_transparent else 1, "optimize": False}
    log.is_exact &= "lossless" in options or "quality" not in target.keywords
    options = {**options, **_special(images, items, format, options, log)}
    file = io.BytesIO()
    file.name = f"image{settings.extension}"  # JPEG 2000 picks its container by this
    images[0].save(file, format, save_all=len(images) > 1, **{"append_images": images[1:], **options})
    if is_animated and getattr(Image.open(file), "n_frames", 1) < count + options.get("default_image", 0):
        log.is_retimed = True
        log.note("repeated frames were merged, and their durations added")
    return file.getvalue()


def _timing(frames: Sequence[Frame], format: str, log: Log) -> tuple[list[int], list[float]]:
    """The frames to show, and for how long. Their ends are rounded, so that no error adds up."""
    durations = [_DEFAULT_DURATION if frame.duration is None else frame.duration for frame in frames]
    if max(durations) > (longest := _LONGEST.get(format, math.inf)):
        raise ValueError(f"a frame lasts {max(durations) / 1000:,g} s, and {format} holds up to {longest // 1000:,} s")
    if format == "PNG" and (rounded := list(map(_as_apng_holds, durations))) != durations:
        log.is_retimed, durations = True, rounded
        log.note("long durations were rounded, as PNG holds them")
    if format not in _TICKS or (format == "GIF" and any("storage/gif delay" in frame.items for frame in frames)):
        return list(range(len(frames))), durations
    tick, fewest = _TICKS[format]
    shown, ticks, now = list[int](), list[int](), 0
    for number, end in enumerate(accumulate(time or _DEFAULT_DURATION * bool(fewest) for time in durations)):
        length = int(end / tick + 0.5) - now
        if length >= fewest or (number == len(frames) - 1 and (length or not shown)):
            shown.append(number)
            ticks.append(max(length, fewest))
            now += length
    if len(shown) < len(frames):
        log.is_retimed = True
        log.loss(
            f"{len(frames) - len(shown)} frames were skipped, as {format} plays none shorter than {tick * fewest} ms"
        )
    return shown, [tick * length for length in ticks]


def _as_apng_holds(duration: float) -> float:
    """It is a fraction of a second, whose numerator has 16 bits."""
    if Fraction(duration / 1000).limit_denominator(0xFFFF).numerator <= 0xFFFF:
        return duration
    ticks = int(0xFFFF * 1000 / duration)  # in a second
    return round(duration * ticks / 1000) * 1000 / ticks


def _special(images: list[Image.Image], items: Items, format: str, options: dict[str, Any], log: Log) -> dict[str, Any]:
    """Where a writer's own default would lose something."""
    size = images[0].size
    if format == "WEBP":
        return {"exact": "lossless" in options}
    if format == "GIF" and len(images) == 1:  # or the palette's entries would get other numbers
        return {"optimize": False}
    hidden = Image.open(io.BytesIO(items["hidden picture"])) if "hidden picture" in items else None
    if format == "PNG" and len(images) > 1 and hidden and hidden.size == size:
        del items["hidden picture"]
        images.insert(0, hidden.convert(images[0].mode))
        images[0].info = {}
        return {"default_image": True}
    if format == "ICO" and max(size) <= _LARGEST_ICON:
        icon = Image.open(io.BytesIO(items.pop("icon sizes")), formats=["ICO"]) if "icon sizes" in items else None
        others = [icon.ico.getimage(own) for own in icon.info["sizes"] - {size}] if icon else []  # type: ignore[attr-defined]
        return {"sizes": [size, *(other.size for other in others)], "append_images": others}
    if format in ("ICO", "ICNS"):
        log.loss(f"the picture was scaled to {format}'s icon sizes")
    return {}


def _deep_png(frame: Frame) -> bytes:
    samples = np.atleast_3d(frame.samples)
    if samples.shape[2] == 1:
        Image.fromarray(samples[:, :, 0]).save(file := io.BytesIO(), "PNG")
        data = file.getvalue()
    else:
        data = extra("imagecodecs", "16-bit colour PNG").png_encode(np.ascontiguousarray(samples))
    header, *rest = png.chunks_of(data)[0]
    return png.file_of([header, *([(b"tRNS", np.array(frame.key, ">u2").tobytes())] if frame.key else []), *rest])


def _avif(frame: Frame, options: dict[str, Any], log: Log) -> bytes:
    """Deep samples are coded without loss unless a quality is given."""
    codecs, bits = extra("imagecodecs", "lossless or deep AVIF"), frame.white.bit_length()
    frame.items.pop("peak", None)
    level = options.get("quality", 100)
    log.is_exact &= level == 100
    primaries, transfer = frame.items.get("cicp", (2, 2) if "icc_profile" in frame.items else (1, 13))[:2]
    named = {"bitspersample": bits, "pixelformat": "444", "primaries": primaries, "transfer": transfer}
    return bytes(codecs.avif_encode(np.ascontiguousarray(frame.samples), level, speed=6, **named))


def _jpeg_2000(frame: Frame, settings: Settings) -> bytes:
    codecs, bits = extra("imagecodecs", "JPEG 2000 of more than 8 bits"), None
    if (white := frame.white) & white + 1 == 0 and frame.items.pop("peak", None):
        bits = white.bit_length()
    container = "j2k" if settings.extension == ".j2k" else "jp2"
    samples = np.ascontiguousarray(frame.samples)
    return bytes(
        codecs.jpeg2k_encode(samples, 0, codecformat=container, planar=False, bitspersample=bits, reversible=True)
    )
