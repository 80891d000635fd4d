"""The pictures that the encoders take, and the strips into which they cut them."""

import numpy as np

from pillow_nncodec.picture import Colour, Grid, Picture

_COLOURS = (Colour.GREY, Colour.RGB)


def check_picture(picture: Picture) -> None:
    if picture.samples.dtype != np.uint8:
        cause = f"{8 * picture.samples.itemsize}-bit samples ({picture.samples.dtype})"
    elif picture.colour.has_alpha or (picture.palette is not None and (picture.palette[:, 3] < 255).any()):
        cause = "transparency"
    elif picture.colour not in _COLOURS:
        cause = f"a {picture.bands}-band {picture.colour.name} image"
    else:
        return
    raise ValueError(f"profile='paper' holds only 8-bit grey and RGB, not {cause}: use profile='main'")


def strips(picture: Picture, pixels: int, unit: int = 1) -> Grid:
    """Tiles of about `pixels` or fewer, as wide as can be, with sides in whole `unit`s. They bound working memory."""

    def share(length: int, longest: int) -> int:
        units = -(-length // unit)
        parts = -(-units // max(longest // unit, 1))
        return min(-(-units // parts) * unit, length)

    width = share(picture.width, pixels // min(unit, picture.height))
    return Grid(picture.width, picture.height, width, share(picture.height, pixels // width))
