"""The paper's cascade, and the choice of n, q and k where the options leave them open."""

import numpy as np

from pillow_nncodec.container.sections import Section
from pillow_nncodec.hpca.blas import single_threaded_blas
from pillow_nncodec.hpca.paper.constants import MAX_EIGENVECTORS
from pillow_nncodec.hpca.paper.inter import InterPCA, plain_planes
from pillow_nncodec.hpca.paper.intra import Factors, IntraPCA
from pillow_nncodec.hpca.paper.layout import Blocks, Parameters, Tile, build_tile
from pillow_nncodec.hpca.paper.rounding import Floats, stepped_bytes
from pillow_nncodec.options import Options
from pillow_nncodec.paper import check_picture
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Grid, Picture, Samples
from pillow_nncodec.profile import Coded

_DEFAULT_BLOCK_SIZE = 8  # larger blocks show as patches of colour
_DEFAULT_QUALITY = 80
_PSNR_AT_QUALITY = {0: 22, 10: 27, 50: 33, 80: 37, 90: 40, 100: 48}
_COLOUR_SHARE = 0.5  # of the error allowed, the most that InterPCA may use up
_STRIP_PIXELS = 1 << 23  # bounds the working memory; the paper's largest image is still one strip
_NOTHING = np.empty(0, np.int8)


class Encoder:
    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        check_picture(picture)
        if options.quality is not None and options.eigenvectors is not None:
            raise ValueError("quality and eigenvectors contradict each other: give one of them")
        self._picture, self._options = picture, options
        self._block_size = options.block_size or _DEFAULT_BLOCK_SIZE
        self._colour_block_size = options.color_block_size or self._block_size
        quality = _DEFAULT_QUALITY if options.quality is None else options.quality
        psnr = np.interp(quality, list(_PSNR_AT_QUALITY), list(_PSNR_AT_QUALITY.values()))
        self._allowed_error = 255**2 / 10 ** (float(psnr) / 10)

    def encode(self) -> Coded:
        picture = self._picture
        unit = max(self._block_size, self._colour_block_size)
        strips = -(-picture.height * picture.width // _STRIP_PIXELS)
        grid = Grid(picture.width, picture.height, picture.width, -(-picture.height // (strips * unit)) * unit)
        with single_threaded_blas():
            parts = [picture.samples[box.slices] for box in grid.boxes()]
            return Coded(grid, (), map_threads(self._encode_tile, parts, self._options.threads))

    def _encode_tile(self, samples: Samples) -> list[Section]:
        pixels = np.ascontiguousarray(samples)
        bands = pixels.shape[2]
        components = min(self._options.components or 1, bands)
        colour_vectors = colour_means = _NOTHING
        allowed_error = self._allowed_error
        if components < bands:
            inter = InterPCA(pixels, self._colour_block_size)
            while not self._options.components and inter.error(components) > _COLOUR_SHARE * allowed_error:
                components += 1
        if components < bands:
            colour_vectors, planes = inter.keep(components)
            colour_means = inter.means
            allowed_error -= min(inter.error(components), _COLOUR_SHARE * allowed_error)
        else:
            planes = plain_planes(pixels)
        factors = self._factorise(planes, allowed_error)
        steps, means, vectors, scales, coefficients = zip(*factors, strict=True)
        tile = Tile(
            Parameters(self._block_size, self._colour_block_size, len(scales[0]), components),
            bytes(steps),
            colour_vectors,
            np.array(vectors),
            colour_means,
            np.array(means),
            np.array(scales),
            np.array(coefficients),
        )
        return build_tile(tile)

    def _factorise(self, planes: Floats, allowed_error: float) -> list[Factors]:
        wanted = self._options.eigenvectors
        if wanted == 0:
            no_scales = np.empty(0, np.uint16)
            return [Factors(step, _NOTHING, _NOTHING, no_scales, values) for step, values in map(stepped_bytes, planes)]
        blocks = Blocks.of(planes.shape[1:], self._block_size)
        count = min(wanted or MAX_EIGENVECTORS, blocks.number, blocks.area)
        analyses = [IntraPCA(plane, blocks, count) for plane in planes]
        if wanted is None:
            errors = np.sum([analysis.errors for analysis in analyses], axis=0)
            count = min(int(np.count_nonzero(errors > allowed_error)) + 1, count)
        return [analysis.keep(count) for analysis in analyses]
