"""The lossy layer, on the pictures that break codecs."""

import hashlib
import io
import os
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import sample_arrays
import skimage.data
from dirty_memory import soil_fresh_memory
from hpca_files import file_of, lossy
from PIL import Image

from pillow_nncodec import decode, encode
from pillow_nncodec.arrays.writing import picture_of
from pillow_nncodec.entropy.packing import unpack_integers
from pillow_nncodec.hpca.main import colour_fit, constants
from pillow_nncodec.hpca.main.encoder import Encoder, tile_grid
from pillow_nncodec.hpca.main.hidden import fill_hidden
from pillow_nncodec.hpca.main.search.constants import FULL_AMOUNT, RANKER_INPUTS, STRIP
from pillow_nncodec.hpca.main.search_tables import trained_search_tables
from pillow_nncodec.hpca.main.table_views import TABLE_BYTES
from pillow_nncodec.native.cpu_kernels import instruction_sets
from pillow_nncodec.options import Options

PHOTO = sample_arrays.photo(150, 200)


def squared_error(array, data):
    return np.mean((decode(data) - array.astype(float)) ** 2)


def components_of(array, **options):
    return unpack_integers(Encoder(picture_of(array), Options(**options), None).encode().model[0].payload, 1)[0]


def test_size_and_fidelity_rise_with_quality():
    files = [lossy(PHOTO, quality=quality) for quality in range(0, 101, 10)]
    for coarse, fine in pairwise(files):
        assert len(coarse) < len(fine)
        assert squared_error(PHOTO, coarse) > squared_error(PHOTO, fine)


@pytest.mark.parametrize(("quality", "share"), [(50, 0.301), (90, 0.276)])
def test_a_photo_takes_under_a_third_of_jpeg_at_equal_psnr(quality, share):
    photo, jpeg = skimage.data.astronaut(), io.BytesIO()
    Image.fromarray(photo).save(jpeg, "JPEG", quality=quality)
    error = np.mean((np.asarray(Image.open(jpeg)) - photo.astype(float)) ** 2)
    ours = encode(photo, "hpca", psnr=10 * np.log10(255**2 / error))
    assert squared_error(photo, ours) <= error
    assert len(ours) / len(jpeg.getvalue()) < 1.05 * share  # `psnr` may overshoot by 0.25 dB, which is 4% of the bytes


def test_each_effort_gives_less_error_for_its_bytes():
    def cost(effort):
        data = lossy(PHOTO, effort=effort, tune="psnr")
        return len(data) * squared_error(PHOTO, data) ** 0.6  # about constant along one encoder's curve

    assert all(less > more for less, more in pairwise(map(cost, range(1, 10))))


def test_the_psnr_tune_has_less_error_in_fewer_bytes():
    visual = lossy(PHOTO)
    for_numbers = max(
        (data for q in range(20, 80, 2) if len(data := lossy(PHOTO, quality=q, tune="psnr")) < len(visual)), key=len
    )
    assert squared_error(PHOTO, for_numbers) < squared_error(PHOTO, visual)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (3, 67), (65, 63)])
@pytest.mark.parametrize("kind", sample_arrays.KINDS)
@pytest.mark.parametrize(("dtype", "bands"), [("uint8", 3), ("int16", 1), ("uint16", 5)])
def test_no_sample_is_far_off(shape, kind, dtype, bands):
    """An intermediate that hit its limit would show as one large error."""
    array = sample_arrays.make(kind, (*shape, bands), dtype)
    decoded = decode(lossy(array, quality=95, tune="psnr", effort=3))
    span = 255 if dtype == "uint8" else np.ptp(array.astype(int))
    assert sample_arrays.largest_error(array, decoded) <= 0.1 * span


def test_the_finest_step_holds_large_coefficients():
    """They pass the 16 bits in which the search multiplies."""
    waves = 30000 + 29000 * np.cos(np.indices((128, 128)).sum(axis=0) / 23)
    array = waves.astype(np.uint16)
    coded = Encoder(picture_of(array), Options(tune="psnr"), None).encode_near(1)
    assert coded.squared_error / array.size < 8**2  # a plane's unit is over 4 of these samples'


