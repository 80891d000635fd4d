"""Which splits of a node are worth trying, as a small trained network sees it."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import cell_behind, neighbour
from pillow_nncodec.hpca.main.blocks.tree import WHOLE
from pillow_nncodec.hpca.main.constants import (
    ADVICE_HIDDEN,
    ADVICE_INPUTS,
    ADVISER_WORDS,
    FREQUENCY_BANDS,
    SPLITS,
    TEXTURE_FEATURES,
)
from pillow_nncodec.hpca.main.search.state import SQUARES, Search, least
from pillow_nncodec.hpca.main.search.texture import square_number
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, f32, i32, void


@cfunc
@nogil
def describe_node(search: Ref[Search], x: i32, y: i32, log_side: i32, slot: i32, inputs: Ptr[f32]) -> void:
    tile = search.tile
    half: i32 = 1 << log_side >> 1
    features: Ptr[f32] = search.texture
    whole = square_number(x, y, log_side)
    upper = square_number(x, y, log_side - 1)
    lower = square_number(x, y + half, log_side - 1)
    for _ in range(TEXTURE_FEATURES):
        # The quarters are given against the whole, as it is their differences that call for a split.
        inputs[0] = features[whole]
        inputs[1], inputs[2] = 2 * (features[upper] - inputs[0]), 2 * (features[upper + 1] - inputs[0])
        inputs[3], inputs[4] = 2 * (features[lower] - inputs[0]), 2 * (features[lower + 1] - inputs[0])
        inputs += 5
        features += SQUARES
    for split in range(3):
        inputs[split] = (tile.models.costs[slot + split] - tile.models.costs[slot + 3]) * 0.002
    weights = tile.weights
    inputs[3] = 1 - cast(f32, weights[FREQUENCY_BANDS // 2]) / weights[FREQUENCY_BANDS - 1]
    left = neighbour(tile, x, y, log_side, log_side, False)
    top = neighbour(tile, x, y, log_side, log_side, True)
    behind = cell_behind(tile, x, y, log_side, log_side) if tile.later else left
    inputs[4], inputs[5], inputs[6] = left.density * 0.06 - 2, top.density * 0.06 - 2, behind.density * 0.06 - 2
    inputs[7], inputs[8] = ((left.sides & 15) - log_side) * 0.5, ((top.sides >> 4) - log_side) * 0.5
    inputs[9], inputs[10] = ((behind.sides & 15) - log_side) * 0.5, ((behind.sides >> 4) - log_side) * 0.5
    inputs[11] = 1


@cfunc
@inline
@nogil
def adviser_number(search: Ref[Search], log_side: i32) -> i32:
    return 4 * search.tile.later + log_side - 3


@cfunc
@nogil
def advised_splits(search: Ref[Search], log_side: i32, inputs: Ptr[f32]) -> i32:
    """A bit for each split whose log odds are within the effort's doubt of the favourite's."""
    hidden = declare(array(f32, ADVICE_HIDDEN))
    odds = declare(array(f32, SPLITS))
    weights = search.advisers + adviser_number(search, log_side) * ADVISER_WORDS
    for unit in range(ADVICE_HIDDEN):
        hidden[unit] = 0
    for pair in range(ADVICE_INPUTS // 2):
        for unit in range(ADVICE_HIDDEN):
            hidden[unit] += inputs[2 * pair] * weights[unit] + inputs[2 * pair + 1] * weights[ADVICE_HIDDEN + unit]
        weights += 2 * ADVICE_HIDDEN
    for unit in range(ADVICE_HIDDEN):
        hidden[unit] = -least(-hidden[unit], 0)
    for split in range(SPLITS):
        odds[split] = weights[ADVICE_HIDDEN * SPLITS + split]
    for pair in range(ADVICE_HIDDEN // 2):
        for split in range(SPLITS):
            odds[split] += hidden[2 * pair] * weights[split] + hidden[2 * pair + 1] * weights[SPLITS + split]
        weights += 2 * SPLITS
    odds[WHOLE] += search.effort.whole_bias
    favourite: i32 = 0
    for split in range(SPLITS):
        favourite = split if odds[split] > odds[favourite] else favourite
    advised: i32 = 1 << favourite
    for split in range(SPLITS):
        advised |= (odds[split] > odds[favourite] - search.effort.doubt) << split
    return advised
