"""CPN main profile: the table, then each tile's indices (spec/cpn.md)."""

from pillow_nncodec.core.binding import Layer
from pillow_nncodec.cpn.main import decode_kernels

TRAINED_FILE = "cpn-weights.bin"


class Decoder(Layer):
    entry_points = decode_kernels.entry_points()
    trained_table = TRAINED_FILE
