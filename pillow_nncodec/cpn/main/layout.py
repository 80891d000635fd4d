"""Sizes and places that the kernels and the Python around them agree on (spec/cpn.md)."""

from typing import Final

MAX_ENTRIES: Final = 1 << 16
MAX_PLANE: Final = 1 << 24  # indices in a tile, margins included

# A tile's plane of indices has margins, so that every neighbour of a pixel or of its source can be read.
MARGIN: Final = 4
ROWS_ABOVE: Final = 5
ROWS_BELOW: Final = 1

# A frame's settings.
MATCHING: Final = 1
INHERITING: Final = 2
PRIMING: Final = 4
GATE_SHIFT: Final = 3  # bits 3 and 4: how sure a match must be to be coded without the model
KNOWN_SETTINGS: Final = 31

# Groups of weights with trained starting values: where each begins.
FLAG_SHAPE: Final = 0
FLAG_COLOUR: Final = FLAG_SHAPE + (1 << 13)
FLAG_MATCH: Final = FLAG_COLOUR + 2048
FLAG_SOURCE: Final = FLAG_MATCH + 4096
FORK_FIRST: Final = FLAG_SOURCE + 4096
FORK_SECOND: Final = FORK_FIRST + 1024
FORK_SIDES: Final = FORK_SECOND + 1024
FORK_UNUSED: Final = FORK_SIDES + 1024
RUN_WHOLE: Final = FORK_UNUSED + 256
RUN_FORETOLD: Final = RUN_WHOLE + 1024
RUN_LENGTH: Final = RUN_FORETOLD + 1024
ROW_REPEAT: Final = RUN_LENGTH + 16 * 96
ENTRY_AMOUNT: Final = ROW_REPEAT + 64
ENTRY_SIGN: Final = ENTRY_AMOUNT + 4 * 16 * 96
TRAINED_WEIGHTS: Final = ENTRY_SIGN + 128

# Groups whose contexts name entries or places, and so start at zero. They follow, all of one size.
FLAG_PAIR: Final = 0
FLAG_ENTRY: Final = 1
FORK_NEAR: Final = 2
FORK_LEAN: Final = 3
AMOUNT_PLACE: Final = 4
AMOUNT_HISTORY: Final = 5
LIGHT_GROUPS: Final = 6
FLAG_WIDE: Final = 6
FLAG_EXACT: Final = 7
FORK_WEST: Final = 8
FORK_NORTH: Final = 9
HASHED_GROUPS: Final = 10

GATES: Final = 4096

# In the encoder's measure of error, clear and opaque alpha lie this many peaks from the rest, so they never mix.
ALPHA_GAP: Final = 4
