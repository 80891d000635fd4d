"""A frame's samples as a stored frame, and the sections that make the samples from it again."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pillow_nncodec.bound.encoder import choose_grid, encode_mask
from pillow_nncodec.bound.encoding.filling_kernels import fill_smoothly
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Grid, Samples
from pillow_nncodec.values.constants import COMPANDED, HAS_EXTRAS, MAP_PER_BAND, MASK_PER_BAND, STORES_16_BITS
from pillow_nncodec.values.encoding.parts import Checks, Part
from pillow_nncodec.values.encoding.plans import Plan
from pillow_nncodec.values.encoding.splitting_vector_kernels import split_tile, write_lists
from pillow_nncodec.values.layout import EXTRAS, VALUES
from pillow_nncodec.values.missing import Missing

_NO_EXTRAS = Section(Kind.EXTRAS, bytes(2))


class ValueSections(NamedTuple):
    model: Section  # the last of the frame's model
    masks: Sequence[Section]  # one for each tile, or none
    extras: Sequence[Section]  # likewise

    def around(self, tile: int, stored: Sequence[Section]) -> list[Section]:
        """All the sections of a tile, given those of its stored frame."""
        return [*self.masks[tile : tile + 1], *stored, *self.extras[tile : tile + 1]]


class Split:
    """No work is done until it is asked for."""

    def __init__(self, part: Part, plan: Plan, checks: Checks, threads: int | None, *, is_smooth: bool = False) -> None:
        self._part, self._plan, self._checks, self._threads = part, plan, checks, threads
        self._is_smooth = is_smooth
        self._grid = choose_grid(*part.samples.shape)
        self._masks: dict[Grid, list[Section]] = {}

    @property
    def missing(self) -> Missing | None:
        """The mask for the error-bound layer. Unless `may_lose`, it can hold common values besides the missing ones."""
        return None if self._part.mask is None else Missing(self._part.mask, self._part.classes)

    @property
    def may_lose(self) -> bool:
        """Whether a small error in a stored sample is a small error in its number. If not, code them exactly."""
        maps = self._plan.numbering.maps
        return not (maps["order"].any() or maps["shift"].any() or (maps["kind"] == COMPANDED).any())

    @property
    def stored(self) -> Samples:
        """uint8 or uint16. Holes are filled smoothly in a grid split that `may_lose`, and otherwise with repeats."""
        return self._first_pass[0]

    def sections(self, grid: Grid, decoded: Samples | None = None) -> ValueSections:
        """If the stored frame was coded with loss, pass what it decodes to: then the final samples are checked.

        The tiles must be ones that the error-bound layer can hold. Its own are the cheapest.
        """
        if grid == self._grid and decoded is None:
            extras = self._first_pass[1]
        else:
            stored = self.stored if decoded is None else decoded
            extras = map_threads(lambda box: self._extras(box, stored[box.slices], True), grid.boxes(), self._threads)
        if all(section == _NO_EXTRAS for section in extras):
            extras = []
        if (mask := self._part.mask) is not None and grid not in self._masks:
            self._masks[grid] = map_threads(lambda box: encode_mask(mask[box.slices]), grid.boxes(), self._threads)
        return ValueSections(self._model(bool(extras)), self._masks.get(grid, []), extras)

    @cached_property
    def _first_pass(self) -> tuple[Samples, list[Section]]:
        stored = np.empty(self._part.samples.shape, self._plan.stored_type)
        extras = map_threads(
            lambda box: self._extras(box, stored[box.slices], False), self._grid.boxes(), self._threads
        )
        if self._is_smooth and self.may_lose and self._part.mask is not None:
            fill_smoothly(stored, np.ascontiguousarray(self._part.mask))
        return stored, extras

    def _extras(self, box: Box, stored: Samples, is_given: bool) -> Section:
        if stored.dtype != self._plan.stored_type:
            raise ValueError(f"the stored frame is {self._plan.stored_type}, not {stored.dtype}")
        tile, numbering = self._part.at(box.slices), self._plan.numbering
        count, stream, raw_bits = fastest(split_tile)(tile, numbering, self._checks, stored, is_given)
        fields = {"count": count, "exceptions_length": len(stream), "exceptions": stream, "raw_bits": raw_bits}
        return Section(Kind.EXTRAS, EXTRAS.build(fields))

    def _model(self, has_extras: bool) -> Section:
        (samples, mask, classes), numbering = self._part, self._plan.numbering
        maps = numbering.maps[:1] if (numbering.maps == numbering.maps[0]).all() else numbering.maps
        patterns = np.concatenate([classes, self._checks.substitutions.ravel()])
        fields = {
            "flags": STORES_16_BITS * (self._plan.stored_type.itemsize == 2)
            | HAS_EXTRAS * has_extras
            | MAP_PER_BAND * (len(maps) > 1)
            | MASK_PER_BAND * (mask is not None and mask.shape[2] > 1),
            "classes": len(classes),
            "markers": len(self._checks.substitutions),
            "entries": len(numbering.entries),
            "patterns": patterns.astype(f">u{samples.itemsize}").tobytes(),
            "stream": fastest(write_lists)(maps, numbering.entries),
        }
        return Section(Kind.VALUES, VALUES.build(fields, sample_bytes=samples.itemsize))
