"""H34: the inverse colour KLT (InterPCA), from component planes to the caller's samples.

Pixels are mixed in runs of SB_SIZE. Past the tile's right edge a plane may hold anything, so sums are unsigned, where
they may wrap, and the mean is added after clamping.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import FrameInfo, Surface, highest_sample, sample_bytes
from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import FEW_BANDS, SB_SIZE
from pillow_nncodec.hpca.main.parameters import Parameters
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    u8,
    u16,
    u32,
    void,
)

OPAQUE: Final[u32] = 0xFF000000  # the fourth byte of a little-endian word
BAND_GROUP: Final = 32  # 16-bit samples in a cache line


class BandMix(Struct):
    """How one band comes from up to three components."""

    entries: Annotated[Ptr[u32], 3]  # the band's, in each eigenvector
    rounding: u32
    shift: i32
    mean: i32
    lowest: i32  # less the mean
    highest: i32


@cfunc
@inline
@nogil
def band_mix(parameters: Ref[Parameters], band: i32) -> BandMix:
    mix = declare(BandMix)
    for component in range(3):
        is_coded: bint = component < parameters.components
        mix.entries[component] = parameters.eigenvectors[band * parameters.components + component] if is_coded else 0
    mix.shift, mix.mean = parameters.shifts[band], parameters.means[band]
    mix.rounding = 1 << mix.shift >> 1
    mix.lowest, mix.highest = parameters.lowest - mix.mean, parameters.highest - mix.mean
    return mix


@cfunc
@inline
@nogil
def sample_of(mix: Ref[BandMix], total: u32) -> i32:
    return clamp(cast(i32, total + mix.rounding) >> mix.shift, mix.lowest, mix.highest) + mix.mean


@cfunc
@inline
@nogil
def mix_band(tile: Ref[Tile], planes: Ptr[i16], band: i32, values: Ptr[i32]) -> void:
    """One band of the run that starts at `planes`."""
    sums = declare(array(u32, SB_SIZE))
    mix = band_mix(tile.parameters, band)
    entries = tile.parameters.eigenvectors + band * tile.components
    for x in range(SB_SIZE):
        sums[x] = 0
    for component in range(tile.components):
        entry: u32 = entries[component]
        for x in range(SB_SIZE):
            sums[x] += entry * planes[x]
        planes += tile.plane_size
    for x in range(SB_SIZE):
        values[x] = sample_of(address(mix), sums[x])


@cfunc
@inline
@nogil
def mixed_byte(mix: Ref[BandMix], first: i32, second: i32, third: i32) -> u32:
    return sample_of(mix, mix.entries[0] * first + mix.entries[1] * second + mix.entries[2] * third)


@cfunc
@nogil
def write_three_bytes(tile: Ref[Tile], deblocked: Ptr[i16], out: Ref[Surface]) -> void:
    """The usual case, in one pass: adjacent pixels of three bytes, or of four whose last is 255."""
    words = declare(array(u32, SB_SIZE))
    packed = declare(array(u8, 3 * SB_SIZE))
    red, green, blue = band_mix(tile.parameters, 0), band_mix(tile.parameters, 1), band_mix(tile.parameters, 2)
    pixel_bytes = out.pixel_stride
    to_second: isize = min(1, tile.components - 1) * tile.plane_size
    to_third: isize = min(2, tile.components - 1) * tile.plane_size
    pixels: Ptr[u8] = cast(Ptr[u8], words)
    for y in range(tile.height):
        target = out.data + y * out.row_stride
        for left in range(0, tile.width, SB_SIZE):
            planes = deblocked + y * tile.stride + left
            for x in range(SB_SIZE):
                first, second, third = planes[x], planes[to_second + x], planes[to_third + x]
                word: u32 = mixed_byte(address(red), first, second, third)
                word |= mixed_byte(address(green), first, second, third) << 8
                words[x] = word | mixed_byte(address(blue), first, second, third) << 16 | OPAQUE
            size: isize = pixel_bytes * min(SB_SIZE, tile.width - left)
            if pixel_bytes == 3:
                for x in range(SB_SIZE):
                    packed[3 * x] = pixels[4 * x]
                    packed[3 * x + 1] = pixels[4 * x + 1]
                    packed[3 * x + 2] = pixels[4 * x + 2]
                memcpy(target, packed, size)
            elif size == 4 * SB_SIZE:
                memcpy(target, pixels, 4 * SB_SIZE)
            else:
                memcpy(target, pixels, size)
            target += size


@cfunc
@inline
@nogil
def store_samples(size: i32, values: Ptr[i32], pitch: i32, count: i32, target: Ptr[u8], stride: isize) -> void:
    """Each value at `pitch`, as a sample of `size` bytes. Adjacent samples have their own loops, to be vectorised."""
    if size == 1 and stride == 1:
        for index in range(count):
            target[index] = values[index * pitch]
    elif size == 1:
        for index in range(count):
            target[index * stride] = values[index * pitch]
    elif stride == 2:
        for index in range(count):
            cast(Ptr[u16], target)[index] = values[index * pitch]
    else:
        for index in range(count):
            cast(Ptr[u16], target + index * stride)[0] = values[index * pitch]


@cfunc
@inline
@nogil
def store_group(size: i32, values: Ptr[i32], bands: i32, pixels: i32, target: Ptr[u8], out: Ref[Surface]) -> void:
    """`values` is [band][SB_SIZE]. With many bands a run's pixels lie far apart, and would evict each other."""
    if bands > FEW_BANDS and out.band_stride == size:
        for x in range(pixels):
            store_samples(size, values + x, SB_SIZE, bands, target + x * out.pixel_stride, size)
    else:
        for band in range(bands):
            store_samples(size, values + band * SB_SIZE, 1, pixels, target + band * out.band_stride, out.pixel_stride)


@cfunc
@nogil
def write_samples(tile: Ref[Tile], deblocked: Ptr[i16], frame: Ref[FrameInfo], out: Ref[Surface]) -> void:
    """H34. Alpha, or the padding of RGB, is one more band that holds the highest value."""
    values = declare(array(i32, BAND_GROUP * SB_SIZE))
    bands, size = tile.parameters.bands, sample_bytes(frame)
    all_bands: i32 = frame.bands + (out.is_padded != 0)
    if bands == 3 and size == 1 and out.band_stride == 1 and out.pixel_stride == all_bands:
        write_three_bytes(tile, deblocked, out)
        return
    opaque = highest_sample(frame)
    for y in range(tile.height):
        for left in range(0, tile.width, SB_SIZE):
            target = out.data + y * out.row_stride + left * out.pixel_stride
            count = min(SB_SIZE, tile.width - left)
            for first in range(0, all_bands, BAND_GROUP):
                group: i32 = min(BAND_GROUP, all_bands - first)
                for band in range(group):
                    if first + band < bands:
                        mix_band(tile, deblocked + y * tile.stride + left, first + band, values + band * SB_SIZE)
                    else:
                        for x in range(SB_SIZE):
                            values[band * SB_SIZE + x] = opaque
                store_group(size, values, group, count, target + first * out.band_stride, out)
