"""The label method's part of the three entry points."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, empty_arena, is_overdrawn
from pillow_nncodec.core.faults import (
    BAD_LABEL_COUNT,
    IN_SECTION,
    LABEL_TILE_TOO_LARGE,
    NEEDS_MEMORY,
    NOT_FOR_LABELS,
    OK,
    OUT_OF_WORK,
    TOO_MANY_LABELS,
    UNKNOWN_LABEL_METHOD,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.fields import fields_of, read_uvar
from pillow_nncodec.core.interface import BANDS, GREY, INT64, FrameInfo, Payload, TileJob, sample_bytes
from pillow_nncodec.cpn.main.labels.limits import LABELS_METHOD, LONGEST_TILE_SIDE
from pillow_nncodec.cpn.main.labels.volume import Volume, carve_volume, row_at, start_volume
from pillow_nncodec.cpn.main.labels.voxels import code_label_row
from pillow_nncodec.cpn.main.work import LABEL_ROW_WORK, SETUP_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.native.c import NULL, Ptr, Ref, address, cast, declare, i32, i64, isize, u8, u16, u32, u64, void

LABELS_SECTION: Final = ord("L")


@cfunc
@nogil
def check_labels_head(frame: Ref[FrameInfo], sections: Ptr[Payload], count: i32) -> i32:
    """L1 to L3, for a model whose first section is LABELS_SECTION."""
    if count != 1:
        return WRONG_SECTIONS
    if sections[0].size != 1 or sections[0].data[0] != LABELS_METHOD:
        return UNKNOWN_LABEL_METHOD | IN_SECTION
    if frame.sample_type > INT64 or frame.colour not in (GREY, BANDS) or frame.uses_previous:
        return NOT_FOR_LABELS | IN_SECTION
    return LABEL_TILE_TOO_LARGE | IN_SECTION if max(frame.tile_width, frame.tile_height) > LONGEST_TILE_SIDE else OK


@cfunc
@nogil
def carve_labels(volume: Ref[Volume], arena: Ref[Arena], depth: i32, job: Ref[TileJob], stream: Ref[Payload]) -> i32:
    """L4."""
    if job.count != 1:
        return WRONG_SECTIONS
    fields = fields_of(address(job.sections[0]))
    count = read_uvar(address(fields))
    if fields.failed or count > cast(i64, job.width) * job.height * depth:
        return BAD_LABEL_COUNT | IN_SECTION
    stream.data, stream.size = fields.data, fields.left
    carve_volume(volume, arena, job.width, job.height, depth, count + 1)
    return OK


@cfunc
@nogil
def labels_memory(frame: Ref[FrameInfo], job: Ref[TileJob]) -> i64:
    volume, stream, arena = declare(Volume), declare(Payload), empty_arena()
    carve_labels(address(volume), address(arena), frame.bands, job, address(stream))
    return arena.used


@cfunc
@nogil
def paint_labels(out: Ptr[u8], step: isize, size: i32, labels: Ptr[u64], indices: Ptr[u32], width: isize) -> void:
    """L19: one row, of samples of `size` bytes that are `step` apart."""
    if size == 1:
        for x in range(width):
            out[x * step] = labels[indices[x]]
    elif size == 2:
        for x in range(width):
            cast(Ptr[u16], out + x * step)[0] = labels[indices[x]]
    elif size == 4:
        for x in range(width):
            cast(Ptr[u32], out + x * step)[0] = labels[indices[x]]
    else:
        for x in range(width):
            cast(Ptr[u64], out + x * step)[0] = labels[indices[x]]


@cfunc
@nogil
def decode_labels(frame: Ref[FrameInfo], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    """L4 to L19."""
    carved, stream = declare(Volume), declare(Payload)
    if fault := carve_labels(address(carved), arena, frame.bands, job, address(stream)):
        return fault
    if is_overdrawn(arena):
        return NEEDS_MEMORY
    if not afford(arena, SETUP_WORK):
        return OUT_OF_WORK
    start_volume(address(carved))
    volume: Volume = carved  # a copy that no other function sees, so that it can stay in registers
    coder = declare(RangeCoder)
    start_coder(address(coder), stream.data, stream.size, True)
    out, size = job.out, sample_bytes(frame)
    for z in range(frame.bands):
        for y in range(job.height):
            if not code_label_row(address(coder), address(volume), z, y, NULL):
                return TOO_MANY_LABELS | IN_SECTION
            if not afford(arena, volume.work + LABEL_ROW_WORK + volume.width):
                return OUT_OF_WORK
            volume.work = 0
            row = out.data + z * out.band_stride + y * out.row_stride
            paint_labels(row, out.pixel_stride, size, volume.labels, row_at(address(volume), z, y), volume.width)
            if out.is_padded and not z:
                for x in range(volume.width):
                    row[x * out.pixel_stride + 3] = 255
    return OK
