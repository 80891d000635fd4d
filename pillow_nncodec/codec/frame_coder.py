"""The ways to code one picture, and to measure the result. The promises choose among them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

import numpy as np

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.bound.encoder import choose_grid, encode_bands
from pillow_nncodec.bound.layout import CORRECTION_TYPE, Group, Role
from pillow_nncodec.bound.survey import is_repetitive, pixel_repeats
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.codec.outliers import without_outliers
from pillow_nncodec.codec.profiles import encoder_class, has_table, leaves_alpha
from pillow_nncodec.codec.stack import CodedGroup, Stack, smallest
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.sections import Section
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Grid, Picture, Samples
from pillow_nncodec.profile import Coded, Encoder, TableEncoder, TunableEncoder

Result = TypeVar("Result")

_GRAPHIC = 0.8  # pixel_repeats from which an exact frame is often smaller than a lossy one
_ICON_PIXELS = 64 * 64
_REUSE = 3  # an encoder's analysis serves for errors within this factor of its first


class Reach(NamedTuple):
    """Where a main profile's lossy layer is smaller than the error-bound layer alone, as measured."""

    suits_graphics: bool  # or else photographs
    finest_error: float  # mean squared, on photographs
    densest: float  # bits per sample, on photographs


_REACH = {"CPN": Reach(True, 4, 0.8), "HPCA": Reach(False, 0.3, 2)}


