"""The encoder's arrays as the kernels' structs. Nothing is copied, so the caller keeps the objects alive."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, empty_arena, take
from pillow_nncodec.core.describing import describe_mask, describe_surface
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, cast, i32, isize, memset, readable, sizeof, u64, void
from pillow_nncodec.values.encoding.constants import SLOTS
from pillow_nncodec.values.formats import format_of
from pillow_nncodec.values.lines import Line, carve_line, load_classes, load_line
from pillow_nncodec.values.maps import BandMap
from pillow_nncodec.values.model import ValueModel


class Source(Struct):
    """Samples, read a line at a time."""

    values: ValueModel
    slots: Ptr[i32]  # to find the table's entries (`numbering`)
    samples: Surface
    mask: Surface
    height: isize
    line: Line
    originals: Ptr[u64]  # the line's patterns


@cfunc
def describe_source(source: Ref[Source], part: Any) -> object:
    """`part` is a `Part`. The caller keeps the result alive."""
    memset(source, 0, sizeof(Source))
    values, samples = address(source.values), part.samples
    source.height, width, values.bands = samples.shape
    values.form = format_of(part.sample_type)
    values.class_count = len(part.classes)
    values.patterns = cast(Ptr[u64], readable(part.classes, values.class_count * sizeof(u64)))
    describe_surface(address(source.samples), samples, values.bands, False)
    describe_mask(address(source.mask), part.mask, samples.shape[:2], values.bands)
    arena = empty_arena()
    carve_source(source, width, address(arena))
    memory = allocate(address(arena))
    carve_source(source, width, address(arena))
    return memory


@cfunc
@nogil
def carve_source(source: Ref[Source], width: isize, arena: Ref[Arena]) -> void:
    carve_line(address(source.line), width, source.values.bands, arena)
    source.originals = cast(Ptr[u64], take(arena, width * sizeof(u64)))


@cfunc
def describe_numbering(source: Ref[Source], numbering: Any) -> void:
    """`numbering` is a `Numbering`."""
    values = address(source.values)
    values.map_count, values.entry_count = len(numbering.maps), len(numbering.entries)
    values.maps = cast(Ptr[BandMap], readable(numbering.maps, values.map_count * sizeof(BandMap)))
    values.entries = cast(Ptr[u64], readable(numbering.entries, values.entry_count * sizeof(u64)))
    source.slots = cast(Ptr[i32], readable(numbering.slots, SLOTS * sizeof(i32) if values.entry_count else 0))


@cfunc
@inline
@nogil
def read_line(source: Ref[Source], y: isize, band: isize) -> void:
    line = address(source.line)
    line.y, line.band = y, band
    load_line(line, address(source.samples), source.values.form.size, source.originals)
    load_classes(line, address(source.mask), source.values.patterns, source.values.class_count)
