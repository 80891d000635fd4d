"""The codings of a picture that needs the value layer: its values go on a grid, and the stored frame is coded."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pillow_nncodec.bound.layout import holds_tiles
from pillow_nncodec.codec import distortion, grids
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.marks import extent
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.roughness import Roughness
from pillow_nncodec.codec.stack import Stack, smallest
from pillow_nncodec.options import Bounds, Options
from pillow_nncodec.picture import BASIC_TYPES, Picture, Samples
from pillow_nncodec.values.exact import exact_splits
from pillow_nncodec.values.grid import grid_split
from pillow_nncodec.values.missing import Missing, missing_of
from pillow_nncodec.values.split import Split

_WORTH_A_MASK = 0.97  # of the exact size without one, which every release can read
_SPARSE_LABELS = 0.5  # bits per sample. No stored frame was smaller than labels that take fewer
_MOSTLY_HEADERS = 2048  # bytes; in fewer, lists and weights can outweigh what the bound saves
_USEFUL_LEVELS = 4096  # in the range. A profile's lossy layer is little finer than this, however fine the grid
_LEAST_STORED_ERROR = 4  # mean squared. For less, a grid of its own is smaller than loss on the fine one
_LEAST_STEP = 1e-30  # in units of error, which extreme samples may set although they are kept whole
_WRAPPED = 1 << 63  # an error this large is a 64-bit integer that loss took past the end of its type
_ROUGH = 0.4  # `Roughness.at`, above which prediction gains nothing from a finer grid than the bound needs


class ValueCodings(Codings):
    """Errors are in `distortion.unit`. Colour under transparent pixels counts, as alpha may be missing too."""

    def __init__(self, picture: Picture, format: str, options: Options, previous: Samples | None = None) -> None:
        super().__init__(replace(picture, keep_hidden=True), format, options, previous)
        self._dtype, self._marks = picture.samples.dtype, picture.marks or ()

    @property
    def is_always_exact(self) -> bool:
        return super().is_always_exact or self._extent[0] == self._extent[1]

    @cached_property
    def counted_samples(self) -> float:
        return self.picture.samples.size * (1 if self._missing is None else float(np.mean(self._missing.mask == 0)))

    @property
    def level(self) -> float:
        return 1 if self._fine.is_whole else max(distortion.peak(self.picture) / _USEFUL_LEVELS, 2)

    @cached_property
    def exact(self) -> Stack:
        if self._dtype in BASIC_TYPES:
            plain = Codings(self.picture, self.header.format, self.options, self.previous).exact
            if self.options.nodata is None or self._missing is None:
                return plain
            return masked if (masked := self._exact_values()).size < _WORTH_A_MASK * plain.size else plain
        own = self._own_exact()
        if own and not self._is_small and 8 * own.size < _SPARSE_LABELS * self.picture.samples.size:
            return own
        return smallest([*filter(None, [own]), self._exact_values()])

    @cached_property
    def exact_floor(self) -> float:
        return 0

    def surely_beats_exact(self, bounded: Stack, max_error: Bounds) -> bool:
        is_large = bounded.size > _MOSTLY_HEADERS
        return is_large and self._roughness.is_finer_than(min(np.atleast_1d(max_error).tolist()))

    def at_quality(self) -> Stack:
        """Tuned for the eye, each band is held to its own range."""
        options = self.options
        if options.colors is not None and self._missing is not None:
            options = replace(options, colors=max(options.colors - len(self._missing.patterns), 1))
        extents = map(self._extent_of, range(self.picture.bands)) if options.tune == "visual" else [self._extent]
        stored = self._on_grid([grids.fine_step(self._dtype, *each) for each in extents], options=options)
        if stored.picture.samples.itemsize == 1 < self._dtype.itemsize and options.colors is None:
            return self._alone_at_quality()  # a profile would take 255 for its range
        return stored.joined(stored.at_quality())

    def near(self, mean_squared_error: float) -> Stack:
        return self._fine.joined(self._fine.near(self._stored_error(mean_squared_error)))

    def refined(self, mean_squared_error: float, share: float) -> Stack:
        return self._fine.joined(self._fine.refined(self._stored_error(mean_squared_error), share))

    def coarse(self, rung: int) -> Stack:
        return self._fine.joined(self._fine.coarse(rung))

    def alone_near(self, mean_squared_error: float) -> Stack:
        is_float, fine_step = self._dtype.kind == "f", self._fine_step / distortion.unit(self.picture)
        least = _LEAST_STORED_ERROR * fine_step**2 if is_float else (fine_step**2 - 1) / 12
        if mean_squared_error >= least:
            return self._fine.joined(self._fine.alone_near(self._stored_error(mean_squared_error)))
        if is_float:
            step = math.sqrt(12 * mean_squared_error) * distortion.unit(self.picture)
            stored = self._on_grid([max(step, grids.finest_step(*self._extent))])
        else:
            step, samples = grids.whole_step_near(self.picture.samples, self._missing, mean_squared_error)
            stored = self._on_grid([step], samples=samples)
        return stored.joined(stored.exact)

    def within(self, max_error: Bounds) -> tuple[Codings, int]:
        bounds = list(max_error) if isinstance(max_error, tuple) else [max_error]
        if self.options.is_stable:
            steps, slack = [grids.stable_step(self._dtype, bound) for bound in bounds], 0
            roughness = math.inf
        else:
            extents = [self._extent] if len(bounds) == 1 else list(map(self._extent_of, range(len(bounds))))
            roughness = self._roughness.at(min(bounds))
            steps, slack = grids.steps_within(self._dtype, bounds, extents, may_be_finer=roughness < _ROUGH)
        steps = [step or grids.exact_step(self.picture.samples[:, :, band]) for band, step in enumerate(steps)]
        stored = self._on_grid(steps, bounds)
        stored.roughness = None if stored.is_whole else roughness
        return stored, slack if stored.may_lose else 0

    @property
    def correctable(self) -> Codings:
        return self._fine

    @cached_property
    def _missing(self) -> Missing | None:
        return missing_of(self.picture.samples, self._marks, self.picture.padding)

    @cached_property
    def _extent(self) -> grids.Extent:
        return self._extent_of(slice(None))

    def _extent_of(self, bands: int | slice) -> grids.Extent:
        samples, padding = self.picture.samples[:, :, bands], self.picture.padding
        return extent(samples if padding is None else samples[~padding[:, :, bands]], self._marks)

    @cached_property
    def _roughness(self) -> Roughness:
        return Roughness(self.picture.samples, self._missing and self._missing.mask)

    @cached_property
    def _fine_step(self) -> float:
        return grids.fine_step(self._dtype, *self._extent)

    @cached_property
    def _fine(self) -> "_Stored":
        return self._on_grid([self._fine_step])

    def _stored_error(self, mean_squared_error: float) -> float:
        """What rounding to the fine grid leaves of an error, in its steps."""
        step = max(self._fine_step / distortion.unit(self.picture), _LEAST_STEP)
        rounding = (1 if self._dtype.kind == "f" else 1 - step**-2) / 12
        return max(mean_squared_error / step**2 - rounding, mean_squared_error / step**2 / 1000)

    def _on_grid(
        self,
        steps: Sequence[float],
        bounds: Sequence[float] | None = None,
        *,
        options: Options | None = None,
        samples: Samples | None = None,
    ) -> "_Stored":
        is_whole = samples is None and self._dtype.kind != "f" and all(step == 1 for step in steps)
        samples = self.picture.samples if samples is None else samples
        if bounds is None:
            samples = grids.inside_type(samples, self._missing, steps, self._extent)
            bounds = None if self._dtype.kind == "f" else [_WRAPPED]
        split = grid_split(samples, self._missing, steps, bounds, marks=self._marks, threads=self.options.threads)
        return _Stored(self, split, options or self.options, is_whole=is_whole)

    def _exact_values(self) -> Stack:
        splits = exact_splits(self.picture.samples, self._missing, self.options.effort, self.options.threads)
        frames = (_Stored(self, split, self.options.made_exact(), is_whole=True) for split in splits)
        return smallest([stored.joined(stored.exact) for stored in frames])


class _Stored(Codings):
    """A split's stored frame. It `is_whole` if the split itself loses nothing."""

    def __init__(self, values: Codings, split: Split, options: Options, *, is_whole: bool) -> None:
        picture = Picture(split.stored, values.picture.colour, keep_hidden=True)
        super().__init__(picture, values.header.format, options, mask=split.missing and split.missing.mask)
        self._split, self.is_whole, self.may_lose = split, is_whole, split.may_lose

    def joined(self, stack: Stack) -> Stack:
        sections = self._split.sections(stack.grid, None if stack.exact else rebuilt(self, stack))
        return replace(stack, values=sections, exact=stack.exact and self.is_whole)

    def _own_exact(self, most_entries: int | None = None) -> Stack | None:
        own = super()._own_exact(most_entries)
        return own if own and holds_tiles(own.grid) else None
