"""A picture's bands in the error-bound layer, with no base under them."""

import math
from collections.abc import Callable
from functools import partial

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.bound.encoder import choose_grid, encode_bands, match_bands
from pillow_nncodec.bound.layout import Group, Role
from pillow_nncodec.bound.survey import is_repetitive
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.stack import CodedGroup, Stack
from pillow_nncodec.container.sections import Section
from pillow_nncodec.options import Options
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Grid, Picture, Samples


class BoundCoder:
    def __init__(self, picture: Picture, options: Options, *, alpha_may_be_data: bool) -> None:
        self._picture, self._options = picture, options
        self._alpha_may_be_data = alpha_may_be_data
        self._alphas: dict[tuple[Grid, int], CodedGroup] = {}

    def alone(self, max_error: float) -> Stack:
        """The whole picture. A fraction mixes the whole numbers on either side of it."""
        bound = min(math.ceil(max_error), MAX_ERROR)
        return self._whole(self._coding(bound, finer_share=max(bound - max_error, 0)), bound, math.floor(max_error))

    def matched(self) -> Stack:
        """A quick `alone(0)` for a graphic."""
        return self._whole(match_bands, 0, 0)

    def near(self, mean_squared_error: float) -> Stack:
        return self.alone(bound_for(mean_squared_error / distortion.colour_weight(self._picture)))

    def alpha(self, grid: Grid, max_error: int) -> CodedGroup:
        """Exact, unless it is a band of data that only happens to come last."""
        if max_error and (not self._alpha_may_be_data or is_repetitive(self._picture.samples[:, :, -1:])):
            max_error = 0
        if (grid, max_error) not in self._alphas:
            group = Group(Role.ALONE, 1, min(max_error, MAX_ERROR))
            alpha = self._picture.samples[:, :, -1:]
            self._alphas[grid, max_error] = self._code_group(group, alpha, grid, self._coding(group.max_error))
        return self._alphas[grid, max_error]

    def _whole(self, code: Callable[[Samples], Section], bound: int, alpha_error: int) -> Stack:
        picture = self._picture
        grid, bands = choose_grid(*picture.samples.shape), picture.bands - picture.colour.has_alpha
        groups = [self._code_group(Group(Role.ALONE, bands, bound), picture.samples[:, :, :bands], grid, code)]
        if picture.colour.has_alpha:
            groups.append(self.alpha(grid, alpha_error))
        return Stack(grid, None, groups, exact=not bound)

    def _coding(self, bound: int, finer_share: float = 0) -> Callable[[Samples], Section]:
        return partial(encode_bands, effort=self._options.effort, step=2 * bound + 1, finer_share=finer_share)

    def _code_group(self, group: Group, bands: Samples, grid: Grid, code: Callable[[Samples], Section]) -> CodedGroup:
        return CodedGroup(group, map_threads(code, [bands[box.slices] for box in grid.boxes()], self._options.threads))


def bound_for(mean_squared_error: float) -> float:
    """The `max_error` of `BoundCoder.alone` that gives this. Errors spread evenly over -e..e have e(e + 1) / 3."""
    below = math.floor((math.sqrt(1 + 12 * mean_squared_error) - 1) / 2)
    return below + (3 * mean_squared_error - below * (below + 1)) / (2 * below + 2)
