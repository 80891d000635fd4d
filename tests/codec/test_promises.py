"""Each promise, on seeded arrays of every awkward kind, in both formats."""

import io
import math
import re
from itertools import product
from random import Random

import numpy as np
import pytest
from PIL import Image
from sample_arrays import DTYPES, KINDS, largest_error, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.measure.fidelity import image_psnr, psnr

FORMATS = ("cpn", "hpca")
SIZES = ((1, 1), (1, 97), (53, 1), (3, 5), (17, 31), (33, 65), (71, 45))
SECTIONS = 48  # bytes: the least that corrections add, which matters only to a tiny file
each_case = pytest.mark.parametrize(("format", "kind", "dtype"), list(product(FORMATS, KINDS, DTYPES)))


def arrays(format, kind, dtype, count, seed=0):
    random = Random(f"{format} {kind} {dtype} {seed}")
    for size in random.sample(SIZES, count):
        bands = random.choice([(), (1,), (2,), (3,), (4,), (9,)])
        yield make(kind, size + bands, dtype, random.randrange(1000)), random


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.tell(), Image.open(file)


def smallest_size(array, format, **options):
    with pytest.raises(ValueError, match="max_bytes") as refusal:
        encode(array, format, max_bytes=1, **options)
    return int(re.search(r"has (\d+) bytes", str(refusal.value))[1])


def assert_reaches(measured, target):
    assert target <= measured <= target + 0.25 or measured == math.inf


def with_soft_alpha(image):
    image.putalpha(Image.fromarray(make("smooth", (image.height, image.width))).point(lambda value: 2 * value - 128))
    return image


@each_case
def test_max_error(format, kind, dtype):
    for array, random in arrays(format, kind, dtype, 4):
        bound = random.choice((0, 1, 2, 5, 40, 300, 65535))
        assert largest_error(array, decode(encode(array, format, max_error=bound))) <= bound, (array.shape, bound)


@each_case
def test_psnr(format, kind, dtype):
    for array, random in arrays(format, kind, dtype, 3):
        target = random.uniform(12, 62 if dtype == "uint8" else 100)
        assert_reaches(psnr(array, decode(encode(array, format, psnr=target))), target)


@each_case
def test_max_bytes(format, kind, dtype):
    for array, random in arrays(format, kind, dtype, 2):
        least, exact = smallest_size(array, format), len(encode(array, format, lossless=True))
        budget = round(least + (exact - least) * random.random())
        data = encode(array, format, max_bytes=budget)
        assert len(data) <= budget
        assert len(data) >= (0.95 * budget if budget > 250 else budget - SECTIONS) or np.array_equal(
            decode(data), array
        ), (array.shape, least, budget, exact)


@pytest.mark.parametrize("format", FORMATS)
def test_the_smallest_size_is_one_that_works(format):
    array = photo(60, 80)
    least = smallest_size(array, format)
    assert len(encode(array, format, max_bytes=least)) <= least < 200


@pytest.mark.parametrize("format", FORMATS)
def test_a_looser_promise_gives_a_smaller_file(format):
    array = photo(96, 128)
    for options in ([{"psnr": target} for target in (58, 48, 38, 28)], [{"max_error": bound} for bound in (1, 4, 16)]):
        sizes = [len(encode(array, format, **one)) for one in ({"lossless": True}, *options)]
        assert sizes == sorted(set(sizes), reverse=True)


@pytest.mark.parametrize("format", FORMATS)
def test_more_bytes_give_a_better_picture(format):
    array = photo(64, 96)
    reached = [psnr(array, decode(encode(array, format, max_bytes=budget))) for budget in (400, 1500, 5000, 20000)]
    assert reached == sorted(set(reached))
    assert reached[-1] == math.inf


@pytest.mark.parametrize("format", FORMATS)
def test_more_colours_than_any_table_holds(format):
    array = make("noise", (260, 270, 3))
    for bound in (0, 1):
        assert largest_error(array, decode(encode(array, format, max_error=bound))) == bound


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_with_alpha(format, mode):
    image = with_soft_alpha(Image.fromarray(photo(70, 90)).convert(mode))
    assert_reaches(image_psnr(image, saved(image, format, psnr=39)[1]), 39)
    for bound in (0, 6):  # hidden colours count too
        assert largest_error(np.asarray(image), np.asarray(saved(image, format, max_error=bound)[1])) <= bound


