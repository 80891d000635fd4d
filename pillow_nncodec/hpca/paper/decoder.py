"""Undo IntraPCA on each plane, then InterPCA."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.hpca.paper import synthesis_vector_kernels as kernels
from pillow_nncodec.hpca.paper.constants import CHUNK, SCALE_BITS
from pillow_nncodec.hpca.paper.layout import TILE_KINDS, Blocks, Plane, parse_tile
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.paper import check_frame
from pillow_nncodec.picture import Samples


class Decoder:
    tile_kinds: Sequence[Kind] = TILE_KINDS
    palette: NDArray[np.uint8] | None = None
    can_pad = False

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        check_frame(frame, offset, "HP1")
        expect(model, (), offset)

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        height, width, bands = out.shape
        tile = parse_tile(sections, out.shape)
        components = len(tile.planes)
        samples = np.empty((components, height, width), np.int16)
        for plane, target in zip(tile.planes, samples, strict=True):
            if len(plane.scales):
                _undo_intra(plane, Blocks.of(out.shape, tile.block_size), target)
            else:
                np.multiply(plane.coefficients, np.int16(plane.step), out=target.reshape(-1))
        if components < bands:
            fastest(kernels.undo_inter)(
                tile.colour_vectors, tile.colour_means, components, tile.colour_block_size, samples, out, height, width
            )
        else:
            fastest(kernels.planes_to_pixels)(samples, out, height * width, bands)


def _undo_intra(plane: Plane, blocks: Blocks, out: NDArray[np.int16]) -> None:
    rank = len(plane.scales)
    scaled = np.zeros((rank, -(-blocks.area // CHUNK) * CHUNK), np.int32)
    np.multiply(plane.coefficients.reshape(rank, -1), plane.scales[:, None], out=scaled[:, : blocks.area])
    scaled += 1 << SCALE_BITS - 1
    scaled >>= SCALE_BITS
    rows = np.ascontiguousarray(scaled.reshape(rank, -1, CHUNK).swapaxes(0, 1))
    scratch = np.empty(scaled.shape[1], np.int16)
    height, width = out.shape
    fastest(kernels.undo_intra)(
        plane.vectors, plane.means, plane.step, rows, rank, blocks.height, blocks.width, scratch, out, height, width
    )
