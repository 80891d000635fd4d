"""Pixels to octants and vectors, and the run-length and bit-packed streams both ways.

A pixel's octant has one bit for each band, so a grey picture has two "octants".
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import (
    Ptr,
    bint,
    cast,
    f32,
    fabsf,
    i32,
    isize,
    memcpy,
    memset,
    readable,
    sqrtf,
    u8,
    u16,
    u32,
    void,
    writable,
)

LONGEST_RUN: Final = 128


@cfunc
@inline
@nogil
def fold_bands(pixels: Ptr[u8], count: isize, bands: i32, octants: Ptr[u8], vectors: Ptr[f32]) -> void:
    origin: i32 = 127 if bands == 3 else 128  # the paper's, or the one that halves the greys evenly
    for at in range(count):
        octant: u8 = 0
        for band in range(bands):
            octant |= (pixels[at * bands + band] < origin) << band
            vectors[band * count + at] = fabsf(cast(i32, pixels[at * bands + band]) - origin)
        octants[at] = octant


def fold(pixels: object, count: isize, bands: i32, unit: bint, octants: object, vectors: object) -> None:
    """Mirror each pixel into the first octant. `vectors` is float32 (bands, count); `unit` needs three bands."""
    source = cast(Ptr[u8], readable(pixels, count * bands))
    octant = cast(Ptr[u8], writable(octants, count))
    x = cast(Ptr[f32], writable(vectors, 4 * count * bands))
    nudge: f32 = 1e-3  # gives the origin a direction: that of the other greys
    with nogil:
        if bands != 3:
            fold_bands(source, count, bands, octant, x)
        else:
            fold_bands(source, count, 3, octant, x)
            for at in range(count if unit else 0):
                red, green, blue = x[at] + nudge, x[count + at] + nudge, x[2 * count + at] + nudge
                length: f32 = sqrtf(red * red + green * green + blue * blue)
                x[at], x[count + at], x[2 * count + at] = red / length, green / length, blue / length


def write_runs(octants: object, count: isize, bands: i32, runs: object) -> int:
    """Return the length used of `runs`."""
    octant = cast(Ptr[u8], readable(octants, count))
    out = cast(Ptr[u8], writable(runs, count))
    length_bits: i32 = 8 - bands
    last: isize = -1
    before: i32 = -1
    length: i32 = 0
    with nogil:
        for at in range(count):
            # Without branches, which would be mispredicted at every run's end.
            goes_on: i32 = (octant[at] == before) & (length + 1 < 1 << length_bits)
            length = (length + 1) & -goes_on
            last += 1 - goes_on
            before = octant[at]
            out[last] = before << length_bits | length
    return last + 1


def write_indices(indices: object, count: isize, bits: i32, stream: object) -> None:
    index = cast(Ptr[u16], readable(indices, 2 * count))
    out = cast(Ptr[u8], writable(stream, (count * bits + 7) // 8))
    pending: u32 = 0
    held: i32 = 0
    used: isize = 0
    with nogil:
        for at in range(count):
            pending = pending << bits | index[at]
            held += bits
            while held >= 8:
                held -= 8
                out[used] = pending >> held
                used += 1
        if held:
            out[used] = pending << (8 - held)


def read_runs(runs: object, size: isize, bands: i32, octants: object, count: isize) -> bint:
    """Whether the runs make exactly `count` octants. `octants` has LONGEST_RUN bytes to spare."""
    run = cast(Ptr[u8], readable(runs, size))
    out = cast(Ptr[u8], writable(octants, count + LONGEST_RUN))
    length_bits: i32 = 8 - bands
    filled: isize = 0
    at: isize = 0
    with nogil:
        while at < size and filled < count:
            # Writing a constant length costs less than a loop; the next run overwrites the excess.
            if bands == 3:
                memset(out + filled, run[at] >> length_bits, 32)
            else:
                memset(out + filled, run[at] >> length_bits, LONGEST_RUN)
            filled += (run[at] & ((1 << length_bits) - 1)) + 1
            at += 1
    return at == size and filled == count


@cfunc
@inline
@nogil
def entry_at(octants: Ptr[u8], stream: Ptr[u8], bits: i32, at: isize) -> isize:
    start: isize = at * bits
    window: u32 = stream[start >> 3] << 8 | stream[(start >> 3) + 1]
    return octants[at] << bits | (window << (start & 7) & 0xFFFF) >> (16 - bits)


def paint(octants: object, indices: object, bits: i32, table: object, bands: i32, pixels: object, count: isize) -> None:
    """Look up each pixel's colour. `indices` has two bytes to spare and `table` one; `count` is at least 1."""
    octant = cast(Ptr[u8], readable(octants, count))
    stream = cast(Ptr[u8], readable(indices, count * bits // 8 + 2))
    colours = cast(Ptr[u8], readable(table, (bands << bands << bits) + 1))
    out = cast(Ptr[u8], writable(pixels, count * bands))
    with nogil:
        if bands == 3:
            for at in range(count - 1):
                memcpy(out + 3 * at, colours + 3 * entry_at(octant, stream, bits, at), 4)
            memcpy(out + 3 * (count - 1), colours + 3 * entry_at(octant, stream, bits, count - 1), 3)
        else:
            for at in range(count):
                out[at] = colours[entry_at(octant, stream, bits, at)]
