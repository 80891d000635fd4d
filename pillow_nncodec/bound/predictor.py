"""The predicted method's arithmetic, on LANES samples of one diagonal at a time.

Lanes past the end of the diagonal compute harmless rubbish. Values marked "fine" are in 16ths of a sample.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import MAX_HISTORY, WEIGHT_BITS
from pillow_nncodec.bound.diagonals import LANES
from pillow_nncodec.bound.symbols import SHAPES, SPREADS
from pillow_nncodec.native.arithmetic import clamp, float_bits, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    array,
    cast,
    declare,
    f32,
    i16,
    i32,
    isize,
    memcpy,
    u16,
    u32,
    void,
)

MAX_TAPS: Final = MAX_HISTORY + 24
FEATURES: Final = 10
MAX_FEATURE: Final = 32767
MAX_WEIGHT: Final = 6144  # of 4096; FEATURES * MAX_FEATURE * MAX_WEIGHT fits 31 bits
SURPRISE_ZERO: Final = 512

# What a band remembers about its recent samples, all fine.
DETAIL: Final = 0  # the sample less what the earlier bands at its pixel explain
REMAINDER: Final = 1  # the sample less the fixed prediction
MISS: Final = 2  # the distance from the final prediction
SCALE: Final = 3  # the miss that was expected
FIELDS: Final = 4


class Surroundings(Struct):
    """Where the inputs and outputs of a diagonal's first sample are."""

    taps: Annotated[Ptr[Ptr[u16]], MAX_TAPS]  # those at the sample's own pixel come first
    tap_weights: Annotated[Ptr[u32], MAX_TAPS]  # unsigned, as their sums may wrap
    tap_count: isize
    centre_count: isize
    bias: i32
    top: i32
    step: i32
    rate: i32
    pitch: isize  # from one field, or one feature's weights, to the next
    here: Ptr[i32]
    west: Ptr[i32]
    north: Ptr[i32]
    north_east: Ptr[i32]
    north_west: Ptr[i32]
    far_west: Ptr[i32]
    far_north: Ptr[i32]
    weights: Ptr[i32]
    west_weights: Ptr[i32]  # those of the north-east come one item earlier
    samples: Ptr[u16]
    last_remainders: Ptr[i16]  # the band before's
    remainders: Ptr[i16]  # those of two bands back, until this band's replace them
    surprises: Ptr[u16]  # the band before's, likewise
    east_surprises: Ptr[u16]
    south_surprises: Ptr[u16]


class Lanes(Struct):
    centre: Annotated[Ptr[i32], LANES]
    fixed: Annotated[Ptr[i32], LANES]
    prediction: Annotated[Ptr[i32], LANES]
    scale: Annotated[Ptr[i32], LANES]
    slope: Annotated[Ptr[i32], LANES]
    context: Annotated[Ptr[i32], LANES]
    folded: Annotated[Ptr[i32], LANES]
    sample: Annotated[Ptr[i32], LANES]
    features: Annotated[Ptr[i32], FEATURES * LANES]
    weights: Annotated[Ptr[i32], FEATURES * LANES]


@cfunc
@inline
@nogil
def logarithm(value: i32) -> i32:
    """`log_steps(value, 4)` for 1 <= value < 2**24, in single precision, which packs twice the lanes."""
    return (float_bits(value) >> 19) - (127 << 4)


@cfunc
@inline
@nogil
def quotient(dividend: i32, divisor: i32) -> i32:
    """Exact while the two add up to less than 2**24. Processors have no vector division of integers."""
    result: i32 = cast(i32, cast(f32, dividend) / cast(f32, divisor))
    return result


@cfunc
@inline
@nogil
def add_taps(near: Ref[Surroundings], at: isize, first: isize, end: isize, sums: Ptr[u32]) -> void:
    # Several taps a pass, since each pass waits for the sums of the one before.
    while first + 3 <= end:
        one, two, three = near.taps[first] + at, near.taps[first + 1] + at, near.taps[first + 2] + at
        weights = near.tap_weights + first
        for lane in range(LANES):
            sums[lane] += weights[0] * one[lane] + weights[1] * two[lane] + weights[2] * three[lane]
        first += 3
    for tap in range(first, min(end, first + 2)):
        samples, weight = near.taps[tap] + at, near.tap_weights[tap]
        for lane in range(LANES):
            sums[lane] += weight * samples[lane]


