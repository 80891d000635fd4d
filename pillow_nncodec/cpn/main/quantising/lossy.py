"""Coding a picture with a table that the network made for it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Section
from pillow_nncodec.cpn import network
from pillow_nncodec.cpn.main.layout import UNIFORM
from pillow_nncodec.cpn.main.quantising.design import Design
from pillow_nncodec.cpn.main.quantising.error_space import ErrorSpace
from pillow_nncodec.cpn.main.quantising.kohonen import KohonenLayer
from pillow_nncodec.cpn.main.quantising.lossy_kernels import write_chosen
from pillow_nncodec.cpn.main.quantising.tunings import Tuning
from pillow_nncodec.cpn.main.tables.pixel_keys import entries_of, keys_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.cpn.main.writing.sections import model_sections
from pillow_nncodec.cpn.main.writing.streams import fresh_tile, gains_nothing, indices_section, uniform_section
from pillow_nncodec.cpn.main.writing.tiling import choose_grid
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Picture, Samples
from pillow_nncodec.profile import Coded
from pillow_nncodec.sampling import scattered_strips

_KEPT_PIXELS = 1 << 24  # a larger picture's winners are found tile by tile, to bound memory
_OVERSHOOT = 1.5  # an entry moves this far toward the mean of its pixels, as they will follow it
_Winners = tuple[NDArray[np.uint16], NDArray[np.float64]]


@dataclass
class ChoiceJob:
    """What `write_chosen` needs besides the tile's memory."""

    kohonen: KohonenLayer
    pixels: Samples
    winners: NDArray[np.uint16]
    row_errors: NDArray[np.float64]
    lambda_: float  # the squared error that a bit is worth
    masking: float  # if not zero, lambda is lower where neighbours differ by less than one over this
    allowance: float | None  # if given, lambda is steered to add this much error to the winners'
    tuning: Tuning
    chosen: NDArray[np.uint16] | None  # if given, it gets the indices
    error: float = field(init=False)  # the result


class LossyCoder:
    def __init__(
        self, picture: Picture, design: Design, colour: Colour, method: int, tuning: Tuning, threads: int | None
    ) -> None:
        """`picture` has real colours. If `colour` has a palette, the table's colours become the palette."""
        self._picture, self._method, self._threads = picture, method, threads
        self._design, self._tuning = design, tuning
        self._grid = choose_grid(picture.width, picture.height, method)
        entries = shown = storage_order(design.entries, ColourSpace(picture.colour, None))
        space = ColourSpace(colour, None)
        if colour.has_palette:
            entries = np.column_stack([np.arange(len(shown), dtype=np.uint8), shown[:, 3]])[:, : colour.bands]
            space = ColourSpace(colour, np.maximum(shown, np.array([0, 0, 0, 255 * colour.has_alpha], np.uint8)))
        self._table = Table.of(entries, space)
        self._entries, self._space = entries, space
        self._head = model_sections(entries, space, method)
        self._shown = shown[self._table.entries[:, 0]] if colour.has_palette else self._table.entries
        self._kohonen = KohonenLayer(self._shown, design.pins, ErrorSpace.of(picture), design.pixel_error, tuning)
        self._kept: dict[Box, _Winners] = {}
        pixels = picture.width * picture.height
        if pixels <= _KEPT_PIXELS:
            boxes = self._grid.boxes()
            self._kept = dict(zip(boxes, map_threads(self._winners, boxes, threads), strict=True))
            self.pixel_error = float(sum(errors.sum() for _, errors in self._kept.values())) / pixels
        else:
            sample = scattered_strips(picture.samples, 1 << 20)
            self.pixel_error = float(self._kohonen.winners(sample)[1].mean()) / sample.shape[1]

    def __len__(self) -> int:
        return len(self._table)

    def _winners(self, box: Box) -> _Winners:
        return self._kept.get(box) or self._kohonen.winners(self._picture.samples[box.slices])

    def _choose(
        self, box: Box, excess: float | None, chosen: NDArray[np.uint16] | None = None
    ) -> tuple[Section, ChoiceJob]:
        tuning, error = self._tuning, max(self.pixel_error, 1e-6)
        lambda_ = tuning.lambda_ * error * (1 if excess is None else excess / tuning.excess)
        winners, errors = self._winners(box)
        job = ChoiceJob(
            self._kohonen,
            np.ascontiguousarray(self._picture.samples[box.slices]),
            winners,
            errors,
            lambda_=min(lambda_, self._kohonen.space.peak**2 / 64),  # well below the gaps in alpha
            masking=tuning.masking / error,
            allowance=None if excess is None else excess * errors.sum(),
            tuning=tuning,
            chosen=chosen,
        )

        def write(stream: NDArray[np.uint8]) -> int:
            return write_chosen(fresh_tile(box.shape, self._table, self._method), job, stream)

        return indices_section(write, winners.size), job

    def code(self, excess: float | None = None) -> Coded:
        """`excess` is the error to add to `pixel_error`, relative to it. Without it the tuning's lambda holds."""

        def code_tile(box: Box) -> tuple[list[Section], float]:
            section, job = self._choose(box, excess)
            return [section], job.error

        def store_tile(box: Box) -> tuple[list[Section], float]:
            winners, errors = self._winners(box)
            return [uniform_section(winners, len(self))] if len(self) > 1 else [], errors.sum()

        head, boxes = self._head, self._grid.boxes()
        tiles, errors = zip(*map_threads(code_tile if len(self) > 1 else store_tile, boxes, self._threads), strict=True)
        if gains_nothing(tiles, self._grid, len(self)):
            head = model_sections(self._entries, self._space, UNIFORM)
            tiles, errors = zip(*map_threads(store_tile, boxes, self._threads), strict=True)
        is_plain = not self._kohonen.space.has_alpha
        return Coded(self._grid, head, tiles, squared_error=float(sum(errors)) if is_plain else None)

    def recentred(self) -> Design:
        """Grossberg learning on the indices as they are chosen, which are often not the winners."""
        kohonen = self._kohonen

        def add_up(box: Box) -> NDArray[np.float64]:
            points = kohonen.space.points(self._picture.samples[box.slices].reshape(-1, self._picture.bands))
            chosen = np.empty(len(points), np.uint16)
            self._choose(box, None, chosen)
            means, wins = network.grossberg_means(chosen, points, len(self))
            return np.column_stack([means * wins[:, None], wins])

        totals = np.sum(map_threads(add_up, self._grid.boxes(), self._threads), axis=0)
        moving = (totals[:, 4] > 0) & ~kohonen.pinned
        points, means = kohonen.points[moving], totals[moving, :4] / totals[moving, 4:]
        moved = kohonen.space.entries(points + _OVERSHOOT * (means - points))
        entries = np.concatenate([self._shown[kohonen.pinned], moved])
        return self._design._replace(entries=entries_of(np.unique(keys_of(entries)), entries))
