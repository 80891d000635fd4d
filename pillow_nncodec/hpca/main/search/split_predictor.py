"""Which splits of a node are worth trying, as a small trained network sees it."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.contexts import collocated_cell, neighbour
from pillow_nncodec.hpca.main.blocks.tree import WHOLE
from pillow_nncodec.hpca.main.constants import SPLITS, SUBBANDS
from pillow_nncodec.hpca.main.search.constants import (
    SPLIT_HIDDEN,
    SPLIT_INPUTS,
    SPLIT_PREDICTOR_WORDS,
    TEXTURE_FEATURES,
)
from pillow_nncodec.hpca.main.search.state import SQUARES, Search, least
from pillow_nncodec.hpca.main.search.texture import square_number
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, f32, i32, void


@cfunc
@nogil
def describe_node(search: Ref[Search], x: i32, y: i32, log_side: i32, slot: i32, inputs: Ptr[f32]) -> void:
    """The network's inputs. Their scales and origins only bring each near the range -1 to 1."""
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
        inputs[split] = (search.rates[slot + split] - search.rates[slot + 3]) * 0.002
    weights = tile.weights
    inputs[3] = 1 - cast(f32, weights[SUBBANDS // 2]) / weights[SUBBANDS - 1]
    left = neighbour(tile, x, y, log_side, log_side, False)
    top = neighbour(tile, x, y, log_side, log_side, True)
    collocated = collocated_cell(tile, x, y, log_side, log_side) if tile.secondary else left
    inputs[4], inputs[5], inputs[6] = left.density * 0.06 - 2, top.density * 0.06 - 2, collocated.density * 0.06 - 2
    inputs[7], inputs[8] = ((left.sides & 15) - log_side) * 0.5, ((top.sides >> 4) - log_side) * 0.5
    inputs[9], inputs[10] = ((collocated.sides & 15) - log_side) * 0.5, ((collocated.sides >> 4) - log_side) * 0.5
    inputs[11] = 1


@cfunc
@inline
@nogil
def split_predictor_number(search: Ref[Search], log_side: i32) -> i32:
    return 4 * search.tile.secondary + log_side - 3


@cfunc
@nogil
def likely_splits(search: Ref[Search], log_side: i32, inputs: Ptr[f32]) -> i32:
    """A bit for each split whose log odds are within the effort's margin of the favourite's."""
    hidden = declare(array(f32, SPLIT_HIDDEN))
    odds = declare(array(f32, SPLITS))
    weights = search.split_predictors + split_predictor_number(search, log_side) * SPLIT_PREDICTOR_WORDS
    for unit in range(SPLIT_HIDDEN):
        hidden[unit] = 0
    for pair in range(SPLIT_INPUTS // 2):
        for unit in range(SPLIT_HIDDEN):
            hidden[unit] += inputs[2 * pair] * weights[unit] + inputs[2 * pair + 1] * weights[SPLIT_HIDDEN + unit]
        weights += 2 * SPLIT_HIDDEN
    for unit in range(SPLIT_HIDDEN):
        hidden[unit] = -least(-hidden[unit], 0)
    for split in range(SPLITS):
        odds[split] = weights[SPLIT_HIDDEN * SPLITS + split]
    for pair in range(SPLIT_HIDDEN // 2):
        for split in range(SPLITS):
            odds[split] += hidden[2 * pair] * weights[split] + hidden[2 * pair + 1] * weights[SPLITS + split]
        weights += 2 * SPLITS
    odds[WHOLE] += search.effort.whole_bias
    favourite: i32 = 0
    for split in range(SPLITS):
        favourite = split if odds[split] > odds[favourite] else favourite
    likely: i32 = 1 << favourite
    for split in range(SPLITS):
        likely |= (odds[split] > odds[favourite] - search.effort.split_margin) << split
    return likely
