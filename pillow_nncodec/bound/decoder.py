"""Decode the bands that the layer holds or corrects."""

from pillow_nncodec.bound import decode_vector_kernels as kernels
from pillow_nncodec.bound.constants import ROLE_ALONE
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import SAMPLE_TYPES, Colour, Grid


class BoundDecoder(Layer):
    """It is given the `B` section alone. With `has_base`, a tile's `out` must hold the profile's samples."""

    entry_points = fastest(kernels.entry_points)()


def mask_decoder(grid: Grid, bands: int) -> BoundDecoder:
    """V12: a mask is coded as a frame of bytes with one exact group."""
    frame = FrameHeader(grid, Colour.BANDS, SAMPLE_TYPES[0], bands)
    return BoundDecoder(frame, [Section(Kind.BOUND, bytes([1, ROLE_ALONE]) + Uvar.build(bands) + bytes(1))], 0)
