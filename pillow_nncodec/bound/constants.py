"""Numbers of spec/bound.md that the kernels and the Python around them agree on."""

from typing import Final

BOUND_KIND: Final = ord("B")
RESIDUALS_KIND: Final = ord("R")

ROLE_BASE: Final = 0
ROLE_ALONE: Final = 1
ROLE_CORRECTED: Final = 2

METHOD_MATCHED: Final = 0
METHOD_PREDICTED: Final = 1
METHOD_MASKED: Final = 2

MAX_GROUPS: Final = 16  # B2
MAX_ERROR: Final = 8191  # B2. A step then has 14 bits, and its product with any residual fits 32
MAX_TILE_SIDE: Final = 1 << 15  # B4
MAX_TILE_PIXELS: Final = 1 << 22  # B4
LOWEST_CORRECTION: Final = -32768  # B6
HIGHEST_CORRECTION: Final = 32767
MAX_HISTORY: Final = 32  # B13
MAX_RATE: Final = 7  # B13

STREAMS: Final = 8  # B24: range coders that take turns, so that a processor can overlap their divisions
WEIGHT_BITS: Final = 10  # B18: the fraction bits of the fixed filter's weights
SET_BANDS: Final = 4  # B26: the bands that make one 64-bit pixel. Both methods output this many at a time
