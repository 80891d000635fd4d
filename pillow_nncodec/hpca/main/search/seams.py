"""Blocks at a seam, where two tiles meet and deblocking cannot reach.

Neither tile sees what the other decodes to, so each keeps its outermost line close to the source's, and they agree.
That line's error mixes all coefficients, which the trellis cannot weigh. So the block is coded a few times, each
aimed further against the error that is left (dual ascent), and the best try is kept.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, Border, levels_of, scan_of, shape_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.blocks.synthesis import reconstruct
from pillow_nncodec.hpca.main.constants import CELL_LOG, FREQUENCIES, KLT_SIZE, SB_SIZE
from pillow_nncodec.hpca.main.search.block import plan_block
from pillow_nncodec.hpca.main.search.forward_dct import transform
from pillow_nncodec.hpca.main.search.scratch import Spectrum
from pillow_nncodec.hpca.main.search.state import NEVER, Search
from pillow_nncodec.hpca.main.tables import SCAN_SHIFT, scan_column, scan_row
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f32, i32, memcpy, sizeof, sqrtf

SEAM_RUN: Final[f32] = 8  # samples: a wave along the seam with this half period counts half
SEAM_GAIN: Final[f32] = 0.1  # if all of a push were coded, it would take away about half of the error
SEAM_WEIGHT: Final[f32] = 80  # the lines of samples that it counts for; more gains nothing
SMOOTH_ENOUGH: Final[f32] = 1  # a seam that costs less could not pay for another coefficient


@cfunc
@inline
@nogil
def seams_of(search: Ref[Search], block: Ref[Block]) -> i32:
    at_right: i32 = block.x + (1 << block.log_width) == search.tile.width
    at_bottom: i32 = block.y + (1 << block.log_height) == search.tile.height
    return search.seams & ((block.x == 0) | (block.y == 0) << 1 | at_right << 2 | at_bottom << 3)


@cfunc
@nogil
def find_errors(search: Ref[Search], block: Ref[Block], border: Ref[Border], step: i32) -> Ptr[f32]:
    """The spectrum of the source, less that of what the block decodes to."""
    wanted: Ref[Spectrum] = address(search.scratch.spectra[0])
    decoded: Ref[Spectrum] = address(search.scratch.spectra[1])
    reconstruct(search.tile, block, border, levels_of(block), step)
    transform(search, block, search.source, wanted)
    transform(search, block, search.tile.plane, decoded)
    for index in range(shape_of(search.tile, block).coefficients):
        wanted.values[index] -= decoded.values[index]
    wanted.values[0] += (wanted.mean - decoded.mean) * sqrtf(1 << (block.log_width + block.log_height))
    return wanted.values


@cfunc
@nogil
def weigh_seam(search: Ref[Search], block: Ref[Block], side: i32, errors: Ptr[f32], push: Ptr[f32]) -> f32:
    """Returns the squared error of the line at one side, and adds to `push` what would take it away."""
    line = declare(array(f32, FREQUENCIES))
    shape = shape_of(search.tile, block)
    scan = scan_of(search.tile, shape)
    log_across: i32 = block.log_height if side & 1 else block.log_width
    log_along: i32 = block.log_width + block.log_height - log_across
    turn: i32 = SCAN_SHIFT * ((block.log_width < block.log_height) ^ side & 1)  # so that a column is a frequency across
    waves = search.cosines + (log_across - CELL_LOG) * FREQUENCIES * SB_SIZE + (side >> 1) * ((1 << log_across) - 1)
    for frequency in range(FREQUENCIES):
        line[frequency] = 0
    for index in range(shape.coefficients):
        line[scan_row(scan[index], turn)] += errors[index] * waves[scan_column(scan[index], turn) * SB_SIZE]
    total: f32 = 0
    for frequency in range(FREQUENCIES):
        # The eye finds a seam where the jump keeps its sign for some way.
        rate: f32 = frequency * SEAM_RUN / (1 << log_along)
        share: f32 = 1 / (1 + rate * rate)
        total += share * line[frequency] * line[frequency]
        line[frequency] *= share
    for index in range(shape.klt_size):
        # Along a smooth ramp, as the higher frequencies would not be coded.
        across: i32 = scan_column(scan[index], turn)
        amount: f32 = SEAM_GAIN * (1 << log_across) / (1 + 0.25 * across * across)
        push[index] += amount * waves[across * SB_SIZE] * line[scan_row(scan[index], turn)]
    return total


@cfunc
@nogil
def plan_at_seam(search: Ref[Search], block: Ref[Block], border: Ref[Border], ceiling: f32) -> f32:
    """As `plan_block`, with the seam's error in the cost. Gives up where even without that it passes `ceiling`."""
    push = declare(array(f32, KLT_SIZE))
    kept = declare(Block)
    kept_border = declare(Border)
    shape = shape_of(search.tile, block)
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    step = block_step(search.tile, block)
    scale: f32 = cast(f32, 16) / step
    dropped = search.dropped
    best: f32 = NEVER
    for index in range(KLT_SIZE):
        push[index] = 0
    for _ in range(search.seam_tries):
        search.dropped = dropped
        cost: f32 = plan_block(search, block, border, push)
        if best == NEVER and cost >= ceiling:
            return cost
        errors = find_errors(search, block, border, step)
        for index in range(shape.klt_size):  # the error that counts is from the source, and not from the aim
            cost -= (
                push[index] * (push[index] + 2 * errors[index]) * (scale * weights[index]) * (scale * weights[index])
            )
        seam: f32 = 0
        for side in range(4):
            if seams_of(search, block) >> side & 1:
                seam += SEAM_WEIGHT * scale * scale * weigh_seam(search, block, side, errors, push)
        if cost + seam < best:
            best, kept, kept_border = cost + seam, cast(Ptr[Block], block)[0], cast(Ptr[Border], border)[0]
            memcpy(search.scratch.kept_levels, levels_of(block), block.count * sizeof(i32))
        if seam < SMOOTH_ENOUGH:
            break
    memcpy(block, address(kept), sizeof(Block))
    memcpy(border, address(kept_border), sizeof(Border))
    memcpy(levels_of(block), search.scratch.kept_levels, block.count * sizeof(i32))
    return best
