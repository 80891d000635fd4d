"""What the predicted method's arithmetic works on: LANES samples of one diagonal at a time.

             far_north                     Lanes past the end of the diagonal compute harmless rubbish.
    north_west  north  north_east          Values called fine are in 16ths of an index.
far_west  west  here   east                East and south are known only in the bands before.
                south
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.taps import MAX_TAPS
from pillow_nncodec.native.c import Ptr, Struct, cast, f32, i16, i32, isize, u16, u32

FEATURES: Final = 10  # B19

# The traces that a sample leaves for its neighbours, all fine.
DETAIL: Final = 0  # the sample less what the earlier bands at its pixel explain; 27 bits with the sign
FIXED_ERROR: Final = 1  # the sample less the fixed filter's prediction; 16 bits with the sign
ABS_ERROR: Final = 2  # the distance from the final prediction; 20 bits
SCALE: Final = 3  # the distance that was expected; 21 bits
TRACES: Final = 4


class Neighbourhood(Struct):
    """Where the inputs and outputs of a diagonal's first sample are."""

    taps: Annotated[Ptr[Ptr[u16]], MAX_TAPS]  # those whose weight is not 0, the centres first
    tap_weights: Annotated[Ptr[u32], MAX_TAPS]  # unsigned, as their sums may wrap
    tap_count: isize
    centre_count: isize
    bias: i32
    top: i32
    step: i32
    rate: i32
    pitch: isize  # from one trace, or one feature's weights, to the next
    here: Ptr[i32]  # traces
    west: Ptr[i32]
    north: Ptr[i32]
    north_east: Ptr[i32]
    north_west: Ptr[i32]
    far_west: Ptr[i32]
    far_north: Ptr[i32]
    weights: Ptr[i32]  # the adaptive filter's
    west_weights: Ptr[i32]  # those of the north-east come one item earlier
    indices: Ptr[u16]
    last_fixed_errors: Ptr[i16]  # the band before's
    fixed_errors: Ptr[i16]  # those of two bands back, until this band's replace them
    surprises: Ptr[u16]  # the band before's, likewise
    east_surprises: Ptr[u16]
    south_surprises: Ptr[u16]


class Lanes(Struct):
    centre: Annotated[Ptr[i32], LANES]
    fixed: Annotated[Ptr[i32], LANES]
    prediction: Annotated[Ptr[i32], LANES]
    scale: Annotated[Ptr[i32], LANES]
    gradient: Annotated[Ptr[i32], LANES]
    context: Annotated[Ptr[i32], LANES]
    folded: Annotated[Ptr[i32], LANES]
    index: Annotated[Ptr[i32], LANES]
    features: Annotated[Ptr[i32], FEATURES * LANES]
    weights: Annotated[Ptr[i32], FEATURES * LANES]


@cfunc
@inline
@nogil
def quotient(dividend: i32, divisor: i32) -> i32:
    """Exact while the two add up to less than 2**24. Processors have no vector division of integers."""
    result: i32 = cast(i32, cast(f32, dividend) / cast(f32, divisor))
    return result
