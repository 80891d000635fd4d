import numpy as np
import pytest
from paper_files import GREY, PHOTO, round_trip, sections_of
from skimage import data

from pillow_nncodec.hpca.paper.inter import InterPCA
from pillow_nncodec.hpca.paper.layout import PARAMETERS
from pillow_nncodec.measure.fidelity import psnr

TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])


def low_rank(matrices, rank):
    """Each row less its mean, approximated by the SVD."""
    means = matrices.mean(axis=-1, keepdims=True)
    left, values, right = np.linalg.svd(matrices - means, full_matrices=False)
    return left[..., :rank] * values[..., None, :rank] @ right[..., :rank, :] + means


def textbook(samples, n, q, k):
    """The paper's algorithm in floating point. Either stage is an SVD of its own."""
    side = len(samples) // n
    blocks = np.atleast_3d(samples).reshape(side, n, side, n, -1).transpose(0, 2, 4, 1, 3).reshape(side**2, -1, n * n)
    if samples.ndim == 2:
        result = low_rank(blocks[:, 0].astype(float), k)[:, None]
    else:
        ycc = TO_YCC @ blocks
        means = ycc.mean(axis=2, keepdims=True) * (q < 3)
        axes = np.linalg.svd(ycc - means, full_matrices=False).U[:, :, :q] if q < 3 else np.eye(3)[None]
        planes = (axes.mT @ (ycc - means)).swapaxes(0, 1)
        result = np.linalg.inv(TO_YCC) @ (axes @ (low_rank(planes, k) if k else planes).swapaxes(0, 1) + means)
    picture = result.reshape(side, side, -1, n, n).transpose(0, 3, 1, 4, 2).reshape(samples.shape)
    return np.rint(picture).clip(0, 255).astype(np.uint8)


def parameters_of(file):
    return PARAMETERS.parse(sections_of(file)[0].payload)


@pytest.mark.parametrize(
    ("samples", "n", "q", "k"),
    [
        (PHOTO, 16, 1, 16),
        (PHOTO, 8, 2, 12),
        (PHOTO, 32, 1, 0),
        (PHOTO, 256, 2, 0),
        (PHOTO, 16, 3, 20),
        (GREY, 16, 1, 32),
        (GREY, 64, 1, 8),
    ],
)
def test_bytes_cost_little_against_floating_point(samples, n, q, k):
    _, decoded = round_trip(samples, "hpca", block_size=n, components=q, eigenvectors=k)
    assert psnr(samples, decoded) == pytest.approx(psnr(samples, textbook(samples, n, q, k)), abs=0.2)


def test_iteration_finds_the_same_components():
    samples = data.camera()[:500, :500]  # 625 blocks of 400: too large to solve directly
    _, decoded = round_trip(samples, "hpca", block_size=20, eigenvectors=24)
    assert psnr(samples, decoded) == pytest.approx(psnr(samples, textbook(samples, 20, 1, 24)), abs=0.1)


@pytest.mark.parametrize(("n", "q", "k"), [(16, 1, 16), (8, 2, 5), (32, 2, 0)])
def test_one_byte_for_each_value_that_the_paper_counts(n, q, k):
    pixels = PHOTO.size // 3
    blocks = pixels // n**2
    values = q * (k * n**2 + k * blocks + blocks if k else pixels) + blocks * (3 * q + 3)
    file, _ = round_trip(PHOTO, "hpca", block_size=n, components=q, eigenvectors=k)
    assert 0 < len(file) - values - 2 * q * k < 70


def test_smaller_colour_blocks_keep_more_colour():
    psnrs = [
        psnr(PHOTO, round_trip(PHOTO, "hpca", block_size=16, eigenvectors=100, color_block_size=size)[1])
        for size in (100, None, 5)
    ]
    assert psnrs[0] + 1 < psnrs[1] < psnrs[2] - 1


def test_colour_error_is_that_of_the_dropped_eigenvalues():
    blocks = (PHOTO @ TO_YCC.T).reshape(16, 16, 16, 16, 3).swapaxes(1, 2).reshape(256, 256, 3)
    values = np.linalg.eigvalsh([np.cov(block.T, bias=True) for block in blocks]).mean(axis=0)
    inter = InterPCA(PHOTO, 16)
    assert [inter.error(2), inter.error(1)] == pytest.approx(values.cumsum()[:2], rel=1e-3)


@pytest.mark.parametrize("samples", [PHOTO, GREY, data.coffee(), data.rocket()], ids=lambda samples: str(samples.shape))
def test_defaults_reach_their_fidelity_and_compress(samples):
    file, decoded = round_trip(samples, "hpca")
    assert psnr(samples, decoded) > 36.5
    assert len(file) < 0.6 * samples.size


def test_given_parameters_are_kept_and_the_rest_chosen():
    tile = parameters_of(round_trip(PHOTO, "hpca", block_size=12, components=2)[0])
    first, second = tile.ranks
    assert (tile.block_size, tile.colour_block_size) == (12, 12)
    assert first > second
    tile = parameters_of(round_trip(PHOTO, "hpca", eigenvectors=70)[0])
    assert (tile.block_size, tile.ranks) == (16, [70])


def test_image_smaller_than_a_block():
    samples = PHOTO[100:110, 100:113]
    file, decoded = round_trip(samples, "hpca", block_size=64, components=2, eigenvectors=64)
    assert parameters_of(file).ranks == [1, 1]
    assert psnr(samples, decoded) > 38


@pytest.mark.parametrize("level", [0, 1, 100, 127, 128, 201, 255])
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_flat_grey_is_exact(level, shape):
    samples = np.full(shape, level, np.uint8)
    assert (round_trip(samples, "hpca")[1] == level).all()


@pytest.mark.parametrize("components", [1, 2, 3])
@pytest.mark.parametrize("eigenvectors", [0, 64])
def test_extreme_contrast_does_not_overflow(components, eigenvectors):
    ends = np.array([[255, 255, 0], [0, 0, 255]], np.uint8)
    samples = ends[(np.random.default_rng(1).random((64, 64)) < 0.05).astype(int)]
    _, decoded = round_trip(samples, "hpca", block_size=8, components=components, eigenvectors=eigenvectors)
    assert np.abs(decoded - samples.astype(int)).max() < 10


@pytest.mark.parametrize(
    "options",
    [{"eigenvectors": 4, "quality": 50}, {"eigenvectors": 513}, {"components": 4}, {"block_size": 0}, {"psnr": 40}],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        round_trip(PHOTO, "hpca", **options)
