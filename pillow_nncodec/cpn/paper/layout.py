"""The Grossberg table, and a tile's two streams."""

import numpy as np
from construct import Bytes, Int8ub, Struct, this
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section

MAX_INDEX_BITS = 9
TILE_KINDS = (Kind.OCTANTS, Kind.INDICES)

TABLE = Struct(
    "index_bits" / Int8ub,
    "colours" / Bytes(this._.bands << this._.bands << this.index_bits),
)


def index_bytes(pixels: int, index_bits: int) -> int:
    return -(-pixels * index_bits // 8)


def build_table(index_bits: int, colours: NDArray[np.uint8]) -> Section:
    """`colours` is (octants * neurons, bands)."""
    fields = {"index_bits": index_bits, "colours": colours.tobytes()}
    return Section(Kind.TABLE, TABLE.build(fields, bands=colours.shape[1]))


def parse_table(section: Section, bands: int) -> tuple[int, bytes]:
    if section.payload and section.payload[0] > MAX_INDEX_BITS:
        raise section.malformed(f"indices of more than {MAX_INDEX_BITS} bits", "NP3")
    fields = section.parse(TABLE, "NP4", bands=bands)
    return fields.index_bits, fields.colours
