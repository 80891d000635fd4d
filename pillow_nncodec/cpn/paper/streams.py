"""A tile's two streams, both ways: runs of octants, and the winning neurons' indices.

An octant has one bit for each band, so a grey picture has two. A run is one byte:

    bit   7  6  5  4  3  2  1  0
    RGB  | octant |  length - 1  |
    grey |o |     length - 1     |
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, cast, i32, i64, isize, memset, u8, u16, u32, u64, void

MAX_INDEX_BITS: Final = 9  # NP3
LONGEST_RGB_RUN: Final = 32  # NP5
LONGEST_RUN: Final = 128  # of grey
WINDOW_BYTES: Final = 8
WINDOW_INDICES: Final = 4  # 36 bits at most, and they start within the window's first byte


@cfunc
@inline
@nogil
def run_length(run: u8, bands: i32) -> i32:
    """NP5."""
    return (run & 255 >> bands) + 1


@cfunc
@nogil
def pixels_in_runs(runs: Ptr[u8], size: isize, bands: i32) -> i64:
    total: i64 = 0
    for at in range(size):
        total += run_length(runs[at], bands)
    return total


@cfunc
@inline
@nogil
def expand_run(run: u8, bands: i32, octants: Ptr[u8]) -> i32:
    """NP5: returns the length. Up to LONGEST_RUN are written, as a constant number costs less than a loop."""
    if bands == 3:
        memset(octants, run >> 5, LONGEST_RGB_RUN)
    else:
        memset(octants, run >> 7, LONGEST_RUN)
    return run_length(run, bands)


@cfunc
@inline
@nogil
def write_runs(octants: Ptr[u8], count: isize, bands: i32, runs: Ptr[u8]) -> isize:
    """NP5: returns the number of runs, which is at most `count`."""
    length_bits: i32 = 8 - bands
    last: isize = -1
    before: i32 = -1
    extra: i32 = 0  # the run's length, less one
    for at in range(count):
        # Without branches, which would be mispredicted at every run's end.
        goes_on: i32 = (octants[at] == before) & (extra + 1 < 1 << length_bits)
        extra = (extra + 1) & -goes_on
        last += 1 - goes_on
        before = octants[at]
        runs[last] = before << length_bits | extra
    return last + 1


@cfunc
@inline
@nogil
def index_bytes(pixels: i64, index_bits: i32) -> i64:
    """NP8."""
    return (pixels * index_bits + 7) >> 3


@cfunc
@inline
@nogil
def big_endian_window(start: Ptr[u8]) -> u64:
    high: u64 = cast(u32, start[0]) << 24 | start[1] << 16 | start[2] << 8 | start[3]
    low: u64 = cast(u32, start[4]) << 24 | start[5] << 16 | start[6] << 8 | start[7]
    return high << 32 | low


@cfunc
@inline
@nogil
def read_indices(stream: Ptr[u8], count: i32, index_bits: i32, indices: Ptr[u16]) -> void:
    """NP7: `count` is rounded up to a multiple of WINDOW_INDICES, and `stream` has WINDOW_BYTES to spare."""
    mask: u64 = (1 << index_bits) - 1
    for first in range(0, count, WINDOW_INDICES):
        bit: i32 = first * index_bits
        unused: i32 = 64 - (bit & 7) - WINDOW_INDICES * index_bits
        window = big_endian_window(stream + (bit >> 3)) >> (unused & 63)  # 64 only for indices of no bits
        for at in range(WINDOW_INDICES):
            indices[first + at] = window >> (WINDOW_INDICES - 1 - at) * index_bits & mask


@cfunc
@inline
@nogil
def write_indices(indices: Ptr[u16], count: isize, index_bits: i32, stream: Ptr[u8]) -> void:
    """NP7."""
    pending: u32 = 0
    held: i32 = 0
    for at in range(count):
        pending = pending << index_bits | indices[at]
        held += index_bits
        while held >= 8:
            held -= 8
            stream[0] = pending >> held
            stream += 1
    if held:
        stream[0] = pending << (8 - held)
