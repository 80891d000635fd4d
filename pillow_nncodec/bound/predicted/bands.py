"""The predicted method's way through a tile: band after band, diagonal after diagonal."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.bound.output import output_row
from pillow_nncodec.bound.predicted.adaptive_filter import predict_adaptive, update_weights
from pillow_nncodec.bound.predicted.batches import code_lanes, start_cdfs
from pillow_nncodec.bound.predicted.contexts import SURPRISE_ZERO, choose_contexts, leave_traces
from pillow_nncodec.bound.predicted.diagonals import LANES, first_row, gather_row, in_plane, row_count, scatter_row
from pillow_nncodec.bound.predicted.fixed_filter import predict_fixed
from pillow_nncodec.bound.predicted.folding import fold, unfold
from pillow_nncodec.bound.predicted.holes import any_missing, code_present_lanes, leave_holes
from pillow_nncodec.bound.predicted.lanes import Lanes, Neighbourhood
from pillow_nncodec.bound.predicted.neighbours import (
    PlacedTap,
    clear_first_neighbours,
    move_to,
    pad_diagonal,
    read_fixed_filter,
)
from pillow_nncodec.bound.predicted.state import PredictedCoder, plane_of
from pillow_nncodec.bound.predicted.taps import MAX_TAPS
from pillow_nncodec.bound.raster import Raster, read_indices
from pillow_nncodec.core.arena import Arena, afford
from pillow_nncodec.core.faults import OK, OUT_OF_WORK
from pillow_nncodec.entropy.sequences import INTEGER_WORK
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    bint,
    declare,
    i16,
    i32,
    i64,
    isize,
    memset,
    sizeof,
    u16,
    void,
)

# Units of work, besides those of `ResidualStreams.work` and the output's.
CDFS_WORK: Final = 10000  # to start them all
DIAGONAL_WORK: Final = 60
VECTOR_WORK: Final = 120  # for LANES samples
TAP_WORK: Final = 5  # likewise
MASK_WORK: Final = 160  # likewise
RESIDUAL_WORK: Final = 8


@cfunc
@inline
@nogil
def code_vector(
    coder: Ref[PredictedCoder],
    near: Ref[Neighbourhood],
    lanes: Ref[Lanes],
    start: isize,
    at: isize,
    count: isize,
    decoding: bint,
) -> void:
    """`count` samples, from number `at` of the diagonal that begins at `start` in a plane."""
    predict_fixed(near, at, lanes)
    if near.rate:
        predict_adaptive(near, at, lanes)
    choose_contexts(near, at, lanes)
    if not decoding:
        fold(near, coder.source + start + at, lanes)
    has_holes: bint = coder.missing != NULL and any_missing(coder.missing + start + at)
    if has_holes:
        code_present_lanes(coder.streams, lanes, coder.missing + start + at, count, decoding)
    else:
        code_lanes(coder.streams, lanes.context, lanes.folded, count, decoding)
    unfold(near, lanes)
    leave_traces(near, at, lanes)
    if has_holes:
        leave_holes(near, at, lanes, coder.missing + start + at)
    if near.rate:
        update_weights(near, at, lanes)


@cfunc
@nogil
def code_band(coder: Ref[PredictedCoder], band: isize, top: i32, arena: Ref[Arena], decoding: bint) -> i32:
    """B15: the diagonals in order, each from its top row down."""
    near, lanes, taps = declare(Neighbourhood), declare(Lanes), declare(array(PlacedTap, MAX_TAPS))
    diagonals, plane = address(coder.diagonals), plane_of(coder, band)
    memset(address(lanes), 0, sizeof(Lanes))
    near.top, near.rate, near.pitch = top, coder.rate, diagonals.pitch
    coder.streams.work += INTEGER_WORK * read_fixed_filter(coder, band, address(near), taps, decoding)
    clear_first_neighbours(coder, plane)
    vector_work: i64 = VECTOR_WORK + TAP_WORK * near.tap_count + MASK_WORK * (coder.missing != NULL)
    for diagonal in range(diagonals.count):
        move_to(coder, diagonal, plane, address(near), taps)
        start, count = in_plane(diagonals, diagonal, first_row(diagonals, diagonal)), row_count(diagonals, diagonal)
        vectors = (count + LANES - 1) // LANES
        for vector in range(vectors):
            at: isize = vector * LANES
            code_vector(coder, address(near), address(lanes), start, at, min(count - at, LANES), decoding)
        pad_diagonal(address(near), count)
        work: i64 = DIAGONAL_WORK + vectors * vector_work + count * RESIDUAL_WORK + coder.streams.work
        coder.streams.work = 0
        if decoding and not afford(arena, work):
            return OUT_OF_WORK
    return OK


@cfunc
@nogil
def load_source(coder: Ref[PredictedCoder], raster: Ref[Raster], band: isize) -> void:
    for y in range(raster.height):
        read_indices(raster, band, y, coder.rows)
        scatter_row(address(coder.diagonals), y, coder.rows, coder.source)


@cfunc
@nogil
def load_mask(coder: Ref[PredictedCoder], raster: Ref[Raster], band: isize) -> void:
    memset(coder.missing, 0, coder.diagonals.plane_size * sizeof(u16))
    for y in range(raster.height):
        classes = raster.mask.data + (y * raster.mask.row_stride + band * raster.mask.band_stride)
        for x in range(raster.width):
            coder.rows[x] = classes[x * raster.mask.pixel_stride]
        scatter_row(address(coder.diagonals), y, coder.rows, coder.missing)


@cfunc
@nogil
def output_set(coder: Ref[PredictedCoder], raster: Ref[Raster], first: isize, bands: isize) -> void:
    for y in range(raster.height):
        for band in range(bands):
            gather_row(address(coder.diagonals), y, plane_of(coder, first + band), coder.rows + band * raster.width)
        output_row(raster, first, bands, y, coder.rows)


@cfunc
@nogil
def clear_bands_before(coder: Ref[PredictedCoder]) -> void:
    """What the first two bands read of those before them is 0."""
    size = coder.diagonals.plane_size
    surprises: Ptr[u16] = coder.surprises
    for index in range(size):
        surprises[index] = SURPRISE_ZERO
    memset(coder.fixed_errors, 0, size * sizeof(i16))
    memset(coder.last_fixed_errors, 0, size * sizeof(i16))


@cfunc
@nogil
def code_predicted(coder: Ref[PredictedCoder], raster: Ref[Raster], arena: Ref[Arena], decoding: bint) -> i32:
    """B15: each band in turn."""
    if decoding and not afford(arena, CDFS_WORK + coder.diagonals.plane_size):
        return OUT_OF_WORK
    start_cdfs(coder.streams, decoding)
    clear_bands_before(coder)
    for first in range(0, raster.bands, SET_BANDS):
        bands: isize = min(raster.bands - first, SET_BANDS)
        for band in range(first, first + bands):
            if not decoding:
                load_source(coder, raster, band)
            if coder.missing != NULL and (band == 0 or raster.mask.band_stride):
                load_mask(coder, raster, band)
            if code_band(coder, band, raster.tops[band], arena, decoding):
                return OUT_OF_WORK
            coder.fixed_errors, coder.last_fixed_errors = coder.last_fixed_errors, coder.fixed_errors
        if decoding:
            if not afford(arena, raster.width * raster.height * raster.set_work):
                return OUT_OF_WORK
            output_set(coder, raster, first, bands)
    return OK
