"""The predicted method's way through a tile: band after band, diagonal after diagonal."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.bound.output import output_row
from pillow_nncodec.bound.predicted.adaptive_filter import leave_features, predict_adaptive, update_weights
from pillow_nncodec.bound.predicted.batches import code_lanes
from pillow_nncodec.bound.predicted.contexts import choose_contexts, leave_traces
from pillow_nncodec.bound.predicted.decisions import start_cdfs
from pillow_nncodec.bound.predicted.diagonals import PLANE_ZERO, VECTOR_LANES, first_row, row_count
from pillow_nncodec.bound.predicted.fixed_filter import FixedFilter, place_taps, predict_fixed, read_fixed_filter
from pillow_nncodec.bound.predicted.folding import fold, unfold
from pillow_nncodec.bound.predicted.lanes import LANES, Lanes, Neighbourhood
from pillow_nncodec.bound.predicted.neighbours import clear_first_neighbours, move_to, pad_diagonal
from pillow_nncodec.bound.predicted.state import PredictedCoder, plane_of
from pillow_nncodec.bound.predicted.strips import STRIP_ROWS, move_strip
from pillow_nncodec.bound.raster import Raster, read_indices
from pillow_nncodec.core.arena import Arena, afford
from pillow_nncodec.core.faults import OK, OUT_OF_WORK
from pillow_nncodec.entropy.sequences import INTEGER_WORK
from pillow_nncodec.native.c import NULL, Ptr, Ref, address, bint, declare, i16, i32, i64, isize, memset, sizeof, void
from pillow_nncodec.native.lanes import store_narrowed
from pillow_nncodec.native.simd import (
    add32,
    load_vector,
    load_widened,
    magnitudes32,
    shift_left32,
    splat32,
    store_vector,
    subtract32,
)

# Units of work, besides those of `ResidualStreams.work` and the output's.
CDFS_WORK: Final = 10000  # to start them all
DIAGONAL_WORK: Final = 60
VECTOR_WORK: Final = 28  # for VECTOR_LANES samples
TAP_WORK: Final = 1  # likewise
MASK_WORK: Final = 40  # likewise
RESIDUAL_WORK: Final = 8


@cfunc
@inline
@nogil
def predict_lanes(near: Ref[Neighbourhood], at: isize, count: isize, lanes: Ref[Lanes], source: Ptr[i16]) -> void:
    """`count` samples, from number `at` of the diagonal. Only the encoder has a `source`."""
    for lane in range(0, count, VECTOR_LANES):
        prediction = predict_adaptive(near, at + lane, lanes, lane) if near.rate else load_vector(lanes.fixed + lane)
        store_vector(lanes.prediction + lane, prediction)
        choose_contexts(near, at + lane, lanes, lane, prediction)
        if source:
            index = subtract32(load_widened(source + at + lane), splat32(PLANE_ZERO))
            store_vector(lanes.folded + lane, fold(index, prediction, near.step))


@cfunc
@inline
@nogil
def finish_lanes(near: Ref[Neighbourhood], at: isize, count: isize, lanes: Ref[Lanes], missing: Ptr[i16]) -> void:
    for lane in range(0, count, VECTOR_LANES):
        prediction = load_vector(lanes.prediction + lane)
        index = unfold(load_vector(lanes.folded + lane), prediction, near.step, near.top)
        fine = shift_left32(index, 4)
        error = subtract32(fine, prediction)
        store_narrowed(near.indices + at + lane, add32(index, splat32(PLANE_ZERO)))
        leave_traces(near, at + lane, load_vector(lanes.scale + lane), magnitudes32(error), missing)
        if near.rate:
            leave_features(near, at + lane, lanes, lane, fine)
            update_weights(near, at + lane, lanes, lane, error)


@cfunc
@nogil
def code_band(coder: Ref[PredictedCoder], band: isize, top: i32, arena: Ref[Arena], decoding: bint) -> i32:
    """B15: the diagonals in order, each from its top row down."""
    near, fixed, lanes = declare(Neighbourhood), declare(FixedFilter), coder.lanes
    diagonals, plane, streams = address(coder.diagonals), plane_of(coder, band), coder.streams
    near.top, near.rate, near.pitch = top, coder.rate, diagonals.pitch
    streams.work += INTEGER_WORK * read_fixed_filter(address(fixed), coder, band, decoding)
    clear_first_neighbours(coder, plane)
    vector_work: i64 = VECTOR_WORK + TAP_WORK * fixed.count + MASK_WORK * (coder.missing != NULL)
    for diagonal in range(diagonals.count):
        y, rows = first_row(diagonals, diagonal), row_count(diagonals, diagonal)
        move_to(coder, diagonal, plane, address(near))
        place_taps(address(fixed), diagonals, diagonal, y)
        source: Ptr[i16] = NULL if decoding else coder.source + diagonals.origins[diagonal] + y
        missing: Ptr[i16] = coder.missing + diagonals.origins[diagonal] + y if coder.missing else coder.missing
        for at in range(0, rows, LANES):
            count: isize = min(rows - at, LANES)
            predict_fixed(address(fixed), top, at, count, lanes)
            predict_lanes(address(near), at, count, lanes, source)
            code_lanes(streams, lanes.context, lanes.folded, missing + at if missing else missing, count, decoding)
            finish_lanes(address(near), at, count, lanes, missing)
        pad_diagonal(address(near), rows)
        vectors: isize = (rows + VECTOR_LANES - 1) // VECTOR_LANES
        work: i64 = DIAGONAL_WORK + vectors * vector_work + rows * RESIDUAL_WORK + streams.work
        streams.work = 0
        if decoding and not afford(arena, work):
            return OUT_OF_WORK
    return OK


@cfunc
@nogil
def load_source(coder: Ref[PredictedCoder], raster: Ref[Raster], band: isize) -> void:
    for top in range(0, raster.height, STRIP_ROWS):
        for y in range(min(raster.height - top, STRIP_ROWS)):
            read_indices(raster, band, top + y, coder.rows + y * raster.width)
        move_strip(address(coder.diagonals), top, coder.source, coder.rows, raster.width, False)


@cfunc
@nogil
def load_mask(coder: Ref[PredictedCoder], raster: Ref[Raster], band: isize) -> void:
    width, stride = raster.width, raster.mask.pixel_stride
    for top in range(0, raster.height, STRIP_ROWS):
        for y in range(min(raster.height - top, STRIP_ROWS)):
            classes = raster.mask.data + ((top + y) * raster.mask.row_stride + band * raster.mask.band_stride)
            row = coder.rows + y * width
            for x in range(width):
                row[x] = classes[x * stride]
        move_strip(address(coder.diagonals), top, coder.missing, coder.rows, width, False)


@cfunc
@nogil
def output_set(coder: Ref[PredictedCoder], raster: Ref[Raster], first: isize, bands: isize) -> void:
    diagonals, width = address(coder.diagonals), raster.width
    for top in range(0, raster.height, STRIP_ROWS):
        for band in range(bands):
            move_strip(diagonals, top, plane_of(coder, first + band), coder.rows + band * width, bands * width, True)
        for y in range(min(raster.height - top, STRIP_ROWS)):
            output_row(raster, first, bands, top + y, coder.rows + y * bands * width)


@cfunc
@nogil
def code_predicted(coder: Ref[PredictedCoder], raster: Ref[Raster], arena: Ref[Arena], decoding: bint) -> i32:
    """B15: each band in turn. What the first two read of those before them is 0."""
    if decoding and not afford(arena, CDFS_WORK + coder.diagonals.plane_size):
        return OUT_OF_WORK
    start_cdfs(coder.streams)
    memset(coder.lanes, 0, sizeof(Lanes))
    memset(coder.surprises, 0, coder.diagonals.plane_size * sizeof(i16))
    memset(coder.earlier_errors, 0, coder.diagonals.plane_size * sizeof(i32))
    for first in range(0, raster.bands, SET_BANDS):
        bands: isize = min(raster.bands - first, SET_BANDS)
        for band in range(first, first + bands):
            if not decoding:
                load_source(coder, raster, band)
            if coder.missing != NULL and (band == 0 or raster.mask.band_stride):
                load_mask(coder, raster, band)
            if code_band(coder, band, raster.tops[band], arena, decoding):
                return OUT_OF_WORK
        if decoding:
            if not afford(arena, raster.width * raster.height * raster.set_work):
                return OUT_OF_WORK
            output_set(coder, raster, first, bands)
    return OK
