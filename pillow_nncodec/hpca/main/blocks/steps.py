"""H15 to H17: quantiser steps. Each component has one, and each quantisation group an offset from it."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.numbers import NumberModel, code_signed
from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.entropy.sequences import INTEGER_WORK
from pillow_nncodec.hpca.main.blocks.state import Block, Tile
from pillow_nncodec.hpca.main.constants import OFFSET_LIMIT, QG_LOG
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    i8,
    i32,
    i64,
    memcpy,
    memset,
    sizeof,
    table,
    void,
)

QUARTER_OCTAVES: Final[Ptr[i32]] = table((256, 304, 362, 431))


@cfunc
@inline
@nogil
def scaled_step(step: i32, offset: i32) -> i32:
    """H17: `step` times 2 ** (offset / 4). Steps are in 16ths of a plane's unit, and the result is below 2**23."""
    scaled: i32 = cast(i64, step) * QUARTER_OCTAVES[offset & 3] >> (8 - (offset >> 2))
    return max(scaled, 1)


@cfunc
@inline
@nogil
def block_step(tile: Ref[Tile], block: Ref[Block]) -> i32:
    """H17: the step at the rounded mean of the offsets under the block."""
    log_columns = max(block.log_width - QG_LOG, 0)
    log_rows = max(block.log_height - QG_LOG, 0)
    offsets = tile.offsets + (block.y >> QG_LOG) * tile.qg_stride + (block.x >> QG_LOG)
    if not log_columns | log_rows:
        return scaled_step(tile.step, offsets[0])
    total: i32 = (1 << (log_columns + log_rows)) >> 1
    for group in range(1 << (log_columns + log_rows)):
        total += offsets[(group >> log_columns) * tile.qg_stride + (group & ((1 << log_columns) - 1))]
    return scaled_step(tile.step, total >> (log_columns + log_rows))


@cfunc
@nogil
def code_offsets(coder: Ref[RangeCoder], tile: Ref[Tile], mode: i32) -> void:
    """H15, H16. Mode 0 repeats the previous component's offsets, or zeros; 1 to 3 code one per 16, 32 or 64 samples."""
    mode = code_raw(coder, 2, mode)
    if mode == 0:
        if tile.secondary:
            memcpy(tile.offsets, tile.offsets - tile.qg_count, tile.qg_count)
        else:
            memset(tile.offsets, 0, tile.qg_count)
        return
    models = declare(array(NumberModel, 3))
    memset(models, 0, sizeof(models))
    span: i32 = 1 << (mode - 1)
    stride = tile.qg_stride
    for row in range(cast(i32, tile.qg_count // stride)):
        for column in range(cast(i32, stride)):
            here: Ptr[i8] = tile.offsets + row * stride + column
            if row & (span - 1) or row << QG_LOG >= tile.height:
                here[0] = here[-stride]
            elif column & (span - 1) or column << QG_LOG >= tile.width:
                here[0] = here[-1]
            else:
                left: i32 = here[-1] if column else here[-stride] if row else 0
                above: i32 = here[-stride] if row else left
                expected = (left + above + 1) >> 1
                change = code_signed(coder, address(models[min(magnitude(left - above), 2)]), here[0] - expected)
                here[0] = clamp(expected + change, -OFFSET_LIMIT, OFFSET_LIMIT)
                tile.work += INTEGER_WORK