def test_hpca_keeps_alpha_exact_and_opaque_alpha_is_free():
    image = Image.fromarray(photo(70, 90))
    assert saved(image.convert("RGBA"), "hpca")[0] == saved(image, "hpca")[0]
    assert saved(image.convert("RGBA"), "hpca")[1].getchannel("A").getextrema() == (255, 255)
    image = with_soft_alpha(image)
    for options in ({}, {"psnr": 30}, {"max_error": 9}, {"max_bytes": 4000}):
        assert np.array_equal(saved(image, "hpca", **options)[1].getchannel("A"), image.getchannel("A")), options


@pytest.mark.parametrize("options", [{"psnr": 5}, {"max_error": 3}, {"max_bytes": 9000}])
def test_palette_indices_and_bits_are_never_approximated(options):
    for image, format in (
        (Image.fromarray(photo(40, 50)).quantize(20), "cpn"),
        *product([Image.fromarray(photo(40, 50)).convert("1")], FORMATS),
    ):
        assert np.array_equal(saved(image, format, **options)[1], image)


@pytest.mark.parametrize("format", FORMATS)
def test_every_frame_keeps_the_promise(format):
    frames = [photo(48, 64).copy() for _ in range(3)]
    for number, frame in enumerate(frames):
        frame[8:20, 9 * number : 9 * number + 12] = 255, 0, 90

    def decoded(**options):
        data = encode(frames[0], format, append_images=frames[1:], **options)
        return len(data), [decode(data, frame=number) for number in range(3)]

    for frame, found in zip(frames, decoded(psnr=33)[1], strict=True):
        assert_reaches(psnr(frame, found), 33)
    assert max(map(largest_error, frames, decoded(max_error=7)[1])) <= 7
    assert 0.95 * 4000 <= decoded(max_bytes=4000, comment=Random(0).randbytes(1500))[0] <= 4000


@pytest.mark.parametrize("format", FORMATS)
def test_small_budgets_are_filled_for_a_graphic(format):
    array = np.kron(make("noise", (40, 50, 3)) // 64 * 85, np.ones((3, 3, 1), np.uint8))
    for budget in smallest_size(array, format) + np.array([230, 400]):
        data = encode(array, format, max_bytes=budget)
        assert 0.95 * budget <= len(data) <= budget


def test_hpca_is_exact_where_that_is_smaller():
    for array in (make("blocks", (90, 120, 3)), make("flat", (90, 120), "int16")):
        assert encode(array, "hpca", quality=70) == encode(array, "hpca", lossless=True)


def test_no_smaller_budget_works_than_the_smallest_size():
    array = np.dstack([photo(48, 64), make("smooth", (48, 64)).clip(1, 254)])
    with pytest.raises(ValueError, match="too few"):
        encode(array, "cpn", max_bytes=smallest_size(array, "cpn") - 1)


def test_cpn_has_a_quality_but_no_colours_for_five_bands():
    array = np.dstack([photo(40, 50), photo(40, 50)[::-1, :, :2]])
    reached = [psnr(array, decode(encode(array, "cpn", quality=quality))) for quality in (20, 60)]
    assert 30 < reached[0] < 34 < 41 < reached[1] < 45
    with pytest.raises(ValueError, match="at most 4 bands"):
        encode(array, "cpn", colors=9)


@pytest.mark.parametrize("format", ["cpn", "hpca"])
def test_a_budget_far_below_the_metadata_names_the_smallest_size(format):
    with pytest.raises(ValueError, match="too few"):
        encode(make("noise", (4, 4, 3)), format, max_bytes=200, comment=np.random.default_rng(0).bytes(9000))


def test_max_bytes_is_filled_with_more_bands_than_the_lossy_layer_holds():
    levels = np.random.default_rng(0).integers(0, 8, (5, 5, 1), np.uint8).repeat(8, 0).repeat(8, 1).repeat(25, 2)
    levels[..., ::3] //= 2
    for budget in range(300, len(encode(levels, "cpn")), 150):
        assert 0.95 * budget <= len(encode(levels, "cpn", max_bytes=budget)) <= budget
