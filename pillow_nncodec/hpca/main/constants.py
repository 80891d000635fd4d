"""The sizes of spec/hpca.md. CCP is cross-component prediction, and a QG is a quantisation group."""

from typing import Final

SB_LOG: Final = 6  # a plane is cut into 64x64 superblocks, each a tree of blocks
SB_SIZE: Final = 1 << SB_LOG
CELL_LOG: Final = 2  # the smallest block
SIDES: Final = SB_LOG - CELL_LOG + 1  # 4, 8, 16, 32 and 64
QG_LOG: Final = 4  # each 16x16 group has a step offset
OFFSET_LIMIT: Final = 15  # H16: in quarter octaves, so MAX_STEP stays below 2**23
PEAK: Final = 16383  # of a plane's samples, so that the difference of two fits 16 bits
COEFFICIENT_PEAK: Final = (1 << 20) - 1  # H29: times the largest cosine, 1,448, it fits 32 bits

FEW_BANDS: Final = 4  # H4: even a single pixel may have this many components
MAX_SHIFT: Final = 24  # H5
MAX_DROP: Final = 15
MAX_STEP: Final = 1 << 19  # H7
MAX_WEIGHT: Final = 255
EVEN_WEIGHT: Final = 16  # weights are in 16ths
MAX_ROW_SUM: Final = 1 << 16  # H8: times PEAK, it stays below 2**30
MAX_TILE_SUPERBLOCKS: Final = 1 << 14  # H9, over all components
SUBBANDS: Final = 12  # half an octave of frequency each, with its own weight
STEP_FIELDS: Final = 1 + SUBBANDS  # a component's step, then its weights

SPLITS: Final = 4
SHAPES: Final = 2 * SIDES - 1  # the squares, and the halves of all but the smallest
FREQUENCIES: Final = 32  # a side of 64 keeps its lower half
MAX_COEFFICIENTS: Final = FREQUENCIES * FREQUENCIES
KLT_SIZE: Final = 64  # this many of the lowest frequencies are predicted, and coded through the class's KLT
MAX_CLASSES: Final = 32
DCT_SHAPE: Final = 2  # 8x8. Its first table is the DCT itself, as in JPEG
NEAR_FEATURES: Final = 12  # H23: the most that each line of a border gives
SLOPE_FEATURES: Final = 8
BEYOND_FEATURES: Final = 6
MAX_FEATURES: Final = 2 * (NEAR_FEATURES + SLOPE_FEATURES + BEYOND_FEATURES) + 1  # two sides, and the corner
CCP_BITS: Final = 5  # factors are in 32nds
CCP_LIMIT: Final = 95  # H21: the largest index that needs no escape
SMOOTH_DENSITY: Final = 24  # 1 coefficient in 128: sparser blocks have their own deblocking ramps
EDGE_FEATURES: Final = 2  # H32: the gap and the jump

# Where each family of CDFs starts: after the contexts of the family before, times the slots of one CDF.
# A leading 2 is for the first component and the secondary ones.
NARROW: Final = 16
WIDE: Final = 32
SIZE_GROUPS: Final = 4
DIRECTIONS: Final = 17  # H24
POSITIONS: Final = 8  # H26
ACTIVITIES: Final = 21
SPLIT_SLOTS: Final = 0
CCP_MODE_SLOTS: Final = SPLIT_SLOTS + 2 * 4 * 3 * 3 * 3 * NARROW  # node size, hint, left, top
CCP_FACTOR_SLOTS: Final = CCP_MODE_SLOTS + SIZE_GROUPS * 5 * NARROW  # neighbours
COUNT_SLOTS: Final = CCP_FACTOR_SLOTS + 4 * NARROW  # which factor
CLASS_SLOTS: Final = COUNT_SLOTS + 2 * SHAPES * 10 * 5 * WIDE  # expected count, hint
INDEX_SLOTS: Final = CLASS_SLOTS + 2 * SHAPES * 3 * DIRECTIONS * WIDE  # count group
SLOTS: Final = INDEX_SLOTS + 2 * SIZE_GROUPS * POSITIONS * ACTIVITIES * 2 * NARROW  # quantiser

# Byte offsets in the table file. `tables.place_shapes` gives the rest.
COSINES_AT: Final = 0  # i16 [side][frequency][sample]
RAMPS_AT: Final = COSINES_AT + 2 * SIDES * FREQUENCIES * SB_SIZE  # i16 [secondary][smooth][side][end][feature][sample]
PRIORS_AT: Final = RAMPS_AT + 2 * 2 * 2 * SIDES * 2 * EDGE_FEATURES * SB_SIZE  # u8 [slot]
SHAPES_AT: Final = PRIORS_AT + SLOTS
