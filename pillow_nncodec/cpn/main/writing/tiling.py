"""How the encoder cuts a picture into tiles."""

import math

from pillow_nncodec.cpn.main.layout import MODEL_BITS, SMOOTH
from pillow_nncodec.picture import Grid

_WHOLE_PIXELS = 1 << 22
_HUGE_PIXELS = 1 << 25
_LONGEST_SIDE = 1 << 15


def choose_grid(width: int, height: int, settings: int) -> Grid:
    """Each tile learns afresh and finds repeats only in itself, so graphics get the larger ones.

    Those of a huge picture are small enough for a box to be decoded quickly.
    """
    pixels, is_graphic = width * height, settings & MODEL_BITS != SMOOTH
    area = 1 << 20 if is_graphic and pixels <= _HUGE_PIXELS else 1 << 19
    if is_graphic and pixels <= _WHOLE_PIXELS:
        area = _WHOLE_PIXELS
    columns = _parts(width, min(max(math.isqrt(area), area // height), _LONGEST_SIDE))
    tile_width = _parts(width, columns)
    rows = _parts(height, min(area // tile_width, _LONGEST_SIDE))
    return Grid(width, height, tile_width, _parts(height, rows))


def _parts(length: int, most: int) -> int:
    return -(-length // most)
