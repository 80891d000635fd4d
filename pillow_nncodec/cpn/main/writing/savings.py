"""What a copy would save: a guess at each pixel's bits, summed over boxes."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.neighbours import LANES, eight
from pillow_nncodec.cpn.main.copying.memory import Reach
from pillow_nncodec.native.c import Ptr, cast, i32, isize, memset, u8, u16, u64, void

# Guesses are in half bits. A pixel that is W, N or NE costs one where an edge starts or moves, and else nothing.
STRANGER_BITS: Final = 15  # one that is none of them
STRANGER_BIT: Final = 8  # set in those alone


@cfunc
@nogil
def guess_bits(bits: Ptr[u8], indices: Ptr[u16], width: isize, pixels: isize) -> void:
    """Rows run on into each other. `bits` has eight bytes to spare."""
    memset(bits, 0, min(width + 1, pixels))
    memset(bits + pixels, 0, 8)
    for at in range(width + 1, pixels):
        index, west, north = indices[at], indices[at - 1], indices[at - width]
        is_stranger: u8 = (index != west) & (index != north) & (index != indices[at + 1 - width])
        is_edge: u8 = (index != north) | (index != west) & (west != indices[at - 1 - width])
        bits[at] = (-is_stranger & STRANGER_BITS) | is_edge


@cfunc
@inline
@nogil
def bits_in(bits: Ptr[u8], columns: isize, rows: isize, width: isize) -> i32:
    total: u64 = 0
    last: u64 = (cast(u64, 1) << 8 * (columns & 7)) - 1
    for row in range(rows):
        at = bits + row * width
        for column in range(0, columns - 7, 8):
            total += eight(at + column) * LANES >> 56
        total += (eight(at + (columns & -8)) & last) * LANES >> 56
    return total


@cfunc
@nogil
def bits_saved(anchor: Ptr[u8], reach: Reach, width: isize) -> i32:
    below = bits_in(anchor + width - reach.left, reach.left + reach.right + 1, reach.down, width) if reach.down else 0
    return bits_in(anchor, reach.right + 1, 1, width) + below


@cfunc
@nogil
def trimmed(anchor: Ptr[u8], reach: Reach, width: isize) -> Reach:
    """Without the columns that save nothing, so that it is cheap to code and fits again in other company."""
    if not reach.down:
        reach.left = 0
    for shift in range(3, -1, -3):
        step = 1 << shift
        while reach.left >= step and not bits_in(anchor + width - reach.left, step, reach.down, width):
            reach.left -= step
        while reach.right >= step and not bits_in(anchor + reach.right + 1 - step, step, reach.down + 1, width):
            reach.right -= step
    return reach


@cfunc
@nogil
def mark_copied(anchor: Ptr[u8], reach: Reach, width: isize) -> void:
    memset(anchor, 0, reach.right + 1)
    for row in range(1, reach.down + 1):
        memset(anchor + row * width - reach.left, 0, reach.left + reach.right + 1)
