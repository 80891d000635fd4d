"""CPN main profile: the table, then each tile's indices (spec/cpn.md)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.cpn.main.layout import (
    INHERITING,
    KNOWN_SETTINGS,
    MAX_ENTRIES,
    MAX_PLANE,
    MODEL_BITS,
    TWO_TONE,
    UNIFORM,
)
from pillow_nncodec.cpn.main.model.coding_kernels import read_pixels, read_uniform
from pillow_nncodec.cpn.main.model.memory import TileMemory, plane_size
from pillow_nncodec.cpn.main.sections import PALETTE, TABLE, unpack_entries
from pillow_nncodec.cpn.main.tables.reference import refer_to
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.errors import LimitError
from pillow_nncodec.picture import Colour, Samples

_PADDING = np.array([0, 0, 0, 255, 0, 0, 0, 0], np.uint8)


class Decoder:
    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        *palette, table = expect(model, [Kind.PALETTE] * frame.colour.has_palette + [Kind.TABLE], offset)
        if frame.bands > 4:
            raise table.malformed("a CPN frame has at most four bands", "N1")
        if plane_size(frame.grid.tile_height, frame.grid.tile_width) > MAX_PLANE:
            raise LimitError("a tile is too large", rule="N2", offset=table.offset)
        self.palette: NDArray[np.uint8] | None = _read_palette(*palette) if palette else None
        fields = table.parse(TABLE, "N4")
        self._model, self._inheriting = fields.settings & MODEL_BITS, bool(fields.settings & INHERITING)
        if fields.settings & ~KNOWN_SETTINGS or self._model > UNIFORM:
            raise table.unsupported(f"settings byte 0x{fields.settings:02x}", "N5")
        if self._inheriting and not frame.uses_previous:
            raise table.malformed("it inherits colours, but there is no previous frame", "N6")
        most = min(MAX_ENTRIES, 4 * frame.grid.tile_width * frame.grid.tile_height)
        if not (fields.count or self._inheriting) or fields.count > most:
            raise table.malformed(f"it has {fields.count:,} entries", "N7")
        if self._model == TWO_TONE and (fields.count != 2 or self._inheriting):
            raise table.malformed("its model is for just two entries", "N7")
        self.can_pad = frame.colour == Colour.RGB and frame.dtype == np.uint8
        self._entries = unpack_entries(fields.entries, np.empty((fields.count, frame.bands), frame.dtype), frame.colour)
        self._space = ColourSpace(frame.colour, self.palette)
        self.tile_kinds: Sequence[Kind] = [Kind.INDICES] if fields.count > 1 or frame.uses_previous else []

    @cached_property
    def _table(self) -> Table:
        return Table(self._entries, self._space)

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        if not sections:
            out[0] = np.append(self._entries[0], _PADDING[3])[: out.shape[2]]
            out[1:] = out[0]
            return
        (indices,) = sections
        if previous is None:
            table, earlier = self._table, None
        elif reference := refer_to(previous, self._entries, self._space, self._inheriting):
            table, earlier = reference
        else:
            raise LimitError("the previous frame has too many colours", rule="N8", offset=indices.offset)
        colours = table.keys | _PADDING.view(table.keys.dtype) if self.can_pad else table.keys
        if self._model == UNIFORM:
            read_uniform(colours, indices.payload, out)
        else:
            read_pixels(TileMemory(out.shape, table, self._model, earlier), colours, indices.payload, out)


def _read_palette(section: Section) -> NDArray[np.uint8]:
    fields = section.parse(PALETTE, "N3")
    return unpack_entries(fields.entries, np.empty((fields.last + 1, 4), np.uint8), Colour.RGB_ALPHA)
