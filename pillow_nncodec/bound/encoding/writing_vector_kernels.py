"""Run either method as an encoder. A length of -1 says that a stream outgrew its buffer."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import MAX_HISTORY, STREAMS
from pillow_nncodec.bound.matched.rows import MatchedCoder, carve_matched, code_matched
from pillow_nncodec.bound.predicted.bands import code_predicted
from pillow_nncodec.bound.predicted.state import PredictedCoder, carve_predicted
from pillow_nncodec.bound.predicted.taps import MAX_TAPS, FilterTap, list_taps
from pillow_nncodec.bound.raster import Raster
from pillow_nncodec.core.arena import empty_arena
from pillow_nncodec.core.describing import describe_mask, describe_surface
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.entropy.range_coder import finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    i32,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    void,
    writable,
)


@cfunc
def describe_source(raster: Ref[Raster], indexed: Any) -> void:
    memset(raster, 0, sizeof(Raster))
    raster.height, raster.width, raster.bands = indexed.samples.shape
    raster.sample_bytes = indexed.samples.itemsize
    describe_surface(address(raster.surface), indexed.samples, raster.bands, False)
    describe_mask(address(raster.mask), indexed.missing, indexed.samples.shape[:2], raster.bands)
    raster.lows = cast(Ptr[i32], readable(indexed.lows, raster.bands * sizeof(i32)))
    raster.tops = cast(Ptr[i32], readable(indexed.tops, raster.bands * sizeof(i32)))


def tap_offsets(bands_back: i32) -> list[tuple[int, int, int]]:
    """(back, dx, dy) of each tap of a band that can look so far back."""
    taps = declare(array(FilterTap, MAX_TAPS))
    return [(taps[at].back, taps[at].dx, taps[at].dy) for at in range(list_taps(min(bands_back, MAX_HISTORY), taps))]


def write_matched(indexed: Any, buffers: Any) -> list[int]:
    """`buffers` has one row. Returns the length used."""
    raster, coder, arena = declare(Raster), declare(MatchedCoder), empty_arena()
    describe_source(address(raster), indexed)
    carve_matched(address(coder), address(raster), address(arena))
    _memory = allocate(address(arena))
    carve_matched(address(coder), address(raster), address(arena))
    start_coder(address(coder.stream), cast(Ptr[u8], writable(buffers, buffers.size)), buffers.size, False)
    with nogil:
        code_matched(address(coder), address(raster), address(arena), False)
    return [finish_encoding(address(coder.stream))]


def write_predicted(indexed: Any, prediction: Any, buffers: Any) -> list[int]:
    """`buffers` has a row for each stream. Returns the lengths used."""
    raster, coder, arena = declare(Raster), declare(PredictedCoder), empty_arena()
    describe_source(address(raster), indexed)
    coder.history, coder.rate = prediction.history, prediction.rate
    coder.step, coder.finer_diagonals = prediction.step, prediction.finer_diagonals
    taps = declare(array(FilterTap, MAX_TAPS))
    weights: isize = 0
    for band in range(raster.bands):
        weights += list_taps(min(band, coder.history, MAX_HISTORY), taps) + 1
    coder.given_weights = cast(Ptr[i32], readable(prediction.weights, weights * sizeof(i32)))
    carve_predicted(address(coder), address(raster), address(arena), False)
    _memory = allocate(address(arena))
    carve_predicted(address(coder), address(raster), address(arena), False)
    capacity: isize = buffers.shape[1]
    data = cast(Ptr[u8], writable(buffers, STREAMS * capacity))
    for stream in range(STREAMS):
        start_coder(address(coder.streams.coders[stream]), data + stream * capacity, capacity, False)
    with nogil:
        code_predicted(address(coder), address(raster), address(arena), False)
    return [finish_encoding(address(coder.streams.coders[stream])) for stream in range(STREAMS)]
