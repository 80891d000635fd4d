"""Fill holes smoothly, by halving the picture until it has none and interpolating back (the pull-push method)."""

from typing import Any

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    readable,
    u8,
    u16,
    void,
    writable,
)


class Level(Struct):
    samples: Ptr[u8]
    holes: Ptr[u8]
    height: isize
    width: isize
    bands: isize
    hole_bands: isize  # 1, or `bands`
    is_wide: bint
    sign_bit: i32  # flipped, so that signed samples are in order too


@cfunc
def describe_level(level: Ref[Level], samples: Any, holes: Any) -> void:
    level.height, level.width, level.bands = samples.shape
    level.hole_bands, level.is_wide = holes.shape[2], samples.itemsize == 2
    level.sign_bit = 0x8000 if samples.dtype.kind == "i" else 0
    level.samples = cast(Ptr[u8], writable(samples, samples.nbytes))
    level.holes = cast(Ptr[u8], readable(holes, level.height * level.width * level.hole_bands))


@cfunc
@inline
@nogil
def hole_at(level: Ref[Level], pixel: isize, band: isize) -> Ptr[u8]:
    return level.holes + (pixel * level.hole_bands + min(band, level.hole_bands - 1))


@cfunc
@inline
@nogil
def level_sample(level: Ref[Level], pixel: isize, band: isize) -> i32:
    at = pixel * level.bands + band
    return cast(Ptr[u16], level.samples)[at] ^ level.sign_bit if level.is_wide else level.samples[at]


@cfunc
@inline
@nogil
def set_level_sample(level: Ref[Level], pixel: isize, band: isize, value: i32) -> void:
    if level.is_wide:
        cast(Ptr[u16], level.samples)[pixel * level.bands + band] = value ^ level.sign_bit
    else:
        level.samples[pixel * level.bands + band] = value


@cfunc
@nogil
def pull_means(fine: Level, coarse: Level) -> void:
    for y in range(coarse.height):
        for x in range(coarse.width):
            corner = 2 * (y * fine.width + x)
            across: isize = 2 * x + 1 < fine.width
            down: isize = fine.width if 2 * y + 1 < fine.height else 0
            for band in range(fine.bands):
                total: i32 = 0
                count: i32 = 0
                for place in range(4):
                    pixel = corner + (place & 1) * across + (place >> 1) * down
                    is_known: i32 = hole_at(address(fine), pixel, band)[0] == 0
                    total += is_known * level_sample(address(fine), pixel, band)
                    count += is_known
                mean = (total + 2) >> 2 if count == 4 else (total + (count >> 1)) // max(count, 1)
                set_level_sample(address(coarse), y * coarse.width + x, band, mean)
                hole_at(address(coarse), y * coarse.width + x, band)[0] = count == 0


@cfunc
@nogil
def push_means(fine: Level, coarse: Level) -> void:
    """Bilinear: the four nearest coarse samples count 9, 3, 3 and 1."""
    for y in range(fine.height):
        near_row = (y >> 1) * coarse.width
        far_row = min(max((y >> 1) + 2 * (y & 1) - 1, 0), coarse.height - 1) * coarse.width
        for x in range(fine.width):
            far_x = min(max((x >> 1) + 2 * (x & 1) - 1, 0), coarse.width - 1)
            for band in range(fine.bands):
                if hole_at(address(fine), y * fine.width + x, band)[0]:
                    total = 9 * level_sample(address(coarse), near_row + (x >> 1), band)
                    total += 3 * level_sample(address(coarse), near_row + far_x, band)
                    total += 3 * level_sample(address(coarse), far_row + (x >> 1), band)
                    total += level_sample(address(coarse), far_row + far_x, band)
                    set_level_sample(address(fine), y * fine.width + x, band, (total + 8) >> 4)


def fill_smoothly(samples: Any, holes: Any) -> None:
    """In place. Both are C-contiguous, and `holes` has one band or as many as `samples`."""
    if samples.shape[:2] == (1, 1) or not holes.any():
        return
    fine, coarse = declare(Level), declare(Level)
    half = (samples.shape[0] + 1) // 2, (samples.shape[1] + 1) // 2
    means, gaps = np.empty((*half, samples.shape[2]), samples.dtype), np.empty((*half, holes.shape[2]), np.uint8)
    describe_level(address(fine), samples, holes)
    describe_level(address(coarse), means, gaps)
    with nogil:
        pull_means(fine, coarse)
    fill_smoothly(means, gaps)
    with nogil:
        push_means(fine, coarse)


def fill_with_repeats(samples: Any, holes: Any) -> None:
    """Likewise, but a hole repeats its band's last sample before it, or else its first. So no value is new."""
    level = declare(Level)
    describe_level(address(level), samples, holes)
    pixels = level.height * level.width
    with nogil:
        for band in range(level.bands):
            first: isize = 0
            while first < pixels - 1 and hole_at(address(level), first, band)[0]:
                first += 1
            set_level_sample(address(level), 0, band, level_sample(address(level), first, band))
        for pixel in range(1, pixels):
            for band in range(level.bands):
                if hole_at(address(level), pixel, band)[0]:
                    set_level_sample(address(level), pixel, band, level_sample(address(level), pixel - 1, band))
