"""Inverse InterPCA: from component planes to interleaved samples."""

from typing import Any, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import ROOT
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    readable,
    u8,
    u16,
    u32,
    void,
    writable,
)

OPAQUE: Final[u32] = 0xFF000000  # the fourth byte of a little-endian word


class Output(Struct):
    bands: i32  # those that the components describe
    pitch: isize  # samples from one pixel to the next
    sample_bytes: i32
    lowest: i32
    highest: i32
    eigenvectors: Ptr[i32]  # [band][component]
    shifts: Ptr[i32]
    means: Ptr[i32]
    samples: Ptr[u8]


@cfunc
def open_output(output: Ref[Output], tile: Ref[Tile], axes: Any, out: Any) -> void:
    """Raises if an array is too small."""
    output.bands = len(axes.means)
    output.pitch = max(out.shape[2], output.bands)
    output.sample_bytes = out.itemsize
    output.shifts = cast(Ptr[i32], readable(axes.shifts, 4 * output.bands))
    output.lowest = axes.lowest
    output.highest = axes.highest
    output.eigenvectors = cast(Ptr[i32], readable(axes.eigenvectors, 4 * output.bands * tile.components))
    output.means = cast(Ptr[i32], readable(axes.means, 4 * output.bands))
    output.samples = cast(Ptr[u8], writable(out, output.pitch * tile.width * tile.height * output.sample_bytes))


@cfunc
@inline
@nogil
def mix_band(tile: Ref[Tile], output: Ref[Output], planes: Ptr[i16], band: i32, values: Ptr[i32]) -> void:
    sums = declare(array(i32, ROOT))
    shift, mean, lowest, highest = output.shifts[band], output.means[band], output.lowest, output.highest
    for x in range(ROOT):
        sums[x] = 1 << shift >> 1
    for component in range(tile.components):
        weight = output.eigenvectors[band * tile.components + component]
        for x in range(ROOT):
            sums[x] += weight * planes[x]
        planes += tile.plane_size
    for x in range(ROOT):
        values[x] = clamp((sums[x] >> shift) + mean, lowest, highest)


@cfunc
@inline
@nogil
def mixed_byte(terms: Ptr[i32], first: i32, second: i32, third: i32, lowest: i32, highest: i32) -> u32:
    return clamp(
        ((terms[0] * first + terms[1] * second + terms[2] * third + terms[3]) >> terms[4]) + terms[5], lowest, highest
    )


@cfunc
@nogil
def write_three_bytes(tile: Ref[Tile], mended: Ptr[i16], output: Ref[Output]) -> void:
    """The usual case, in one pass. A fourth byte is set to 255: opaque as alpha, and what Pillow pads with."""
    terms = declare(array(i32, 3 * 6))
    words = declare(array(u32, ROOT))
    packed = declare(array(u8, 3 * ROOT))
    for band in range(3):
        for component in range(3):
            known: bint = component < tile.components
            terms[6 * band + component] = output.eigenvectors[band * tile.components + component] if known else 0
        terms[6 * band + 3] = 1 << output.shifts[band] >> 1
        terms[6 * band + 4] = output.shifts[band]
        terms[6 * band + 5] = output.means[band]
    lowest, highest, pitch = output.lowest, output.highest, output.pitch
    to_second: isize = min(1, tile.components - 1) * tile.plane_size
    to_third: isize = min(2, tile.components - 1) * tile.plane_size
    target = output.samples
    pixels: Ptr[u8] = cast(Ptr[u8], words)
    for y in range(tile.height):
        for left in range(0, tile.width, ROOT):
            planes = mended + y * tile.stride + left
            for x in range(ROOT):
                first, second, third = planes[x], planes[to_second + x], planes[to_third + x]
                word: u32 = mixed_byte(terms, first, second, third, lowest, highest)
                word |= mixed_byte(terms + 6, first, second, third, lowest, highest) << 8
                words[x] = word | mixed_byte(terms + 12, first, second, third, lowest, highest) << 16 | OPAQUE
            size: isize = pitch * min(ROOT, tile.width - left)
            if pitch == 3:
                for x in range(ROOT):
                    packed[3 * x], packed[3 * x + 1], packed[3 * x + 2] = (
                        pixels[4 * x],
                        pixels[4 * x + 1],
                        pixels[4 * x + 2],
                    )
                memcpy(target, packed, size)
            elif size == 4 * ROOT:
                memcpy(target, pixels, 4 * ROOT)
            else:
                memcpy(target, pixels, size)
            target += size


@cfunc
@nogil
def write_samples(tile: Ref[Tile], mended: Ptr[i16], output: Ref[Output]) -> void:
    values = declare(array(i32, ROOT))
    pitch = output.pitch
    if output.bands == 3 and pitch <= 4 and output.sample_bytes == 1:
        write_three_bytes(tile, mended, output)
        return
    for y in range(tile.height):
        for left in range(0, tile.width, ROOT):
            planes = mended + y * tile.stride + left
            count = min(ROOT, tile.width - left)
            target = output.samples + (cast(isize, y) * tile.width + left) * pitch * output.sample_bytes
            for band in range(output.bands):
                mix_band(tile, output, planes, band, values)
                if output.sample_bytes == 2:
                    for x in range(count):
                        cast(Ptr[u16], target)[x * pitch + band] = values[x]
                else:
                    for x in range(count):
                        target[x * pitch + band] = values[x]
