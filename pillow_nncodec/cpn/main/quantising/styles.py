"""How the lossy encoder trades error for bits."""

from typing import NamedTuple

_CAREFUL_EFFORT = 3


class Style(NamedTuple):
    """Errors are relative to the winners'."""

    price: float  # the error that one bit is worth
    masking: float  # if not zero, smooth areas get the full price only from a texture of one over this
    pull: float  # of a pixel's aim toward its later neighbours
    foresight: float  # the bits that a pixel is taken to save a later neighbour by having its winner
    evenness: float  # colours have a say of their frequency to this power; below 1 it spreads the entries out
    excess: float  # the error that the price usually adds
    hasty: bool = False  # indices are chosen by rule of thumb, without asking the method


_STYLES = {  # by tune, and whether the picture is a graphic
    ("psnr", False): Style(1, 0, 0.35, 1.1, 0.5, 0.33),
    ("psnr", True): Style(0.8, 0, 0.25, 0.5, 0.5, 0.03),
    ("visual", False): Style(0.5, 0.5, 0.1, 0, 0.33, 0.06),
    ("visual", True): Style(0.3, 0.5, 0, 0, 0.33, 0.03),
}


def style_for(tune: str, is_graphic: bool, effort: int) -> Style:
    style = _STYLES[tune, is_graphic]
    if effort >= _CAREFUL_EFFORT or is_graphic:  # a rule of thumb would spoil a graphic's matches
        return style
    return style._replace(hasty=True)
