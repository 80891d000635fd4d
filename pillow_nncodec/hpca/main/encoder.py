"""Encode the HPCA main profile."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.adaptive_quantisation import step_table, visual_effort
from pillow_nncodec.hpca.main.colour_fit import ColourFit, fit_colours
from pillow_nncodec.hpca.main.distortion import DistortionCurve
from pillow_nncodec.hpca.main.efforts import EFFORTS
from pillow_nncodec.hpca.main.hidden import fill_hidden
from pillow_nncodec.hpca.main.metric import Metric, choose_metric
from pillow_nncodec.hpca.main.search_tables import trained_search_tables
from pillow_nncodec.hpca.main.tile_encoder import FrameModel, TileEncoder
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Colour, Grid, Picture, Samples
from pillow_nncodec.profile import Coded, Response, Traits
from pillow_nncodec.survey import Content

DEFAULT_QUALITY = 80
# The step, in 255ths of the data's span, at each of these qualities. From 10 to 95 the visual ones keep as much faint
# detail as JPEG at the same number on the training photos, and then pass its SSIMULACRA2 score.
_QUALITIES = (0, 5, 10, 20, 35, 50, 65, 80, 90, 95, 100)
_VISUAL_STEPS = (220, 68, 35, 22, 15.4, 12.6, 10.4, 7.7, 5.2, 3.3, 1.3)
_PLAIN_STEPS = (220, 140, 88, 44, 25, 19, 14.8, 10.2, 6.6, 4.5, 1.3)
_HURRIED_STEPS = (8, 5.5, 3.2)  # below each, a promise's passes use one `effort` less
# At each of these steps, the tries that make a seam about as faint as the edges of the blocks around it.
_SEAM_STEPS, _SEAM_TRIES = (4, 9, 17, 34, 80), (0, 2, 4, 8, 12)
_TILE_PIXELS = 768 * 704  # a smaller tile loses more at its edges, and a larger one gives threads less to share
_TILE_SAMPLES = 1 << 23  # bounds a thread's memory where there are many bands
_REUSE_RATIO = 1.3  # steps this close share their colour axes and partitions


@dataclass
class _Analysis:
    """What one pass finds that a pass at a similar step can use again."""

    step: float
    fit: ColourFit
    guides: dict[int, object] = field(default_factory=dict)  # each tile's `chosen_cells`


class Encoder:
    traits = Traits(
        suits=frozenset([Content.PHOTO, Content.MIXED]),
        responses={
            Content.PHOTO: Response(1, 0.9),
            Content.MIXED: Response(1, 0.9),
            Content.GRAPHIC: Response(2.4, 1.2),
        },
        finest_error=0.3,
        densest=2,
        can_be_exact=False,
        leaves_alpha=True,
        ringing=32,
    )

    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        self._picture = picture
        self._options = options
        self._colours = picture.samples[..., : picture.bands - picture.colour.has_alpha]
        self._is_viewed = options.tune == "visual" and picture.colour != Colour.BANDS
        self._visual = self._is_viewed and picture.samples.itemsize == 1
        self._grid = tile_grid(picture.width, picture.height, picture.bands, picture.base_tile_pixels)
        self._analysis: _Analysis | None = None

    def encode(self) -> Coded:
        quality = DEFAULT_QUALITY if self._options.quality is None else self._options.quality
        step = float(np.exp(np.interp(quality, _QUALITIES, np.log(_VISUAL_STEPS if self._visual else _PLAIN_STEPS))))
        return self._encode_at(step * self._metric.span / 255, self._options.effort, measured=False)

    def encode_near(self, mean_squared_error: float) -> Coded:
        step = self._curve.step_for(mean_squared_error)
        # Fine steps take longest and gain least from searching, and a promise needs several passes in little time.
        hurry = sum(step * 255 < limit * self._metric.span for limit in _HURRIED_STEPS)
        return self._encode_at(step, max(self._options.effort - hurry, 1), measured=True)

    def encode_refined(self, mean_squared_error: float, share: float) -> Coded:
        """Among many bands, each further component costs an eigenvector, and noise brings in several at once."""
        step = self._curve.step_for(mean_squared_error)
        finer = step * share**0.5
        self._analysis = _Analysis(finer, fit_colours(self._colours, self._metric, step, self._options.threads))
        return self._encode_at(finer, self._options.effort, measured=True)

    def encode_coarse(self, largest_error: float, rung: int) -> Coded:
        return self.encode_near(largest_error / 8**rung)

    def encode_exactly(self, most_entries: int | None = None) -> None:
        return None

    @cached_property
    def _curve(self) -> DistortionCurve:
        return DistortionCurve(self._colours)

    @cached_property
    def _metric(self) -> Metric:
        return choose_metric(self._colours, self._picture.colour, self._options.tune)

    def _encode_at(self, step: float, effort: int, *, measured: bool) -> Coded:
        analysis = self._analysis
        if analysis is None or not 1 / _REUSE_RATIO < step / analysis.step < _REUSE_RATIO:
            fit = fit_colours(self._colours, self._metric, step, self._options.threads)
            analysis = self._analysis = _Analysis(step, fit)
        picture, grid, fit, guides = self._picture, self._grid, analysis.fit, analysis.guides
        header = FrameHeader(grid, picture.colour, picture.samples.dtype, picture.bands)
        steps = step_table(len(fit.matrix), step * fit.scale, self._visual)
        model = FrameModel(header, fit, steps, trained_search_tables())
        search = visual_effort(EFFORTS[effort]) if self._visual else EFFORTS[effort]
        seam_tries = round(np.interp(step * 255 / self._metric.span, _SEAM_STEPS, _SEAM_TRIES)) * self._is_viewed
        hides = picture.colour.has_alpha and not picture.keep_hidden

        def encode_tile(tile: int) -> tuple[list[Section], int]:
            box = grid.box(tile)
            samples = picture.samples[box.slices]
            job = TileEncoder(model, fill_hidden(samples) if hides else samples, search)
            if self._visual:
                job.follow_masking()
            job.hide_seams((box.left > 0, box.top > 0, box.right < grid.width, box.bottom < grid.height), seam_tries)
            sections = [Section(Kind.COEFFICIENTS, job.encode(guides.get(tile)))]
            if not measured:
                return sections, 0
            guides[tile] = job.chosen_cells()
            return sections, job.squared_error(samples)

        tiles, errors = zip(*map_threads(encode_tile, range(grid.tiles), self._options.threads), strict=True)
        return Coded(grid, [model.section], tiles, squared_error=sum(errors) if measured else None)


def tile_grid(width: int, height: int, bands: int, most_pixels: int | None = None) -> Grid:
    """Tiles of about equal size, as square as the picture allows, and cut between superblocks."""
    superblocks = max(min(_TILE_PIXELS, _TILE_SAMPLES // bands, most_pixels or _TILE_PIXELS) // k.SB_SIZE**2, 1)
    across, down = -(-width // k.SB_SIZE), -(-height // k.SB_SIZE)
    _, _, tall, wide = Grid.even(down, across, superblocks, superblocks)  # transposed, to settle the height first
    return Grid(width, height, min(wide * k.SB_SIZE, width), min(tall * k.SB_SIZE, height))
