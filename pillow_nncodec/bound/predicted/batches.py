"""Residuals in batches of eight, one from each stream."""

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.predicted.cdfs import (
    SYMBOLS,
    symbol_at,
)
from pillow_nncodec.bound.predicted.decisions import (
    REFRESH_WORK,
    Decision,
    ResidualStreams,
    finish_decision,
    start_decision,
)
from pillow_nncodec.bound.predicted.diagonals import PLANE_ZERO
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    bint,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    memset,
    sizeof,
    u16,
    void,
)
from pillow_nncodec.native.simd import has_bits, load_halves, splat16, xor_bits


@cfunc
@inline
@nogil
def code_batch(
    streams: Ref[ResidualStreams], contexts: Ptr[i32], folded: Ptr[i32], count: isize, decoding: bint
) -> void:
    """B24, in stages, so that the processor overlaps the streams."""
    decisions, coders = declare(array(Decision, STREAMS)), streams.coders
    for stream in range(count):
        cdf = address(streams.cdfs[contexts[stream]])
        start_decision(address(decisions[stream]), address(coders[stream]), cdf, folded[stream], decoding)
    for stream in range(count if decoding else 0):
        decisions[stream].symbol = symbol_at(decisions[stream].cdf, decisions[stream].position)
    for stream in range(count):
        result = finish_decision(streams, address(decisions[stream]), address(coders[stream]), decoding)
        if decoding:
            folded[stream] = result
    if streams.refresh_count:
        for number in range(streams.refresh_count):
            memcpy(streams.refreshes[number].cdf.starts, streams.refreshes[number].starts, SYMBOLS * sizeof(u16))
        streams.work += REFRESH_WORK * streams.refresh_count
        streams.refresh_count = 0


@cfunc
@inline
@nogil
def any_missing(missing: Ptr[i16]) -> bint:
    return has_bits(xor_bits(load_halves(missing, missing), splat16(PLANE_ZERO)))


@cfunc
@inline
@nogil
def code_short_batch(
    streams: Ref[ResidualStreams], contexts: Ptr[i32], folded: Ptr[i32], missing: Ptr[i16], count: isize, decoding: bint
) -> void:
    """B35: it closes up over its missing samples, whose residuals are 0."""
    places = declare(array(isize, STREAMS))
    present: isize = 0
    for lane in range(count if missing else 0):
        places[present], contexts[present], folded[present] = lane, contexts[lane], folded[lane]
        present += missing[lane] == PLANE_ZERO
    code_batch(streams, contexts, folded, present if missing else count, decoding)
    if missing:
        closed = declare(array(i32, STREAMS))
        memcpy(closed, folded, STREAMS * sizeof(i32))
        memset(folded, 0, STREAMS * sizeof(i32))
        for number in range(present):
            folded[places[number]] = closed[number]


@cfunc
@nogil
def code_lanes(
    streams: Ref[ResidualStreams], contexts: Ptr[i32], folded: Ptr[i32], missing: Ptr[i16], count: isize, decoding: bint
) -> void:
    """B24: batch by batch. `missing` may be NULL."""
    for first in range(0, count, STREAMS):
        if first + STREAMS <= count and not (missing and any_missing(missing + first)):
            code_batch(streams, contexts + first, folded + first, STREAMS, decoding)  # which the compiler unrolls
        else:
            holes = missing + first if missing else missing
            code_short_batch(streams, contexts + first, folded + first, holes, min(count - first, STREAMS), decoding)
