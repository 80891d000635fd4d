"""A least-squares fit of the seam ramps."""

from collections.abc import Iterable

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.decode_vector_kernels import mend_tile
from pillow_nncodec.hpca.main.tables import Tables
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

DECAYS = (0.4, 1.2, 3.5, 12.0)  # a ramp is a sum of exponentials with these lengths
RAMP_LIMIT = 32767


def ramp_shapes() -> np.ndarray:
    """Every ramp table that has a single exponential in it, as [shape][log side - 2][end][feature][distance]."""
    shapes = []
    for index, end, feature, decay in np.ndindex(5, 2, k.SEAM_FEATURES, len(DECAYS)):
        side = 4 << index
        shape = np.zeros((5, 2, k.SEAM_FEATURES, k.ROOT))
        shape[index, end, feature, :side] = np.exp(-np.arange(side) / DECAYS[decay])[:: -1 if end else 1]
        shapes.append(shape * 16384)
    return np.array(shapes)


def fit_ramps(jobs: Iterable[TileEncoder], tables: Tables) -> None:
    """Mending is linear in the ramps, so the decoder's own kernel can show what each shape adds."""
    shapes = ramp_shapes()
    products = np.zeros((4, len(shapes) + 1, len(shapes) + 1))
    inside = np.s_[:, k.MARGIN : -k.MARGIN : 3, k.MARGIN : -k.MARGIN]
    for job in jobs:
        job.encode()
        decoded = job.space.planes.copy()
        changes = []
        for shape in shapes:
            tables.ramps[:] = np.rint(shape)
            job.space.planes[:] = decoded
            mend_tile(job.space)
            changes.append(job.space.planes[:-1][inside] - decoded[1:][inside])
        changes.append(job.sources[inside] - decoded[1:][inside])
        for component in range(job.space.components):
            rows = [change[component].ravel() for change in changes]
            in_steps = np.array(rows, np.float32) * np.float32(16 / job.space.steps[component, 0])
            smooth = (job.space.cells[component, :, :, 1] < k.SMOOTH_DENSITY).repeat(4, 0).repeat(4, 1)[::3].ravel()
            for kind, chosen in enumerate((in_steps[:, ~smooth], in_steps[:, smooth])):
                products[2 * min(component, 1) + kind] += chosen @ chosen.T
    for kind, sums in enumerate(products):
        amounts = np.linalg.solve(sums[:-1, :-1] + 20 * np.eye(len(shapes)), sums[:-1, -1])
        tables.ramps[kind] = np.rint(np.tensordot(amounts, shapes, 1)).clip(-RAMP_LIMIT, RAMP_LIMIT)
        print(f"ramps remove {amounts @ sums[:-1, -1] / sums[-1, -1]:.2%} of the error")
