"""Where each group of weights begins. A group's size is the product of the ranges of its context's parts."""

from typing import Final

from pillow_nncodec.cpn.main.coding.groups import GOLOMB_CONTEXTS

SPAN_SIZES: Final = 14  # bit lengths, up to that of LONGEST_TILE_SIDE
CLOSE_PLACES: Final = 7  # L12
FAR_PLACES: Final = 40  # L16

# Direct groups, in which a context picks a weight by number.
LAST_SPAN: Final = 0
SPAN_LENGTH: Final = LAST_SPAN + SPAN_SIZES * 2
IS_RIVAL: Final = SPAN_LENGTH + SPAN_SIZES * GOLOMB_CONTEXTS
IS_NEW: Final = IS_RIVAL + (1 << CLOSE_PLACES)
IS_FAR: Final = IS_NEW + 64
IS_NEXT: Final = IS_FAR + FAR_PLACES * 4
STEP_SIGN: Final = IS_NEXT + 1
DIRECT_WEIGHTS: Final = STEP_SIGN + 1

# Hashed groups. The first is KEYED, and then there is one for each weight of a flag.
FIRST_VIEW: Final = 1
VIEWS: Final = 4
PAIR: Final = FIRST_VIEW + VIEWS
LABEL_GROUPS: Final = PAIR + 1

# The steps of `decide_in`, which keep keys of different meaning apart. Those of a Golomb number are below 128.
SPAN_STEP: Final = 128
NEW_STEP: Final = 129
FAR_STEP: Final = 130
NEXT_STEP: Final = 131
SIGN_STEP: Final = 132
RIVAL_STEP: Final = 133
LENGTH_STEP: Final = 134  # a tree takes two
INDEX_STEP: Final = 136
