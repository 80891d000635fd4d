"""Sizes that the search shares with its tables and with training. None is part of the format."""

from typing import Final

from pillow_nncodec.hpca.main.constants import KLT_SIZE, MAX_CLASSES, MAX_FEATURES, SPLITS

# Classes are first ranked on a few coefficients and border features.
RANKED: Final = 16  # all that a 4x4 block has
RANKING_FEATURES: Final = 25  # likewise
RANKER_INPUTS: Final = RANKED + RANKING_FEATURES + 1  # in whole pairs
RANKER_WORDS: Final = RANKED * RANKER_INPUTS * MAX_CLASSES
RANKER_UNIT: Final = 1024  # what stands for 1 in a ranker, where no column is as long as 16
KLT_UNIT: Final = 16384  # and in a forward KLT
FULL_AMOUNT: Final = 15000  # 64 such inputs are 8 times as long, so with a column of either their sum fits 32 bits
STRIP: Final = 32  # the outputs of either that are summed together, in four vectors

FOLDED_WIDTH: Final = 16  # from this width the forward DCT folds rows too, as each half fills a vector

# A network with one hidden layer says which splits of a node are worth trying.
SPLIT_PREDICTORS: Final = 2 * 4  # first or secondary component, and node size
TEXTURE_FEATURES: Final = 8
SPLIT_INPUTS: Final = 5 * TEXTURE_FEATURES + 12  # the node and its quarters, then its surroundings
SPLIT_HIDDEN: Final = 32
SPLIT_PREDICTOR_WORDS: Final = SPLIT_INPUTS * SPLIT_HIDDEN + (SPLIT_HIDDEN + 1) * SPLITS

TEMPLATE_WORDS: Final = 6  # where H26's five neighbours lie in the scan, and the furthest of any position up to this

# The rows of `training`.
BLOCK_ROW_WORDS: Final = 4 + MAX_FEATURES + KLT_SIZE
SPLIT_ROW_WORDS: Final = 1 + SPLIT_INPUTS + SPLITS
