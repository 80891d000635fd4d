"""Decode the HPCA main profile."""

from pillow_nncodec.core.binding import Layer
from pillow_nncodec.hpca.main import decode_vector_kernels
from pillow_nncodec.native.dispatch import fastest


class Decoder(Layer):
    entry_points = fastest(decode_vector_kernels.entry_points)()
    trained_table = "hpca-tables.bin"
