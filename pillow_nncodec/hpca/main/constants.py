"""Sizes that the kernels, the table file and spec/hpca.md share."""

from typing import Final

ROOT_LOG: Final = 6  # a plane is cut into 64x64 roots, each a tree of blocks
ROOT: Final = 1 << ROOT_LOG
MAX_TILE_ROOTS: Final = 1 << 14  # over all components
CELL_LOG: Final = 2  # the smallest block
MARGIN: Final = 16  # samples around a plane
PEAK: Final = 16383  # of a plane's samples
COEFFICIENT_PEAK: Final = (1 << 20) - 1

SPLITS: Final = 4
SHAPES: Final = 9
FREQUENCIES: Final = 32  # a side of 64 keeps its lower half
MAX_COEFFICIENTS: Final = FREQUENCIES * FREQUENCIES
EIGEN_SIZE: Final = 64  # the lowest frequencies are predicted, and coded in an eigenbasis
MAX_CLASSES: Final = 32
PLAIN_SHAPE: Final = 2  # the first table of 8x8 blocks is the DCT itself, as in JPEG
NEAR_FEATURES: Final = 12
SLOPE_FEATURES: Final = 8
BEYOND_FEATURES: Final = 6
MAX_FEATURES: Final = 2 * (NEAR_FEATURES + SLOPE_FEATURES + BEYOND_FEATURES) + 1
FREQUENCY_BANDS: Final = 12  # each with its own step
GAIN_BITS: Final = 5
GAIN_LIMIT: Final = 95
ZONE_LOG: Final = 4  # step offsets are held for 16x16 zones
OFFSET_LIMIT: Final = 15

# Where each family of distributions starts. All but the gains have one half for the first component, one for the rest.
SPLIT_SLOTS: Final = 0
GAIN_MODE_SLOTS: Final = SPLIT_SLOTS + 2 * 4 * 27 * 16
GAIN_SLOTS: Final = GAIN_MODE_SLOTS + 4 * 5 * 16
COUNT_SLOTS: Final = GAIN_SLOTS + 4 * 16
CLASS_SLOTS: Final = COUNT_SLOTS + 2 * SHAPES * 50 * 32
DIRECTIONS: Final = 17
RANK_SLOTS: Final = CLASS_SLOTS + 2 * SHAPES * 3 * DIRECTIONS * 32
ACTIVITIES: Final = 21
SLOTS: Final = RANK_SLOTS + 2 * 4 * 8 * ACTIVITIES * 2 * 16

SMOOTH_DENSITY: Final = 24  # blocks below this have their own ramps
SEAM_FEATURES: Final = 2

# The table file starts with these arrays of int16; the rest is found through the shapes.
COSINES_AT: Final = 0  # [log side - 2][frequency][sample]
RAMPS_AT: Final = COSINES_AT + 5 * FREQUENCIES * ROOT  # [later component][smooth][log side - 2][end][feature][distance]
FIXED_WORDS: Final = RAMPS_AT + 2 * 2 * 5 * 2 * SEAM_FEATURES * ROOT

# Encoder only: classes are first ranked on a few coefficients and border features.
RANKED: Final = 16
RANKING_FEATURES: Final = 25
EXAMPLE_WORDS: Final = 4 + MAX_FEATURES + EIGEN_SIZE

# Encoder only: a small network for each node size says which splits are worth trying.
TEXTURE_FEATURES: Final = 8
ADVICE_INPUTS: Final = 5 * TEXTURE_FEATURES + 12
ADVICE_HIDDEN: Final = 32
ADVISER_WORDS: Final = ADVICE_INPUTS * ADVICE_HIDDEN + (ADVICE_HIDDEN + 1) * SPLITS
LESSON_WORDS: Final = 1 + ADVICE_INPUTS + SPLITS
