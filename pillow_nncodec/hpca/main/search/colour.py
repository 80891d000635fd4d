"""Forward InterPCA: from interleaved samples to padded component planes."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import MARGIN, PEAK, ROOT
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    bint,
    cast,
    declare,
    f32,
    i16,
    i32,
    isize,
    memcpy,
    u8,
    u16,
    void,
)


class Input(Struct):
    bands: i32  # those that the components describe
    pitch: isize  # samples from one pixel to the next
    sample_bytes: i32
    is_signed: bint
    lowest: f32
    highest: f32
    overshoot: f32  # how far past the range pure black and white are aimed, so that errors are clipped away
    matrix: Ptr[f32]  # [component][band]
    means: Ptr[i32]
    samples: Ptr[u8]
    values: Ptr[f32]  # room for [band][ROOT]


@cfunc
@inline
@nogil
def unpack_bytes(bands: i32, pitch: isize, source: Ptr[u8], count: i32, values: Ptr[f32]) -> void:
    for x in range(count):
        values[x] = source[x * pitch]
        if bands == 3:
            values[ROOT + x] = source[x * pitch + 1]
            values[2 * ROOT + x] = source[x * pitch + 2]


@cfunc
@nogil
def read_run(picture: Ref[Input], at: isize, count: i32) -> void:
    """Up to ROOT pixels as floats, padded with the last."""
    pitch, values = picture.pitch, picture.values
    source = picture.samples + at * pitch * picture.sample_bytes
    if picture.sample_bytes == 2:
        for band in range(picture.bands):
            for x in range(count):
                sample: u16 = cast(Ptr[u16], source)[x * pitch + band]
                values[band * ROOT + x] = cast(i32, cast(i16, sample)) if picture.is_signed else sample
    elif picture.bands == 3 and pitch == 3:
        unpack_bytes(3, 3, source, count, values)
    elif picture.bands == 3 and pitch == 4:
        unpack_bytes(3, 4, source, count, values)
    elif pitch == 1:
        unpack_bytes(1, 1, source, count, values)
    else:
        for band in range(picture.bands):
            unpack_bytes(1, pitch, source + band, count, values + band * ROOT)
    for band in range(picture.bands):
        for x in range(count, ROOT):
            values[band * ROOT + x] = values[band * ROOT + count - 1]


@cfunc
@nogil
def centre_run(picture: Ref[Input]) -> void:
    """Take off the means, and push out the pixels that have every band at one end of the range."""
    totals = declare(array(f32, ROOT))
    black: f32 = picture.lowest * picture.bands
    white: f32 = picture.highest * picture.bands
    overshoot = picture.overshoot
    for x in range(ROOT):
        totals[x] = 0
    for band in range(picture.bands):
        for x in range(ROOT):
            totals[x] += picture.values[band * ROOT + x]
    for x in range(ROOT):
        totals[x] = overshoot * ((totals[x] == white) - (totals[x] == black))
    for band in range(picture.bands):
        mean: f32 = picture.means[band]
        values = picture.values + band * ROOT
        for x in range(ROOT):
            values[x] += totals[x] - mean


@cfunc
@nogil
def fill_sources(tile: Ref[Tile], picture: Ref[Input], sources: Ptr[i16]) -> void:
    sums = declare(array(f32, ROOT))
    for y in range(tile.height):
        for left in range(0, tile.width, ROOT):
            read_run(picture, cast(isize, y) * tile.width + left, min(ROOT, tile.width - left))
            centre_run(picture)
            for component in range(tile.components):
                for x in range(ROOT):
                    sums[x] = PEAK + 0.5
                for band in range(picture.bands):
                    weight = picture.matrix[component * picture.bands + band]
                    for x in range(ROOT):
                        sums[x] += weight * picture.values[band * ROOT + x]
                target = sources + component * tile.plane_size + y * tile.stride + left
                for x in range(ROOT):
                    target[x] = clamp(cast(i32, sums[x]), 0, 2 * PEAK) - PEAK
                target[ROOT] = target[ROOT - 1]
    for component in range(tile.components):
        last = sources + component * tile.plane_size + (tile.height - 1) * tile.stride
        for extra in range((-tile.height & (ROOT - 1)) + 1):
            memcpy(last + (extra + 1) * tile.stride, last, 2 * (tile.stride - 2 * MARGIN + 1))
