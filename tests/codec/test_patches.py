"""Animations whose frames code only the box that has changed."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFile, ImageSequence
from reference_decoder import assert_decoders_agree
from sample_arrays import largest_error, make, photo

from pillow_nncodec import decode, encode
from pillow_nncodec.codec.layers import Layers
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.picture import Box

both_formats = pytest.mark.parametrize("format", ["cpn", "hpca"])


def moving_square(background, count=4):
    frames = [background.copy() for _ in range(count)]
    for number, frame in enumerate(frames):
        frame[5:13, 3 + 2 * number : 11 + 2 * number] = make("noise", (8, 8, 3), seed=number)
    return frames


def animation(frames, format, **options):
    return encode(frames[0], format, append_images=frames[1:], **options)


def headers(data):
    return [frame.header for frame in Reader(io.BytesIO(data)).frames()]


@both_formats
def test_still_parts_cost_nothing_and_do_not_flicker(format):
    frames = moving_square(photo(128, 128))
    data = animation(frames, format, quality=60)
    assert len(data) < len(encode(frames[0], format, quality=60)) + 3 * 500
    box, changed = headers(data)[3].coded_box, Box(7, 5, 17, 13)
    assert box.overlap(changed) == changed
    ringing = 32 if format == "hpca" else 0  # around where the square was
    assert np.abs(np.subtract(box, changed)).max() <= ringing
    first, last = decode(data), decode(data, frame=3)
    assert np.array_equal(first[box.bottom :], last[box.bottom :])
    assert psnr(frames[3][5:13, :17], last[5:13, :17]) > psnr(frames[3][5:13, :17], first[5:13, :17]) + 5


@both_formats
@pytest.mark.parametrize("bound", [0, 3])
def test_every_route_gives_the_same_frames(format, bound):
    frames = moving_square(photo(100, 120))
    frames.insert(2, frames[1])
    data = animation(frames, format, max_error=bound)
    assert all(header.patch for header in headers(data)[1:])
    image = Image.open(io.BytesIO(data))
    for number in (0, 1, 2, 4, 1, 3):
        image.seek(number)
        whole = decode(data, frame=number)
        assert largest_error(frames[number], whole) <= bound
        assert np.array_equal(image, whole)
        assert image.info["lossless"] == (bound == 0)
        for left, top, right, bottom in ((0, 0, 9, 9), (50, 50, 60, 60), (6, 6, 7, 7)):
            box = left, top, right, bottom
            assert np.array_equal(decode(data, frame=number, box=box), whole[top:bottom, left:right])


@both_formats
def test_the_specification_decodes_them(format):
    data = animation(moving_square(photo(24, 80), 3), format, quality=70)
    assert headers(data)[2].patch
    assert len(assert_decoders_agree(data)) == 3


def test_a_repeated_frame_is_one_exact_pixel_and_is_not_called_lossless():
    array = photo(64, 64)
    data = animation([array, array], "hpca", quality=80)
    assert np.array_equal(decode(data, frame=1)[0, 0], array[0, 0])
    assert len(data) < len(encode(array, "hpca", quality=80)) + 45
    assert [header.exact for header in headers(data)] == [False, False]


def test_a_mask_is_exact_after_a_photo_that_shares_most_of_it():
    mask = make("blocks", (200, 300, 3))
    mixed = mask.copy()
    mixed[:140, :140] = photo(140, 140)
    Image.fromarray(mixed).save(file := io.BytesIO(), "HPCA", append_images=[Image.fromarray(mask)])
    assert [header.exact for header in headers(file.getvalue())] == [False, True]
    assert np.array_equal(decode(file, frame=1), mask)


@both_formats
@pytest.mark.parametrize("promise", [{"max_error": 1}, {"psnr": 50}])
@pytest.mark.parametrize("count", [2, 7])
def test_allowing_error_never_costs_more_than_an_exact_animation(format, promise, count):
    frames = [np.array(Image.fromarray(photo(100, 120)).quantize(200).convert("RGB"))]
    for number in range(1, count):
        frames.append(frames[-1].copy())
        frames[-1][10 + number : 80 : 9, 10:90:7] = frames[0][number, number]
    assert len(animation(frames, format, **promise)) <= len(animation(frames, format, lossless=True))


def test_cpn_keeps_a_many_coloured_animation_exact_where_that_is_smaller():
    frames = [photo(160, 200).copy() for _ in range(8)]
    for number, frame in enumerate(frames):
        frame[number::40, ::33] = 255, 0, 0
    assert not np.array_equal(decode(animation(frames[:1], "cpn", quality=95)), frames[0])
    data = animation(frames, "cpn", quality=95)
    assert all(np.array_equal(decode(data, frame=number), frame) for number, frame in enumerate(frames))


def test_loss_returns_when_an_exact_animation_cuts_to_photographs():
    frames = [np.array(Image.fromarray(photo(64, 80)).quantize(8).convert("RGB")) for _ in range(12)]
    for number, frame in enumerate(frames):
        frame[number::16, ::9] = frame[0, 0]
    frames += [photo(200, 80)[20 * number :][:64] + np.uint8(number) for number in range(6)]
    exact = [header.exact for header in headers(animation(frames, "cpn", quality=30))]
    assert exact == [True] * 12 + [False] * 6


def test_an_animation_stays_lossy_where_that_is_smaller():
    frames = [photo(64, 80)[:, number : number + 64] for number in range(6)]
    data = animation(frames, "hpca", psnr=35)
    assert all(35 <= psnr(frame, decode(data, frame=number)) <= 35.25 for number, frame in enumerate(frames))


def test_a_picture_of_few_colours_is_no_larger_with_max_error_in_cpn():
    picture = np.array(Image.fromarray(photo(200, 300)).quantize(256).convert("RGB"))
    assert len(encode(picture, "cpn", max_error=1)) <= len(encode(picture, "cpn"))


def test_colors_limits_each_whole_frame():
    data = animation(moving_square(photo(100, 120)), "cpn", colors=8)
    assert len(Image.fromarray(decode(data, frame=3)).getcolors()) <= 8


def test_a_box_reads_only_the_patches_under_it(monkeypatch):
    data = animation(moving_square(photo(64, 64)), "hpca")
    calls, decode_tile = [], Layers.decode_tile
    monkeypatch.setattr(Layers, "decode_tile", lambda *arguments: calls.append(1) or decode_tile(*arguments))
    decode(data, frame=3, box=(30, 30, 40, 40))
    assert len(calls) == 1


def test_a_cut_patch_shows_the_frame_before(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    frames = moving_square(photo(64, 64), 3)
    image = Image.open(io.BytesIO(animation(frames, "hpca", lossless=True)[:-5]))
    assert np.array_equal([np.array(frame) for frame in ImageSequence.Iterator(image)], [*frames[:2], frames[1]])
