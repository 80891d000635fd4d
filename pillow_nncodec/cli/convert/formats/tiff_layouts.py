"""What a TIFF's bands are: a photometric interpretation, and then the kind of each extra sample."""

from collections.abc import Sequence

from pillow_nncodec.picture import Colour

WHITE_AT_ZERO, GREY, RGB, PALETTE, MASK, INKS, YCBCR = range(7)
UNSPECIFIED, PREMULTIPLIED, ALPHA = range(3)
LAYOUTS = {
    Colour.BILEVEL: (GREY,),
    Colour.GREY: (GREY,),
    Colour.GREY_ALPHA: (GREY, ALPHA),
    Colour.RGB: (RGB,),
    Colour.RGB_ALPHA: (RGB, ALPHA),
    Colour.CMYK: (INKS,),
    Colour.PALETTE: (PALETTE,),
    Colour.PALETTE_ALPHA: (PALETTE, ALPHA),
}


def as_item(numbers: Sequence[int]) -> bytes:
    return b" ".join(b"%d" % number for number in numbers)
