"""What the predicted method's arithmetic works on: up to LANES samples of one diagonal, a vector at a time.

             far_north                     Lanes past the end of the diagonal compute harmless rubbish.
    north_west  north  north_east          Values called fine are in 16ths of an index.
far_west  west  here   east                East and south are known only in the bands before.
                south
"""

from typing import Annotated, Final

from pillow_nncodec.native.c import Ptr, Struct, i16, i32, isize

LANES: Final = 64  # enough to repay the start of each loop over them, and few enough to stay in the nearest cache
FEATURE_PAIRS: Final = 5  # B19. A lane of 32 bits holds two features, or their two weights

# The traces that a sample leaves for its neighbours, all fine.
DETAIL: Final = 0  # the sample less what the earlier bands at its pixel explain; 27 bits with the sign
FIXED_ERROR: Final = 1  # the sample less the fixed filter's prediction; 16 bits with the sign
ABS_ERROR: Final = 2  # the distance from the final prediction; 20 bits
SCALE: Final = 3  # the distance that was expected; 21 bits
TRACES: Final = 4


class Neighbourhood(Struct):
    """Where the inputs and outputs of a diagonal's first sample are."""

    top: i32
    step: i32
    rate: i32
    pitch: isize  # from one trace, or one pair of weights, to the next
    here: Ptr[i32]  # traces
    west: Ptr[i32]  # the north-east comes one item earlier
    far_west: Ptr[i32]  # likewise the north
    north_west: Ptr[i32]
    far_north: Ptr[i32]
    weights: Ptr[i32]  # the adaptive filter's
    west_weights: Ptr[i32]  # those of the north-east come one item earlier
    indices: Ptr[i16]
    earlier_errors: Ptr[i32]  # the last pair of features, from the two bands before, until this band replaces it
    surprises: Ptr[i16]  # the band before's, likewise
    east_surprises: Ptr[i16]
    south_surprises: Ptr[i16]


class Lanes(Struct):
    centre: Annotated[Ptr[i32], LANES]
    fixed: Annotated[Ptr[i32], LANES]
    prediction: Annotated[Ptr[i32], LANES]
    scale: Annotated[Ptr[i32], LANES]
    gradient: Annotated[Ptr[i32], LANES]
    norm: Annotated[Ptr[i32], LANES]
    context: Annotated[Ptr[i32], LANES]
    folded: Annotated[Ptr[i32], LANES]
    features: Annotated[Ptr[i32], FEATURE_PAIRS * LANES]
    weights: Annotated[Ptr[i32], FEATURE_PAIRS * LANES]
