"""Numbers that the kernels and the Python around them agree on."""

from typing import Final

MAX_GROUPS: Final = 16
MAX_ERROR: Final = 8191
MAX_TILE_SIDE: Final = 1 << 15
MAX_TILE_PIXELS: Final = 1 << 22
MAX_HISTORY: Final = 32
MAX_RATE: Final = 7

STREAMS: Final = 8  # range coders that take turns, so that a processor can overlap their divisions
WEIGHT_BITS: Final = 10
PIXEL_BANDS: Final = 4  # how many bands the matched method joins into one pixel
