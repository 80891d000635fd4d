"""A picture's bands in the error-bound layer, with no base under them."""

import math

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.bound.encoder import choose_grid, encode_bands
from pillow_nncodec.bound.layout import Group, Role
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.stack import CodedGroup, Stack
from pillow_nncodec.container.sections import Section
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Colour, Grid, Picture, Samples
from pillow_nncodec.survey import Content, Survey

_FEW_PIXELS = 1 << 14  # for which a group of its own costs bytes that count


class BoundCoder:
    def __init__(self, picture: Picture, options: Options, mask: Samples | None, *, alpha_may_be_data: bool) -> None:
        self._picture, self._options, self._mask = picture, options, mask
        self._alpha_may_be_data = alpha_may_be_data
        self._alphas: dict[tuple[Grid, int], CodedGroup] = {}

    def alone(self, max_error: float) -> Stack:
        """The whole picture. A fraction mixes the whole numbers on either side of it."""
        picture, bound = self._picture, min(math.ceil(max_error), MAX_ERROR)
        grid = choose_grid(picture.height, picture.width, picture.bands, picture.bound_tile_pixels)
        bands = picture.bands - (picture.colour.has_alpha or self._lacks_black)
        groups = [self._code_group(slice(bands), grid, bound, finer_share=max(bound - max_error, 0))]
        if bands < picture.bands:
            groups.append(self.alpha(grid, math.floor(max_error)))
        return Stack(grid, None, groups, exact=not bound)

    def near(self, mean_squared_error: float) -> Stack:
        return self.alone(bound_for(mean_squared_error / distortion.colour_weight(self._picture)))

    def alpha(self, grid: Grid, max_error: int) -> CodedGroup:
        """Exact, unless it is a band of data that only happens to come last."""
        alpha = self._picture.samples[:, :, -1:]
        if max_error and (not self._alpha_may_be_data or Survey(alpha).content != Content.PHOTO):
            max_error = 0
        if (grid, max_error) not in self._alphas:
            self._alphas[grid, max_error] = self._code_group(slice(-1, None), grid, min(max_error, MAX_ERROR))
        return self._alphas[grid, max_error]

    @property
    def _lacks_black(self) -> bool:
        """As in all that Pillow converts to CMYK. Beside the other inks, the band would take as long as any of them."""
        picture = self._picture
        return picture.colour == Colour.CMYK and picture.box.area > _FEW_PIXELS and not picture.samples[:, :, -1].any()

    def _code_group(self, bands: slice, grid: Grid, bound: int, finer_share: float = 0) -> CodedGroup:
        samples = self._picture.samples[:, :, bands]
        group = Group(Role.ALONE, samples.shape[2], bound)

        def code(box: Box) -> Section:
            missing = mask_of(self._mask, box, bands)
            return encode_bands(samples[box.slices], self._options.effort, group.step, finer_share, missing)

        return CodedGroup(group, map_threads(code, grid.boxes(), self._options.threads))


def mask_of(mask: Samples | None, box: Box, bands: slice = slice(None)) -> Samples | None:
    """A tile of the mask for these bands. A mask of one band serves them all."""
    if mask is None:
        return None
    return mask[box.slices] if mask.shape[2] == 1 else mask[box.slices][:, :, bands]


def bound_for(mean_squared_error: float) -> float:
    """The `max_error` of `BoundCoder.alone` that gives this. Errors spread evenly over -e..e have e(e + 1) / 3."""
    below = math.floor((math.sqrt(1 + 12 * mean_squared_error) - 1) / 2)
    return below + (3 * mean_squared_error - below * (below + 1)) / (2 * below + 2)
