"""H34: the inverse colour KLT (InterPCA), from component planes to the caller's samples.

Pixels are mixed in runs of SB_SIZE. Past the tile's right edge a plane may hold anything, so sums may wrap there,
and the mean is added after clamping.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import FrameInfo, Surface, highest_sample, sample_bytes
from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import FEW_BANDS, SB_SIZE
from pillow_nncodec.hpca.main.parameters import Parameters
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, array, bint, cast, declare, i16, i32, isize, memcpy, u8, u16, void
from pillow_nncodec.native.lanes import pair_of, rounded32, store_zipped
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    add_saturated16,
    high_halves,
    load_vector,
    low_halves,
    max16,
    min16,
    multiply_pairs,
    or_bits,
    pack16,
    shift_left16,
    shift_left32,
    shift_right32,
    splat16,
    splat32,
    store_vector,
    zip_high16,
    zip_low16,
)

OPAQUE: Final = -256  # the high byte of a 16-bit lane
BAND_GROUP: Final = 32  # 16-bit samples in a cache line


class BandMix(Struct):
    """How a band of bytes comes from three components."""

    first_two: i32  # their entries, as a pair
    last_two: i32  # the third's entry, and what is left of the first's
    shift: i32
    mean: i32
    fits: bint  # the pairs hold the entries


@cfunc
@inline
@nogil
def band_mix(parameters: Ref[Parameters], band: i32) -> BandMix:
    entries = parameters.eigenvectors + band * parameters.components
    second: i32 = entries[1] if parameters.components > 1 else 0
    third: i32 = entries[2] if parameters.components > 2 else 0
    half: i32 = entries[0] >> 1
    fits: bint = max(magnitude(half) + 1, magnitude(second), magnitude(third)) < 1 << 15
    shift, mean = parameters.shifts[band], parameters.means[band]
    return BandMix(pair_of(half, second), pair_of(third, entries[0] - half), shift, mean, fits)


@cfunc
@inline
@nogil
def add_products(sums: Ptr[Vector], own: Ptr[i16], other: Ptr[i16], pair: i32, shift: i32) -> void:
    first, second = load_vector(own), load_vector(other)
    sums[0] = add32(sums[0], shift_left32(multiply_pairs(zip_low16(first, second), splat32(pair)), shift))
    sums[1] = add32(sums[1], shift_left32(multiply_pairs(zip_high16(first, second), splat32(pair)), shift))


@cfunc
@inline
@nogil
def add_to_run(sums: Ptr[Vector], own: Ptr[i16], other: Ptr[i16], pair: i32, shift: i32) -> void:
    add_products(sums, own, other, pair, shift)
    add_products(sums + 2, own + 16, other + 16, pair, shift)
    add_products(sums + 4, own + 32, other + 32, pair, shift)
    add_products(sums + 6, own + 48, other + 48, pair, shift)


@cfunc
@inline
@nogil
def mix_band(tile: Ref[Tile], planes: Ptr[i16], band: i32, values: Ptr[i32]) -> void:
    """One band of the run that starts at `planes`, from two components at a time."""
    sums = declare(array(Vector, 8))
    parameters, components, plane_size = tile.parameters, tile.components, tile.plane_size
    entries = parameters.eigenvectors + band * components
    shift, mean = parameters.shifts[band], parameters.means[band]
    lowest, highest = parameters.lowest - mean, parameters.highest - mean
    sums[0] = sums[1] = sums[2] = sums[3] = sums[4] = sums[5] = sums[6] = sums[7] = splat32(1 << shift >> 1)
    for component in range(0, components, 2):
        has_next: bint = component + 1 < components
        own = planes + component * plane_size
        other = own + plane_size if has_next else own
        entry: i32 = entries[component]
        next_entry: i32 = entries[component + 1] if has_next else 0
        add_to_run(sums, own, other, pair_of(entry, next_entry), 0)
        if (entry + 32768 | next_entry + 32768) >> 16:  # that took only their low 16 bits, with a sign
            add_to_run(sums, own, other, pair_of((entry + 32768) >> 16, (next_entry + 32768) >> 16), 16)
    store_zipped(values, shift_right32(sums[0], shift), shift_right32(sums[1], shift))
    store_zipped(values + 16, shift_right32(sums[2], shift), shift_right32(sums[3], shift))
    store_zipped(values + 32, shift_right32(sums[4], shift), shift_right32(sums[5], shift))
    store_zipped(values + 48, shift_right32(sums[6], shift), shift_right32(sums[7], shift))
    for x in range(SB_SIZE):
        values[x] = clamp(values[x], lowest, highest) + mean


@cfunc
@inline
@nogil
def mixed_sums(mix: BandMix, first_two: Vector, last_two: Vector) -> Vector:
    sums = add32(multiply_pairs(first_two, splat32(mix.first_two)), multiply_pairs(last_two, splat32(mix.last_two)))
    return rounded32(sums, mix.shift)


@cfunc
@inline
@nogil
def mixed_bytes(mix: BandMix, first: Vector, second: Vector, third: Vector, lowest: i32, highest: i32) -> Vector:
    front = mixed_sums(mix, zip_low16(first, second), zip_low16(third, first))
    back = mixed_sums(mix, zip_high16(first, second), zip_high16(third, first))
    return min16(max16(add_saturated16(pack16(front, back), splat16(mix.mean)), splat16(lowest)), splat16(highest))


@cfunc
@inline
@nogil
def store_pixels(words: Ptr[i32], left: i32, pixel_bytes: isize, target: Ptr[u8]) -> void:
    """Sixteen pixels of three bytes, or the last that are `left` in a row. Each overwrites the last's spare byte."""
    if left > 16:
        for x in range(16):
            memcpy(target + 3 * x, words + x, 4)
    else:
        for x in range(left - 1):
            memcpy(target + x * pixel_bytes, words + x, 4)
        memcpy(target + (left - 1) * pixel_bytes, words + left - 1, pixel_bytes)


