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
MODEL_BITS: Final = 3  # hold one of the next three
SMOOTH: Final = 0
SHARP: Final = 1
MATCHING: Final = 2
INHERITING: Final = 4
GATE_SHIFT: Final = 3  # bits 3 and 4: how sure a match must be to be coded by its gate alone
KNOWN_SETTINGS: Final = 31

# Groups of weights with trained starting values: where each begins. First a tile's, then a list's.
AMOUNT_CONTEXTS: Final = 96
FLAG_SHAPE: Final = 0
FLAG_COLOUR: Final = FLAG_SHAPE + 8192
FLAG_MATCH: Final = FLAG_COLOUR + 2048
FLAG_EARLIER: Final = FLAG_MATCH + 4096
FORK_PATTERN: Final = FLAG_EARLIER + 1024
FORK_GUESSES: Final = FORK_PATTERN + 2048
FORK_UNUSED: Final = FORK_GUESSES + 1024
RUN_WHOLE: Final = FORK_UNUSED + 256
RUN_FORETOLD: Final = RUN_WHOLE + 1280
RUN_LENGTH: Final = RUN_FORETOLD + 1024
ROW_REPEAT: Final = RUN_LENGTH + 16 * AMOUNT_CONTEXTS
TILE_WEIGHTS: Final = ROW_REPEAT + 32
ENTRY_AMOUNT: Final = 0
ENTRY_SIGN: Final = ENTRY_AMOUNT + 64 * AMOUNT_CONTEXTS
LIST_WEIGHTS: Final = ENTRY_SIGN + 128

# Groups whose contexts name entries or places, and so start at zero. They follow, all of one size.
AMOUNT_PLACE: Final = 0
AMOUNT_HISTORY: Final = 1
FLAG_ENTRY: Final = 2
FLAG_CONTEXT: Final = 3
FORK_NEAR: Final = 4
FORK_LEAN: Final = 5
FORK_WEST: Final = 6
LIST_GROUPS: Final = 2  # a list of entries uses only the first two
TILE_GROUPS: Final = 7

GATE_BITS: Final = 13

# The encoder keeps this many colours exactly. No lossy table is larger unless asked for, so a second save is exact.
EXACT_COLOURS: Final = 1 << 14

# In the encoder's measure of error, clear and opaque alpha lie this many peaks from the rest, so they never mix.
ALPHA_GAP: Final = 4
