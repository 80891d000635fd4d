"""The linear predictor whose weights are in the file."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.bound.predicted.diagonals import PLANE_ZERO, VECTOR_LANES, Diagonals, in_plane
from pillow_nncodec.bound.predicted.lanes import Lanes
from pillow_nncodec.bound.predicted.state import PredictedCoder, plane_of
from pillow_nncodec.bound.predicted.taps import MAX_TAPS, FilterTap, list_taps
from pillow_nncodec.entropy.sequences import code_integer
from pillow_nncodec.native.c import Ptr, Ref, Struct, array, bint, cast, declare, i16, i32, isize, u32, void
from pillow_nncodec.native.lanes import clamp32, splat_pair, store_zipped
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    load_vector,
    multiply_pairs,
    shift_left32,
    shift_right32,
    splat32,
    zip_high16,
    zip_low16,
)

TAP_SLOTS: Final = MAX_TAPS + 2
FURTHEST_BACK: Final = 5  # diagonals, for the tap at (-1, -2)
TAP_DIAGONALS: Final = FURTHEST_BACK + 3  # the south is two ahead


class FixedFilter(Struct):
    """The taps whose weight is not 0, the centres first. Idle ones make both counts even."""

    planes: Annotated[Ptr[Ptr[i16]], TAP_SLOTS]  # each already moved by the tap's dy
    diagonals: Annotated[Ptr[isize], TAP_SLOTS]  # counted from the furthest back
    samples: Annotated[Ptr[Ptr[i16]], TAP_SLOTS]  # for the first sample of the current diagonal
    weights: Annotated[Ptr[i16], TAP_SLOTS]
    high_weights: Annotated[Ptr[i16], TAP_SLOTS]  # in units of 2**16
    is_wide: bint  # whether any of those is not 0. Fitted weights seldom are so large
    count: isize
    centre_count: isize
    centre_excess: u32  # what PLANE_ZERO adds to the sums
    excess: u32
    bias: i32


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
def append_tap(fixed: Ref[FixedFilter], plane: Ptr[i16], diagonals_away: isize, weight: u32) -> void:
    at = fixed.count
    fixed.planes[at], fixed.diagonals[at] = plane, FURTHEST_BACK + diagonals_away
    fixed.weights[at], fixed.high_weights[at] = cast(i16, weight), cast(i16, (weight + 0x8000) >> 16)
    fixed.is_wide |= fixed.high_weights[at] != 0
    fixed.excess += weight * cast(u32, PLANE_ZERO)
    fixed.count += 1


@cfunc
@nogil
def read_fixed_filter(fixed: Ref[FixedFilter], coder: Ref[PredictedCoder], band: isize, decoding: bint) -> i32:
    """B17. Returns how many integers that took."""
    taps, centres = declare(array(FilterTap, MAX_TAPS)), min(band, coder.history)
    count = list_taps(centres, taps)
    fixed.count = fixed.centre_count = fixed.centre_excess = fixed.excess = fixed.is_wide = 0
    for number in range(count):
        tap, weight = taps[number], next_weight(coder, decoding)
        if weight:
            append_tap(fixed, plane_of(coder, band - tap.back) + tap.dy, tap.dx + 2 * tap.dy, weight)
        if number + 1 in (centres, count) and fixed.count & 1:
            append_tap(fixed, plane_of(coder, band), -1, 0)
        if number + 1 == centres:
            fixed.centre_count, fixed.centre_excess = fixed.count, fixed.excess
    fixed.bias = next_weight(coder, decoding)
    return count + 1


@cfunc
@inline
@nogil
def place_taps(fixed: Ref[FixedFilter], diagonals: Ref[Diagonals], diagonal: isize, y: isize) -> void:
    starts = declare(array(isize, TAP_DIAGONALS))
    for number in range(TAP_DIAGONALS):
        starts[number] = in_plane(diagonals, diagonal - FURTHEST_BACK + number, y)
    for tap in range(fixed.count):
        fixed.samples[tap] = fixed.planes[tap] + starts[fixed.diagonals[tap]]


@cfunc
@inline
@nogil
def add_pairs(
    fixed: Ref[FixedFilter], weights: Ptr[i16], at: isize, first: isize, end: isize, sums: Ptr[Vector]
) -> void:
    for tap in range(first, end, 2):
        one, two = load_vector(fixed.samples[tap] + at), load_vector(fixed.samples[tap + 1] + at)
        pair = splat_pair(weights + tap)
        sums[0] = add32(sums[0], multiply_pairs(zip_low16(one, two), pair))
        sums[1] = add32(sums[1], multiply_pairs(zip_high16(one, two), pair))


@cfunc
@inline
@nogil
def add_taps(fixed: Ref[FixedFilter], at: isize, first: isize, end: isize, sums: Ptr[Vector]) -> void:
    """Two vectors of sums, in the order of a low and a high zip."""
    add_pairs(fixed, fixed.weights, at, first, end, sums)
    if fixed.is_wide:
        high = declare(array(Vector, 2))
        high[0] = high[1] = splat32(0)
        add_pairs(fixed, fixed.high_weights, at, first, end, high)
        sums[0], sums[1] = add32(sums[0], shift_left32(high[0], 16)), add32(sums[1], shift_left32(high[1], 16))


@cfunc
@inline
@nogil
def fine_sum(total: Vector, excess: u32) -> Vector:
    return shift_right32(add32(total, splat32(0 - excess)), WEIGHT_BITS - 4)


@cfunc
@inline
@nogil
def predict_fixed(fixed: Ref[FixedFilter], top: i32, at: isize, count: isize, lanes: Ref[Lanes]) -> void:
    """B18: the sums wrap at 32 bits, and keep 4 of their fraction bits."""
    sums = declare(array(Vector, 2))
    centre_excess, excess, bias = fixed.centre_excess, fixed.excess, splat32(fixed.bias)
    for lane in range(0, count, 2 * VECTOR_LANES):
        sums[0] = sums[1] = splat32(0)
        add_taps(fixed, at + lane, 0, fixed.centre_count, sums)
        store_zipped(lanes.centre + lane, fine_sum(sums[0], centre_excess), fine_sum(sums[1], centre_excess))
        add_taps(fixed, at + lane, fixed.centre_count, fixed.count, sums)
        low = clamp32(add32(fine_sum(sums[0], excess), bias), splat32(0), splat32(top << 4))
        high = clamp32(add32(fine_sum(sums[1], excess), bias), splat32(0), splat32(top << 4))
        store_zipped(lanes.fixed + lane, low, high)
