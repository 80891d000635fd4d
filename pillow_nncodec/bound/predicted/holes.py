"""Missing samples, for which the masked method codes nothing (B35, B36)."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.predicted.batches import ResidualStreams, code_lanes
from pillow_nncodec.bound.predicted.contexts import SURPRISE_ZERO
from pillow_nncodec.bound.predicted.diagonals import LANES
from pillow_nncodec.bound.predicted.lanes import ABS_ERROR, Lanes, Neighbourhood
from pillow_nncodec.native.c import Ptr, Ref, array, bint, declare, i32, isize, u16, void


@cfunc
@inline
@nogil
def any_missing(missing: Ptr[u16]) -> bint:
    found: u16 = 0
    for lane in range(LANES):
        found |= missing[lane]
    return found != 0


@cfunc
@nogil
def code_present_lanes(
    streams: Ref[ResidualStreams], lanes: Ref[Lanes], missing: Ptr[u16], count: isize, decoding: bint
) -> void:
    """B35: each batch closes up over its missing samples, whose residuals are 0."""
    contexts, folded = declare(array(i32, STREAMS)), declare(array(i32, STREAMS + 1))
    for first in range(0, count, STREAMS):
        end: isize = min(first + STREAMS, count)
        present: isize = 0
        for lane in range(first, end):
            contexts[present], folded[present] = lanes.context[lane], lanes.folded[lane]
            present += missing[lane] == 0
        code_lanes(streams, contexts, folded, present, decoding)
        present = 0
        for lane in range(first, end):
            lanes.folded[lane] = 0 if missing[lane] else folded[present]
            present += missing[lane] == 0


@cfunc
@inline
@nogil
def leave_holes(near: Ref[Neighbourhood], at: isize, lanes: Ref[Lanes], missing: Ptr[u16]) -> void:
    """B36: a guess is taken to be further off than a prediction, so the doubt grows toward a hole's far side."""
    abs_errors, surprises = near.here + ABS_ERROR * near.pitch + at, near.surprises + at
    for lane in range(LANES):
        doubt: i32 = min(2 * lanes.scale[lane], near.top >> 3)
        abs_errors[lane] = doubt if missing[lane] else abs_errors[lane]
    for lane in range(LANES):
        surprises[lane] = SURPRISE_ZERO if missing[lane] else surprises[lane]
