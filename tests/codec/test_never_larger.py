"""Asking for less never gives more bytes than the exact file."""

from functools import cache

import numpy as np
import pytest
from PIL import Image
from pillow_images import saved
from sample_arrays import make, photo

from pillow_nncodec import encode

ROWS, COLUMNS = np.indices((200, 260))
PICTURES = {
    "tiled": np.tile(photo(64, 64), (8, 8, 1)),
    "stacked": np.tile(photo(80, 380), (8, 1, 1)),
    "tiled noise": np.tile(make("noise", (50, 70)), (5, 4)),
    "sparse levels": make("sparse", (150, 200), "uint16"),
    "stretched": photo(150, 200) // 4 * 4,
    "scaled to 16 bits": photo(150, 200).astype(np.uint16) * 257,
    "few colours": np.asarray(Image.fromarray(photo(150, 200)).convert("P").convert("RGB")),
    "enlarged": photo(60, 70).repeat(3, 0).repeat(3, 1),
    "doubled grey": photo(90, 110)[:, :, 1].repeat(2, 0).repeat(2, 1),
    "half flat": np.where(COLUMNS[:, :, None] < 130, photo(200, 260), 255),
    "ramp": (COLUMNS * 100 + ROWS).astype(np.uint16),
    "pattern": ((ROWS ^ COLUMNS) & 255).astype(np.uint8),
    "noise": make("noise", (100, 100, 3)),
    "photo": photo(100, 140),
    "icon": photo(16, 16),
    "grey as colour": photo(120, 140)[:, :, [1, 1, 1]],
}
PROMISES = [{"quality": 80}, {"quality": 100}, {"psnr": 40}, {"psnr": 62}, {"max_error": 1}, {"max_error": 4}]


@cache
def exact_size(name, format):
    return len(encode(PICTURES[name], format))


@pytest.mark.parametrize("format", ["cpn", "hpca"])
@pytest.mark.parametrize("name", PICTURES)
def test_no_promise_costs_more_than_the_exact_file(name, format):
    exact = exact_size(name, format)
    for options in (*PROMISES, {"max_bytes": exact}, {"max_bytes": 2 * exact}):
        assert len(encode(PICTURES[name], format, **options)) <= exact, options


@pytest.mark.parametrize(("format", "patches"), [("CPN", 1.6), ("HPCA", 4)])
def test_a_tiled_patch_costs_few_patches_by_default(format, patches):
    assert len(saved(Image.fromarray(PICTURES["tiled"]), format)) < patches * len(encode(photo(64, 64), format))


@pytest.mark.parametrize("name", PICTURES)
def test_cpn_is_no_larger_than_the_error_bound_layer_that_it_shares_with_hpca(name):
    assert exact_size(name, "cpn") <= 1.02 * exact_size(name, "hpca")


@pytest.mark.parametrize("bands", [8, 31, 100, 200])
@pytest.mark.parametrize("budget", [1500, 3000, 5000, 9000])
def test_a_small_cube_fills_its_budget(bands, budget):
    random = np.random.default_rng(bands)
    mixed = np.einsum("yxc,cb->yxb", photo(32, 32), random.uniform(0, 9, (3, bands)))
    cube = (mixed + random.normal(100, 12, mixed.shape)).astype(np.uint16)
    size = len(encode(cube, "hpca", max_bytes=budget))
    assert 0.95 * budget <= size <= budget or size == len(encode(cube, "hpca"))


def test_cpn_finds_rows_that_recur_far_below():
    assert exact_size("stacked", "cpn") < 1.6 * len(encode(photo(80, 380), "cpn"))
