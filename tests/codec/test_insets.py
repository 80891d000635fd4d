"""Screenshots that hold photographs."""

import io

import numpy as np
import pytest
from PIL import Image
from reference_decoder import assert_decoders_agree
from sample_arrays import make, page, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.cli.contents import describe
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.codec.photos import find_photos
from pillow_nncodec.picture import Box

PAGE, PLACE = page(330, 410), Box(53, 37, 213, 157)


def screenshot(*boxes, ground=PAGE):
    samples = ground.copy()
    for box in boxes:
        samples[box.slices] = photo(*box.shape)
    return samples


def regions(data, frame=0):
    return describe(io.BytesIO(data))["frames"][frame]["regions"]


@pytest.mark.parametrize("format", ["cpn", "hpca"])
def test_it_takes_no_more_than_its_parts(format):
    data = encode(samples := screenshot(PLACE), format)
    assert regions(data) == [PLACE]
    assert len(data) < len(encode(PAGE, format)) + len(encode(photo(*PLACE.shape), format))
    assert np.array_equal(Image.open(io.BytesIO(data)), samples)
    assert np.array_equal(decode(data, box=(200, 150, 260, 190)), samples[150:190, 200:260])


@pytest.mark.parametrize("kind", ["grey", "alpha", "16 bits", "signed"])
def test_other_layouts_have_regions_too(kind):
    samples = screenshot(PLACE)
    samples = {
        "grey": samples[:, :, 1],
        "alpha": np.dstack([samples, np.full(PAGE.shape[:2], 255, np.uint8)]),
        "16 bits": samples * np.uint16(256) + (samples != PAGE) * make("noise", PAGE.shape),
        "signed": samples[:, :, 0] * np.int16(100) - np.int16(9000),
    }[kind]
    assert regions(data := encode(samples, "cpn"))
    assert np.array_equal(decode(data), samples)


def test_photographs_are_found_at_the_edges_and_side_by_side():
    boxes = [Box(0, 0, 90, 70), Box(96, 0, 200, 66), Box(300, 230, 410, 330)]
    assert sorted(find_photos(screenshot(*boxes, ground=np.full_like(PAGE, 250)))) == boxes


def test_a_page_a_gradient_and_a_photograph_hold_none():
    gradient = PAGE.copy()
    gradient[:100] = np.arange(410)[:, None] // 2
    assert [find_photos(samples) for samples in (PAGE, gradient, photo(300, 300))] == [[], [], []]


def test_a_photograph_that_is_there_twice_is_stored_once():
    once, twice = (encode(screenshot(*boxes), "cpn") for boxes in ([PLACE], [PLACE, PLACE.moved(181, 150)]))
    assert len(twice) < 1.6 * len(once)


def test_a_box_beside_the_photograph_does_not_decode_it(monkeypatch):
    data, calls, decode_tile = encode(screenshot(PLACE), "cpn"), [], Layers.decode_tile
    monkeypatch.setattr(Layers, "decode_tile", lambda *arguments: calls.append(1) or decode_tile(*arguments))
    decode(data, box=(213, 0, 410, 330))
    assert len(calls) == 1


def test_a_patch_can_hold_a_photograph():
    second = screenshot(PLACE)
    second[10:190, 20:40] = second[170:190, 20:250] = 9
    data = encode(PAGE, "cpn", append_images=[second])
    assert np.array_equal(decode(data, frame=1), second)
    assert PLACE in regions(data, 1)


def test_the_specification_decodes_it():
    data = encode(screenshot(Box(9, 11, 57, 51), ground=np.full((64, 72, 3), 250, np.uint8)), "hpca")
    assert regions(data)
    assert_decoders_agree(data)
