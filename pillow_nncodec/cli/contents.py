"""What a file holds, as plain data for `nncodec info`."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import IO, Any

from pillow_nncodec.container.array import Shape, find_arrays, find_nodata
from pillow_nncodec.container.header import HEADER_BYTES, VERSION
from pillow_nncodec.container.metadata import Metadata, parse_metadata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.regions import split_model
from pillow_nncodec.container.sections import Section
from pillow_nncodec.picture import Colour

_COLOUR_NAMES = {Colour.RGB: "RGB", Colour.RGB_ALPHA: "RGBA", Colour.CMYK: "CMYK", Colour.BANDS: "data"}


def describe(file: IO[bytes]) -> dict[str, Any]:
    """The sections' bytes add up to the file's. The metadata is the first frame's."""
    reader = Reader(file)
    counts, sizes = Counter({"header": 1}), Counter({"header": HEADER_BYTES})
    frames = []
    for frame in reader.frames():
        reader.check_extent(frame)
        frames.append(_describe_frame(frame, head := reader.head(frame)))
        for tile in range(-1, frame.header.grid.tiles):
            sections = [frame.section, *head] if tile < 0 else reader.tile(frame, tile)
            for section in sections:
                counts[section.name] += 1
                sizes[section.name] += section.size
    if skipped := reader.size - sizes.total():
        counts["skipped"], sizes["skipped"] = 1, skipped
    owners = list(accumulate((f.number * (not f.header.same_metadata) for f in reader.frames()), max))
    first, head_of = reader.frame(0).header, lru_cache(1)(lambda owner: reader.head(reader.frame(owner)))
    arrays = find_arrays(reader, lambda number: head_of(owners[number]))
    shape = arrays[0].shape if arrays else Shape.of_frame(first)
    return {
        **reader.header._asdict(),
        "version": VERSION,
        "shape": shape.lengths,
        "image_axes": shape.image_axes,
        "nodata": nodata if (nodata := find_nodata(head_of(0), first)) is None or math.isfinite(nodata) else None,
        "bytes": reader.size,
        "lossless": all(frame["lossless"] for frame in frames),
        "metadata": _describe_metadata(parse_metadata(reader.head(reader.frame(0)))),
        "sections": [{"name": name, "count": counts[name], "bytes": size} for name, size in sizes.items()],
        "frames": frames,
    }


def _describe_frame(frame: Frame, head: Sequence[Section]) -> dict[str, Any]:
    header = frame.header
    (sheet, moves, regions), _ = split_model(head, header)
    return {
        "width": header.size[0],
        "height": header.size[1],
        "patch": header.patch and header.coded_box,
        "sheet": sheet[0].header.size if sheet else None,
        "moves": len(moves),
        "regions": [region.header.coded_box for region in regions],
        "stands_alone": not header.builds_on_previous,
        "tile_width": header.grid.tile_width,
        "tile_height": header.grid.tile_height,
        "tiles": header.grid.tiles,
        "colour": _COLOUR_NAMES.get(header.colour, header.colour.name.lower().replace("_", " and ")),
        "bands": header.bands,
        "dtype": header.dtype.name,
        "lossless": header.exact,
        "duration": None if header.duration is None else header.duration / 1000,
        "offset": frame.section.offset,
        "bytes": frame.bounds[-1] - frame.section.offset,
    }


def _readable(value: bytes) -> str | int:
    """Text as it is, and otherwise the count of its bytes."""
    text = value.decode(errors="ignore")
    return text if text.encode() == value and "\0" not in text else len(value)


def _describe_metadata(metadata: Metadata) -> dict[str, Any]:
    described: dict[str, Any] = {}
    for name, value in metadata._asdict().items():
        if name == "comment" and value:
            described[name] = value.decode(errors="backslashreplace")
        elif name == "properties" and value:
            described[name] = {key: _readable(content) for key, content in value.items()}
        elif name == "unknown_sections":
            continue  # they are in the table of sections
        elif isinstance(value, bytes):
            described[f"{name}_bytes"] = len(value)
        elif value is not None:
            described[name] = value
    return described
