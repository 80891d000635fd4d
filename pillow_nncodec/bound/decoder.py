"""Decode the bands that the layer holds or corrects."""

from pillow_nncodec.bound import decode_vector_kernels as kernels
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.native.dispatch import fastest


class BoundDecoder(Layer):
    """It is given the `B` section alone. With `has_base`, a tile's `out` must hold the profile's samples."""

    entry_points = fastest(kernels.entry_points)()
