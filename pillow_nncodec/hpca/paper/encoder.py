"""The paper's cascade, and the choice of n, q and k where the options leave them open."""

import numpy as np

from pillow_nncodec.container.sections import Section
from pillow_nncodec.hpca.paper.constants import MAX_EIGENVECTORS
from pillow_nncodec.hpca.paper.grid import Blocks
from pillow_nncodec.hpca.paper.inter import InterPCA, plain_planes
from pillow_nncodec.hpca.paper.intra import IntraPCA
from pillow_nncodec.hpca.paper.rounding import Floats, stepped_bytes
from pillow_nncodec.hpca.paper.writing import NO_VALUES, Plane, Tile, build_tile
from pillow_nncodec.options import Options
from pillow_nncodec.paper.pictures import check_picture, strips
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Picture, Samples
from pillow_nncodec.profile import Coded

_PAPER_BLOCK_SIZE = 16
_QUICK_BLOCK_SIZE = 8  # for IntraPCA with k left open: a quarter of the work, for about the same bytes
_DEFAULT_QUALITY = 80
_PSNR_AT_QUALITY = {0: 22, 10: 27, 50: 33, 80: 37, 90: 40, 100: 44}  # a byte for each value allows little more
_COLOUR_SHARES = {1: 0.08, 2: 0.5}  # of the error allowed, the most that InterPCA may use up at each q
_LEAST_SHARE = 0.5  # and the least that is left to IntraPCA
_VISIBLE_SHARE = 1 / 40  # of the error allowed, the gain for which an early component is kept anyway
_STRIP_PIXELS = 1 << 23  # the paper's largest image is still one strip


class Encoder:
    def __init__(self, picture: Picture, options: Options) -> None:
        check_picture(picture)
        if options.quality is not None and options.eigenvectors is not None:
            raise ValueError("quality and eigenvectors contradict each other: give one of them")
        self._picture, self._options = picture, options
        self._block_size = options.block_size or (_PAPER_BLOCK_SIZE if options.eigenvectors else _QUICK_BLOCK_SIZE)
        self._colour_block_size = options.color_block_size or options.block_size or _PAPER_BLOCK_SIZE
        # With k given there is no quality to aim at, and the paper's choice of q stands.
        self._components = options.components or (None if options.eigenvectors is None else 1)
        quality = _DEFAULT_QUALITY if options.quality is None else options.quality
        psnr = np.interp(quality, list(_PSNR_AT_QUALITY), list(_PSNR_AT_QUALITY.values()))
        self._allowed_error = 255**2 / 10 ** (float(psnr) / 10)

    def encode(self) -> Coded:
        picture = self._picture
        grid = strips(picture, _STRIP_PIXELS, max(self._block_size, self._colour_block_size))
        parts = [picture.samples[box.slices] for box in grid.boxes()]
        return Coded(grid, (), map_threads(self._encode_tile, parts, self._options.threads))

    def _encode_tile(self, samples: Samples) -> list[Section]:
        pixels = np.ascontiguousarray(samples)
        sizes = self._block_size, self._colour_block_size
        if pixels.shape[2] == 3 and self._components != 3:
            inter = InterPCA(pixels, self._colour_block_size)
            enough = (q for q, share in _COLOUR_SHARES.items() if inter.error(q) <= share * self._allowed_error)
            if components := self._components or next(enough, None):
                eigenvectors, planes = inter.keep(components)
                # A q that the caller fixed may put the aim out of reach; IntraPCA then does not chase it.
                allowed = max(self._allowed_error - inter.error(components), _LEAST_SHARE * self._allowed_error)
                return build_tile(Tile(*sizes, inter.means, eigenvectors, self._factorise(planes, allowed)))
        return build_tile(
            Tile(*sizes, NO_VALUES, NO_VALUES, self._factorise(plain_planes(pixels), self._allowed_error))
        )

    def _factorise(self, planes: Floats, allowed_error: float) -> list[Plane]:
        wanted = self._options.eigenvectors
        if wanted == 0:
            return [Plane(step, NO_VALUES, NO_VALUES, NO_VALUES, values) for step, values in map(stepped_bytes, planes)]
        blocks = Blocks.of(planes.shape[1:], self._block_size)
        most = min(wanted or MAX_EIGENVECTORS, blocks.number, blocks.area)
        analyses = [IntraPCA(plane, blocks, most) for plane in planes]
        ranks = [most] * len(planes) if wanted else _fewest_ranks(analyses, allowed_error)
        return list(map(IntraPCA.keep, analyses, ranks))


def _fewest_ranks(analyses: list[IntraPCA], allowed_error: float) -> list[int]:
    """One component of each plane, then those that gain most, until the error is allowed."""
    gains = np.array([analysis.gains for analysis in analyses])
    excess = sum(analysis.variance for analysis in analyses) - gains[:, 0].sum() - allowed_error
    others = gains[:, 1:].ravel()
    order = np.argsort(-others, kind="stable")
    ranked = others[order]
    # A smooth picture meets the mean error with very few components, and then has all of that error at its edges.
    visible = np.count_nonzero(ranked[: gains.shape[1] // 4] > _VISIBLE_SHARE * allowed_error)
    needed = order[: max(visible, np.count_nonzero(ranked.cumsum() - ranked < excess))]
    owners = np.arange(len(gains)).repeat(gains.shape[1] - 1)
    return [1 + int(count) for count in np.bincount(owners[needed], minlength=len(gains))]
