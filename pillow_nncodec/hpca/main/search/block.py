"""The best way to code one block, given all that is decoded before it."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import NEW_FACTORS
from pillow_nncodec.hpca.main.blocks.state import Block, Border, shape_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import CCP_LIMIT, QG_LOG
from pillow_nncodec.hpca.main.search.cross_component import CCP_MODES, factors_cost, find_residual, list_factors
from pillow_nncodec.hpca.main.search.forward_dct import transform
from pillow_nncodec.hpca.main.search.residual import plan_residual
from pillow_nncodec.hpca.main.search.state import NEVER, Breadth, Search, index_of_least
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import NULL, Ptr, Ref, address, array, cast, declare, f32, i32, void


@cfunc
@inline
@nogil
def lambda_share(search: Ref[Search], block: Ref[Block]) -> f32:
    """The mean of the groups under the block."""
    columns: i32 = 1 << max(block.log_width - QG_LOG, 0)
    rows: i32 = 1 << max(block.log_height - QG_LOG, 0)
    shares = search.lambda_shares + (block.y >> QG_LOG) * search.tile.qg_stride + (block.x >> QG_LOG)
    total: f32 = 0
    for row in range(rows):
        for column in range(columns):
            total += shares[row * search.tile.qg_stride + column]
    return total / (rows * columns)


@cfunc
@inline
@nogil
def set_factors(block: Ref[Block], mode: i32, factors: Ptr[i32]) -> void:
    block.ccp_mode, block.factors[0], block.factors[1] = mode, factors[0], factors[1]


@cfunc
@nogil
def try_factors(search: Ref[Search], block: Ref[Block], step: i32, mode: i32, factors: Ptr[i32]) -> f32:
    """The block's cost with them, by a narrow search."""
    border = declare(Border)
    cost: f32 = factors_cost(search, block, mode, factors)
    set_factors(block, mode, factors)
    find_residual(search, block, address(border))
    return cost + plan_residual(search, block, address(border), step, Breadth((search.effort.shortlist + 2) // 3, 1, 0))


@cfunc
@nogil
def choose_factors(search: Ref[Search], block: Ref[Block], step: i32) -> void:
    """The estimates do not see what factors do to the border's prediction, so the higher efforts code the best few."""
    factors = declare(array(i32, 2 * CCP_MODES))
    estimates = declare(array(f32, CCP_MODES))
    nudged = declare(array(i32, 2))
    list_factors(search, block, cast(f32, 16) / step, factors, estimates)
    chosen = index_of_least(estimates, CCP_MODES)
    tries = search.effort.ccp_tries
    best: f32 = NEVER
    for _ in range(min(tries, CCP_MODES) if tries > 1 else 0):
        mode = index_of_least(estimates, CCP_MODES)
        if estimates[mode] == NEVER:
            break
        estimates[mode] = NEVER
        cost: f32 = try_factors(search, block, step, mode, factors + 2 * mode)
        if cost < best:
            best, chosen = cost, mode
    pair: Ptr[i32] = factors + 2 * chosen
    for turn in range(tries - CCP_MODES if chosen == NEW_FACTORS else 0):  # each factor down and up, by 1 and then by 2
        which: i32 = turn >> 1 & 1
        if which < search.tile.component:
            nudged[0], nudged[1] = pair[0], pair[1]
            nudged[which] = clamp(pair[which] + (2 * (turn & 1) - 1) * (1 + (turn >> 2)), -CCP_LIMIT, CCP_LIMIT)
            cost = try_factors(search, block, step, chosen, nudged)
            if cost < best:
                best, pair[which] = cost, nudged[which]
    set_factors(block, chosen, pair)


@cfunc
@nogil
def plan_block(search: Ref[Search], block: Ref[Block], border: Ref[Border], push: Ptr[f32]) -> f32:
    """Fill in a placed block, its border and its levels, and return its cost.

    `push` is NULL, or how far to aim past each low coefficient.
    """
    tile = search.tile
    shape = shape_of(tile, block)
    step = block_step(tile, block)
    if search.has_offsets and not tile.secondary:
        search.rd_lambda = search.effort.rd_lambda * lambda_share(search, block)
    transform(search, block, search.source, address(search.scratch.spectra[0]))
    if push != NULL:
        for index in range(shape.klt_size):
            search.scratch.spectra[0].values[index] += push[index]
    scale: f32 = 16 * search.inverse_weights[shape.first_coefficient + shape.coefficients - 1] / step
    cost: f32 = search.scratch.spectra[0].dropped * scale * scale
    search.dropped += cost
    block.ccp_mode = block.factors[0] = block.factors[1] = 0
    if tile.secondary:
        choose_factors(search, block, step)
    find_residual(search, block, border)
    if tile.secondary:
        cost += factors_cost(search, block, block.ccp_mode, block.factors)
    breadth = Breadth(search.effort.shortlist, search.effort.finalists, search.effort.refined)
    return cost + plan_residual(search, block, border, step, breadth) + search.effort.block_penalty
