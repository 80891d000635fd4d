"""A tile's bytes, and where its indices come from or go."""

from pillow_nncodec.core.arena import Arena
from pillow_nncodec.cpn.main.copying.memory import Planned
from pillow_nncodec.cpn.main.tables.painting import Canvas
from pillow_nncodec.native.c import Ptr, Ref, Struct, isize, u8, u16


class Stream(Struct):
    data: Ptr[u8]
    size: isize
    # For decoding:
    canvas: Canvas
    arena: Ref[Arena]
    # For encoding:
    indices: Ptr[u16]
    row: Ptr[u16]  # room for one row of them, and for `stretch_of` to look past its end
    plan: Ptr[Planned]  # with COPYING: the copies in order, and then one that lies past the tile
