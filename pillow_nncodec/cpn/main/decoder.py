"""CPN main profile: the table, then each tile's indices (spec/cpn.md)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.cpn.main.layout import INHERITING, KNOWN_SETTINGS, MATCHING, MAX_ENTRIES, MAX_PLANE, MODEL_BITS
from pillow_nncodec.cpn.main.model.coding_kernels import read_indices
from pillow_nncodec.cpn.main.model.memory import TileMemory, plane_size
from pillow_nncodec.cpn.main.sections import PALETTE, TABLE, unpack_entries
from pillow_nncodec.cpn.main.tables.reference import refer_to
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.tables.table_kernels import paint_pixels
from pillow_nncodec.errors import LimitError, UnsupportedError
from pillow_nncodec.picture import Colour, Samples


class Decoder:
    can_pad = False

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        *palette, table = expect(model, [Kind.PALETTE] * frame.colour.has_palette + [Kind.TABLE], offset)
        if frame.bands > 4:
            raise table.malformed("a CPN frame has at most four bands", "N1")
        if plane_size(frame.grid.tile_height, frame.grid.tile_width) > MAX_PLANE:
            raise LimitError("a tile is too large", rule="N2", offset=table.offset)
        self.palette: NDArray[np.uint8] | None = _read_palette(*palette) if palette else None
        fields = table.parse(TABLE, "N4")
        self._settings: int = fields.settings
        if self._settings & ~KNOWN_SETTINGS or self._settings & MODEL_BITS > MATCHING:
            raise UnsupportedError(
                "the table's settings are not known to this release of pillow-nncodec", rule="N5", offset=table.offset
            )
        if self._settings & INHERITING and not frame.uses_previous:
            raise table.malformed("it inherits colours, but there is no previous frame", "N6")
        most = min(MAX_ENTRIES, 4 * frame.grid.tile_width * frame.grid.tile_height)
        if not (fields.count or self._settings & INHERITING) or fields.count > most:
            raise table.malformed(f"it has {fields.count:,} entries", "N7")
        self._entries = unpack_entries(fields.entries, np.empty((fields.count, frame.bands), frame.dtype), frame.colour)
        self._space = ColourSpace(frame.colour, self.palette)
        self.tile_kinds: Sequence[Kind] = [Kind.INDICES] if fields.count > 1 or frame.uses_previous else []

    @cached_property
    def _table(self) -> Table:
        return Table(self._entries, self._space)

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        if not sections:
            out[0] = self._entries[0]
            out[1:] = out[0]
            return
        (indices,) = sections
        if previous is None:
            table, earlier = self._table, None
        elif reference := refer_to(previous, self._entries, self._space, bool(self._settings & INHERITING)):
            table, earlier = reference
        else:
            raise LimitError("the previous frame has too many colours", rule="N8", offset=indices.offset)
        memory = TileMemory(out.shape, table, self._settings, earlier)
        read_indices(memory, indices.payload, len(indices.payload))
        height, width, bands = out.shape
        paint_pixels(
            table.keys, len(table), memory.first_index(), memory.stride, out, bands * out.itemsize, width, height
        )


def _read_palette(section: Section) -> NDArray[np.uint8]:
    fields = section.parse(PALETTE, "N3")
    return unpack_entries(fields.entries, np.empty((fields.last + 1, 4), np.uint8), Colour.RGB_ALPHA)
