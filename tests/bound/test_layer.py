"""The error-bound layer with no base."""

import io

import numpy as np
import pytest
from dirty_memory import soil_fresh_memory
from PIL import Image
from reference_decoder import assert_decoders_agree
from sample_arrays import DTYPES, KINDS, largest_error, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.bound import encoder
from pillow_nncodec.bound.layout import holds_tiles


def lossless(array, **options):
    return encode(array, "hpca", lossless=True, **options)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", KINDS)
def test_any_shape_comes_back_exactly(kind, dtype):
    for seed, shape in enumerate([(1, 1), (1, 300), (300, 1, 2), (2, 2, 40), (70, 131), (37, 90, 3), (20, 21, 19)]):
        array = make(kind, shape, dtype, seed)
        assert largest_error(array, decode(lossless(array))) == 0, shape


@pytest.mark.parametrize("kind", KINDS)
def test_the_specification_decodes_what_the_encoder_writes(kind):
    for shape, dtype in (((18, 25, 3), "uint8"), ((15, 16, 5), "int16")):
        array = make(kind, shape, dtype)
        assert assert_decoders_agree(lossless(array)) == [(array.tolist(), None)]


@pytest.mark.parametrize("effort", range(1, 10))
def test_every_effort_is_exact(effort):
    array = make("smooth", (24, 30, 36), "uint16")
    assert largest_error(array, decode(lossless(array, effort=effort))) == 0


def test_the_most_bands():
    array = make("smooth", (3, 4, 4096), "int16")
    assert largest_error(array, decode(lossless(array))) == 0


def test_a_photo_is_smaller_than_lossless_webp():
    array, webp = photo(256, 256), io.BytesIO()
    Image.fromarray(array).save(webp, "WEBP", lossless=True)
    assert len(lossless(array)) < 0.95 * webp.tell()


def test_unused_values_cost_little():
    array = photo(128, 128)
    assert len(lossless(array.astype(np.uint16) * 257)) < 1.05 * len(lossless(array))


def test_a_band_that_follows_from_the_others_costs_little():
    two = make("noise", (64, 64, 2)).astype(np.uint16)
    three = np.dstack([two, two[:, :, 0] + 2 * two[:, :, 1]])
    assert len(lossless(three)) < 1.1 * len(lossless(two))


def test_a_mask_is_tiny():
    y, x = np.indices((600, 800))
    assert len(lossless(((x - 400) ** 2 + (y - 300) ** 2 < 250**2).astype(np.uint8) * 255)) < 500


def test_a_stream_that_outgrows_its_buffer_is_written_again():
    row = make("noise", (1, 4000), "uint16")  # one sample a diagonal, so all go to the first stream
    assert largest_error(row, decode(lossless(row))) == 0


@pytest.mark.parametrize(
    "shape", [(1, 1 << 24, 1), (1 << 24, 1, 3), (10000, 10000, 3), (700, 700, 4096), (40, 20000, 3)]
)
def test_tiles_are_within_the_limits(shape):
    grid = encoder.choose_grid(*shape)
    assert holds_tiles(grid)
    assert grid.tiles < 4096
    assert grid.tile_width * grid.tile_height * shape[2] <= 1 << 23


@pytest.mark.parametrize("options", [{"max_error": 0}, {"max_error": 2}, {"max_error": 0, "effort": 1}])
@pytest.mark.parametrize("kind", ["smooth", "blocks"])
def test_nothing_depends_on_what_fresh_memory_holds(monkeypatch, kind, options):
    shapes = [(1, 90, 2), (90, 1, 3), (40, 2, 5), (3, 3, 40), (75, 131, 3)]
    arrays = [make(kind, shape, dtype) for shape in shapes for dtype in ("uint8", "int16")]
    files = [encode(array, "hpca", **options) for array in arrays]
    pictures = list(map(decode, files))
    soil_fresh_memory(monkeypatch)
    for array, file, picture in zip(arrays, files, pictures, strict=True):
        assert encode(array, "hpca", **options) == file, array.shape
        for _ in range(3):
            assert np.array_equal(decode(file), picture), array.shape
