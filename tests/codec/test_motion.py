"""Animations whose content moves, or changes in several places, and seeking in them."""

import io
import math

import numpy as np
import pytest
from PIL import Image, ImageFile
from reference_decoder import assert_decoders_agree
from sample_arrays import largest_error, make, page, photo

from conformance.generator.files import Frame, build
from conformance.generator.pages.regions import holding, moves
from conformance.reference import container
from pillow_nncodec import LimitError, decode, encode
from pillow_nncodec.cli.contents import describe
from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.covering import cover
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.codec.painting import Head
from pillow_nncodec.picture import Box

both_formats = pytest.mark.parametrize("format", ["cpn", "hpca"])
PAGE = page(400, 400)


def animation(frames, format="cpn", **options):
    return encode(frames[0], format, append_images=frames[1:], **options)


def frames_of(data):
    return describe(io.BytesIO(data))["frames"]


def key_frames(data):
    return [number for number, frame in enumerate(frames_of(data)) if frame["stands_alone"]]


def scrolled(source, across, down, count=6, side=200):
    return [source[100 + down * n :, 100 + across * n :][:side, :side] for n in range(count)]


def desktop(count, side=200):
    """A pane scrolls under a toolbar, beside a dragged window, while a clock ticks."""
    frames = [PAGE[:side, -side:].copy() for _ in range(count)]
    for n, frame in enumerate(frames):
        frame[20:, : side // 2] = PAGE[7 * n :][: side - 20, : side // 2]
        frame[40 + 3 * n :, side // 2 + 5 + 2 * n :][:40, :30] = photo(40, 30)
        frame[2:8, -8:] = 40 * n
    return frames


@pytest.mark.parametrize("step", [(0, 15), (0, -15), (15, 0), (-15, 0), (9, -11)])
def test_scrolling_costs_little_more_than_the_page(step):
    frames = scrolled(PAGE, *step)
    data = animation(frames)
    assert len(data) < (3.5 if all(step) else 2) * len(encode(frames[0], "cpn"))  # 1.4 times as many pixels are seen
    assert all(np.array_equal(decode(data, frame=number), frame) for number, frame in enumerate(frames))


@both_formats
@pytest.mark.parametrize("options", [{"max_error": 0}, {"max_error": 2}, {"quality": 50}])
def test_every_route_gives_the_same_frames(format, options):
    frames = desktop(5)
    data = animation(frames, format, **options)
    assert len(data) < 0.5 * len(animation(frames, format, kmax=1, **options))
    assert min(frame["moves"] for frame in frames_of(data)[1:]) >= 2
    image = Image.open(io.BytesIO(data))
    for number in (4, 3, 1, 2, 0):
        image.seek(number)
        whole = decode(data, frame=number)
        assert largest_error(frames[number], whole) <= options.get("max_error", 255)
        assert np.array_equal(image, whole)
        assert np.array_equal(decode(data, frame=number, box=(90, 50, 130, 99)), whole[50:99, 90:130])
    Image.open(io.BytesIO(data)).verify()


@both_formats
@pytest.mark.parametrize("kmax", [0, 9])
def test_sheets_follow_a_page_that_scrolls_to_and_fro(format, kmax):
    source = PAGE.copy()
    source[150:230, 10:100] = photo(80, 90)
    corners = [(0, y) for y in (0, 30, 60, 60, 90, 120, 150, 180, 210, 240, 270, 250, 230)] + [(20, 230), (0, 230)]
    frames = [source[y : y + 130, x : x + 160] for x, y in corners]
    data = animation(frames, format, kmax=kmax)
    assert sum(frame["sheet"] is not None for frame in frames_of(data)) == 3
    cursor = Cursor(io.BytesIO(data))
    cursor.verify()
    for number in (*range(15), *range(13, -1, -1)):
        assert np.array_equal(cursor.decode(number), frames[number])
    assert np.array_equal(decode(data, frame=6, box=(5, 100, 50, 130)), frames[6][100:, 5:50])


@pytest.mark.parametrize(
    "options", [{"max_error": 1}, {"max_error": 1, "kmax": 2}, {"psnr": 50}, {"quality": 95}, {"max_bytes": None}]
)
def test_allowing_error_costs_no_more_than_an_exact_sheet(options):
    frames = scrolled(PAGE, 0, 12, 8)
    exact = len(animation(frames, kmax=options.get("kmax")))
    data = animation(frames, **{name: value or exact for name, value in options.items()})
    assert len(data) <= exact
    assert np.array_equal(decode(data, frame=7), frames[7])


@both_formats
def test_the_specification_decodes_them(format):
    frames = [frame.copy() for frame in scrolled(PAGE, 0, 3, 2, 40)]
    frames[1][0, 0] = 1
    data = animation(frames, format, lossless=True)
    assert frames_of(data)[1]["moves"]
    assert len(assert_decoders_agree(data)) == 2


@pytest.mark.parametrize(("dtype", "bands"), [("u2", 1), ("i2", 3), ("f4", 1), ("u8", 2), ("u1", 9)])
def test_any_type_of_sample_can_move(dtype, bands):
    source = make("noise", (200, 200, bands), "uint8").astype(dtype)
    frames = [frame.copy() for frame in scrolled(source, 2, 3, 4, 64)]
    data = animation(frames, "hpca")
    assert len(data) < 1.6 * len(encode(frames[0], "hpca"))
    assert np.array_equal(np.atleast_3d(decode(data, frame=3)), frames[3])


@pytest.mark.parametrize("mode", ["P", "1"])
def test_indices_and_bits_can_move(mode):
    source = Image.fromarray(photo(300, 200)).convert(mode)
    frames = [source.crop((0, 10 * n, 200, 200 + 10 * n)) for n in range(5)]
    frames[0].save(file := io.BytesIO(), "CPN", append_images=frames[1:])
    assert frames_of(file.getvalue())[4]["bytes"] < 0.2 * frames_of(file.getvalue())[0]["bytes"]
    (image := Image.open(file)).seek(4)
    assert image.convert("RGB").tobytes() == frames[4].convert("RGB").tobytes()


def test_a_page_of_two_tones_moves_in_rgb_too():
    ink = np.kron(make("noise", (90, 60)) > 170, np.ones((4, 4), np.uint8))
    frames = [(255 * ink[5 * n :][:240, :, None]).repeat(3, axis=2) for n in range(8)]
    assert all(frame["moves"] for frame in frames_of(animation(frames))[1:])


@both_formats
def test_distant_changes_leave_what_is_between_them(format):
    frames = [photo(256, 256).copy() for _ in range(2)]
    frames[1][3:9, 3:9] = frames[1][240:, 250:] = 7
    data = animation(frames, format, lossless=True)
    second = frames_of(data)[1]
    assert (second["patch"], second["regions"]) == ((3, 3, 9, 9), [(250, 240, 256, 256)])
    assert np.array_equal(decode(data, frame=1, box=(245, 235, 256, 250)), frames[1][235:250, 245:])


def test_boxes_cover_every_mark_once():
    random = np.random.default_rng(0)
    for _ in range(60):
        mask = np.zeros(random.integers(1, 200, 2), bool)
        for y, x, height, width in random.integers(0, (*mask.shape, 60, 9), (random.integers(9), 4)):
            (mask if x % 2 else mask.T)[y : y + height, x : x + width] = True
        covered = np.zeros(mask.shape, int)
        for box in cover(mask, 64, 0.8):
            covered[box.slices] += 1
        assert (mask <= covered).all()
        assert covered.max() <= 1


@pytest.mark.parametrize("down", [-200, -1, 0, 1, 200])
def test_a_large_move_copies_what_was_there_before(down):
    samples = make("noise", (700, 300, 3))
    target, wanted = Box(1, 200, 300, 500), samples.copy()
    wanted[target.slices] = samples[target.moved(-1, down).slices]
    Canvas(samples, Box(0, 0, 300, 700)).move(target, target.moved(-1, down))
    assert np.array_equal(samples, wanted)


@pytest.mark.parametrize("quality", [0, 30, 80])
def test_a_moving_object_leaves_no_trail(quality):
    ground = (np.indices((64, 256, 3)).sum(axis=0) // 4 + 90).astype(np.uint8)
    frames = [ground.copy() for _ in range(20)]
    for number, frame in enumerate(frames):
        frame[21:42, 5 + 11 * number :][:, :21] = make("extremes", (7, 7, 3), seed=number).repeat(3, 0).repeat(3, 1)
    played = decode(animation(frames, "hpca", quality=quality, kmax=0), frame=19)
    still = decode(encode(frames[19], "hpca", quality=quality))
    left_behind, alone = (largest_error(ground[:, :160], each[:, :160]) for each in (played, still))
    assert left_behind <= alone + (4 if quality else 10)


def test_a_cut_head_shows_the_frames_before(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    frames = desktop(3)
    data = animation(frames)
    image = Image.open(io.BytesIO(data[: frames_of(data)[2]["offset"] + 30]))
    assert image.n_frames == 2
    image.seek(1)
    assert np.array_equal(image, frames[1])


def test_moves_count_in_the_budget():
    flat = Frame(9000, 9000, container.GREY, [("T", b"\1\1")], [[]] * 9, tile_size=(3000, 3000))
    dot = Frame(1, 1, container.GREY, flat.head, [[]], place=(0, 0, 9000, 9000))
    data = build("cpn", flat, holding(dot, moves(*[(0, 0, 9000, 8999, 0, 1)] * 100)))
    assert len(data) < 1024
    with pytest.raises(LimitError, match="takes far longer"):
        decode(data, frame=1)


@both_formats
def test_kmax_limits_the_frames_between_two_that_stand_alone(format):
    frames = scrolled(PAGE, 0, 2, 8, 64)
    found = [key_frames(animation(frames, format, kmax=kmax)) for kmax in (None, 0, 1, 3)]
    assert found == [[0], [0], list(range(8)), [0, 3, 6]]
    assert key_frames(animation(frames, format, kmax=3, quality=50)) == [0, 3, 6]


@pytest.mark.parametrize("kmax", [-1, 2.5, True, "3"])
def test_a_bad_kmax_is_refused(kmax):
    with pytest.raises(ValueError, match="kmax must be an integer"):
        encode(PAGE, "cpn", kmax=kmax)


def test_by_default_costly_frames_start_afresh_sooner_than_cheap_ones():
    cheap, costly = ([photo(64, 64).copy() for _ in range(50)] for _ in range(2))
    for number in range(50):
        cheap[number][0, 0] = number
        costly[number][:48] = make("noise", (48, 64, 3), seed=number)
    assert key_frames(animation(cheap, "hpca")) == [0]
    assert 2 < np.diff([*key_frames(animation(costly, "hpca")), 50]).max() <= 30


def test_reading_backwards_is_not_quadratic(monkeypatch):
    frames = scrolled(PAGE, 0, 1, 128, 40)
    cursor, painted, paint = Cursor(io.BytesIO(animation(frames, kmax=0))), [], Head.paint
    monkeypatch.setattr(Head, "paint", lambda *arguments: painted.append(1) or paint(*arguments))
    for number in (*range(127, -1, -1), 5, 5, 90, 89):
        assert np.array_equal(cursor.decode(number), frames[number])
    assert len(painted) < 128 * math.log2(128)


def test_a_frame_that_turns_lossy_under_psnr_does_not_cost_more_than_the_exact_file():
    frames = [PAGE[:128, :128].copy() for _ in range(14)]
    for number, frame in enumerate(frames[1:]):
        frame[:] = photo(128, 128)
        frame[0, 0] = number
    frames[0][:] = 0
    assert len(animation(frames, psnr=42)) <= len(animation(frames))
