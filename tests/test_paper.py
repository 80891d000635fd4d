import io

import numpy as np
import pytest
from paper_files import GREY, PHOTO, round_trip
from PIL import Image
from reference_decoder import assert_decoders_agree

from pillow_nncodec import encode, limits
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.paper.pictures import strips
from pillow_nncodec.picture import Colour, Picture

both_formats = pytest.mark.parametrize("format", ["cpn", "hpca"])


@both_formats
@pytest.mark.parametrize(
    ("shape", "dtype", "cause"),
    [
        ((4, 4, 4), np.uint8, "transparency"),
        ((4, 4, 2), np.uint8, "transparency"),
        ((4, 4), np.uint16, "16-bit"),
        ((4, 4), np.float32, "float32"),
        ((4, 4, 3), np.int16, "16-bit"),
        ((4, 4, 5), np.uint8, "5-band"),
    ],
)
def test_refuses_what_it_cannot_hold(format, shape, dtype, cause):
    with pytest.raises(ValueError, match="profile='main'") as caught:
        encode(np.ones(shape, dtype), format, profile="paper")
    assert cause in str(caught.value)


@both_formats
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_saves_through_pillow(format, mode):
    image = Image.fromarray(PHOTO).convert(mode)
    file = io.BytesIO()
    image.save(file, format, profile="paper", quality=100, **({"winner": "distance"} if format == "cpn" else {}))
    assert psnr(np.asarray(image.convert("RGB")), np.asarray(Image.open(file).convert("RGB"))) > 36


@both_formats
@pytest.mark.parametrize("picture", [PHOTO, GREY], ids=["rgb", "grey"])
def test_size_and_fidelity_rise_with_quality(format, picture):
    trips = [round_trip(picture, format, quality=quality) for quality in (0, 25, 50, 100)]
    sizes, psnrs = [len(file) for file, _ in trips], [psnr(picture, decoded) for _, decoded in trips]
    assert sizes == sorted(sizes)
    assert psnrs == sorted(psnrs)
    assert psnrs[-1] > psnrs[0] + 5


@both_formats
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (7, 9), (17, 33)])
@pytest.mark.parametrize("picture", [PHOTO, GREY], ids=["rgb", "grey"])
def test_odd_sizes_decode_as_the_specification_says(format, shape, picture):
    samples = picture[90:, 90:][: shape[0], : shape[1]]
    file, decoded = round_trip(samples, format, **({"winner": "distance"} if format == "cpn" else {}))
    assert psnr(samples, decoded) > 32
    assert assert_decoders_agree(file) == [(np.atleast_3d(decoded).tolist(), None)]


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("cpn", {"colors": 1024}),
        ("hpca", {"block_size": 8, "eigenvectors": 2, "color_block_size": 7}),
        ("hpca", {"block_size": 16, "eigenvectors": 2, "components": 2}),
        ("hpca", {"block_size": 6, "eigenvectors": 1, "components": 3}),
    ],
)
def test_several_batches_spans_and_strips_decode_as_the_specification_says(format, options):
    file, decoded = round_trip(np.tile(PHOTO, (1, 2, 1))[:35, :270], format, **options)
    assert assert_decoders_agree(file) == [(decoded.tolist(), None)]


@both_formats
def test_memory_layout_does_not_matter(format):
    view = PHOTO[::-2, ::3, ::-1].swapaxes(0, 1)
    assert round_trip(view, format)[0] == round_trip(view.copy(), format)[0]


@both_formats
def test_strips_and_threads(format, monkeypatch):
    options = {"winner": "distance"} if format == "cpn" else {}
    whole, _ = round_trip(PHOTO, format, **options)
    monkeypatch.setattr(f"pillow_nncodec.{format}.paper.encoder._STRIP_PIXELS", 10_000)
    file, decoded = round_trip(PHOTO, format, threads=1, **options)
    assert file != whole
    assert file == round_trip(PHOTO, format, threads=4, **options)[0]
    assert psnr(PHOTO, decoded) > 34


@pytest.mark.parametrize("shape", [(1, 1), (1 << 14, 1 << 14), (16, 1 << 24), (1 << 24, 16), (4097, 65000)])
@pytest.mark.parametrize(("pixels", "unit"), [(1 << 19, 1), (1 << 23, 16), (1 << 23, 3000), (1 << 23, 4096)])
def test_strips_stay_within_the_limits(shape, pixels, unit):
    grid = strips(Picture(np.broadcast_to(np.uint8(0), (*shape, 3)), Colour.RGB), pixels, unit)
    assert grid.tiles <= limits.MAX_TILES
    assert grid.tile_width * grid.tile_height <= max(pixels, unit * unit) <= limits.MAX_TILE_SAMPLES // 3
    assert grid.tile_width % unit == 0 or grid.tile_width == grid.width
    assert grid.tile_height % unit == 0 or grid.tile_height == grid.height
