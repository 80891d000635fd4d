"""Random crops of the training photos, coded by the real encoder."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.hpca.main.adaptive_quantisation import step_table, visual_effort
from pillow_nncodec.hpca.main.colour_fit import fit_colours
from pillow_nncodec.hpca.main.metric import choose_metric
from pillow_nncodec.hpca.main.search_tables import Hints, SearchTables
from pillow_nncodec.hpca.main.table_views import TableViews
from pillow_nncodec.hpca.main.tile_encoder import FrameModel, TileEncoder
from pillow_nncodec.picture import Colour, Grid

SIDE = 384
JPEG_SHARE = 0.1
STEPS = (3.0, 28.0)  # in 8-bit levels: about 44 to 28 dB
HEADER = FrameHeader(Grid(SIDE, SIDE, SIDE, SIDE), Colour.RGB, np.dtype(np.uint8), 3)


class Photos:
    def __init__(self, folder: Path, random: np.random.Generator) -> None:
        self._images = [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.png"))]
        shares = np.array([image.width * image.height for image in self._images]) ** 0.7
        self._shares = shares / shares.sum()
        self._random = random

    def crop(self) -> np.ndarray:
        """Turned, mirrored and, half of the time, resized, as cameras differ in sharpness. A few are JPEGs."""
        random = self._random
        image = self._images[random.choice(len(self._images), p=self._shares)]
        side = min(round(SIDE * 2 ** random.uniform(-1, 0.7)), *image.size) if random.random() < 0.5 else SIDE
        left, top = (int(random.integers(size - side + 1)) for size in image.size)
        crop = image.crop((left, top, left + side, top + side)).resize((SIDE, SIDE), Image.Resampling.LANCZOS)
        turned = np.rot90(np.asarray(crop), random.integers(4))[:: random.choice([1, -1])]
        if random.random() >= JPEG_SHARE:
            return turned
        file = io.BytesIO()
        Image.fromarray(turned).save(file, "JPEG", quality=int(random.integers(70, 96)))
        return np.asarray(Image.open(file))

    def jobs(
        self, count: int, tables: TableViews, hints: Hints, effort: Mapping[str, float], visual_share: float
    ) -> Iterator[TileEncoder]:
        """Encoders that are loaded and ready to run."""
        search_tables = SearchTables(tables, hints)
        for _ in range(count):
            samples = self.crop()
            visual = self._random.random() < visual_share
            step = STEPS[0] * (STEPS[1] / STEPS[0]) ** self._random.random() ** 0.8 * (0.8 if visual else 1)
            fit = fit_colours(samples, choose_metric(samples, Colour.RGB, "visual" if visual else "psnr"), step)
            steps = step_table(len(fit.matrix), step * fit.scale, visual)
            model = FrameModel(HEADER, fit._replace(overshoot=(0, 0)), steps, search_tables)
            job = TileEncoder(model, samples, visual_effort(effort) if visual else effort)
            if visual:
                job.follow_masking()
            yield job
