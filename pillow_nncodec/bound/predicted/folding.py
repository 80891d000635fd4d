"""Residuals, quantised by the step, as numbers from 0.

prediction rounded down (or whole)    residual in steps    0  +1  -1  +2  -2
prediction rounded up                                      0  -1  +1  -2  +2
                                      folded               0   1   2   3   4
"""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.lanes import Lanes, Neighbourhood, quotient
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, i32, u16, void


@cfunc
@inline
@nogil
def fold(near: Ref[Neighbourhood], source: Ptr[u16], lanes: Ref[Lanes]) -> void:
    """The reverse of B25, to the nearest step."""
    for lane in range(LANES):
        prediction = lanes.prediction[lane]
        residual: i32 = source[lane] - ((prediction + 8) >> 4)
        steps = quotient(magnitude(residual) + (near.step >> 1), near.step)
        likelier_side: i32 = (residual < 0) == (prediction >> 3 & 1)
        lanes.folded[lane] = max(2 * steps - likelier_side, 0)


@cfunc
@inline
@nogil
def unfold(near: Ref[Neighbourhood], lanes: Ref[Lanes]) -> void:
    """B25: at most 2**17 steps of below 2**14."""
    for lane in range(LANES):
        prediction, folded = lanes.prediction[lane], lanes.folded[lane]
        distance: i32 = ((folded + 1) >> 1) * near.step
        residual: i32 = distance if (folded ^ prediction >> 3) & 1 else -distance
        lanes.index[lane] = clamp(((prediction + 8) >> 4) + residual, 0, near.top)
