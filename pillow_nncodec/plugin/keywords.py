"""The keywords of `save` that concern metadata and timing, and what an image passes on without them."""

import struct
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from PIL import ExifTags, Image

from pillow_nncodec.container.metadata import Metadata
from pillow_nncodec.picture import Colour

_ICC_SPACES = {Colour.BILEVEL: b"GRAY", Colour.GREY: b"GRAY", Colour.GREY_ALPHA: b"GRAY", Colour.CMYK: b"CMYK"}
_DPI_RANGE = (1e-6, 1e9)
_MAX_DURATION = 30_000_000  # milliseconds; as microseconds it fits the frame section's integer
_MAX_LOOP = (1 << 32) - 1


def choose_metadata(image: Image.Image, colour: Colour, keywords: Mapping[str, Any]) -> Metadata:
    """What was passed, and otherwise only what changes how the picture looks: ICC profile, orientation and dpi."""
    return Metadata(
        icc_profile=_icc_profile(image, colour, keywords),
        exif=_exif(image, keywords.get("exif")),
        xmp=_as_bytes("xmp", keywords.get("xmp")),
        comment=_as_bytes("comment", keywords.get("comment")),
        dpi=_dpi(image, keywords),
        loop=_loop(keywords.get("loop")),
    )


def choose_transparency(image: Image.Image, keywords: Mapping[str, Any]) -> Any:
    return keywords.get("transparency", image.info.get("transparency"))


def choose_duration(duration: Any, number: int) -> int | None:
    """Frame `number`'s microseconds, from milliseconds for all frames or a sequence of them."""
    if hasattr(duration, "__len__") and not isinstance(duration, str | bytes):
        if number >= len(duration):
            raise ValueError(f"duration has {len(duration)} values, and there are more frames")
        duration = duration[number]
    if duration is None:
        return None
    if not isinstance(duration, Real) or not 0 <= float(duration) <= _MAX_DURATION:
        raise ValueError(f"duration must be from 0 to {_MAX_DURATION:,} milliseconds, not {duration!r}")
    return round(float(duration) * 1000)


def _icc_profile(image: Image.Image, colour: Colour, keywords: Mapping[str, Any]) -> bytes | None:
    """`Image.convert` leaves the old colour space's profile in `info`, where it no longer describes the pixels."""
    own = image.info.get("icc_profile")
    profile = _as_bytes("icc_profile", keywords.get("icc_profile", own if isinstance(own, bytes) else None))
    wanted = _ICC_SPACES.get(colour, b"RGB ")
    if not profile or profile[36:40] != b"acsp" or profile[16:20] == wanted:
        return profile
    if "icc_profile" in keywords:
        found = profile[16:20].decode("latin-1").strip()
        raise ValueError(f"icc_profile is for {found!r} pixels, and these are stored as {wanted.decode().strip()!r}")
    return None


def _exif(image: Image.Image, passed: Any) -> bytes | None:
    if isinstance(passed, Image.Exif):
        return passed.tobytes()
    if passed is not None:
        return _as_bytes("exif", passed)
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError, struct.error):  # unreadable EXIF turns no picture
        return None
    if orientation is None or orientation not in range(2, 9):
        return None
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = int(orientation)
    return exif.tobytes()


def _dpi(image: Image.Image, keywords: Mapping[str, Any]) -> tuple[float, float] | None:
    dpi = keywords.get("dpi", image.info.get("dpi"))
    low, high = _DPI_RANGE
    try:
        x, y = map(float, (dpi, dpi) if isinstance(dpi, Real) else dpi)
        if low <= x <= high and low <= y <= high:
            return x, y
    except (TypeError, ValueError, ZeroDivisionError):
        pass
    # Files often say 0 for "unknown", and callers pass on what they found in `info`.
    if dpi is None or dpi is image.info.get("dpi"):
        return None
    raise ValueError(f"dpi must be a positive number or a pair of them, not {dpi!r}")


def _loop(loop: Any) -> int | None:
    if loop is None:
        return None
    if not isinstance(loop, Integral) or not 0 <= int(loop) <= _MAX_LOOP:
        raise ValueError(f"loop must be an integer from 0 to {_MAX_LOOP}, not {loop!r}")
    return int(loop)


def _as_bytes(name: str, value: Any) -> bytes | None:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if value is not None:
        raise ValueError(f"{name} must be bytes or text, not {type(value).__name__}")
    return None
