"""How the encoder cuts a picture into tiles."""

from pillow_nncodec.cpn.main.layout import SMOOTH
from pillow_nncodec.picture import Grid

_WHOLE_PIXELS = 1 << 22
_HUGE_PIXELS = 1 << 25
_LONGEST_SIDE = 1 << 15


def choose_grid(width: int, height: int, method: int) -> Grid:
    """Each tile learns afresh and finds repeats only in itself, so graphics get the larger ones.

    Those of a huge picture are small enough for a box to be decoded quickly.
    """
    pixels, is_graphic = width * height, method != SMOOTH
    area = 1 << 20 if is_graphic and pixels <= _HUGE_PIXELS else 1 << 19
    if is_graphic and pixels <= _WHOLE_PIXELS:
        area = _WHOLE_PIXELS
    return Grid.even(width, height, area, _LONGEST_SIDE)
