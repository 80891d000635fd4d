"""The best partition of a superblock, by RDO. Every trial is coded against real decoded neighbours."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import record_block, split_slot
from pillow_nncodec.hpca.main.blocks.state import Block, Border, Cell, cell_at, levels_of, mark_decoded, words_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.blocks.synthesis import reconstruct
from pillow_nncodec.hpca.main.blocks.tree import QUARTERS, WHOLE, parts_of, place_part, split_shown_by
from pillow_nncodec.hpca.main.constants import CELL_LOG, SB_LOG, SPLITS
from pillow_nncodec.hpca.main.search.block import plan_block
from pillow_nncodec.hpca.main.search.constants import SPLIT_INPUTS, SPLIT_ROW_WORDS
from pillow_nncodec.hpca.main.search.scratch import Snapshot
from pillow_nncodec.hpca.main.search.seams import plan_at_seam, seams_of
from pillow_nncodec.hpca.main.search.split_predictor import describe_node, likely_splits, split_predictor_number
from pillow_nncodec.hpca.main.search.state import NEVER, Effort, Search, symbol_cost
from pillow_nncodec.hpca.main.search.texture import square_number
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    f32,
    i16,
    i32,
    memcpy,
    memset,
    sizeof,
    sqrtf,
    void,
)

MOST_DROPPED: Final = 800  # about what noise that is not worth coding comes to
ALL_SPLITS: Final = (1 << SPLITS) - 1
# Other neighbours seldom make a split win that lost by more than this times the root of the cost, and a bit or two.
CLOSE_MARGIN: Final[f32] = 0.4
CLOSE_SLACK: Final[f32] = 0.5


class Progress(Struct):
    """How far a plan has come before each of its parts."""

    words: Annotated[Ptr[i32], 4]
    costs: Annotated[Ptr[f32], 4]


class Node(Struct):
    x: i32
    y: i32
    log_side: i32
    slot: i32
    plan: Ptr[i32]  # the best so far; a trial is planned after it
    words: i32
    cost: f32
    split: i32
    progress: Progress


@cfunc
@nogil
def copy_snapshot(search: Ref[Search], node: Ref[Node], saving: bint) -> void:
    """Save or put back what the node's best plan decodes to."""
    snapshot: Ref[Snapshot] = address(search.scratch.snapshots[SB_LOG - node.log_side])
    tile = search.tile
    side: i32 = 1 << node.log_side
    for row in range(side):
        live = tile.plane + (node.y + row) * tile.stride + node.x
        kept: Ptr[i16] = snapshot.samples + row * side
        memcpy(kept if saving else live, live if saving else kept, sizeof(i16) * side)
    side >>= CELL_LOG
    for row in range(side):
        live_cells = cell_at(tile, node.x, node.y) + row * tile.cell_stride
        kept_cells: Ptr[Cell] = snapshot.cells + row * side
        memcpy(kept_cells if saving else live_cells, live_cells if saving else kept_cells, sizeof(Cell) * side)


@cfunc
@nogil
def commit(search: Ref[Search], block: Ref[Block], border: Ref[Border]) -> void:
    """Decode a planned block, as the decoder will."""
    reconstruct(search.tile, block, border, levels_of(block), block_step(search.tile, block))
    record_block(search.tile, block)


@cfunc
@nogil
def try_split(search: Ref[Search], node: Ref[Node], split: i32, kept: i32, ceiling: f32, border: Ref[Border]) -> f32:
    """Plan the node with this split and keep it if it is the best. Gives up once the cost passes `ceiling`.

    The first `kept` parts are the best plan's, and are in place. A whole block is left for the caller to commit, with
    its border in `border`.
    """
    progress = declare(Progress)
    tile = search.tile
    side: i32 = 1 << node.log_side
    mark_decoded(tile, node.x, node.y, side, side, node.x, node.y)
    trial = node.plan + node.words
    words: i32 = 0
    cost: f32 = symbol_cost(search, node.slot + split)
    parts: i32 = parts_of(split)
    for part in range(parts):
        block: Ref[Block] = cast(Ref[Block], trial + words)
        progress.words[part], progress.costs[part] = words, cost
        place_part(block, node.x, node.y, node.log_side, split, part)
        if block.x >= tile.width or block.y >= tile.height:
            continue
        if part < kept:
            width: i32 = 1 << block.log_width
            height: i32 = 1 << block.log_height
            mark_decoded(tile, block.x, block.y, width, height, block.x + width, block.y + height)
            words, cost = node.progress.words[part + 1], node.progress.costs[part + 1]
            memcpy(trial, node.plan, words * sizeof(i32))
        elif split == QUARTERS and node.log_side - 1 > CELL_LOG:
            cost += plan_node(search, block.x, block.y, node.log_side - 1, trial + words, address(words))
        else:
            if search.seam_tries and seams_of(search, block):
                cost += plan_at_seam(search, block, border, ceiling - cost)
            else:
                cost += plan_block(search, block, border, NULL)
            words += words_of(block)
            if split != WHOLE and cost < ceiling and (part < parts - 1 or cost < node.cost):
                commit(search, block, border)
        if cost >= ceiling:
            return cost * parts / (part + 1)  # a guess at where it was heading
    if cost < node.cost:
        for word in range(words):
            node.plan[word] = trial[word]
        node.words, node.cost, node.split, node.progress = words, cost, split, progress
    return cost


