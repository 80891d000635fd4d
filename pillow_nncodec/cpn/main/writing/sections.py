"""Writing the table and palette sections."""

import numpy as np
from construct import GreedyBytes, Int8ub, Struct
from numpy.typing import NDArray

from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries
from pillow_nncodec.cpn.main.tables.table import ColourSpace
from pillow_nncodec.cpn.main.writing.streams import list_stream
from pillow_nncodec.picture import Colour

TABLE = Struct("settings" / Int8ub, "count" / Uvar, "entries" / GreedyBytes)
PALETTE = Struct("last" / Int8ub, "entries" / GreedyBytes)
_TABLE = compiled(TABLE, is_named=False)


def model_sections(entries: Entries, space: ColourSpace, settings: int) -> list[Section]:
    palette = [] if space.palette is None else [_palette_section(space.palette)]
    stream = list_stream(entries, space) if len(entries) else b""
    return [
        *palette,
        Section(Kind.TABLE, _TABLE.build({"settings": settings, "count": len(entries), "entries": stream})),
    ]


def _palette_section(palette: NDArray[np.uint8]) -> Section:
    stream = list_stream(palette, ColourSpace(Colour.RGB_ALPHA, None))
    return Section(Kind.PALETTE, PALETTE.build({"last": len(palette) - 1, "entries": stream}))
