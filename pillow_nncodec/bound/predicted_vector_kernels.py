"""The predicted method: band after band, diagonal after diagonal."""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.diagonals import (
    GAP,
    LANES,
    PAD,
    Diagonals,
    first_row,
    lay_out,
    load_plane,
    nearest,
    pad_long,
    pad_short,
    row_count,
    store_plane,
)
from pillow_nncodec.bound.predictor import (
    FEATURES,
    FIELDS,
    MAX_TAPS,
    SURPRISE_ZERO,
    Lanes,
    Surroundings,
    choose_contexts,
    fold,
    learn,
    predict_fixed,
    refine,
    remember,
    unfold,
)
from pillow_nncodec.bound.raster import Raster, open_raster
from pillow_nncodec.bound.symbols import SHAPES, SPREADS, Streams, code_lanes, start_table
from pillow_nncodec.entropy.numbers import NumberModel
from pillow_nncodec.entropy.range_coder import finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    u16,
    void,
    writable,
)

RING: Final = 8  # diagonals whose fields are kept


class Job(Struct):
    raster: Raster
    diagonals: Diagonals
    streams: Ref[Streams]
    taps: Ptr[i32]  # (bands back, dx, dy) of each
    tap_count: isize
    tap_weights: Ptr[i32]  # for each band, a weight for every tap and then the bias
    step: i32
    finer_diagonals: isize
    rate: i32
    plane_count: isize
    planes: Ptr[u16]  # the latest bands, in rotation
    source: Ptr[u16]
    remainders: Ptr[i16]
    last_remainders: Ptr[i16]
    surprises: Ptr[u16]
    row: Ptr[u16]
    fields: Ptr[i32]
    weights: Ptr[i32]


@cfunc
@inline
@nogil
def in_plane(job: Ref[Job], diagonal: isize, y: isize) -> isize:
    return job.diagonals.origins[nearest(address(job.diagonals), diagonal)] + y


@cfunc
@inline
@nogil
def in_ring(job: Ref[Job], diagonal: isize, y: isize, depth: isize, fields: isize) -> isize:
    diagonal = max(diagonal, 0)
    slot = (diagonal & (depth - 1)) * fields * job.diagonals.longest
    return slot + GAP + y - first_row(address(job.diagonals), diagonal)


@cfunc
@inline
@nogil
def plane_of(job: Ref[Job], band: isize) -> Ptr[u16]:
    return job.planes + band % job.plane_count * job.diagonals.plane_size


class Tap(Struct):
    plane: Ptr[u16]  # already moved by the tap's dy
    diagonals_away: isize


@cfunc
@nogil
def start_band(job: Ref[Job], band: isize, near: Ref[Surroundings], taps: Ptr[Tap]) -> void:
    """List the taps that count, and zero what the first sample reads of its own band."""
    weights = job.tap_weights + band * (job.tap_count + 1)
    near.tap_count = 0
    near.centre_count = 0
    for tap in range(job.tap_count):
        back, dx, dy = job.taps[3 * tap], job.taps[3 * tap + 1], job.taps[3 * tap + 2]
        if weights[tap] and back <= band:
            taps[near.tap_count].plane = plane_of(job, band - back) + dy
            taps[near.tap_count].diagonals_away = dx + 2 * dy
            near.tap_weights[near.tap_count] = weights[tap]
            near.tap_count += 1
            near.centre_count += dx == 0 and dy == 0
    near.bias = weights[job.tap_count]
    near.top = job.raster.tops[band]
    near.rate = job.rate
    near.pitch = job.diagonals.longest
    memset(plane_of(job, band), 0, 2 * (GAP + PAD))
    memset(job.fields, 0, 4 * (RING * FIELDS * near.pitch + GAP))
    memset(job.weights, 0, 4 * (2 * FEATURES * near.pitch + GAP))


@cfunc
@inline
@nogil
def move_to(job: Ref[Job], diagonal: isize, plane: Ptr[u16], near: Ref[Surroundings], taps: Ptr[Tap]) -> void:
    y = first_row(address(job.diagonals), diagonal)
    for tap in range(near.tap_count):
        near.taps[tap] = taps[tap].plane + in_plane(job, diagonal + taps[tap].diagonals_away, y)
    near.step = max(job.step - 2 * (diagonal < job.finer_diagonals), 1)
    near.here = job.fields + in_ring(job, diagonal, y, RING, FIELDS)
    near.west = job.fields + in_ring(job, diagonal - 1, y, RING, FIELDS)
    near.north = job.fields + in_ring(job, diagonal - 2, y - 1, RING, FIELDS)
    near.north_east = near.west - 1
    near.north_west = job.fields + in_ring(job, diagonal - 3, y - 1, RING, FIELDS)
    near.far_west = near.north + 1
    near.far_north = job.fields + in_ring(job, diagonal - 4, y - 2, RING, FIELDS)
    near.weights = job.weights + in_ring(job, diagonal, y, 2, FEATURES)
    near.west_weights = job.weights + in_ring(job, diagonal - 1, y, 2, FEATURES)
    near.samples = plane + in_plane(job, diagonal, y)
    near.remainders = job.remainders + in_plane(job, diagonal, y)
    near.last_remainders = job.last_remainders + in_plane(job, diagonal, y)
    near.surprises = job.surprises + in_plane(job, diagonal, y)
    near.east_surprises = job.surprises + in_plane(job, diagonal + 1, y)
    near.south_surprises = job.surprises + in_plane(job, diagonal + 2, y + 1)


