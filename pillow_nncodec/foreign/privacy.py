"""Which items change a picture's look or meaning. All others may be personal, the unknown ones included."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any
from xml.etree import ElementTree

import numpy as np
from PIL.ExifTags import TAGS, Base

from pillow_nncodec.foreign import exif, ifd, jpeg, xmp
from pillow_nncodec.foreign.items import STORAGE, Items, plain_name

GEO_TAGS = (33550, 33920, 33922, 34264, 34735, 34736, 34737, 50844)
GDAL_METADATA, GDAL_NODATA, IMAGEJ_COUNTS, IMAGEJ_EXTRAS = 42112, 42113, 50838, 50839
_LOOK_TAGS = (280, 281, 290, 291, 301, 318, 319, 320, 340, 341, 342)  # ranges, curves, colours and colour maps
_KEPT = {
    *("icc_profile", "gamma", "chromaticity", "srgb", "cicp", "dpi", "aspect", "loop"),
    *("nodata", "peak", "axes", "mask", "tiff/bands", "hsv", "text/Creation Time"),
    *(f"tiff/{tag}" for tag in (*GEO_TAGS, GDAL_NODATA, *_LOOK_TAGS, 286, 287)),  # and a scan's position
    *(f"png/{kind}" for kind in ("bKGD", "sBIT", "mDCV", "cLLI", "tIME", "oFFs", "pCAL", "sCAL", "sTER")),
    *("avif/clli", "avif/mdcv", "jpeg/view"),
}
_EXIF_TAGS = {
    0: (Base.Orientation, Base.DateTime, Base.WhitePoint, Base.PrimaryChromaticities, Base.TransferFunction),
    # Dates with their zones and fractions, and the colour space of a camera that embeds no profile.
    ifd.EXIF: (0x9003, 0x9004, 0x9010, 0x9011, 0x9012, 0x9290, 0x9291, 0x9292, Base.ColorSpace, Base.Gamma),
    ifd.INTEROPERABILITY: (1,),
}
_IMAGEJ_LINE = re.compile(
    rb"(ImageJ|images|channels|slices|frames|hyperstack|mode|[xyzt]?unit|spacing|finterval|fps|loop|min|max"
    rb"|[xyz]origin|cf|c\d|vunit)=.*"
)
_FITS_CARD = re.compile(
    rb"(DATE-OBS|MJD-OBS|EXPTIME|BUNIT|BSCALE|BZERO|EQUINOX|RADESYS|L..POLE|C(TYPE|UNIT|RVAL|RPIX|DELT|ROTA)\d"
    rb"|E?GAIN|RDNOISE|SATURATE|DATAM(IN|AX)|MAGZ\w+|PHOT(ZPT?|FLAM|PLAM)|FILTER|WAVELNTH|BMAJ|BMIN|BPA"
    rb"|REST(FRE?Q|WAV)|SPECSYS|TIMESYS|MJDREF[IF]?|EPOCH|WCSAXES|(CD|PC|PV)\d_\d+|[AB]P?_\w+) *="
)
_CALIBRATION = re.compile(
    r"(?i)shape|truncated|fps|min|max|d[xyzt]|.{0,20}(spacing|resolution|scale|offset|interval|increment|exposure"
    r"|wavelength|(pixel|voxel|physical|step).?size).{0,20}"
)
_GDAL_ITEM = re.compile(rb"<Item\b([^<>]*)>[^<]*</Item>")
_GDAL_MEANING = re.compile(
    rb'\brole=|name="(STATISTICS_\w+|AREA_OR_POINT|OVR_\w+|[Uu]nits?|scale_factor|add_offset'
    rb'|(?i:(central_)?wavelength(_units|_um)?|fwhm(_um)?|acquisitiondatetime))"'
)
_OME_ELEMENTS = ("Image", "AcquisitionDate", "Pixels", "Channel", "TiffData", "UUID", "Plane", "LightPath")
_IPTC_DATE = re.compile(rb"\x1c\x02(?:\x37\x00\x08\d{8}|\x3c\x00\x0b\d{6}[+-]\d{4})")


def take_personal(items: Items) -> list[str]:
    """Leaves only the look and the meaning, and names what it took."""
    taken: list[str] = []
    if "xmp" in items:
        exif.set_orientation(items, exif.shown_orientation(items))
    _keep_imagej_display(items, taken)
    for name, value in list(items.items()):
        if name in _KEPT or name.startswith(STORAGE) or name in (f"tiff/{IMAGEJ_COUNTS}", f"tiff/{IMAGEJ_EXTRAS}"):
            continue
        public, losses = _FILTERS[name](value) if name in _FILTERS else (b"", [plain_name(name)])
        taken += losses
        if public:
            items[name] = public
        else:
            del items[name]
    return taken


def _public_exif(block: bytes) -> tuple[bytes, list[str]]:
    tags, taken = exif.tags_of(block), set(exif.beyond_tags(block))

    def public(directory: ifd.Directory, parent: int) -> ifd.Directory:
        kept: ifd.Directory = {}
        for tag, field in directory.items():
            if isinstance(field, dict) and tag in _EXIF_TAGS:
                kept |= {tag: inner} if (inner := public(field, tag)) else {}
            elif tag in _EXIF_TAGS[parent]:
                kept[tag] = field
            elif tag not in exif.RESOLUTION:  # that is an item of its own
                taken.add("GPS position" if tag == ifd.GPS else f"exif/{TAGS.get(tag, tag)}")
        return kept

    kept = public(tags, 0)
    if ifd.number(kept, Base.Orientation) not in range(2, 9):
        kept.pop(Base.Orientation, None)
    if not tags and len(block) > len(exif.PREFIX + ifd.EMPTY):
        taken.add("exif")
    return exif.PREFIX + exif.changed(None, kept) if kept else b"", sorted(taken)


def _public_gain_map(image: bytes) -> tuple[bytes, list[str]]:
    own = jpeg.split(image)[0][1]
    public = jpeg.only_looks(image)
    is_cut = own.keys() != jpeg.split(public)[0][1].keys() or xmp.says_more_than_gain(own.get("xmp", b""))
    return public, ["notes in the gain map"] * is_cut


def _public_ome(description: bytes) -> tuple[bytes, list[str]]:
    """Sizes, axes, channels, and each plane's time and place on the stage."""
    try:
        root = ElementTree.fromstring(description if b"<!ENTITY" not in description else b"")
    except (ElementTree.ParseError, ValueError, LookupError):
        return b"", ["ome"]
    namespace, is_cut = root.tag[1:].partition("}")[0], False
    for element in list(root.iter()):
        element.tag = kind = element.tag.rpartition("}")[2]
        for child in list(element):
            if child.tag.rpartition("}")[2] not in _OME_ELEMENTS or (child.text or "?") == root.get("UUID"):
                is_cut |= child.text != root.get("UUID") or child.text is None
                element.remove(child)
        for name in {"OME": ("Creator",), "Image": ("Name",)}.get(kind, ()):
            is_cut |= element.attrib.pop(name, None) is not None
    root.set("xmlns", namespace)
    public = b'<?xml version="1.0" encoding="UTF-8"?>' + ElementTree.tostring(root)
    return (public, ["names and notes in the OME-XML"]) if is_cut else (description, [])


