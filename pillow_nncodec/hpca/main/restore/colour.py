"""Inverse InterPCA: from component planes to interleaved samples."""

from typing import Any

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import ROOT
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    readable,
    u8,
    u16,
    void,
    writable,
)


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
def open_output(output: Ref[Output], tile: Ref[Tile], axes: Any, out: Any) -> i32:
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
    return 0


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
def interleave_bytes(pitch: i32, values: Ptr[i32], count: i32, target: Ptr[u8]) -> void:
    """A spare band is set to 255, which is opaque as alpha and what Pillow pads with."""
    pixels = declare(array(u8, 4 * ROOT))
    for x in range(ROOT):
        if pitch == 1:
            pixels[x] = values[x]
        elif pitch == 3:
            pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2] = values[x], values[ROOT + x], values[2 * ROOT + x]
        else:
            pixels[4 * x], pixels[4 * x + 1], pixels[4 * x + 2] = values[x], values[ROOT + x], values[2 * ROOT + x]
            pixels[4 * x + 3] = 255
    if count == ROOT:
        memcpy(target, pixels, ROOT * pitch)
    else:
        memcpy(target, pixels, count * pitch)


@cfunc
@nogil
def write_samples(tile: Ref[Tile], output: Ref[Output]) -> void:
    values = declare(array(i32, 3 * ROOT))
    pitch = output.pitch
    for y in range(tile.height):
        for left in range(0, tile.width, ROOT):
            planes = tile.planes + y * tile.stride + left
            count = min(ROOT, tile.width - left)
            target = output.samples + (cast(isize, y) * tile.width + left) * pitch * output.sample_bytes
            if output.bands == 3 and pitch <= 4 and output.sample_bytes == 1:
                for band in range(3):
                    mix_band(tile, output, planes, band, values + band * ROOT)
                if pitch == 3:
                    interleave_bytes(3, values, count, target)
                else:
                    interleave_bytes(4, values, count, target)
                continue
            for band in range(output.bands):
                mix_band(tile, output, planes, band, values)
                if output.sample_bytes == 2:
                    for x in range(count):
                        cast(Ptr[u16], target)[x * pitch + band] = values[x]
                elif pitch == 1:
                    interleave_bytes(1, values, count, target)
                else:
                    for x in range(count):
                        target[x * pitch + band] = values[x]
