"""What each format that Pillow writes can hold. Most of its writers drop the rest without a word."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT
from pillow_nncodec.cli.files import OUR_EXTENSIONS
from pillow_nncodec.signatures import SIGNATURES

METADATA = ("icc_profile", "dpi", "exif", "xmp", "comment")
_TIMING = ("duration", "loop")


class Target(NamedTuple):
    modes: tuple[str, ...] = ("1", "L", "RGB")
    keywords: tuple[str, ...] = ()  # the options of `convert` that its writer honours
    frames: Literal["animation", "pages"] | None = None  # pages may differ in size and mode
    fixed: Mapping[str, Any] = {}


_JPEG = Target(("L", "RGB", "CMYK"), ("quality", *METADATA))
_TARGETS = {
    "PNG": Target(
        ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"), ("lossless", "icc_profile", "dpi", "exif", *_TIMING), "animation"
    ),
    "TIFF": Target(
        ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "LAB", "I;16", "I", "F"),
        ("lossless", "icc_profile", "dpi"),
        "pages",
        {"compression": "tiff_adobe_deflate"},
    ),
    "JPEG": _JPEG,
    "MPO": _JPEG._replace(frames="pages"),
    "WEBP": Target(("RGB", "RGBA"), ("quality", "lossless", "icc_profile", "exif", "xmp", *_TIMING), "animation"),
    "AVIF": Target(("L", "RGB", "RGBA"), ("quality", "icc_profile", "exif", "xmp", "duration"), "animation"),
    "GIF": Target(("L", "P", "RGB", "RGBA"), ("comment", *_TIMING), "animation"),
    "JPEG2000": Target(("L", "LA", "RGB", "RGBA", "CMYK", "I;16"), ("lossless", "comment")),
    "PDF": Target(("1", "L", "P", "RGB", "CMYK"), ("quality", "dpi"), "pages"),
    "BMP": Target(("1", "L", "P", "RGB"), ("lossless", "dpi")),
    "PPM": Target(("1", "L", "RGB", "I;16", "F"), ("lossless",)),
    "TGA": Target(("L", "LA", "P", "RGB", "RGBA"), ("lossless",)),
    **dict.fromkeys(("QOI", "DDS", "SGI"), Target(("RGB", "RGBA"), ("lossless",))),
    **dict.fromkeys(("ICO", "ICNS"), Target(("RGB", "RGBA"))),
    ARRAY_FORMAT: Target(keywords=("lossless",)),
}
# Pillow knows these by their headers only, or hands them to another program.
_NOT_IMAGES = ("BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PDF", "WMF")


def target_of(format: str) -> Target:
    return _TARGETS.get(format, Target())


def format_of(extension: str) -> str | None:
    """The format that is written under this extension, if any is."""
    if own := {**OUR_EXTENSIONS, ".npy": ARRAY_FORMAT}.get(extension):
        return own
    from PIL import Image

    format = Image.registered_extensions().get(extension)
    return format if format in Image.SAVE else None


def readable_extensions() -> set[str]:
    from PIL import Image

    return {".npy"} | {key for key, format in Image.registered_extensions().items() if format not in _NOT_IMAGES}


def check_keywords(format: str, keywords: Mapping[str, Any]) -> None:
    """Raises ValueError for a bad value, and for an option that the format would ignore."""
    from pillow_nncodec.options import checked, parse_options

    if format in SIGNATURES:
        from pillow_nncodec.plugin.previews import check_preview

        check_preview(keywords.get("preview"), format, parse_options(format, keywords))
        return
    for name in keywords.keys() - {"threads", *target_of(format).keywords}:
        raise ValueError(f"--{name.replace('_', '-')} does not apply to {format}")
    if "quality" in keywords:
        checked("quality", keywords["quality"])
        if "lossless" in keywords:
            raise ValueError("quality and lossless contradict each other: give one of them")
