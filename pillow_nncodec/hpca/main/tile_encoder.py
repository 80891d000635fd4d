"""Encode one tile: planes, blocks, then the filter."""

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
_filter_equations = fastest(encode_vector_kernels.filter_equations)

_WORST_BYTES_PER_SAMPLE = 6
_BLOCKS_PER_CELL = 0.2  # what filtering a cell weighs against decoding a block
_FITTED_PIXELS = 1 << 14  # a smaller tile cannot pay for changes to the taps
_TAP_UNIT = 2.0**k.TAP_CHANGE_SHIFT / 32768


class TileEncoder:
    def __init__(
        self, space: Workspace, search_tables: SearchTables, effort: Effort, trees: NDArray[np.uint8] | None = None
    ) -> None:
        """`trees` holds each cell's block sides from an earlier pass, to follow in place of searching."""
        self.trees = trees
        self.space = space
        self.search_tables = search_tables
        self.effort = np.array(effort, np.float32)
        self._effort = effort
        self.sources = aligned_planes(*space.planes[1:].shape)
        self.costs = np.empty(k.SLOTS, np.uint16)
        self.offset_modes = np.zeros(space.components, np.int32)
        self.tally: NDArray[np.uint32] | None = None  # training counts symbols here

    def load(self, samples: Samples, fit: ColourFit) -> None:
        scratch = np.empty((len(fit.axes.means), k.ROOT), np.float32)
        _load_samples(self, np.ascontiguousarray(samples), fit.axes, fit.matrix, fit.overshoot, scratch)
        # The search reads earlier planes past the tile's edges, where no block may have been decoded.
        self.space.planes[:-2] = self.sources[:-1]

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

    def equations(self, component: int, spacing: int) -> NDArray[np.float32]:
        """Per filter class: the taps' inputs times each other, then times the error. Leaves the mended plane spare."""
        equations = np.zeros((k.FILTER_CLASSES, k.TAPS + 1, k.TAPS), np.float32)
        _filter_equations(self, component, spacing, equations)
        return equations

    def fit_filters(self) -> NDArray[np.int32]:
        """For each component, whether its filter runs and the changes to the trained taps that pay for themselves."""
        settings = np.zeros((self.space.components, k.FILTER_WORDS), np.int32)
        spacing = int(self._effort.filter_spacing)
        if not spacing or self.space.width * self.space.height < _FITTED_PIXELS:
            settings[0, 0] = 1
            return settings
        price = self._effort.bit_price / spacing
        for component, setting in enumerate(settings):
            equations = self.equations(component, spacing).astype(np.float64)
            products, wanted = equations[:, :-1], equations[:, -1]
            trained = self.space.tables.filters[min(component, 1)] / 32768
            left = wanted - np.einsum("cij,cj->ci", products, trained)
            trained_gain = np.sum(trained * (wanted + left))
            products = products.reshape(k.FILTER_GROUPS, -1, k.TAPS, k.TAPS).sum(axis=1)
            left = left.reshape(k.FILTER_GROUPS, -1, k.TAPS).sum(axis=1)
            # The ridge stands for the bits that a larger change costs, and for the noise of sampling.
            ridge = np.eye(k.TAPS) * 300
            changes = np.rint(np.linalg.solve(products + ridge, left[:, :, None])[:, :, 0] / _TAP_UNIT).clip(-127, 127)
            taps = changes * _TAP_UNIT
            gains = np.sum(taps * (2 * left - np.einsum("gij,gj->gi", products, taps)), axis=1)
            gains -= price * np.sum(1.5 + 2 * np.log2(1 + np.abs(changes)), axis=1) + (1 - 1 / spacing) * 3
            filtered_cells = np.count_nonzero(
                self.space.cells[component, : self.space.height // 4, : self.space.width // 4, 1] >= k.SMOOTH_DENSITY
            )
            if (
                trained_gain + gains.clip(0).sum()
                > price * self._effort.block_price * _BLOCKS_PER_CELL * filtered_cells
            ):
                setting[0] = 1
                setting[1:] = (changes * (gains > 0)[:, None]).ravel()
        return settings
