"""One group of one tile, as the two methods see it: indices from 0 to each band's `top`."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import Surface
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i32, isize, u8, u16, void


class Raster(Struct):
    surface: Surface  # its band 0 is the group's first
    mask: Surface  # likewise. Its data is NULL, but for the masked method
    sample_bytes: isize
    width: isize
    height: isize
    bands: isize
    lows: Ptr[i32]  # by band
    tops: Ptr[i32]
    # Only for decoding:
    levels: Ptr[Ptr[u16]]  # by band: the value of each index modulo 2**16, or NULL if that is `low` plus the index
    correction_step: i32  # if not 0, each value times this is added to the sample that is there
    lowest: i32  # of the frame's samples
    highest: i32
    set_work: i32  # units of work to output one pixel of a set of bands


@cfunc
@inline
@nogil
def row_start(raster: Ref[Raster], band: isize, y: isize) -> Ptr[u8]:
    return raster.surface.data + (y * raster.surface.row_stride + band * raster.surface.band_stride)


@cfunc
@inline
@nogil
def read_indices(raster: Ref[Raster], band: isize, y: isize, indices: Ptr[u16]) -> void:
    """For the encoder, which has already replaced any levels by `low` plus their indices."""
    row, stride, low = row_start(raster, band, y), raster.surface.pixel_stride, raster.lows[band]
    if raster.sample_bytes == 1:
        for x in range(raster.width):
            indices[x] = row[x * stride] - low
    else:
        for x in range(raster.width):
            indices[x] = cast(Ptr[u16], row + x * stride)[0] - low
