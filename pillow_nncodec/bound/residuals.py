"""An `R` section: one group of one tile."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import METHOD_MASKED, METHOD_MATCHED, METHOD_PREDICTED, ROLE_CORRECTED, SET_BANDS
from pillow_nncodec.bound.groups import BandGroup
from pillow_nncodec.bound.matched.rows import MatchedCoder, carve_matched, code_matched
from pillow_nncodec.bound.predicted.bands import code_predicted
from pillow_nncodec.bound.predicted.body import PredictedBody, read_predicted_body, start_reading
from pillow_nncodec.bound.predicted.state import PredictedCoder, carve_predicted
from pillow_nncodec.bound.ranges import BandRanges, carve_ranges, read_levels, read_ranges
from pillow_nncodec.bound.raster import Raster
from pillow_nncodec.core.arena import Arena
from pillow_nncodec.core.faults import BAD_RESIDUALS_FIELDS, OK, UNKNOWN_METHOD
from pillow_nncodec.core.fields import fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import FrameInfo, Payload, TileJob, highest_sample, lowest_sample, sample_bytes
from pillow_nncodec.entropy.range_coder import start_coder
from pillow_nncodec.native.c import NULL, Ref, Struct, address, i32, void

# Output takes a unit of work for each sample. Among many bands, each set also waits longer for its cache line.
BANDS_PER_WAIT: Final = 32
LONGEST_WAIT: Final = 28


class Residuals(Struct):
    raster: Raster
    ranges: BandRanges
    method: i32
    body: Payload
    body_fault: i32  # found early, as the body's fields size the memory, but due only after those of the ranges
    predicted_body: PredictedBody
    predicted: PredictedCoder
    matched: MatchedCoder


@cfunc
@nogil
def describe_raster(raster: Ref[Raster], frame: Ref[FrameInfo], group: Ref[BandGroup], job: Ref[TileJob]) -> void:
    raster.surface, raster.mask = job.out, job.mask
    raster.surface.is_padded = job.out.is_padded and group.first == 0  # the base, or else this group, fills it in
    raster.sample_bytes = sample_bytes(frame)
    raster.width, raster.height, raster.bands = job.width, job.height, group.bands
    raster.correction_step = group.step if group.role == ROLE_CORRECTED else 0
    raster.lowest, raster.highest = lowest_sample(frame), highest_sample(frame)
    raster.set_work = min(group.bands, SET_BANDS) + min(frame.bands // BANDS_PER_WAIT, LONGEST_WAIT)


@cfunc
@nogil
def open_residuals(
    residuals: Ref[Residuals],
    section: Ref[Payload],
    frame: Ref[FrameInfo],
    group: Ref[BandGroup],
    job: Ref[TileJob],
    arena: Ref[Arena],
) -> i32:
    """B34 and B7: find the fields, and carve the memory that they call for. Reads no stream, and no sample."""
    fields = fields_of(section)
    residuals.method = read_u8(address(fields))
    if residuals.method > (METHOD_PREDICTED if job.mask.data == NULL else METHOD_MASKED):
        return UNKNOWN_METHOD
    residuals.ranges.ranges = read_bytes(address(fields), read_uvar(address(fields)))
    residuals.ranges.gaps = read_bytes(address(fields), read_uvar(address(fields)))
    residuals.body = read_bytes(address(fields), fields.left)
    if fields.failed:
        return BAD_RESIDUALS_FIELDS
    raster, predicted = address(residuals.raster), address(residuals.predicted)
    describe_raster(raster, frame, group, job)
    if residuals.method == METHOD_MASKED:
        raster.mask.data += group.first * raster.mask.band_stride
    else:
        raster.mask.data = NULL
    carve_ranges(address(residuals.ranges), raster, arena)
    if residuals.method == METHOD_MATCHED:
        carve_matched(address(residuals.matched), raster, arena)
        return OK
    predicted.step = 1 if group.role == ROLE_CORRECTED else group.step  # B6
    residuals.body_fault = read_predicted_body(address(residuals.predicted_body), address(residuals.body), predicted)
    if not residuals.body_fault:
        carve_predicted(predicted, raster, arena, True)
    return OK


@cfunc
@nogil
def decode_residuals(residuals: Ref[Residuals], group: Ref[BandGroup], arena: Ref[Arena]) -> i32:
    """After `open_residuals`, on an arena that was large enough."""
    raster, ranges = address(residuals.raster), address(residuals.ranges)
    raster.surface.data += group.first * raster.surface.band_stride
    fault = read_ranges(ranges, raster, arena)
    if not fault:
        fault = read_levels(ranges, raster, arena)
    if fault:
        return fault
    if residuals.method == METHOD_MATCHED:
        start_coder(address(residuals.matched.stream), residuals.body.data, residuals.body.size, True)
        return code_matched(address(residuals.matched), raster, arena, True)
    if residuals.body_fault:
        return residuals.body_fault
    start_reading(address(residuals.predicted_body), address(residuals.predicted))
    return code_predicted(address(residuals.predicted), raster, arena, True)
