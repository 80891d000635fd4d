"""The forward colour KLT (InterPCA), from the caller's samples to padded component planes, and the error once back."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import INT16, UINT8, Surface
from pillow_nncodec.hpca.main.blocks.state import MARGIN
from pillow_nncodec.hpca.main.constants import PEAK, SB_SIZE
from pillow_nncodec.hpca.main.output.colour import mix_band
from pillow_nncodec.hpca.main.parameters import Parameters
from pillow_nncodec.hpca.main.search.layout import source_plane
from pillow_nncodec.hpca.main.search.state import Search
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
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
)


class Overshoot(Struct):
    """How far past the range to aim a sample at one end of it, so that its error is clipped away."""

    pure: f32  # in pure black or white
    band: f32  # in any other pixel


@cfunc
@inline
@nogil
def unpack_bytes(bands: i32, stride: isize, source: Ptr[u8], count: i32, values: Ptr[f32]) -> void:
    for x in range(count):
        values[x] = source[x * stride]
        if bands == 3:
            values[SB_SIZE + x] = source[x * stride + 1]
            values[2 * SB_SIZE + x] = source[x * stride + 2]


@cfunc
@nogil
def read_run(search: Ref[Search], picture: Ref[Surface], left: i32, y: i32) -> void:
    """Up to SB_SIZE pixels as floats, padded with the last."""
    bands, values, stride = search.tile.parameters.bands, search.run, picture.pixel_stride
    count = min(SB_SIZE, search.tile.width - left)
    source = picture.data + y * picture.row_stride + left * stride
    is_interleaved: bint = bands == 3 and picture.band_stride == 1
    if search.frame.sample_type != UINT8:
        is_signed: bint = search.frame.sample_type == INT16
        for band in range(bands):
            for x in range(count):
                sample: u16 = cast(Ptr[u16], source + x * stride)[0]
                values[band * SB_SIZE + x] = cast(i32, cast(i16, sample)) if is_signed else sample
            source += picture.band_stride
    elif is_interleaved and stride == 3:
        unpack_bytes(3, 3, source, count, values)
    elif is_interleaved and stride == 4:
        unpack_bytes(3, 4, source, count, values)
    else:
        for band in range(bands):
            if stride == 1:
                unpack_bytes(1, 1, source, count, values + band * SB_SIZE)
            else:
                unpack_bytes(1, stride, source, count, values + band * SB_SIZE)
            source += picture.band_stride
    for band in range(bands):
        for x in range(count, SB_SIZE):
            values[band * SB_SIZE + x] = values[band * SB_SIZE + count - 1]


@cfunc
@nogil
def centre_run(parameters: Ref[Parameters], overshoot: Overshoot, run: Ptr[f32]) -> void:
    """Take off the means, and push the samples at either end of the range past it."""
    totals = declare(array(f32, SB_SIZE))
    lowest: f32 = parameters.lowest
    highest: f32 = parameters.highest
    black, white = lowest * parameters.bands, highest * parameters.bands
    for x in range(SB_SIZE):
        totals[x] = 0
    for band in range(parameters.bands):
        for x in range(SB_SIZE):
            totals[x] += run[band * SB_SIZE + x]
    for x in range(SB_SIZE):
        totals[x] = (overshoot.pure - overshoot.band) * ((totals[x] == white) - (totals[x] == black))
    for band in range(parameters.bands):
        mean: f32 = parameters.means[band]
        values = run + band * SB_SIZE
        for x in range(SB_SIZE):
            values[x] += totals[x] + overshoot.band * ((values[x] == highest) - (values[x] == lowest)) - mean


@cfunc
@nogil
def fill_sources(search: Ref[Search], picture: Ref[Surface], matrix: Ptr[f32], overshoot: Overshoot) -> void:
    """`matrix` is [component][band]. Planes are padded to whole superblocks, and one sample all round."""
    sums = declare(array(f32, SB_SIZE))
    tile, bands, run = search.tile, search.tile.parameters.bands, search.run
    for y in range(tile.height):
        for left in range(0, tile.width, SB_SIZE):
            read_run(search, picture, left, y)
            centre_run(tile.parameters, overshoot, run)
            for component in range(tile.components):
                for x in range(SB_SIZE):
                    sums[x] = PEAK + 0.5  # positive, so that truncating rounds
                for band in range(bands):
                    weight = matrix[component * bands + band]
                    for x in range(SB_SIZE):
                        sums[x] += weight * run[band * SB_SIZE + x]
                target = source_plane(search, component) + y * tile.stride + left
                for x in range(SB_SIZE):
                    target[x] = clamp(cast(i32, sums[x]), 0, 2 * PEAK) - PEAK
                target[SB_SIZE] = target[SB_SIZE - 1]
    for component in range(tile.components):
        first = source_plane(search, component) - 1
        for y in range(tile.height):
            first[y * tile.stride] = first[y * tile.stride + 1]
        row_bytes: isize = (tile.stride - 2 * MARGIN + 2) * sizeof(i16)
        memcpy(first - tile.stride, first, row_bytes)
        last = first + (tile.height - 1) * tile.stride
        for extra in range((-tile.height & (SB_SIZE - 1)) + 1):
            memcpy(last + (extra + 1) * tile.stride, last, row_bytes)
    if (tile.width | tile.height) & (SB_SIZE - 1):
        # The search reads earlier planes past the tile's edges, where no block may have been decoded.
        memcpy(tile.first_plane, source_plane(search, 0), (tile.components - 1) * tile.plane_size * sizeof(i16))


@cfunc
@nogil
def measure_error(search: Ref[Search], deblocked: Ptr[i16], picture: Ref[Surface]) -> u64:
    """The squared error of the samples that a decoder will give. A square fits 32 bits."""
    decoded = declare(array(i32, SB_SIZE))
    tile = search.tile
    total: u64 = 0
    for y in range(tile.height):
        for left in range(0, tile.width, SB_SIZE):
            read_run(search, picture, left, y)
            for band in range(tile.parameters.bands):
                mix_band(tile, deblocked + y * tile.stride + left, band, decoded)
                original = search.run + band * SB_SIZE
                for x in range(min(SB_SIZE, tile.width - left)):
                    error: u32 = decoded[x] - cast(i32, original[x])
                    total += error * error
    return total
