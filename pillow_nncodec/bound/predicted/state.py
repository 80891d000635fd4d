"""The predicted method's settings and memory."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.bound.predicted.decisions import ResidualStreams
from pillow_nncodec.bound.predicted.diagonals import GUTTER, Diagonals, carve_diagonals
from pillow_nncodec.bound.predicted.lanes import FEATURE_PAIRS, TRACES, Lanes
from pillow_nncodec.bound.predicted.strips import STRIP_ROWS
from pillow_nncodec.bound.raster import Raster
from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.entropy.sequences import IntegerSequence
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, bint, cast, i16, i32, i64, isize, sizeof, u16, void

# Diagonals that each ring keeps, as a power of two. Traces are read up to four diagonals back, and weights one.
TRACE_RING: Final = 8
WEIGHT_RING: Final = 2


class PredictedCoder(Struct):
    # From the caller, before `carve_predicted`:
    history: i32
    rate: i32
    step: i32
    finer_diagonals: i64  # up to 35 bits
    # The fixed filters, band after band (B17):
    packed_weights: Ref[IntegerSequence]  # decoding; the caller starts it
    given_weights: Ptr[i32]  # encoding
    streams: Ref[ResidualStreams]
    lanes: Ref[Lanes]
    diagonals: Diagonals
    plane_count: isize
    planes: Ptr[i16]  # the indices of the latest bands, in rotation
    source: Ptr[i16]  # encoding: the band's indices before quantisation
    missing: Ptr[i16]  # the band's mask, or NULL
    earlier_errors: Ptr[i32]  # planes, as in `Neighbourhood`
    surprises: Ptr[i16]
    traces: Ptr[i32]  # rings of diagonals
    weights: Ptr[i32]
    rows: Ptr[u16]  # a strip of each band of a set


@cfunc
@inline
@nogil
def ring_bytes(coder: Ref[PredictedCoder], depth: isize, items: isize) -> isize:
    return (depth * items * coder.diagonals.pitch + GUTTER) * sizeof(i32)


@cfunc
@inline
@nogil
def plane_of(coder: Ref[PredictedCoder], band: isize) -> Ptr[i16]:
    return coder.planes + band % coder.plane_count * coder.diagonals.plane_size


@cfunc
@nogil
def carve_predicted(coder: Ref[PredictedCoder], raster: Ref[Raster], arena: Ref[Arena], decoding: bint) -> void:
    """B15: every other diagonal of a single column would be empty, so this turns such a raster into a row."""
    if raster.width == 1:
        raster.width, raster.height, raster.surface.pixel_stride = raster.height, 1, raster.surface.row_stride
        raster.mask.pixel_stride = raster.mask.row_stride
    carve_diagonals(address(coder.diagonals), raster.width, raster.height, arena)
    plane_bytes: i64 = coder.diagonals.plane_size * sizeof(i16)
    coder.plane_count = min(max(coder.history + 1, SET_BANDS if decoding else 1), raster.bands)
    coder.packed_weights = cast(Ref[IntegerSequence], take(arena, sizeof(IntegerSequence) if decoding else 0))
    coder.streams = cast(Ref[ResidualStreams], take(arena, sizeof(ResidualStreams)))
    coder.traces = cast(Ptr[i32], take(arena, ring_bytes(coder, TRACE_RING, TRACES)))
    coder.weights = cast(Ptr[i32], take(arena, ring_bytes(coder, WEIGHT_RING, FEATURE_PAIRS)))
    coder.lanes = cast(Ref[Lanes], take(arena, sizeof(Lanes)))
    rows: i64 = min(raster.height, STRIP_ROWS) * min(raster.bands, SET_BANDS)
    coder.rows = cast(Ptr[u16], take(arena, rows * raster.width * sizeof(u16)))
    coder.planes = cast(Ptr[i16], take(arena, coder.plane_count * plane_bytes))
    coder.source = cast(Ptr[i16], take(arena, 0 if decoding else plane_bytes))
    coder.missing = NULL if raster.mask.data == NULL else cast(Ptr[i16], take(arena, plane_bytes))
    coder.earlier_errors = cast(Ptr[i32], take(arena, 2 * plane_bytes))
    coder.surprises = cast(Ptr[i16], take(arena, plane_bytes))
