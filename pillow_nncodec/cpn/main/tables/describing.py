"""The encoder's description of a colour space, as the core's struct."""

from typing import Any

from cython import cfunc

from pillow_nncodec.core.interface import INT16, UINT8, UINT16
from pillow_nncodec.cpn.main.tables.colour_space import ColourSpace, colour_space
from pillow_nncodec.native.c import Ptr, Ref, cast, readable, u8, void


@cfunc
def describe_space(described: Ref[ColourSpace], space: Any, like: Any) -> void:
    """`space` is a `table.ColourSpace`, and `like` an array of its pixels. The caller keeps the palette alive."""
    sample_type = UINT8 if like.itemsize == 1 else INT16 if like.dtype.kind == "i" else UINT16
    cast(Ptr[ColourSpace], described)[0] = colour_space(sample_type, space.colour, like.shape[like.ndim - 1])
    if space.palette is not None:
        described.palette_entries = len(space.palette)
        described.palette = cast(Ptr[u8], readable(space.palette, 4 * described.palette_entries))
