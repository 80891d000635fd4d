"""A least-squares fit of the deblocking ramps."""

from collections.abc import Iterable

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.encode_vector_kernels import deblocking_rows
from pillow_nncodec.hpca.main.table_views import TableViews
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

DECAYS = (0.4, 1.2, 3.5, 12.0)  # a ramp is a sum of exponentials with these lengths
RAMP_LIMIT = 32767


def ramp_shapes() -> np.ndarray:
    """Every ramp table that has a single exponential in it, as [shape][log side - 2][end][feature][distance]."""
    shapes = []
    for index, end, feature, decay in np.ndindex(5, 2, k.EDGE_FEATURES, len(DECAYS)):
        side = 4 << index
        shape = np.zeros((5, 2, k.EDGE_FEATURES, k.SB_SIZE))
        shape[index, end, feature, :side] = np.exp(-np.arange(side) / DECAYS[decay])[:: -1 if end else 1]
        shapes.append(shape * 16384)
    return np.array(shapes)


def fit_ramps(jobs: Iterable[TileEncoder], tables: TableViews) -> None:
    """Deblocking is linear in the ramps, so the decoder's own kernel can show what each shape adds."""
    shapes = ramp_shapes()
    products = np.zeros((4, len(shapes) + 1, len(shapes) + 1))
    for job in jobs:
        job.encode()
        for component, step in enumerate(job.model.steps[:, 0]):
            changes = []
            for shape in shapes:
                tables.ramps[:] = np.rint(shape)
                change, wanted, is_smooth = deblocking_rows(job.memory, component)[::3].reshape(-1, 3).T
                changes.append(change)
            in_steps = np.array([*changes, wanted], np.float32) * np.float32(16 / step)
            smooth = is_smooth != 0
            for kind, chosen in enumerate((in_steps[:, ~smooth], in_steps[:, smooth])):
                products[2 * min(component, 1) + kind] += chosen @ chosen.T
    for kind, sums in enumerate(products):
        amounts = np.linalg.solve(sums[:-1, :-1] + 20 * np.eye(len(shapes)), sums[:-1, -1])
        tables.ramps[kind] = np.rint(np.tensordot(amounts, shapes, 1)).clip(-RAMP_LIMIT, RAMP_LIMIT)
        print(f"ramps remove {amounts @ sums[:-1, -1] / sums[-1, -1]:.2%} of the error")
