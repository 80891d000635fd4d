"""EXIF, XMP and comments, which can tell where a photo was taken and so are carried over only on request."""

from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from pillow_nncodec.cli.convert.settings import Settings
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.keywords import choose_metadata

# A TIFF's tags describe its storage as well as its picture.
_DESCRIPTIVE_TAGS = (Base.ImageDescription, Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright)
_BARE_ORIENTATION_BYTES = 32


def chosen_keywords(image: Image.Image, settings: Settings, notes: set[str]) -> dict[str, Any]:
    """The user's keywords, and the image's own metadata if that was asked for."""
    found = {"exif": _exif(image), "xmp": image.info.get("xmp"), "comment": image.info.get("comment")}
    found = {name: value for name, value in found.items() if value and name not in settings.keywords}
    if len(found.get("exif") or b"") <= _BARE_ORIENTATION_BYTES:
        found.pop("exif", None)
    if found and not settings.keep_metadata:
        notes.add("EXIF, XMP and comments were left out; --keep-metadata keeps them")
        found = {}
    return {**found, **settings.keywords}


def orientation_only(image: Image.Image) -> bytes | None:
    """EXIF that holds nothing but the image's orientation, if it is turned."""
    return choose_metadata(image, Colour.RGB, {}).exif


def _exif(image: Image.Image) -> bytes | None:
    if image.format != "TIFF":
        return image.info.get("exif")
    tags, exif = image.getexif(), Image.Exif()
    exif.update({tag: tags[tag] for tag in _DESCRIPTIVE_TAGS if tag in tags})
    exif.update({folder: tags.get_ifd(folder) for folder in (IFD.Exif, IFD.GPSInfo) if folder in tags})
    return exif.tobytes() if exif else None
