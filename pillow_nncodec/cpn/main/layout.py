"""Sizes and places that the kernels and the Python around them agree on (spec/cpn.md)."""

from typing import Final

MAX_ENTRIES: Final = 1 << 16
MAX_PLANE: Final = 1 << 24  # indices in a tile, margins included

# A tile's plane of indices has margins, so that every neighbour of a pixel or of its source can be read.
MARGIN: Final = 8
ROWS_ABOVE: Final = 4
ROWS_BELOW: Final = 1

TAG: Final = 127  # the bits of an index that contexts compare

# A frame's settings.
MODEL_BITS: Final = 7  # hold one of the next five
SMOOTH: Final = 0
SHARP: Final = 1
MATCHING: Final = 2
TWO_TONE: Final = 3
UNIFORM: Final = 4
INHERITING: Final = 8
KNOWN_SETTINGS: Final = 15

# Groups of weights with trained starting values: where each begins. Each model uses the first so many.
AMOUNT_CONTEXTS: Final = 96
ROW_REPEAT: Final = 0
RUN_WHOLE: Final = ROW_REPEAT + 32
RUN_LENGTH: Final = RUN_WHOLE + 1280
FLAG_SHAPE: Final = RUN_LENGTH + 16 * AMOUNT_CONTEXTS
TWO_TONE_WEIGHTS: Final = FLAG_SHAPE + 8192
FLAG_COLOUR: Final = TWO_TONE_WEIGHTS
PLAIN_WEIGHTS: Final = FLAG_COLOUR + 2048  # SMOOTH and SHARP
FLAG_MATCH: Final = PLAIN_WEIGHTS
FLAG_EARLIER: Final = FLAG_MATCH + 1024
RUN_FORETOLD: Final = FLAG_EARLIER + 1024
MATCHING_WEIGHTS: Final = RUN_FORETOLD + 1024
# Those of a list of entries.
ENTRY_AMOUNT: Final = 0
ENTRY_SIGN: Final = ENTRY_AMOUNT + 64 * AMOUNT_CONTEXTS
LIST_WEIGHTS: Final = ENTRY_SIGN + 128

# Groups whose contexts name entries or places, and so start at zero. They follow, all of one size.
SUBJECT: Final = 0
LOCAL: Final = 1
WIDE: Final = 2
HASHED_GROUPS: Final = 3

# A node of the tree has this many branches, and a panel has a weight for each of its forks and one to spare.
BRANCHES: Final = 8
NODE_BYTES: Final = 128
WEST_PANELS: Final = 0
NORTH_PANELS: Final = WEST_PANELS + 1000
LEAN_PANELS: Final = NORTH_PANELS + 1000
TRAINED_PANELS: Final = LEAN_PANELS + 128

GATE_BITS: Final = 13

# The encoder keeps this many colours exactly. No lossy table is larger unless asked for, so a second save is exact.
EXACT_COLOURS: Final = 1 << 14

# In the encoder's measure of error, clear and opaque alpha lie this many peaks from the rest, so they never mix.
ALPHA_GAP: Final = 4
