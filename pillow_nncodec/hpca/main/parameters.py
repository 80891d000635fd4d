"""Read the `H` section (H4 to H8): the colour eigenvectors, the means and the quantiser steps.

Every value is checked as soon as it is read. So a series is small before a difference below 2**30 is added to it,
and 32 bits hold the sum.
"""

from cython import cfunc, nogil

from pillow_nncodec.core.arena import Arena, afford, take
from pillow_nncodec.core.faults import BAD_MEAN, BAD_SHIFT, BAD_STEP, EIGENVECTORS_TOO_LONG, IN_SECTION, OK, OUT_OF_WORK
from pillow_nncodec.core.interface import FrameInfo, has_alpha, highest_sample, lowest_sample
from pillow_nncodec.entropy.sequences import INTEGER_WORK, IntegerSequence, code_integer
from pillow_nncodec.hpca.main.constants import (
    EVEN_WEIGHT,
    FEW_BANDS,
    MAX_DROP,
    MAX_ROW_SUM,
    MAX_SHIFT,
    MAX_STEP,
    MAX_WEIGHT,
    STEP_FIELDS,
)
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, array, bint, cast, declare, i32, i64, memset, sizeof, void


class Parameters(Struct):
    """Band b of a pixel is `means[b] + (eigenvectors[b] . components >> shifts[b])`, from `lowest` to `highest`."""

    bands: i32  # without alpha
    components: i32
    lowest: i32
    highest: i32
    shifts: Ptr[i32]  # [band]
    means: Ptr[i32]  # [band]
    row_sums: Ptr[i32]  # [band]: H8's
    drops: Ptr[i32]  # [component]
    steps: Ptr[i32]  # [component][STEP_FIELDS]
    eigenvectors: Ptr[i32]  # [band][component]


@cfunc
@nogil
def carve_parameters(arena: Ref[Arena], parameters: Ref[Parameters]) -> void:
    """Its `bands` and `components` are set."""
    for_band: i64 = parameters.bands * sizeof(i32)
    for_component: i64 = parameters.components * sizeof(i32)
    parameters.shifts = cast(Ptr[i32], take(arena, for_band))
    parameters.means = cast(Ptr[i32], take(arena, for_band))
    parameters.row_sums = cast(Ptr[i32], take(arena, for_band))
    parameters.drops = cast(Ptr[i32], take(arena, for_component))
    parameters.steps = cast(Ptr[i32], take(arena, for_component * STEP_FIELDS))
    parameters.eigenvectors = cast(Ptr[i32], take(arena, for_component * parameters.bands))


@cfunc
@nogil
def read_components(sequence: Ref[IntegerSequence], frame: Ref[FrameInfo], parameters: Ref[Parameters]) -> bint:
    """H4."""
    parameters.bands = frame.bands - has_alpha(frame)
    parameters.components = code_integer(sequence, 0)
    pixels: i64 = cast(i64, frame.width) * frame.height
    return 1 <= parameters.components <= min(parameters.bands, max(pixels, FEW_BANDS))


@cfunc
@nogil
def read_series(sequence: Ref[IntegerSequence], value: i32, low: i32, high: i32, count: i32, out: Ptr[i32]) -> bint:
    """A series that goes on from `value`. False as soon as it leaves the range."""
    for index in range(count):
        value += code_integer(sequence, 0)
        if not low <= value <= high:
            return False
        out[index] = value
    return True


@cfunc
@nogil
def read_means(sequence: Ref[IntegerSequence], frame: Ref[FrameInfo], parameters: Ref[Parameters]) -> bint:
    """H6."""
    ends = declare(array(i32, 2))
    if not read_series(sequence, 0, lowest_sample(frame), highest_sample(frame), 2, ends):
        return False
    parameters.lowest, parameters.highest = ends[0], ends[1]
    return read_series(sequence, ends[1], ends[0], ends[1], parameters.bands, parameters.means)


@cfunc
@nogil
def read_steps(sequence: Ref[IntegerSequence], parameters: Ref[Parameters]) -> bint:
    """H7."""
    for at in range(parameters.components * STEP_FIELDS):
        is_weight: bint = at % STEP_FIELDS != 0
        before: i32 = parameters.steps[at - STEP_FIELDS] if at >= STEP_FIELDS else EVEN_WEIGHT * is_weight
        most: i32 = MAX_WEIGHT if is_weight else MAX_STEP
        if not read_series(sequence, before, 1, most, 1, parameters.steps + at):
            return False
    return True


@cfunc
@nogil
def read_eigenvector(sequence: Ref[IntegerSequence], parameters: Ref[Parameters], component: i32) -> bint:
    """H8."""
    drop = parameters.drops[component]
    stored: i32 = 0
    for band in range(parameters.bands):
        stored += code_integer(sequence, 0)
        if magnitude(stored) > (MAX_ROW_SUM - parameters.row_sums[band]) >> drop:
            return False
        parameters.row_sums[band] += magnitude(stored) << drop
        parameters.eigenvectors[band * parameters.components + component] = stored * (1 << drop)
    return True


@cfunc
@nogil
def read_parameters(
    sequence: Ref[IntegerSequence], frame: Ref[FrameInfo], parameters: Ref[Parameters], arena: Ref[Arena]
) -> i32:
    """H5 to H8: all that follows `components`, into the arrays of `carve_parameters`."""
    bands, components = parameters.bands, parameters.components
    if not afford(arena, cast(i64, INTEGER_WORK) * (2 * bands + (1 + STEP_FIELDS) * components)):
        return OUT_OF_WORK
    if not read_series(sequence, 0, 0, MAX_SHIFT, bands, parameters.shifts):
        return BAD_SHIFT | IN_SECTION
    if not read_series(sequence, 0, 0, MAX_DROP, components, parameters.drops):
        return BAD_SHIFT | IN_SECTION
    if not read_means(sequence, frame, parameters):
        return BAD_MEAN | IN_SECTION
    if not read_steps(sequence, parameters):
        return BAD_STEP | IN_SECTION
    memset(parameters.row_sums, 0, bands * sizeof(i32))
    for component in range(components):
        if not afford(arena, INTEGER_WORK * bands):
            return OUT_OF_WORK
        if not read_eigenvector(sequence, parameters, component):
            return EIGENVECTORS_TOO_LONG | IN_SECTION
    return OK