@cfunc
@inline
@nogil
def pad_diagonal(near: Ref[Surroundings], count: isize) -> void:
    pad_short(near.samples, count)
    pad_short(near.surprises, count)
    for field in range(FIELDS):
        pad_long(near.here + field * near.pitch, count)
    if near.rate:
        for feature in range(FEATURES):
            pad_long(near.weights + feature * near.pitch, count)


@cfunc
@nogil
def code_band(job: Ref[Job], band: isize, decoding: bint) -> void:
    near, lanes, taps = declare(Surroundings), declare(Lanes), declare(array(Tap, MAX_TAPS))
    memset(address(lanes), 0, sizeof(Lanes))
    start_band(job, band, address(near), taps)
    plane = plane_of(job, band)
    if not decoding:
        load_plane(address(job.diagonals), address(job.raster), band, job.source, job.row)
    for diagonal in range(job.diagonals.count):
        move_to(job, diagonal, plane, address(near), taps)
        source = job.source + in_plane(job, diagonal, first_row(address(job.diagonals), diagonal))
        count = row_count(address(job.diagonals), diagonal)
        for vector in range((count + LANES - 1) // LANES):
            at: isize = vector * LANES
            predict_fixed(address(near), at, address(lanes))
            if near.rate:
                refine(address(near), at, address(lanes))
            choose_contexts(address(near), at, address(lanes))
            if not decoding:
                fold(address(near), source + at, address(lanes))
            code_lanes(job.streams, lanes.context, lanes.folded, min(count - at, LANES), decoding)
            unfold(address(near), address(lanes))
            remember(address(near), at, address(lanes))
            if near.rate:
                learn(address(near), at, address(lanes))
        pad_diagonal(address(near), count)
    if decoding:
        store_plane(address(job.diagonals), address(job.raster), band, plane, job.row)


@cfunc
@nogil
def code_bands(job: Ref[Job], decoding: bint) -> void:
    for spread in range(SPREADS):
        tables = job.streams.tables + SHAPES * spread
        start_table(address(tables[0]), spread, decoding)
        for shape in range(1, SHAPES):
            tables[shape] = tables[0]
    surprises = job.surprises
    for index in range(job.diagonals.plane_size):
        surprises[index] = SURPRISE_ZERO
    memset(job.remainders, 0, 2 * job.diagonals.plane_size)
    memset(job.last_remainders, 0, 2 * job.diagonals.plane_size)
    for band in range(job.raster.bands):
        code_band(job, band, decoding)
        job.remainders, job.last_remainders = job.last_remainders, job.remainders


@cfunc
def reserve(keep: list[Any], size: isize) -> Ptr[u8]:
    """Scratch memory on a cache line, which lives as long as `keep`."""
    keep.append(np.empty(size + 64, np.uint8))
    start: Ptr[u8] = cast(Ptr[u8], writable(keep[-1], size + 64))
    aligned: Ptr[u8] = start + (-cast(isize, start) & 63)
    return aligned


@cfunc
def reserve_scratch(job: Ref[Job], keep: list[Any]) -> void:
    diagonals = address(job.diagonals)
    if job.raster.width == 1:  # every other diagonal would be empty, so a column is coded as a row
        job.raster.width, job.raster.height = job.raster.height, 1
    diagonals.width, diagonals.height = job.raster.width, job.raster.height
    diagonals.count = diagonals.width + 2 * (diagonals.height - 1)
    diagonals.origins = cast(Ptr[i32], reserve(keep, 4 * diagonals.count))
    lay_out(diagonals)
    job.planes = cast(Ptr[u16], reserve(keep, 2 * diagonals.plane_size * (job.plane_count + 4)))
    job.remainders = cast(Ptr[i16], job.planes + job.plane_count * diagonals.plane_size)
    job.surprises = job.planes + (job.plane_count + 1) * diagonals.plane_size
    job.source = job.planes + (job.plane_count + 2) * diagonals.plane_size
    job.last_remainders = cast(Ptr[i16], job.source + diagonals.plane_size)
    job.row = cast(Ptr[u16], reserve(keep, 2 * diagonals.width))
    job.fields = cast(Ptr[i32], reserve(keep, 4 * (RING * FIELDS * diagonals.longest + GAP)))
    job.weights = cast(Ptr[i32], reserve(keep, 4 * (2 * FEATURES * diagonals.longest + GAP)))
    job.streams = cast(Ref[Streams], reserve(keep, sizeof(Streams)))
    memset(address(job.streams.escapes), 0, sizeof(NumberModel))


def code_predicted(bands: Any, model: Any, streams: Any, decoding: bint) -> list[int]:
    """Decode `streams` into `bands`, or the reverse. Returns the lengths written, -1 for an overflow."""
    job = declare(Job)
    memset(address(job), 0, sizeof(Job))
    job.raster = open_raster(bands, decoding)
    taps = model.taps
    job.tap_count = len(taps)
    job.taps = cast(Ptr[i32], readable(taps, 12 * job.tap_count))
    job.tap_weights = cast(Ptr[i32], readable(model.weights, 4 * job.raster.bands * (job.tap_count + 1)))
    job.step, job.finer_diagonals, job.rate = model.step, model.finer_diagonals, model.rate
    job.plane_count = model.history + 1
    keep: list[Any] = []
    reserve_scratch(address(job), keep)
    for index in range(STREAMS):
        size = len(streams[index])
        data = readable(streams[index], size) if decoding else writable(streams[index], size)
        start_coder(address(job.streams.coders[index]), cast(Ptr[u8], data), size, decoding)
    with nogil:
        code_bands(address(job), decoding)
    lengths = []
    for index in range(0 if decoding else STREAMS):
        lengths.append(finish_encoding(address(job.streams.coders[index])))
    return lengths
