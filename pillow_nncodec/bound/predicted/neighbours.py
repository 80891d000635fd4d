"""Point a `Neighbourhood` at one diagonal after another."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import GUTTER, PAD, first_row, in_plane, pad_16_bits, pad_32_bits
from pillow_nncodec.bound.predicted.lanes import FEATURES, TRACES, Neighbourhood
from pillow_nncodec.bound.predicted.state import TRACE_RING, WEIGHT_RING, PredictedCoder, plane_of, ring_bytes
from pillow_nncodec.bound.predicted.taps import MAX_TAPS, FilterTap, list_taps
from pillow_nncodec.entropy.sequences import code_integer
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    declare,
    i32,
    isize,
    memset,
    sizeof,
    u16,
    void,
)


class PlacedTap(Struct):
    plane: Ptr[u16]  # already moved by the tap's dy
    diagonals_away: isize


@cfunc
@inline
@nogil
def next_weight(coder: Ref[PredictedCoder], decoding: bint) -> i32:
    if decoding:
        return code_integer(coder.packed_weights, 0)
    coder.given_weights += 1
    return coder.given_weights[-1]


@cfunc
@nogil
def read_fixed_filter(
    coder: Ref[PredictedCoder], band: isize, near: Ref[Neighbourhood], placed: Ptr[PlacedTap], decoding: bint
) -> i32:
    """B17: keep the band's taps whose weight is not 0. Returns how many integers that took."""
    taps = declare(array(FilterTap, MAX_TAPS))
    count = list_taps(min(band, coder.history), taps)
    near.tap_count = near.centre_count = 0
    for number in range(count):
        tap, weight = taps[number], next_weight(coder, decoding)
        if weight:
            placed[near.tap_count] = PlacedTap(plane_of(coder, band - tap.back) + tap.dy, tap.dx + 2 * tap.dy)
            near.tap_weights[near.tap_count] = weight
            near.tap_count += 1
            near.centre_count += tap.dx == 0 and tap.dy == 0
    near.bias = next_weight(coder, decoding)
    return count + 1


@cfunc
@inline
@nogil
def clear_first_neighbours(coder: Ref[PredictedCoder], plane: Ptr[u16]) -> void:
    """B16: the first sample is its own neighbour, and reads all that belongs to its band as 0."""
    memset(plane, 0, (GUTTER + PAD) * sizeof(u16))
    memset(coder.traces, 0, ring_bytes(coder, TRACE_RING, TRACES))
    memset(coder.weights, 0, ring_bytes(coder, WEIGHT_RING, FEATURES))


@cfunc
@inline
@nogil
def in_ring(coder: Ref[PredictedCoder], diagonal: isize, y: isize, depth: isize, items: isize) -> isize:
    diagonal = max(diagonal, 0)
    slot = (diagonal & (depth - 1)) * items * coder.diagonals.pitch
    return slot + GUTTER + y - first_row(address(coder.diagonals), diagonal)


@cfunc
@inline
@nogil
def move_to(
    coder: Ref[PredictedCoder], diagonal: isize, plane: Ptr[u16], near: Ref[Neighbourhood], taps: Ptr[PlacedTap]
) -> void:
    """The neighbour at (dx, dy) is in row y + dy of the diagonal that is dx + 2 * dy further on."""
    diagonals = address(coder.diagonals)
    y = first_row(diagonals, diagonal)
    for tap in range(near.tap_count):
        near.taps[tap] = taps[tap].plane + in_plane(diagonals, diagonal + taps[tap].diagonals_away, y)
    near.step = max(coder.step - 2 * (diagonal < coder.finer_diagonals), 1)  # B25
    near.here = coder.traces + in_ring(coder, diagonal, y, TRACE_RING, TRACES)
    near.west = coder.traces + in_ring(coder, diagonal - 1, y, TRACE_RING, TRACES)
    near.north = coder.traces + in_ring(coder, diagonal - 2, y - 1, TRACE_RING, TRACES)
    near.north_east = near.west - 1
    near.north_west = coder.traces + in_ring(coder, diagonal - 3, y - 1, TRACE_RING, TRACES)
    near.far_west = near.north + 1
    near.far_north = coder.traces + in_ring(coder, diagonal - 4, y - 2, TRACE_RING, TRACES)
    near.weights = coder.weights + in_ring(coder, diagonal, y, WEIGHT_RING, FEATURES)
    near.west_weights = coder.weights + in_ring(coder, diagonal - 1, y, WEIGHT_RING, FEATURES)
    here = in_plane(diagonals, diagonal, y)
    near.indices = plane + here
    near.fixed_errors = coder.fixed_errors + here
    near.last_fixed_errors = coder.last_fixed_errors + here
    near.surprises = coder.surprises + here
    near.east_surprises = coder.surprises + in_plane(diagonals, diagonal + 1, y)
    near.south_surprises = coder.surprises + in_plane(diagonals, diagonal + 2, y + 1)


@cfunc
@inline
@nogil
def pad_diagonal(near: Ref[Neighbourhood], count: isize) -> void:
    """B16: a row beyond the end of a diagonal reads as that end."""
    pad_16_bits(near.indices, count)
    pad_16_bits(near.surprises, count)
    for trace in range(TRACES):
        pad_32_bits(near.here + trace * near.pitch, count)
    if near.rate:
        for feature in range(FEATURES):
            pad_32_bits(near.weights + feature * near.pitch, count)