@cfunc
@nogil
def write_three_bytes(tile: Ref[Tile], deblocked: Ptr[i16], out: Ref[Surface]) -> bint:
    """The usual case, in one pass: adjacent pixels of three bytes, or of four whose last is 255. False if it cannot."""
    words = declare(array(i32, 16))
    red, green, blue = band_mix(tile.parameters, 0), band_mix(tile.parameters, 1), band_mix(tile.parameters, 2)
    if not (red.fits and green.fits and blue.fits):
        return False
    lowest, highest = tile.parameters.lowest, tile.parameters.highest
    pixel_bytes, width = out.pixel_stride, tile.width
    to_second: isize = min(1, tile.components - 1) * tile.plane_size
    to_third: isize = min(2, tile.components - 1) * tile.plane_size
    for y in range(tile.height):
        row = out.data + y * out.row_stride
        planes = deblocked + y * tile.stride
        for x in range(0, width, 16):
            first = load_vector(planes + x)
            second, third = load_vector(planes + to_second + x), load_vector(planes + to_third + x)
            front = shift_left16(mixed_bytes(green, first, second, third, lowest, highest), 8)
            front = or_bits(front, mixed_bytes(red, first, second, third, lowest, highest))
            back = or_bits(mixed_bytes(blue, first, second, third, lowest, highest), splat16(OPAQUE))
            low, high = zip_low16(front, back), zip_high16(front, back)
            target = row + x * pixel_bytes
            if pixel_bytes == 4 and x + 16 <= width:
                store_vector(target, low_halves(low, high))
                store_vector(target + 32, high_halves(low, high))
            else:
                store_zipped(words, low, high)
                store_pixels(words, width - x, pixel_bytes, target)
    return True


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
    is_usual: bint = bands == 3 and size == 1 and out.band_stride == 1 and out.pixel_stride == all_bands
    if is_usual and write_three_bytes(tile, deblocked, out):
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