@cfunc
@nogil
def plan_node(search: Ref[Search], x: i32, y: i32, log_side: i32, plan: Ptr[i32], words: Ptr[i32]) -> f32:
    """Write the node's plan at `plan`, add its length to `words[0]`, leave it decoded, and return its cost."""
    node = declare(Node)
    whole_border = declare(Border)
    tile = search.tile
    node.x, node.y, node.log_side = x, y, log_side
    node.slot = split_slot(tile, x, y, log_side)
    node.plan, node.words, node.cost, node.split = plan, 0, NEVER, WHOLE
    if search.guide != NULL:
        sides: i32 = search.guide[(y >> CELL_LOG) * tile.cell_stride + (x >> CELL_LOG)].sides
        split = split_shown_by(sides >> 4, sides & 15, log_side)
        try_split(search, address(node), split, 0, NEVER, address(whole_border))
    else:
        search_splits(search, address(node), address(whole_border))
    if node.split == WHOLE:
        commit(search, cast(Ref[Block], plan), address(whole_border))
    side: i32 = 1 << log_side
    mark_decoded(tile, x, y, side, side, x + side, y + side)
    words[0] += node.words
    return node.cost


@cfunc
@nogil
def search_splits(search: Ref[Search], node: Ref[Node], whole_border: Ref[Border]) -> void:
    border = declare(Border)
    inputs = declare(array(f32, SPLIT_INPUTS))
    costs = declare(array(f32, SPLITS))
    effort: Ref[Effort] = address(search.effort)
    describe_node(search, node.x, node.y, node.log_side, node.slot, inputs)
    likely = likely_splits(search, node.log_side, inputs)
    if node.log_side == SB_LOG:
        memset(search.close_splits, ALL_SPLITS, sizeof(search.close_splits))
    close = search.close_splits + square_number(node.x, node.y, node.log_side)
    if likely & close[0]:
        likely &= close[0]
    search.dropped = 0
    learning: bint = search.split_rows.room > 0
    for untried in range(SPLITS):
        costs[untried] = NEVER
    if likely & 1 << WHOLE:
        costs[WHOLE] = try_split(search, node, WHOLE, 0, NEVER, whole_border)
        if costs[WHOLE] < effort.split_threshold:
            likely = 0
    saved: i32 = WHOLE
    latest: i32 = WHOLE
    for turn in range(SPLITS):
        split: i32 = QUARTERS - turn % QUARTERS  # quarters, both halves, and quarters again as a last resort
        wanted: bint = likely >> split & 1
        if turn == QUARTERS:
            # The split predictor learned from photographs. On anything else, it must not be what loses detail.
            wanted = not wanted and search.dropped > MOST_DROPPED
        elif split != QUARTERS:
            wanted = wanted and not too_clear(costs[WHOLE], costs[QUARTERS], effort.halves_margin)
        if wanted:
            if node.split != WHOLE and node.split != saved:
                copy_snapshot(search, node, True)
                saved = node.split
            costs[split] = try_split(search, node, split, 0, NEVER if learning else node.cost, address(border))
            latest = split
    if node.split != WHOLE and node.split != latest:
        copy_snapshot(search, node, False)
    if effort.second_look and search.barred.x < 0:  # looks within looks would take exponential time
        close[0] = splits_near(costs, node.cost)
        if node.split != QUARTERS or node.log_side <= effort.second_look:
            for part in range(parts_of(node.split) - 1):
                look_again(search, node, part, address(border))
    if search.split_rows.count < search.split_rows.room:
        row = search.split_rows.rows + search.split_rows.count * SPLIT_ROW_WORDS
        search.split_rows.count += 1
        row[0] = split_predictor_number(search, node.log_side)
        memcpy(row + 1, inputs, sizeof(inputs))
        memcpy(row + 1 + SPLIT_INPUTS, costs, sizeof(costs))


@cfunc
@nogil
def look_again(search: Ref[Search], node: Ref[Node], part: i32, border: Ref[Border]) -> void:
    """Plan the best split again from this part, with its first block's class barred: another may suit the rest."""
    start = node.progress.words[part]
    if start == node.progress.words[part + 1]:  # it lies outside the tile
        return
    copy_snapshot(search, node, True)
    search.barred = cast(Ptr[Block], node.plan + start)[0]
    before = node.cost
    try_split(search, node, node.split, part, before, border)
    search.barred.x = -1
    if node.cost == before:
        copy_snapshot(search, node, False)


@cfunc
@inline
@nogil
def splits_near(costs: Ptr[f32], best: f32) -> i32:
    """A bit for each."""
    splits: i32 = 0
    for split in range(SPLITS):
        splits |= (costs[split] < best + CLOSE_MARGIN * sqrtf(best) + CLOSE_SLACK) << split
    return splits


@cfunc
@inline
@nogil
def too_clear(whole: f32, quarters: f32, margin: f32) -> bint:
    """Rectangles seldom win where one of the two square choices is far ahead of the other."""
    return (
        whole < NEVER and quarters < NEVER and (quarters > whole * (1 + margin) or whole > quarters * (1 + 2 * margin))
    )
