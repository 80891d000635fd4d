"""Limits, and the settings byte of the table section (spec/cpn.md)."""

from typing import Final

MAX_BANDS: Final = 4  # N1
MAX_PLANE: Final = 1 << 24  # N2: places in a tile's plane, margins included
MAX_ENTRIES: Final = 1 << 16  # N7, N8: an index has 16 bits

# N5.   bit:  7 6 5 4      3        2 1 0
#             reserved  inheriting  method
METHOD_BITS: Final = 7
INHERITING: Final = 8
KNOWN_SETTINGS: Final = METHOD_BITS | INHERITING

SMOOTH: Final = 0
SHARP: Final = 1
MATCHING: Final = 2
TWO_TONE: Final = 3
UNIFORM: Final = 4
COPYING: Final = 5
MAX_COPYING_WIDTH: Final = 1 << 15  # N2: a column's number has 16 bits

# The encoder keeps this many colours exactly. No lossy table is larger unless asked for, so a second save is exact.
EXACT_COLOURS: Final = 1 << 14

# In the encoder's measure of error, clear and opaque alpha lie this many peaks from the rest, so they never mix.
ALPHA_GAP: Final = 4
