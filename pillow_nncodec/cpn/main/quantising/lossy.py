"""Coding a picture with a table that the network made for it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Section
from pillow_nncodec.cpn.main.layout import UNIFORM
from pillow_nncodec.cpn.main.model.memory import TileMemory
from pillow_nncodec.cpn.main.quantising.competition import Competition
from pillow_nncodec.cpn.main.quantising.design import Design
from pillow_nncodec.cpn.main.quantising.error_space import ErrorSpace
from pillow_nncodec.cpn.main.quantising.lossy_vector_kernels import write_chosen
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.exact import model_sections
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.cpn.main.writing.streams import gains_nothing, indices_section, uniform_section
from pillow_nncodec.cpn.main.writing.survey import sample_strips
from pillow_nncodec.cpn.main.writing.tiling import choose_grid
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Picture, Samples
from pillow_nncodec.profile import Coded

_write_chosen = fastest(write_chosen)
_KEPT_PIXELS = 1 << 24  # a larger picture's winners are found tile by tile, to bound memory
_Winners = tuple[NDArray[np.uint16], NDArray[np.float64]]


@dataclass
class TileJob:
    """What `write_chosen` needs besides the tile's memory."""

    competition: Competition
    pixels: Samples
    winners: NDArray[np.uint16]
    row_errors: NDArray[np.float64]
    price: float  # of a bit, in squared error
    masking: float  # if not zero, the price is lower where neighbours differ by less than one over this
    allowance: float | None  # if given, the price is steered to add this much error to the winners'
    error: float = 0  # the result


class LossyCoder:
    def __init__(
        self, picture: Picture, design: Design, colour: Colour, model: int, pull: float, threads: int | None
    ) -> None:
        """`picture` has real colours. If `colour` has a palette, the table's colours become the palette."""
        self._picture, self._model, self._threads = picture, model, threads
        self._grid = choose_grid(picture.width, picture.height, model)
        entries = shown = storage_order(design.entries, ColourSpace(picture.colour, None))
        space = ColourSpace(colour, None)
        if colour.has_palette:
            entries = np.column_stack([np.arange(len(shown), dtype=np.uint8), shown[:, 3]])[:, : colour.bands]
            space = ColourSpace(colour, np.maximum(shown, np.array([0, 0, 0, 255 * colour.has_alpha], np.uint8)))
        self._table = Table(entries, space)
        self._entries, self._space = entries, space
        self._head = model_sections(entries, space, model)
        by_index = shown[self._table.entries[:, 0]] if colour.has_palette else self._table.entries
        self._competition = Competition(by_index, design.pins, ErrorSpace.of(picture), design.pixel_error, pull)
        self._kept: dict[Box, _Winners] = {}
        pixels = picture.width * picture.height
        if pixels <= _KEPT_PIXELS:
            boxes = self._grid.boxes()
            self._kept = dict(zip(boxes, map_threads(self._winners, boxes, threads), strict=True))
            self.pixel_error = float(sum(errors.sum() for _, errors in self._kept.values())) / pixels
        else:
            sample = sample_strips(picture.samples, 1 << 20)
            self.pixel_error = float(self._competition.winners(sample)[1].mean()) / sample.shape[1]

    def __len__(self) -> int:
        return len(self._table)

    def _winners(self, box: Box) -> _Winners:
        return self._kept.get(box) or self._competition.winners(self._picture.samples[box.slices])

    def code(self, price: float, masking: float, excess: float | None = None) -> Coded:
        """`price` and `masking` are relative to `pixel_error`, and so is `excess`, the error to add to it."""
        competition = self._competition
        error = max(self.pixel_error, 1e-6)
        price = min(price * error, competition.space.peak**2 / 64)  # well below the gaps in alpha

        def code_tile(box: Box) -> tuple[list[Section], float]:
            winners, errors = self._winners(box)
            if len(self) == 1:
                return [], errors.sum()
            pixels = np.ascontiguousarray(self._picture.samples[box.slices])
            allowance = None if excess is None else excess * errors.sum()
            job = TileJob(competition, pixels, winners, errors, price, masking / error, allowance)

            def write(stream: NDArray[np.uint8]) -> int:
                return _write_chosen(TileMemory(box.shape, self._table, self._model, None), job, stream, stream.size)

            return [indices_section(write, winners.size)], job.error

        def store_tile(box: Box) -> tuple[list[Section], float]:
            winners, errors = self._winners(box)
            return [uniform_section(winners, len(self))], errors.sum()

        head, boxes = self._head, self._grid.boxes()
        tiles, errors = zip(*map_threads(code_tile, boxes, self._threads), strict=True)
        if gains_nothing(tiles, self._grid, len(self)):
            head = model_sections(self._entries, self._space, UNIFORM)
            tiles, errors = zip(*map_threads(store_tile, boxes, self._threads), strict=True)
        is_plain = not competition.space.has_alpha
        return Coded(self._grid, head, tiles, squared_error=float(sum(errors)) if is_plain else None)
