"""The keywords of `save` that concern metadata and timing, and what an image passes on without them."""

import struct
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from PIL import ExifTags, Image

from pillow_nncodec.container.metadata import COLOUR_SPACE_FIELDS, Metadata
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.origin import gain_map_of, looks_of
from pillow_nncodec.plugin.saved_modes import INDICES, PALETTE

CHOSEN = "nncodec_metadata"  # the key in `info` by which the command gives a frame all its metadata
_ICC_SPACES = {Colour.BILEVEL: b"GRAY", Colour.GREY: b"GRAY", Colour.GREY_ALPHA: b"GRAY", Colour.CMYK: b"CMYK"}
# Of each field of the colour space: how many numbers, their type, and their least and greatest value.
_NUMBERS: dict[str, tuple[int, type, float, float]] = {
    "gamma": (1, Real, 1e-5, 42949.67295),
    "chromaticity": (8, Real, 0, 42949.67295),
    "srgb": (1, Integral, 0, 255),
    "cicp": (4, Integral, 0, 255),
}
_DPI_RANGE = (1e-6, 1e9)
_MAX_DURATION = 30_000_000  # milliseconds; as microseconds it fits the frame section's integer
_MAX_LOOP = (1 << 32) - 1


def choose_metadata(image: Image.Image, colour: Colour, keywords: Mapping[str, Any]) -> Metadata:
    """What was passed, and otherwise only what changes how the picture looks."""
    if isinstance(chosen := image.info.get(CHOSEN), Metadata):
        return chosen
    own = dict[Any, Any](image.info) | looks_of(image)
    if keywords.get("icc_profile") and keywords["icc_profile"] != own.get("icc_profile"):
        own["cicp"] = None  # it would override the profile
    aspect = _resolution("aspect", own, keywords)
    return Metadata(
        icc_profile=_icc_profile(image, colour, keywords),
        exif=_exif(image, keywords.get("exif")),
        xmp=_as_bytes("xmp", keywords.get("xmp")),
        comment=_as_bytes("comment", keywords.get("comment")),
        dpi=_resolution("dpi", own, keywords),
        loop=_loop(keywords.get("loop")),
        aspect=aspect if aspect and ("aspect" in keywords or aspect[0] != aspect[1]) else None,
        properties=_properties(keywords["properties"] if "properties" in keywords else gain_map_of(image)),
        **{name: _numbers(name, own, keywords) for name in COLOUR_SPACE_FIELDS},
    )


def choose_transparency(image: Image.Image, keywords: Mapping[str, Any]) -> Any:
    own = image.info.get("transparency")
    if own is not None and image.mode == "L":
        own = looks_of(image).get("transparency", own)
    return keywords.get("transparency", own)


def describes(profile: bytes, colour: Colour) -> bool:
    """Bytes that are no profile are not looked into."""
    return profile[36:40] != b"acsp" or profile[16:20] == _ICC_SPACES.get(colour, b"RGB ")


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
    if not profile or describes(profile, colour):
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


def _numbers(name: str, own: Mapping[Any, Any], keywords: Mapping[str, Any]) -> Any:
    value, (count, kind, low, high) = keywords.get(name, own.get(name)), _NUMBERS[name]
    numbers: tuple[Any, ...] = tuple(value) if isinstance(value, tuple | list) else (value,)
    if len(numbers) == count and all(isinstance(number, kind) for number in numbers):
        numbers = tuple(map(int if kind is Integral else float, numbers))
        if all(low <= number <= high for number in numbers):
            return numbers if count > 1 else numbers[0]
    if value is None or value is own.get(name):
        return None
    raise ValueError(f"{name} must be {count} {'integer' if kind is Integral else 'number'}(s) from {low} to {high}")


def _properties(properties: Any) -> dict[str, bytes] | None:
    if properties is None:
        return None
    if not isinstance(properties, Mapping) or not all(isinstance(name, str) for name in properties):
        raise ValueError("properties must map names to bytes or text")
    if PALETTE in properties or INDICES in properties:  # another picture's would hold what was cut or painted out
        raise ValueError(f"properties cannot be named {PALETTE!r} or {INDICES!r}: a palette image writes those itself")
    return {name: _as_bytes("properties", value) or b"" for name, value in properties.items()}


def _resolution(name: str, own: Mapping[Any, Any], keywords: Mapping[str, Any]) -> tuple[float, float] | None:
    dpi = keywords.get(name, own.get(name))
    low, high = _DPI_RANGE
    try:
        x, y = map(float, (dpi, dpi) if isinstance(dpi, Real) else dpi)
        if low <= x <= high and low <= y <= high:
            return x, y
    except (TypeError, ValueError, ZeroDivisionError):
        pass
    # Files often say 0 for "unknown", and callers pass on what they found in `info`.
    if dpi is None or dpi is own.get(name):
        return None
    raise ValueError(f"{name} must be a positive number or a pair of them, not {dpi!r}")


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
