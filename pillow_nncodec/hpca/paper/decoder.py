"""Undo IntraPCA on each plane, then InterPCA."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.hpca.paper import synthesis_vector_kernels as kernels
from pillow_nncodec.hpca.paper.constants import CHUNK, SCALE_BITS
from pillow_nncodec.hpca.paper.layout import TILE_KINDS, Blocks, Tile, parse_tile
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.paper import check_frame
from pillow_nncodec.picture import Samples


class Decoder:
    tile_kinds: Sequence[Kind] = TILE_KINDS
    palette: NDArray[np.uint8] | None = None

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        check_frame(frame, offset, layout_rule="HP1", previous_rule="HP2")
        expect(model, (), offset)

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        height, width, bands = out.shape
        tile = parse_tile(sections, out.shape)
        _, colour_block_size, eigenvectors, components = tile.parameters
        if eigenvectors:
            planes = _undo_intra(tile, height, width)
        else:
            planes = tile.coefficients * np.array(list(tile.steps), np.int16)[:, None, None]
        if components < bands:
            fastest(kernels.undo_inter)(
                tile.colour_vectors, tile.colour_means, components, colour_block_size, planes, out, height, width
            )
        else:
            fastest(kernels.planes_to_pixels)(planes, out, height * width, bands)


def _undo_intra(tile: Tile, height: int, width: int) -> NDArray[np.int16]:
    components, count, area = tile.coefficients.shape
    blocks = Blocks.of((height, width), tile.parameters.block_size)
    planes = np.empty((components, height, width), np.int16)
    scaled = np.zeros((count, -(-area // CHUNK) * CHUNK), np.int32)
    scratch = np.empty(scaled.shape[1], np.int16)
    for plane, vectors, means, step, scales, coefficients in zip(
        planes, tile.block_vectors, tile.block_means, tile.steps, tile.scales, tile.coefficients, strict=True
    ):
        np.multiply(coefficients, scales[:, None], out=scaled[:, :area])
        scaled += 1 << SCALE_BITS - 1
        scaled >>= SCALE_BITS
        rows = np.ascontiguousarray(scaled.reshape(count, -1, CHUNK).swapaxes(0, 1))
        fastest(kernels.undo_intra)(
            vectors, means, step, rows, count, blocks.height, blocks.width, scratch, plane, height, width
        )
    return planes
