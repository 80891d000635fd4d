"""The table and palette sections."""

import numpy as np
from construct import GreedyBytes, Int8ub, Struct
from numpy.typing import NDArray

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.main.model.coding_kernels import code_entry_list
from pillow_nncodec.cpn.main.model.weights import LIST_SET, Learner, starting_weights
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries
from pillow_nncodec.cpn.main.tables.table import ColourSpace, unsigned
from pillow_nncodec.picture import Colour

TABLE = Struct("settings" / Int8ub, "count" / Uvar, "entries" / GreedyBytes)
PALETTE = Struct("last" / Int8ub, "entries" / GreedyBytes)
_WORST_BYTES_PER_VALUE = 64  # 32 decisions at 16 bits each


def model_sections(entries: Entries, space: ColourSpace, settings: int) -> list[Section]:
    palette = [] if space.palette is None else [_palette_section(space.palette)]
    return [*palette, _table_section(entries, space.colour, settings)]


def _table_section(entries: Entries, colour: Colour, settings: int) -> Section:
    stream = pack_entries(entries, colour, list_weights(entries)) if len(entries) else b""
    return Section(Kind.TABLE, TABLE.build({"settings": settings, "count": len(entries), "entries": stream}))


def _palette_section(palette: NDArray[np.uint8]) -> Section:
    fields = {"last": len(palette) - 1, "entries": pack_entries(palette, Colour.RGB_ALPHA, list_weights(palette))}
    return Section(Kind.PALETTE, PALETTE.build(fields))


def list_weights(entries: Entries) -> Learner:
    return starting_weights(LIST_SET, 16 * entries.size)


def pack_entries(entries: Entries, colour: Colour, weights: Learner) -> bytes:
    values = np.ascontiguousarray(unsigned(entries), np.uint16)
    stream = np.empty(values.size * _WORST_BYTES_PER_VALUE + 16, np.uint8)
    length = code_entry_list(weights, values, _depth(entries, colour), stream, False)
    return stream[:length].tobytes()


def unpack_entries(stream: bytes, out: Entries, colour: Colour) -> Entries:
    if not len(out):  # as in most frames of an animation
        return out
    values = np.zeros_like(out, np.uint16)
    code_entry_list(list_weights(out), values, _depth(out, colour), stream, True)
    out[...] = values ^ 32768 if out.dtype == np.int16 else values
    return out


def _depth(entries: Entries, colour: Colour) -> int:
    return 1 if colour == Colour.BILEVEL else 8 * entries.itemsize
