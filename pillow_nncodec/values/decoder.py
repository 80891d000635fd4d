"""Decode a frame's samples from its stored frame."""

from pillow_nncodec.core.binding import Layer
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.values import decode_vector_kernels as kernels


class ValueDecoder(Layer):
    """It is given the `U` section alone. A tile needs `stored`, and with `mask_bands` also `mask`."""

    entry_points = fastest(kernels.entry_points)()