@cfunc
@inline
@nogil
def predict_fixed(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    sums = declare(array(u32, LANES))
    for lane in range(LANES):
        sums[lane] = 0
    add_taps(near, at, 0, near.centre_count, sums)
    for lane in range(LANES):
        lanes.centre[lane] = cast(i32, sums[lane]) >> (WEIGHT_BITS - 4)
    add_taps(near, at, near.centre_count, near.tap_count, sums)
    for lane in range(LANES):
        lanes.fixed[lane] = clamp((cast(i32, sums[lane]) >> (WEIGHT_BITS - 4)) + near.bias, 0, near.top << 4)
        lanes.prediction[lane] = lanes.fixed[lane]


@cfunc
@inline
@nogil
def take_details(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    """The first two features, and the slope."""
    west, north, north_east, north_west = near.west + at, near.north + at, near.north_east + at, near.north_west + at
    for lane in range(LANES):
        level: i32 = (west[lane] + north[lane]) >> 1
        across = clamp(west[lane] - north[lane], -MAX_FEATURE, MAX_FEATURE)
        corner = clamp(north_west[lane] - level, -MAX_FEATURE, MAX_FEATURE)
        lanes.features[lane] = across - (across >> 2)
        lanes.features[LANES + lane] = corner
        lanes.slope[lane] = magnitude(across) + magnitude(corner) + magnitude(north_east[lane] - level)


@cfunc
@inline
@nogil
def refine(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    """Add what the adaptive filter expects of the remainder."""
    take_details(near, DETAIL * near.pitch + at, lanes)
    remainder = REMAINDER * near.pitch + at
    memcpy(lanes.features + 2 * LANES, near.west + remainder, 4 * LANES)
    memcpy(lanes.features + 3 * LANES, near.north + remainder, 4 * LANES)
    memcpy(lanes.features + 4 * LANES, near.north_east + remainder, 4 * LANES)
    memcpy(lanes.features + 5 * LANES, near.north_west + remainder, 4 * LANES)
    memcpy(lanes.features + 6 * LANES, near.far_west + remainder, 4 * LANES)
    memcpy(lanes.features + 7 * LANES, near.far_north + remainder, 4 * LANES)
    two_back, one_back = near.remainders + at, near.last_remainders + at
    for lane in range(LANES):
        lanes.features[8 * LANES + lane] = two_back[lane] >> 2
        lanes.features[9 * LANES + lane] = one_back[lane]
    for feature in range(FEATURES):
        inherited, weights = near.west_weights + feature * near.pitch + at, lanes.weights + feature * LANES
        for lane in range(LANES):
            weights[lane] = (inherited[lane] + inherited[lane - 1]) >> 1
    for lane in range(LANES):
        total: i32 = 0
        for feature in range(FEATURES):
            total += lanes.weights[feature * LANES + lane] * lanes.features[feature * LANES + lane]
        lanes.prediction[lane] = clamp(lanes.fixed[lane] + (total >> 12), 0, near.top << 4)


@cfunc
@inline
@nogil
def choose_contexts(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    step_level, highest = logarithm(near.step), near.top << 4
    miss, scale = MISS * near.pitch + at, SCALE * near.pitch + at
    scales = declare(array(i32, LANES))
    for lane in range(LANES):
        scales[lane] = (
            2 * (near.west[miss + lane] + near.north[miss + lane] + near.north_east[miss + lane])
            + 4 * (near.west[scale + lane] + near.north_east[scale + lane])
            + near.north_east[scale + lane]
            + near.north_west[miss + lane]
            + near.far_west[miss + lane]
            + near.far_north[miss + lane]
        ) >> 4
    for lane in range(LANES):
        lanes.scale[lane] = scales[lane]
        surprise: i32 = (
            4 * near.surprises[at + lane]
            + near.east_surprises[at + lane]
            + near.south_surprises[at + lane]
            - 6 * SURPRISE_ZERO
        )
        slope, prediction = lanes.slope[lane], lanes.prediction[lane]
        level: i32 = logarithm(scales[lane] + (slope >> 5) + near.step) - step_level + (surprise * 3 >> 5)
        is_at_end: i32 = (prediction < 16) | (prediction > highest - 16)
        terrain: i32 = max(2 * is_at_end, cast(i32, slope > 3 * scales[lane]))
        near_half: i32 = (prediction + 4) >> 3 & 1
        lanes.context[lane] = SHAPES * clamp(level >> 3, 0, SPREADS - 1) + 2 * terrain + near_half


@cfunc
@inline
@nogil
def fold(near: Ref[Surroundings], source: Ptr[u16], lanes: Ref[Lanes]) -> void:
    """Quantise each residual, and number the results from the likeliest on."""
    for lane in range(LANES):
        prediction = lanes.prediction[lane]
        residual: i32 = source[lane] - ((prediction + 8) >> 4)
        steps = quotient(magnitude(residual) + (near.step >> 1), near.step)
        likelier_side: i32 = (residual < 0) == (prediction >> 3 & 1)
        lanes.folded[lane] = max(2 * steps - likelier_side, 0)


@cfunc
@inline
@nogil
def unfold(near: Ref[Surroundings], lanes: Ref[Lanes]) -> void:
    for lane in range(LANES):
        prediction, folded = lanes.prediction[lane], lanes.folded[lane]
        distance: i32 = ((folded + 1) >> 1) * near.step
        residual: i32 = distance if (folded ^ prediction >> 3) & 1 else -distance
        lanes.sample[lane] = clamp(((prediction + 8) >> 4) + residual, 0, near.top)


@cfunc
@inline
@nogil
def remember(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    samples, surprises, step = near.samples + at, near.surprises + at, near.step
    misses, scales = near.here + MISS * near.pitch + at, near.here + SCALE * near.pitch + at
    for lane in range(LANES):
        samples[lane] = lanes.sample[lane]
    for lane in range(LANES):
        scales[lane] = lanes.scale[lane]
    for lane in range(LANES):
        misses[lane] = magnitude((lanes.sample[lane] << 4) - lanes.prediction[lane])
    for lane in range(LANES):
        scale = lanes.scale[lane]
        miss = magnitude((lanes.sample[lane] << 4) - lanes.prediction[lane])
        surprise: i32 = logarithm(((miss + scale) >> 1) + step) - logarithm(scale + step)
        surprises[lane] = ((surprises[lane] + SURPRISE_ZERO) >> 1) + surprise


@cfunc
@inline
@nogil
def learn(near: Ref[Surroundings], at: isize, lanes: Ref[Lanes]) -> void:
    """One normalised, clipped step of least mean squares."""
    details, remainders = near.here + DETAIL * near.pitch + at, near.here + REMAINDER * near.pitch + at
    for_next_band = near.remainders + at
    for lane in range(LANES):
        details[lane] = (lanes.sample[lane] << 4) - lanes.centre[lane]
    for lane in range(LANES):
        remainders[lane] = clamp((lanes.sample[lane] << 4) - lanes.fixed[lane], -MAX_FEATURE, MAX_FEATURE)
    for lane in range(LANES):
        for_next_band[lane] = remainders[lane]
    gains = declare(array(i32, LANES))
    for lane in range(LANES):
        # The band before counts twice: it can outweigh all the others for long, and the filter would overshoot.
        norm: i32 = 64 + magnitude(lanes.features[(FEATURES - 1) * LANES + lane])
        for feature in range(FEATURES):
            norm += magnitude(lanes.features[feature * LANES + lane])
        inverse = quotient(1 << 23, norm)
        error = clamp(((lanes.sample[lane] << 4) - lanes.prediction[lane]) * 8, -norm, norm)
        gains[lane] = (error * inverse >> 13) * inverse * near.rate >> 8
    for feature in range(FEATURES):
        weights = near.weights + feature * near.pitch + at
        for lane in range(LANES):
            change: i32 = (gains[lane] * lanes.features[feature * LANES + lane] + (1 << 15)) >> 16
            weights[lane] = clamp(lanes.weights[feature * LANES + lane] + change, -MAX_WEIGHT, MAX_WEIGHT)