def _public_shape(description: bytes) -> tuple[bytes, list[str]]:
    """Of the JSON that tifffile writes, the shape and the calibration."""

    def is_public(key: str, value: Any) -> bool:
        return key in ("axes", "unit") or bool(_CALIBRATION.fullmatch(key) and np.asarray(value).dtype.kind in "biuf")

    try:
        fields = json.loads(description)
        kept = {key: value for key, value in fields.items() if is_public(key, value)}
    except (ValueError, AttributeError, RecursionError):
        return b"", ["description"]
    return json.dumps(kept).encode(), ["free fields of the description"] * (kept != fields)


def _public_gdal(item: bytes) -> tuple[bytes, list[str]]:
    kept = _GDAL_ITEM.sub(lambda entry: entry[0] if _GDAL_MEANING.search(entry[1]) else b"", item)
    return kept if b"<Item" in kept else b"", ["GDAL's free tags"] * (kept != item)


def _lines(name: str, parts: Collection[bytes], pattern: re.Pattern[bytes], end: bytes) -> tuple[bytes, list[str]]:
    kept = [part for part in parts if pattern.match(part)]
    return b"".join(part + end for part in kept), [name] * (len(kept) < len(parts))


def _keep_imagej_display(items: Items, taken: list[str]) -> None:
    """Of ImageJ's extras the colour tables and display ranges stay; labels, notes and regions go."""
    counts, extras = (items.pop(f"tiff/{tag}", None) for tag in (IMAGEJ_COUNTS, IMAGEJ_EXTRAS))
    if not counts or not extras:
        return
    sizes, data = np.frombuffer(counts, "<u4", (len(counts) - 1) // 4, 1).tolist() or [0], extras[1:]
    is_big = data.startswith(b"IJIJ")
    header, blocks, place, at = data[:4], list[tuple[list[int], bytes]](), 1, sizes[0]
    for start in range(4, min(sizes[0], len(data)), 8):
        row = data[start : start + 8]
        own = sizes[place : place + int.from_bytes(row[4:], "big" if is_big else "little")]
        if row[:4][:: 1 if is_big else -1] in (b"luts", b"rang"):
            header, blocks = header + row, [*blocks, (own, data[at : at + sum(own)])]
        else:
            taken.append("ImageJ's labels and notes")
        place, at = place + len(own), at + sum(own)
    if blocks:
        sizes = [len(header), *(size for own, _ in blocks for size in own)]
        items[f"tiff/{IMAGEJ_COUNTS}"] = ifd.Field.of(ifd.LONG, *sizes).packed()
        items[f"tiff/{IMAGEJ_EXTRAS}"] = extras[:1] + header + b"".join(block for _, block in blocks)


_FILTERS: dict[str, Callable[[bytes], tuple[bytes, list[str]]]] = {
    "exif": _public_exif,
    "xmp": lambda packet: (public := xmp.public_part(packet), ["xmp"] * (public != packet)),
    "iptc": lambda records: (public := b"".join(_IPTC_DATE.findall(records)), ["iptc"] * (public != records)),
    "gain map": _public_gain_map,
    "ome": _public_ome,
    "shape": _public_shape,
    "imagej": lambda text: _lines("ImageJ's notes", text.splitlines(), _IMAGEJ_LINE, b"\n"),
    "fits": lambda cards: _lines("FITS cards", re.findall(rb"(?s).{80}", cards), _FITS_CARD, b""),
    f"tiff/{GDAL_METADATA}": _public_gdal,
}
