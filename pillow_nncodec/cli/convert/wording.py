"""Items, as the user is told of them."""

from collections.abc import Iterable

from pillow_nncodec.foreign.privacy import GDAL_METADATA, GDAL_NODATA, GEO_TAGS

_NAMES = {
    "icc_profile": "the colour profile",
    "exif": "EXIF",
    "xmp": "XMP",
    "iptc": "IPTC captions and credits",
    "photoshop": "Photoshop's resources",
    "dpi": "the resolution",
    "aspect": "the pixel aspect",
    "cicp": "the cICP colour space",
    "srgb": "the sRGB mark",
    "loop": "the number of plays",
    "peak": "the value of white",
    "ome": "OME-XML",
    "imagej": "ImageJ's description",
    "shape": "the array's description",
    "fits": "FITS cards",
    "trailer": "bytes after the file's end",
    "unknown_sections": "unknown sections",
    "jpeg/image": "a preview or auxiliary image",
    "hsv": "the meaning of the bands",
    "tiff/bands": "the meaning of the bands",
    "tiff/320": "the colour map",
    f"tiff/{GDAL_METADATA}": "GDAL's metadata",
    f"tiff/{GDAL_NODATA}": "nodata",
    **{f"tiff/{tag}": "georeferencing" for tag in GEO_TAGS},
}
_KINDS = {
    "exif": "EXIF {}",
    "text": "text '{}'",
    "png": "PNG chunk {}",
    "jpeg": "JPEG segment {}",
    "tiff": "TIFF tag {}",
}
_LISTED = 8


def spelled(names: Iterable[str]) -> list[str]:
    def one(name: str) -> str:
        kind, _, rest = name.partition("/")
        return _NAMES.get(name) or (
            _KINDS.get(kind, f"{kind.upper()} {{}}").format(rest) if rest and kind.isalnum() else name
        )

    return list(dict.fromkeys(map(one, names)))


def listed(names: Iterable[str]) -> str:
    words = spelled(sorted(names, key=lambda name: name.startswith("exif/")))  # a camera writes dozens
    return ", ".join(words[:_LISTED]) + (f" and {len(words) - _LISTED:,} more" if len(words) > _LISTED else "")
