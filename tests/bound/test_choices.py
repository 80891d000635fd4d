"""`encode_bands` finds the method and the levels that suit a tile."""

import numpy as np
import pytest
from bound_tiles import decode_into
from sample_arrays import DTYPES, largest_error, make, photo

from pillow_nncodec.bound import encoder
from pillow_nncodec.bound.encoder import encode_bands, may_gain_from_levels
from pillow_nncodec.bound.layout import Group, Role

PHOTO = photo(256, 256)
NOISE = np.random.default_rng(0).integers(0, 256, PHOTO.shape, np.uint16)
PHOTOS = {"colour": PHOTO, "grey": PHOTO[:, :, 1:2], "deep": PHOTO.astype(np.uint16) * 256 + NOISE}


def size(samples, max_error=0, effort=5, finer_share=0):
    section, out = encode_bands(samples, effort, 2 * max_error + 1, finer_share), np.zeros_like(samples)
    decode_into(out, [Group(Role.ALONE, samples.shape[2], max_error)], [section])
    assert largest_error(samples, out) <= max_error
    return len(section.payload)


@pytest.mark.parametrize("effort", [1, 5, 9])
@pytest.mark.parametrize("shape", [(64, 64), (50, 70)])
@pytest.mark.parametrize("kind", PHOTOS)
def test_a_tiled_patch_costs_a_few_patches(kind, shape, effort):
    patch = PHOTOS[kind][70 : 70 + shape[0], 60 : 60 + shape[1]]
    # Not one: contexts that share a slot of the hash table are lost between one row of patches and the next.
    assert size(np.tile(patch, (8, 8, 1)), effort=effort) < 6 * size(patch, effort=effort)


@pytest.mark.parametrize("max_error", [0, 1])
@pytest.mark.parametrize("kind", PHOTOS)
def test_sprites_on_a_photo_are_copied(kind, max_error):
    picture, sprite = PHOTOS[kind].copy(), PHOTOS[kind][80:120, 70:120]
    for y in range(5, 210, 47):
        for x in range(3, 205, 51):
            picture[y + x % 5 : y + x % 5 + 40, x : x + 50] = sprite
    assert size(picture, max_error) < 0.85 * size(PHOTOS[kind], max_error)


@pytest.mark.parametrize("kind", PHOTOS)
def test_a_plain_photo_is_coded_once(monkeypatch, kind):
    written, write = [], encoder.predicted_section
    monkeypatch.setattr(encoder, "matched_section", None)
    monkeypatch.setattr(encoder, "predicted_section", lambda *given: written.append(1) or write(*given))
    size(PHOTOS[kind])
    assert len(written) == 1


@pytest.mark.parametrize("factor", [4, 16, 257])
def test_a_bound_of_one_costs_at_most_a_field_more_than_none(factor):
    samples = PHOTO.astype(np.uint16) * factor
    assert size(samples, 1) <= size(samples) + 1  # `finer_diagonals` takes a second byte


@pytest.mark.parametrize("max_error", [2, 3, 8])
def test_larger_bounds_skip_unused_values_too(max_error):
    samples = PHOTO.astype(np.uint16) * 257
    assert size(samples, max_error) < 1.05 * size(samples)


def test_a_bound_serves_dense_bands_beside_sparse_ones():
    samples = np.dstack([PHOTO[:, :, :1].astype(np.uint16) * 257, PHOTOS["deep"][::-1, :, 1:2]])
    assert size(samples, 2) < 0.95 * size(samples)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_bound_holds_on_uneven_levels(dtype):
    random, limits = np.random.default_rng(1), np.iinfo(dtype)
    for seed in range(40):
        count, max_error = random.choice([3, 9, 40]), random.choice([1, 2, 5, 40])
        levels = np.sort(random.integers(limits.min, limits.max + 1, count))
        levels[1] = min(levels[0] + random.integers(1, 2 * max_error + 3), limits.max)
        places = make("smooth", (*random.integers(8, 70, 2), 2), "uint8", seed).astype(int) * count // 256
        size(levels[places].astype(dtype), int(max_error), 2, random.choice([0, 0.5]))


def test_a_slight_stretch_of_contrast_costs_little():
    narrow = np.rint(PHOTOS["grey"] / 1.2)
    assert size(np.rint(narrow * 1.2).astype(np.uint8)) < 1.01 * size(narrow.astype(np.uint8))


def test_very_many_levels_are_found():
    narrow = np.random.default_rng(0).integers(0, 1 << 15, (700, 700, 1), np.uint16)
    assert size(narrow * 2) < 1.02 * size(narrow)


def test_sparse_levels_are_foreseen():
    assert may_gain_from_levels(PHOTO.astype(np.uint16) * 257, 17)
    assert may_gain_from_levels(PHOTO // 4 * 4)
    assert not may_gain_from_levels(PHOTO // 2 * 2, 101)
    for samples in (*PHOTOS.values(), np.zeros((1, 1, 1), np.uint8), make("noise", (9, 9, 300), "int16")):
        assert not may_gain_from_levels(samples)
