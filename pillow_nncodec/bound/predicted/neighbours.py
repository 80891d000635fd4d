"""Point a `Neighbourhood` at one diagonal after another."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import (
    GUTTER,
    PAD,
    PLANE_ZERO,
    first_row,
    in_plane,
    pad_16_bits,
    pad_32_bits,
)
from pillow_nncodec.bound.predicted.lanes import FEATURE_PAIRS, TRACES, Neighbourhood
from pillow_nncodec.bound.predicted.state import TRACE_RING, WEIGHT_RING, PredictedCoder, ring_bytes
from pillow_nncodec.native.c import Ptr, Ref, address, i16, isize, memset, void


@cfunc
@inline
@nogil
def clear_first_neighbours(coder: Ref[PredictedCoder], plane: Ptr[i16]) -> void:
    """B16: the first sample is its own neighbour, and reads all that belongs to its band as 0."""
    for at in range(GUTTER + PAD):
        plane[at] = PLANE_ZERO
    memset(coder.traces, 0, ring_bytes(coder, TRACE_RING, TRACES))
    memset(coder.weights, 0, ring_bytes(coder, WEIGHT_RING, FEATURE_PAIRS))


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
def move_to(coder: Ref[PredictedCoder], diagonal: isize, plane: Ptr[i16], near: Ref[Neighbourhood]) -> void:
    """The neighbour at (dx, dy) is in row y + dy of the diagonal that is dx + 2 * dy further on."""
    diagonals = address(coder.diagonals)
    y = first_row(diagonals, diagonal)
    near.step = max(coder.step - 2 * (diagonal < coder.finer_diagonals), 1)  # B25
    near.here = coder.traces + in_ring(coder, diagonal, y, TRACE_RING, TRACES)
    near.west = coder.traces + in_ring(coder, diagonal - 1, y, TRACE_RING, TRACES)
    near.far_west = coder.traces + in_ring(coder, diagonal - 2, y, TRACE_RING, TRACES)
    near.north_west = coder.traces + in_ring(coder, diagonal - 3, y - 1, TRACE_RING, TRACES)
    near.far_north = coder.traces + in_ring(coder, diagonal - 4, y - 2, TRACE_RING, TRACES)
    near.weights = coder.weights + in_ring(coder, diagonal, y, WEIGHT_RING, FEATURE_PAIRS)
    near.west_weights = coder.weights + in_ring(coder, diagonal - 1, y, WEIGHT_RING, FEATURE_PAIRS)
    here: isize = diagonals.origins[diagonal] + y
    near.indices = plane + here
    near.earlier_errors = coder.earlier_errors + here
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
    for pair in range(FEATURE_PAIRS if near.rate else 0):
        pad_32_bits(near.weights + pair * near.pitch, count)
