from itertools import groupby

import numpy as np
import pytest
from paper_files import GREY, PHOTO, round_trip, sections_of

from pillow_nncodec.cpn.paper.kohonen import KohonenLayer
from pillow_nncodec.measure.fidelity import psnr

PIXELS = PHOTO.reshape(-1, 3)
OCTANTS = (PIXELS < 127) @ [1, 2, 4]


def test_winner_has_the_largest_dot_product_with_the_mirrored_weights():
    layer = KohonenLayer.train(PHOTO, 16, by_angle=True)
    assert (layer.weights >= 0).all()
    assert np.linalg.norm(layer.weights, axis=1) == pytest.approx(1, abs=1e-5)
    octants, winners = layer.compete(PIXELS)
    assert (octants == OCTANTS).all()
    signs = 1 - 2 * (OCTANTS[:, None] >> np.arange(3) & 1)
    nets = np.einsum("pc,pnc->pn", PIXELS - 127.0, signs[:, None] * layer.weights)
    assert nets[np.arange(len(nets)), winners] == pytest.approx(nets.max(axis=1), abs=0.01)


def test_training_moves_the_weights_toward_the_pixels():
    folded = np.abs(PIXELS - 127.0) + 1e-3
    directions = folded / np.linalg.norm(folded, axis=1, keepdims=True)
    untrained = np.random.default_rng(0).choice(directions, (5, 16))
    trained = KohonenLayer.train(PHOTO, 16, by_angle=True).weights
    misses = [1 - (directions @ weights.T).max(axis=1).mean() for weights in (trained, *untrained)]
    assert misses[0] < 0.8 * min(misses[1:])


@pytest.mark.parametrize("winner", ["angle", "distance"])
def test_each_colour_is_the_mean_of_its_pixels(winner):
    decoded = round_trip(PHOTO, "cpn", colors=32, winner=winner)[1].reshape(-1, 3)
    for colour in np.unique(decoded, axis=0):
        assert PIXELS[(decoded == colour).all(axis=1)].mean(axis=0) == pytest.approx(colour, abs=0.5)


@pytest.mark.parametrize(("colors", "bits"), [(8, 0), (16, 1), (100, 3), (None, 5), (2048, 8), (4096, 9)])
def test_sections_are_the_papers(colors, bits):
    file, decoded = round_trip(PHOTO, "cpn", colors=colors)
    runs = sum(-(-len(list(run)) // 32) for _, run in groupby(OCTANTS.tolist()))
    sizes = [(section.name, len(section.payload)) for section in sections_of(file)]
    assert sizes == [("table", 1 + (24 << bits)), ("octants", runs), ("indices", len(PIXELS) * bits // 8)]
    assert ((decoded.reshape(-1, 3) < 127) @ [1, 2, 4] == OCTANTS).all()


def test_distance_beats_angle_at_the_same_size():
    (first, angle), (second, distance) = (round_trip(PHOTO, "cpn", winner=rule) for rule in ("angle", "distance"))
    assert len(first) == len(second)
    assert 23 < psnr(PHOTO, angle) < psnr(PHOTO, distance) - 5


def test_few_colours_are_exact_by_distance():
    random = np.random.default_rng(0)
    samples = random.integers(0, 256, (20, 3), np.uint8)[random.integers(0, 20, (50, 50))]
    assert (round_trip(samples, "cpn", winner="distance")[1] == samples).all()


@pytest.mark.parametrize("colour", [(0, 0, 0), (127, 127, 127), (255, 255, 255), (126, 127, 128)])
def test_flat_colour_is_exact(colour):
    assert (round_trip(np.full((9, 40, 3), colour, np.uint8), "cpn")[1] == colour).all()


def test_grey_keeps_its_shades():
    assert (round_trip(GREY, "cpn")[1] == GREY).all()
    assert len(np.unique(round_trip(GREY, "cpn", colors=16)[1])) == 16
    as_rgb = np.dstack([GREY] * 3)
    assert psnr(as_rgb, round_trip(as_rgb, "cpn")[1]) > 40


def test_colors_caps_quality():
    assert round_trip(PHOTO, "cpn", quality=100, colors=64)[0] == round_trip(PHOTO, "cpn", colors=64)[0]
    assert round_trip(PHOTO, "cpn", quality=0, colors=64)[0] == round_trip(PHOTO, "cpn", colors=8)[0]


@pytest.mark.parametrize("options", [{"colors": 7}, {"colors": 4097}, {"winner": "best"}, {"lossless": True}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        round_trip(PHOTO, "cpn", **options)
