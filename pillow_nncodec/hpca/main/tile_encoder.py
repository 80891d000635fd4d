"""Encode one tile: planes, then blocks."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main import encode_vector_kernels
from pillow_nncodec.hpca.main.colour_fit import ColourFit
from pillow_nncodec.hpca.main.efforts import Effort
from pillow_nncodec.hpca.main.looks import masking_offsets
from pillow_nncodec.hpca.main.search_tables import SearchTables
from pillow_nncodec.hpca.main.workspace import Workspace, aligned_planes
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples

_load_samples = fastest(encode_vector_kernels.load_samples)
_cell_variances = fastest(encode_vector_kernels.cell_variances)
_encode_planes = fastest(encode_vector_kernels.encode_planes)

_WORST_BYTES_PER_SAMPLE = 6


class TileEncoder:
    def __init__(
        self, space: Workspace, search_tables: SearchTables, effort: Effort, trees: NDArray[np.uint8] | None = None
    ) -> None:
        """`trees` holds each cell's block sides from an earlier pass, to follow in place of searching."""
        self.trees = trees
        self.space = space
        self.search_tables = search_tables
        self.effort = np.array(effort, np.float32)
        self.sources = aligned_planes(space.planes[1:].shape)
        self.costs = np.empty(k.SLOTS, np.uint16)
        self.offset_modes = np.zeros(space.components, np.int32)
        self.tally: NDArray[np.uint32] | None = None  # training counts symbols here

    def load(self, samples: Samples, fit: ColourFit) -> None:
        scratch = np.empty((len(fit.axes.means), k.ROOT), np.float32)
        _load_samples(self, np.ascontiguousarray(samples), fit.axes, fit.matrix, fit.overshoot, scratch)
        # The search reads earlier planes past the tile's edges, where no block may have been decoded.
        self.space.planes[1:-1] = self.sources[:-1]

    def follow_masking(self, level: float, seams: tuple[bool, ...] = ()) -> None:
        """Vary every component's step with the first one's texture. `level` is one 8-bit level in a plane's units."""
        variances = np.empty(self.space.cells.shape[1:3], np.float32)
        _cell_variances(self, variances)
        variances /= level**2
        self.space.offsets[0] = masking_offsets(variances, seams)
        self.offset_modes[0] = 1

    def encode(
        self, examples: NDArray[np.float32] | None = None, lessons: NDArray[np.float32] | None = None
    ) -> tuple[bytes, int]:
        """The coefficient stream, and how many rows training got: `examples` of blocks, or `lessons` on splits."""
        stream = np.empty(_WORST_BYTES_PER_SAMPLE * self.sources.size, np.uint8)
        length, rows = _encode_planes(self, stream, examples, lessons)
        return stream[:length].tobytes(), rows
