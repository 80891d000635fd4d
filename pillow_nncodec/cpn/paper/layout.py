"""The table's section. The core checks its length (NP4), and reads a tile's two streams as they are."""

import numpy as np
from construct import GreedyBytes, Int8ub, Struct
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section

TABLE = Struct("index_bits" / Int8ub, "colours" / GreedyBytes)


def build_table(index_bits: int, colours: NDArray[np.uint8]) -> Section:
    """`colours` is (octants * neurons, bands)."""
    return Section(Kind.TABLE, TABLE.build({"index_bits": index_bits, "colours": colours.tobytes()}))
