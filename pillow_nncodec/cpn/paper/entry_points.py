"""The decoding core of spec/cpn-paper.md: each pixel takes the colour of its octant's winning neuron.

`read_model` takes the fields of `layout.TABLE`, as `paper.fields` describes. A tile's sections have one field each.
"""

from typing import Annotated, Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import (
    BAD_INDICES_LENGTH,
    BAD_PAPER_TABLE,
    BAD_RUNS,
    IN_SECTION,
    INDICES_TOO_WIDE,
    NEEDS_MEMORY,
    NOT_FOR_CPN_PAPER,
    OK,
    OUT_OF_WORK,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.interface import FrameInfo, Model, Payload, TileJob
from pillow_nncodec.cpn.paper.grossberg import GrossbergTable, entry_count, paint_entries, read_colours
from pillow_nncodec.cpn.paper.streams import (
    LONGEST_RUN,
    MAX_INDEX_BITS,
    WINDOW_BYTES,
    expand_run,
    index_bytes,
    pixels_in_runs,
    read_indices,
)
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    i32,
    i64,
    memcpy,
    memset,
    sizeof,
    table,
    u8,
    u16,
    void,
)
from pillow_nncodec.paper.fields import INTEGER_BYTES, are_of_kinds, integer_at
from pillow_nncodec.paper.pixels import PADDED_BYTES, is_grey_or_rgb, pixel_address

MODEL_KINDS: Final[Ptr[u8]] = table(b"TT")
TILE_KINDS: Final[Ptr[u8]] = table(b"OI")
BATCH_PIXELS: Final = 2048  # few enough for the first cache. A multiple of 8, so each batch's indices start a byte
# Measured on the slowest tiles: runs of one pixel, into a surface that is not dense.
WORK_PER_ENTRY: Final = 3
WORK_PER_PIXEL: Final = 4
WORK_PER_ROW: Final = 4


class Batch(Struct):
    octants: Annotated[Ptr[u8], BATCH_PIXELS + 2 * LONGEST_RUN]
    stream: Annotated[Ptr[u8], BATCH_PIXELS * MAX_INDEX_BITS // 8 + WINDOW_BYTES]  # a payload has no bytes to spare
    entries: Annotated[Ptr[u16], BATCH_PIXELS]


@cfunc
@nogil
def check_frame(frame: Ref[FrameInfo]) -> i32:
    """NP1."""
    return OK if is_grey_or_rgb(frame) else NOT_FOR_CPN_PAPER


@cfunc
@nogil
def cpn_paper_read_model(model: Ref[Model], fields: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    """NP3 and NP4."""
    if fault := check_frame(address(model.frame)):
        return fault
    if not are_of_kinds(fields, count, MODEL_KINDS, 2):
        return WRONG_SECTIONS
    if fields[0].size != INTEGER_BYTES:
        return BAD_PAPER_TABLE | IN_SECTION
    bands, index_bits = model.frame.bands, integer_at(address(fields[0]), 0)
    if not 0 <= index_bits <= MAX_INDEX_BITS:
        return INDICES_TOO_WIDE | IN_SECTION
    entries = entry_count(bands, index_bits)
    if fields[1].size != bands * entries:
        return BAD_PAPER_TABLE | IN_SECTION * 2
    model.tile_sections = 2
    memcpy(model.tile_kinds, TILE_KINDS, 2)
    grossberg = cast(Ref[GrossbergTable], take(arena, sizeof(GrossbergTable)))
    colours = take(arena, PADDED_BYTES * entries)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, WORK_PER_ENTRY * entries):
        return OUT_OF_WORK
    grossberg.bands, grossberg.index_bits, grossberg.colours = bands, index_bits, colours
    read_colours(grossberg, fields[1].data)
    model.state = cast(Ptr[u8], grossberg)
    return OK


@cfunc
@nogil
def carve_batch(arena: Ref[Arena]) -> Ref[Batch]:
    batch: Ref[Batch] = cast(Ref[Batch], take(arena, sizeof(Batch)))
    return batch


@cfunc
@nogil
def cpn_paper_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    arena = empty_arena()
    carve_batch(address(arena))
    return arena.used


@cfunc
@nogil
def paint_tile(grossberg: Ref[GrossbergTable], job: Ref[TileJob], batch: Ref[Batch]) -> void:
    """NP9. Both streams are known to hold exactly the tile's pixels."""
    bands, index_bits, pixels = grossberg.bands, grossberg.index_bits, job.width * job.height
    run, stream = job.sections[0].data, job.sections[1].data
    octants: Ptr[u8] = batch.octants
    entries: Ptr[u16] = batch.entries
    expanded: i32 = 0
    x: i32 = 0
    y: i32 = 0
    for first in range(0, pixels, BATCH_PIXELS):
        count: i32 = min(BATCH_PIXELS, pixels - first)
        if expanded:  # the last run of the batch before reaches into this one
            memcpy(octants, octants + BATCH_PIXELS, LONGEST_RUN)
        while expanded < count:
            expanded += expand_run(run[0], bands, octants + expanded)
            run += 1
        expanded -= count
        size = index_bytes(count, index_bits)
        memcpy(batch.stream, stream + index_bytes(first, index_bits), size)
        memset(batch.stream + size, 0, WINDOW_BYTES)
        read_indices(batch.stream, count, index_bits, entries)
        for at in range(count):
            entries[at] |= octants[at] << index_bits  # NP2
        painted: i32 = 0
        while painted < count:
            length: i32 = min(count - painted, job.width - x)
            paint_entries(grossberg, entries + painted, length, address(job.out), pixel_address(address(job.out), x, y))
            painted += length
            x += length
            if x == job.width:
                x, y = 0, y + 1


@cfunc
@nogil
def cpn_paper_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """NP6 and NP8."""
    grossberg = cast(Ref[GrossbergTable], model.state)
    if not are_of_kinds(job.sections, job.count, TILE_KINDS, 2):
        return WRONG_SECTIONS
    runs, indices = job.sections[0], job.sections[1]
    pixels: i64 = job.width * job.height  # at most 2**26
    if runs.size > pixels or pixels_in_runs(runs.data, runs.size, grossberg.bands) != pixels:
        return BAD_RUNS | IN_SECTION
    if indices.size != index_bytes(pixels, grossberg.index_bits):
        return BAD_INDICES_LENGTH | IN_SECTION * 2
    batch = carve_batch(arena)
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, WORK_PER_PIXEL * pixels + WORK_PER_ROW * job.height):
        return OUT_OF_WORK
    paint_tile(grossberg, job, batch)
    return OK