class FrameCoder:
    def __init__(self, picture: Picture, format: str, options: Options, previous: Samples | None) -> None:
        self.picture = picture if options.max_error is None else replace(picture, keep_hidden=True)
        self.options = options
        self.header = Header(format, options.profile, picture.width, picture.height)
        self.reach = _REACH[format]
        self._previous = previous
        self._alpha_may_be_data = picture.keep_hidden
        self._alpha_apart = picture.colour.has_alpha and leaves_alpha(format, options.profile)
        self._colour_bands = picture.bands - self._alpha_apart
        self._tuned: tuple[float, TunableEncoder] | None = None
        self._alphas: dict[tuple[Grid, int], CodedGroup] = {}

    @cached_property
    def is_graphic(self) -> bool:
        return pixel_repeats(self.picture.samples) > _GRAPHIC

    @property
    def is_photographic(self) -> bool:
        return not is_repetitive(self.picture.samples)

    @property
    def is_always_exact(self) -> bool:
        """Indices and bits mean nothing when they are nearly right."""
        return self.picture.colour.has_palette or self.picture.colour == Colour.BILEVEL

    @property
    def _is_continuous(self) -> bool:
        """A photograph, which the error-bound layer keeps exact in fewer bytes and less time than a table."""
        samples = self.picture.samples
        if self.is_always_exact or self.picture.width * self.picture.height <= _ICON_PIXELS:
            return False
        if self._previous is not None and (samples[::7, ::7] == self._previous[::7, ::7]).mean() > 0.25:
            return False
        return pixel_repeats(samples) < (0.3 if self.picture.bands == 1 else 0.1)

    def plain(self) -> Stack:
        """As `quality` and the profile's own options ask."""
        has_no_exact_mode = self.header.profile == "main" and not has_table(*self.header[:2])
        if has_no_exact_mode and self.picture.colour == Colour.BILEVEL:
            return self.exact
        encoder = self._encoder(self.picture, self.options)
        is_default = self.options.quality is None and self.options.colors is None
        stays_exact = has_table(*self.header[:2]) and is_default and cast(TableEncoder, encoder).holds_exactly()
        if stays_exact and self._is_continuous:
            return self.alone(0)
        stack = (None if stays_exact else self._despite_outliers()) or self._over(encoder.encode(), 0)
        if has_no_exact_mode and self.is_graphic:
            return smallest([self.exact, stack])
        return stack

    def _despite_outliers(self) -> Stack | None:
        """As accurate as the picture would be without its outliers, if it has any. The bound holds for them too."""
        picture, options = self.picture, self.options
        if picture.samples.itemsize == 1 or options.profile != "main" or options.tune != "visual" or options.colors:
            return None
        bands = picture.bands - picture.colour.has_alpha
        if (usual := without_outliers(picture.samples[:, :, :bands])) is None:
            return None
        tamed = replace(picture, samples=np.dstack([usual, picture.samples[:, :, bands:]]))
        coder = FrameCoder(tamed, self.header.format, options, None)
        totals = coder.map_decoded(
            coder._over(coder._encoder(tamed, options).encode(), 0),
            lambda box, out: np.square(out[:, :, :bands] - usual[box.slices].astype(float)).sum(axis=(0, 1)),
        )
        errors = np.sum(totals, axis=0) / (picture.width * picture.height)
        return self.alone(_bound_for(min(errors[errors > 0], default=0)))

    @cached_property
    def exact(self) -> Stack:
        stacks = []
        if has_table(*self.header[:2]) or self.picture.colour.has_palette:
            options = replace(self.options, max_error=0, psnr=None, max_bytes=None)
            encoder = self._encoder(replace(self.picture, keep_hidden=True), options)
            if self.is_always_exact or cast(TableEncoder, encoder).holds_exactly():
                stacks.append(self._over(encoder.encode(), 0))
        if not stacks or not (self.is_always_exact or self.is_graphic):
            stacks.append(self.alone(0))
        return smallest(stacks)

    def near(self, mean_squared_error: float) -> Stack:
        """The profile's lossy layer."""
        if self._alpha_apart:
            mean_squared_error /= distortion.colour_weight(self.picture)
        if self._tuned is None or not 1 / _REUSE < mean_squared_error / self._tuned[0] < _REUSE:
            self._tuned = mean_squared_error, cast(TunableEncoder, self._encoder(self.picture, self.options))
        base = self._tuned[1].encode_near(mean_squared_error)
        return self._over(base, math.floor(_bound_for(mean_squared_error)))

    def coarse(self, rung: int) -> Stack:
        """The smallest base layer at rung 0, and slightly larger ones above it."""
        self._tuned = None  # the size must not depend on earlier attempts
        worst = max(distortion.peak(self.picture), 1) ** 2
        if not has_table(*self.header[:2]):
            return self.near(worst / 8**rung)
        # A table's lossy layer never gives up the colours of large areas, so limit the table as well.
        fewest = 3 if self.picture.colour.has_alpha else 1  # clear, opaque and in between
        limited = self._over(self._encoder(self.picture, replace(self.options, colors=fewest + rung)).encode(), 0)
        return limited if rung else smallest([limited, self.near(worst)])

    def alone(self, max_error: float) -> Stack:
        """The error-bound layer with no base. A fraction mixes the whole numbers on either side of it."""
        grid, bound = choose_grid(*self.picture.samples.shape), min(math.ceil(max_error), MAX_ERROR)
        bands = self.picture.bands - self.picture.colour.has_alpha
        group = Group(Role.ALONE, bands, bound)
        groups = [self._code_group(grid, group, 0, max(bound - max_error, 0))]
        if bands < self.picture.bands:
            groups.append(self._alpha(grid, math.floor(max_error)))
        return Stack(grid, None, groups, exact=not bound)

    def alone_near(self, mean_squared_error: float) -> Stack:
        return self.alone(_bound_for(mean_squared_error / distortion.colour_weight(self.picture)))

    def corrected(self, stack: Stack, max_error: int, pick: Callable[[Samples, Samples], Samples]) -> Stack:
        """Add corrections to a stack from `near`. `pick` makes a tile's from its original and decoded samples."""
        limits = np.iinfo(CORRECTION_TYPE)

        def code(box: Box, decoded: Samples) -> Section:
            corrections = pick(self.picture.samples[box.slices], decoded)[:, :, : self._colour_bands]
            return encode_bands(corrections.clip(limits.min, limits.max).astype(CORRECTION_TYPE), self.options.effort)

        colour = CodedGroup(Group(Role.CORRECTED, self._colour_bands, max_error), self.map_decoded(stack, code))
        return replace(stack, groups=[colour, *stack.groups[1:]], exact=False)

    def error(self, stack: Stack) -> float:
        """The total squared error, as `psnr=` counts it."""
        if stack.exact:
            return 0
        known = stack.base.squared_error if stack.base else None
        adds_no_error = all(group.role != Role.CORRECTED and not group.max_error for group, _ in stack.groups)
        if known is not None and adds_no_error and not distortion.hides_samples(self.picture):
            return known
        samples = self.picture.samples
        return sum(
            self.map_decoded(stack, lambda box, out: distortion.total_error(self.picture, samples[box.slices], out))
        )

    def decoded(self, stack: Stack) -> Samples:
        if stack.exact:
            return self.picture.samples
        samples = np.empty(self.picture.samples.shape, self.picture.samples.dtype)
        self.map_decoded(stack, lambda box, out: np.copyto(samples[box.slices], out))
        return samples

    def map_decoded(self, stack: Stack, work: Callable[[Box, Samples], Result]) -> list[Result]:
        """`work` on each tile as a decoder will see it."""
        frame = stack.header(self.picture)
        layers = Layers(self.header, frame, stack.model)

        def decode(tile: int) -> Result:
            box, previous = stack.grid.box(tile), None
            if frame.uses_previous and self._previous is not None:
                previous = np.ascontiguousarray(self._previous[box.slices])
            out = np.empty((*box.shape, frame.bands), frame.dtype)
            layers.decode_tile(stack.tile(tile), out, previous)
            return work(box, out)

        return map_threads(decode, range(stack.grid.tiles), self.options.threads)

    def _encoder(self, picture: Picture, options: Options) -> Encoder:
        return encoder_class(*self.header[:2])(picture, options, self._previous)

    def _over(self, base: Coded, alpha_error: int) -> Stack:
        groups = [CodedGroup(Group(Role.BASE, self._colour_bands))]
        if self._alpha_apart:
            is_opaque = self._alpha_samples.min() == np.iinfo(self._alpha_samples.dtype).max
            groups.append(CodedGroup(Group(Role.BASE, 1)) if is_opaque else self._alpha(base.grid, alpha_error))
        return Stack(base.grid, base, groups, base.exact and not groups[-1].group.max_error)

    @property
    def _alpha_samples(self) -> Samples:
        return self.picture.samples[:, :, -1:]

    def _alpha(self, grid: Grid, max_error: int) -> CodedGroup:
        """Exact, unless it is a band of data that only happens to come last."""
        if max_error and (not self._alpha_may_be_data or is_repetitive(self._alpha_samples)):
            max_error = 0
        if (grid, max_error) not in self._alphas:
            group = Group(Role.ALONE, 1, min(max_error, MAX_ERROR))
            self._alphas[grid, max_error] = self._code_group(grid, group, self.picture.bands - 1)
        return self._alphas[grid, max_error]

    def _code_group(self, grid: Grid, group: Group, first: int, finer_share: float = 0) -> CodedGroup:
        bands = self.picture.samples[:, :, first : first + group.bands]

        def code(box: Box) -> Section:
            return encode_bands(bands[box.slices], self.options.effort, group.step, finer_share)

        return CodedGroup(group, map_threads(code, grid.boxes(), self.options.threads))


def _bound_for(mean_squared_error: float) -> float:
    """The `max_error` of `FrameCoder.alone` that gives this. Errors spread evenly over -e..e have e(e + 1) / 3."""
    below = math.floor((math.sqrt(1 + 12 * mean_squared_error) - 1) / 2)
    return below + (3 * mean_squared_error - below * (below + 1)) / (2 * below + 2)