@pytest.mark.parametrize("side", [1, 8, 13, 64])
def test_a_checkerboard_stays_black_and_white(side):
    board = ((np.indices((130, 130)) // side).sum(axis=0) % 2 * 255).astype(np.uint8)
    errors = np.abs(decode(lossy(board)).astype(int) - board)
    assert errors.max() < 40
    assert errors.mean() < 1 if side == 1 else np.mean(errors > 0) < 0.02


@pytest.mark.parametrize("level", [0, 255])
def test_a_border_of_pure_black_or_white_stays_pure(level):
    decoded = decode(lossy(np.pad(PHOTO, ((37, 40), (45, 50), (0, 0)), constant_values=level)))
    decoded[33:191, 41:249] = level
    assert (decoded == level).all()


@pytest.mark.parametrize("level", [0, 255])
def test_a_band_that_is_clipped_loses_its_errors_past_the_range(monkeypatch, level):
    clipped = PHOTO.copy()
    clipped[:, 40:, 0] = level

    def share_wrong():
        return np.mean(decode(lossy(clipped, tune="psnr", quality=40))[:, 40:, 0] != level)

    aimed_past = share_wrong()
    monkeypatch.setattr(colour_fit, "_BAND_OVERSHOOT", 0)
    assert aimed_past < share_wrong() / 3


def test_a_former_jpeg_is_cheaper_on_its_own_grid():
    file = io.BytesIO()
    Image.fromarray(PHOTO[:, :, 1]).save(file, "JPEG", quality=50)
    former = np.asarray(Image.open(file))
    on_grid, off_grid = former[:136, :184], former[3:139, 3:187]
    on, off = (lossy(array, quality=92, tune="psnr") for array in (on_grid, off_grid))
    assert len(on) < 0.92 * len(off)
    assert squared_error(on_grid, on) < squared_error(off_grid, off)


def test_grey_in_colour_costs_one_component_and_stays_grey():
    grey = np.repeat(PHOTO[:, :, 1:2], 3, axis=2)
    assert components_of(grey) == 1
    assert not np.ptp(decode(lossy(grey)), axis=2).any()


def test_one_coloured_spot_in_a_grey_picture_is_kept():
    array = np.repeat(np.tile(PHOTO[:, :, 1:2], (3, 3, 1)), 3, axis=2)
    array[200:204, 300:304] = 255, 0, 0
    red, green, _ = decode(lossy(array))[201, 301].astype(int)
    assert red - green > 150


def mixture(bands):
    spectra = np.random.default_rng(1).uniform(0, 5, (3, bands))
    return (PHOTO[:64, :64] @ spectra).astype(np.uint16)


def test_many_bands_keep_only_the_components_that_pay():
    assert components_of(mixture(100), tune="psnr") <= 3


def test_one_pixel_with_a_rare_spectrum_is_kept():
    cube = mixture(100)
    cube[30, 30, 50] += 1500
    assert abs(int(decode(lossy(cube, quality=95, tune="psnr"))[30, 30, 50]) - int(cube[30, 30, 50])) < 300


def test_a_band_of_small_range_is_held_to_its_own_range():
    array = np.dstack([PHOTO[:, :, 0].astype(np.uint16) * 250, PHOTO[::-1, :, 1]])
    errors = np.sqrt(np.mean((decode(lossy(array)) - array.astype(float)) ** 2, axis=(0, 1)))
    assert errors[0] / 250 < 4
    assert errors[1] < 4


@pytest.mark.parametrize("wanted", [3, 20, 100])
def test_encode_near_lands_close_and_follows_a_correction(wanted):
    picture = picture_of(PHOTO)
    encoder = Encoder(picture, Options(tune="psnr"), None)
    first = squared_error(PHOTO, file_of(picture, encoder.encode_near(wanted)))
    second = squared_error(PHOTO, file_of(picture, encoder.encode_near(wanted * wanted / first)))
    assert first == pytest.approx(wanted, rel=0.3)
    assert second == pytest.approx(wanted, rel=0.08)


def test_hidden_colours_are_replaced_by_visible_ones():
    samples = sample_arrays.make("noise", (37, 50, 4))
    samples[..., 3] = 0
    samples[10:20, 15:30] = 200, 100, 50, 7
    filled = fill_hidden(samples)
    assert (filled[..., :3] == (200, 100, 50)).all()
    assert (filled[..., 3] == samples[..., 3]).all()


@pytest.mark.parametrize("size", [(1, 1, 1), (20000, 40, 3), (40, 20000, 4), (4272, 2848, 3), (300, 200, 4096)])
def test_tiles_are_legal(size):
    grid = tile_grid(*size)
    assert grid.tile_width % 64 == 0 or grid.tile_width == grid.width
    assert grid.tile_height % 64 == 0 or grid.tile_height == grid.height
    assert -(-grid.tile_width // 64) * -(-grid.tile_height // 64) * size[2] <= constants.MAX_TILE_SUPERBLOCKS


def test_bytes_do_not_depend_on_threads():
    array = np.tile(PHOTO, (5, 5, 1))[:741, :803]
    assert lossy(array, threads=1, effort=2) == lossy(array, threads=2, effort=2)


@pytest.mark.parametrize("shape", [(128, 128), (131, 135)])
@pytest.mark.parametrize("effort", [2, 9])
def test_nothing_depends_on_what_fresh_memory_holds(monkeypatch, shape, effort):
    array = sample_arrays.photo(*shape)
    data = lossy(array, effort=effort)
    expected = decode(data)
    soil_fresh_memory(monkeypatch)
    assert lossy(array, effort=effort) == data
    for _ in range(10):
        assert (decode(data) == expected).all()


def test_every_instruction_set_decodes_the_same_pixels(tmp_path):
    (tmp_path / "x.hpca").write_bytes(lossy(PHOTO))
    script = "import hashlib, pillow_nncodec as n; print(hashlib.sha256(n.decode('x.hpca').tobytes()).hexdigest())"
    expected = hashlib.sha256(decode(tmp_path / "x.hpca").tobytes()).hexdigest()
    for name in instruction_sets():
        environment = os.environ | {"PILLOW_NNCODEC_ISA": name}
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
        assert printed.strip() == expected


def test_the_table_file_is_under_a_megabyte():
    assert TABLE_BYTES <= 1_000_000


@pytest.mark.parametrize(("dtype", "bands"), [("uint8", 1), ("uint8", 3), ("uint8", 4), ("int16", 2), ("uint16", 7)])
@pytest.mark.parametrize("effort", [5, 9])
def test_the_encoder_knows_the_error_that_a_decoder_gives(dtype, bands, effort):
    array = (
        sample_arrays.make("smooth", (70, 131, bands), dtype)
        ^ sample_arrays.make("noise", (70, 131, bands), dtype) & 15
    )
    picture = picture_of(array)
    colours = np.s_[..., : bands - picture.colour.has_alpha]
    encoder = Encoder(picture, Options(tune="psnr", effort=effort), None)
    for coded in (encoder.encode_near(9), encoder.encode_near(10), encoder.encode_coarse(255**2, 1)):
        decoded = decode(file_of(picture, coded)).reshape(array.shape)
        assert coded.squared_error == np.sum((decoded[colours] - array[colours].astype(np.int64)) ** 2) > 0
    assert encoder.encode().squared_error is None


def test_bytes_do_not_depend_on_strides():
    planar = np.moveaxis(np.moveaxis(PHOTO, 2, 0).copy(), 0, 2)
    flipped = PHOTO[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]
    picture = picture_of(PHOTO)
    first, *others = (
        Encoder(replace(picture, samples=samples), Options(), None).encode().tiles
        for samples in (PHOTO, planar, flipped)
    )
    assert others == [first, first]


SMALL_STACK = """
import sys, threading
import numpy as np
from pillow_nncodec import decode, encode

def work():
    for array in (np.load(name) for name in sys.argv[1:]):
        for effort in (1, 5, 9):
            for options in ({"quality": 90}, {"psnr": 36}):
                print(decode(encode(array, "hpca", effort=effort, threads=1, **options)).shape == array.shape)

threading.stack_size(128 * 1024)
threading.Thread(target=work).start()
"""


def test_a_thread_with_a_small_stack_can_encode_and_decode(tmp_path):
    np.save(tmp_path / "photo.npy", PHOTO)
    np.save(tmp_path / "cube.npy", mixture(40))
    printed = subprocess.check_output([sys.executable, "-c", SMALL_STACK, *tmp_path.iterdir()], text=True)
    assert printed.split() == ["True"] * 12


@pytest.mark.parametrize("sources", [3, 150])
def test_very_many_bands_keep_every_component_that_pays(sources):
    """More of them than the first round of subspace iteration looks for, too."""
    random = np.random.default_rng(2)
    cube = (random.normal(size=(32, 32, sources)) @ random.normal(size=(sources, 600)) * 200).astype(np.int16)
    assert components_of(cube, quality=95, tune="psnr") == sources


@pytest.mark.parametrize("name", ["rankers", "forward_klts"])
def test_no_sum_of_the_search_can_pass_32_bits(name):
    inputs = RANKER_INPUTS if name == "rankers" else constants.KLT_SIZE
    columns = getattr(trained_search_tables(), name).reshape(-1, inputs // 2, STRIP, 2).astype(int)
    assert np.abs(columns).sum(axis=(1, 3)).max() * FULL_AMOUNT < 2**31
