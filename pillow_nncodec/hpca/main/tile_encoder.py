"""Encode one tile: planes, then blocks."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.hpca.main import encode_vector_kernels as kernels
from pillow_nncodec.hpca.main.adaptive_quantisation import emphasis, masking
from pillow_nncodec.hpca.main.colour_fit import ColourFit
from pillow_nncodec.hpca.main.metric import GREY_WEIGHT
from pillow_nncodec.hpca.main.parameter_writer import build_parameters
from pillow_nncodec.hpca.main.search_tables import SearchTables
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples

_new_model = fastest(kernels.new_model)
_new_search = fastest(kernels.new_search)
_load_samples = fastest(kernels.load_samples)
_cell_statistics = fastest(kernels.cell_statistics)
_emphasise = fastest(kernels.emphasise)
_set_seams = fastest(kernels.set_seams)
_set_offsets = fastest(kernels.set_offsets)
_encode_planes = fastest(kernels.encode_planes)
_chosen_cells = fastest(kernels.chosen_cells)
_squared_error = fastest(kernels.squared_error)


class FrameModel:
    """What the tiles of one pass share."""

    def __init__(self, header: FrameHeader, fit: ColourFit, steps: NDArray[np.int32], tables: SearchTables) -> None:
        self.fit, self.steps, self.tables = fit, steps, tables
        self.section = build_parameters(fit.axes, steps)
        self.memory = _new_model(header, self.section.payload, tables.trained.data)


class TileEncoder:
    """Call its methods in the order in which they stand, and each at most once."""

    def __init__(self, model: FrameModel, samples: Samples, effort: Mapping[str, float]) -> None:
        self.model = model
        self.memory = _new_search(model.memory, samples.shape[1], samples.shape[0], model.tables, effort)
        _load_samples(self.memory, _aligned(samples), model.fit.matrix, *model.fit.overshoot)

    def follow_masking(self) -> None:
        """Code for the eye, by the first component's texture."""
        level = self.model.fit.scale * GREY_WEIGHT
        step = float(self.model.steps[0, 0] / 16 / level)
        variances, details = _cell_statistics(self.memory) / np.float32(level**2)
        offsets, lambda_shares = masking(variances, details)
        _set_offsets(self.memory, offsets, lambda_shares)
        _emphasise(self.memory, emphasis(details, offsets, step))

    def hide_seams(self, seams: tuple[bool, ...], tries: int) -> None:
        """`seams` says if another tile lies to the left, above, to the right and below."""
        _set_seams(self.memory, sum(is_seam << side for side, is_seam in enumerate(seams)), tries)

    def encode(self, guide: object = None) -> bytes:
        """The `C` payload. With the `chosen_cells` of an earlier pass as `guide`, its partition is kept."""
        stream: bytes = _encode_planes(self.memory, guide)
        return stream

    def chosen_cells(self) -> object:
        return _chosen_cells(self.memory)

    def squared_error(self, samples: Samples) -> int:
        """Of what a decoder will give, against the colour bands of `samples`."""
        return _squared_error(self.memory, _aligned(samples))


def _aligned(samples: Samples) -> Samples:
    return samples if samples.flags.aligned else samples.copy()
