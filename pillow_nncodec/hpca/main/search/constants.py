"""Sizes that the search shares with its tables and with training. None is part of the format."""

from typing import Final

from pillow_nncodec.hpca.main.constants import KLT_SIZE, MAX_CLASSES, MAX_FEATURES, SPLITS

# Classes are first ranked on a few coefficients and border features.
RANKED: Final = 16  # all that a 4x4 block has
RANKING_FEATURES: Final = 25  # likewise
RANKER_WORDS: Final = RANKED * (RANKED + RANKING_FEATURES) * MAX_CLASSES // 2  # a word holds two weights

# A network with one hidden layer says which splits of a node are worth trying.
SPLIT_PREDICTORS: Final = 2 * 4  # first or secondary component, and node size
TEXTURE_FEATURES: Final = 8
SPLIT_INPUTS: Final = 5 * TEXTURE_FEATURES + 12  # the node and its quarters, then its surroundings
SPLIT_HIDDEN: Final = 32
SPLIT_PREDICTOR_WORDS: Final = SPLIT_INPUTS * SPLIT_HIDDEN + (SPLIT_HIDDEN + 1) * SPLITS

# The rows of `training`.
BLOCK_ROW_WORDS: Final = 4 + MAX_FEATURES + KLT_SIZE
SPLIT_ROW_WORDS: Final = 1 + SPLIT_INPUTS + SPLITS
