"""A TIFF's bands keep their meaning: inks, alpha or data."""

from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from pillow_images import load

from pillow_nncodec import decode


def filled(*pixel, shape=(8, 8), dtype="u1"):
    return np.full((*shape, len(pixel)), pixel, dtype)


@pytest.mark.parametrize("bits", [2, 4])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_a_scan_of_few_bits_looks_as_in_pillow(nncodec, bits, photometric):
    levels = np.arange(64, dtype="u1").reshape(8, 8) % (1 << bits)
    tifffile.imwrite("a.tif", levels, bitspersample=bits, photometric=photometric)
    assert nncodec("convert a.tif a.cpn --check").status == nncodec("convert a.cpn b.tif --check").status == 0
    assert load("a.cpn").tobytes() == load("a.tif").tobytes()
    assert np.array_equal(tifffile.imread("b.tif"), levels)
    assert nncodec("convert a.cpn b.npy --check").status == 0
    assert np.load("b.npy").max() == levels.max()


def test_a_map_of_few_bits_keeps_its_numbers(nncodec):
    tifffile.imwrite("a.tif", filled(3)[..., 0], bitspersample=4, extratags=[(42113, "s", 0, "0")])
    assert nncodec("convert a.tif a.cpn").status == 0
    assert decode("a.cpn").max() == 3


@pytest.mark.parametrize("target", ["b.png", "b.hpca --drop frames"])
def test_a_stack_of_inks_has_no_alpha(nncodec, target):
    tifffile.imwrite("a.tif", filled(255, 0, 0, 0, shape=(2, 8, 8)), photometric="separated")
    assert nncodec(f"convert a.tif {target} --check").status == 0
    assert load(target.split()[0]).convert("RGBA").getpixel((0, 0)) == (0, 255, 255, 255)


def test_a_fourth_band_of_data_is_no_alpha(nncodec):
    tifffile.imwrite("a.tif", bands := filled(10, 20, 30, 40), photometric="minisblack", planarconfig="contig")
    assert "4 bands" in nncodec("convert a.tif a.png").err
    assert nncodec("convert a.tif a.hpca --drop alpha --check").status == 0
    assert np.array_equal(decode("a.hpca"), bands)


@pytest.mark.parametrize(
    ("samples", "photometric", "extras"),
    [
        (filled(0, 255, 255, 0, 51), "separated", [2]),
        (filled(255, 0, 0, 9, 51), "rgb", [0, 2]),
        (filled(51, 0, 0, 51, 9), "rgb", [1, 0]),
        (filled(255, 0, 0, 51, shape=(2, 8, 8)), "rgb", [2]),
    ],
)
def test_dropping_alpha_shows_nothing_that_it_hid(nncodec, samples, photometric, extras):
    tifffile.imwrite("a.tif", samples, photometric=photometric, extrasamples=extras)
    assert nncodec("convert a.tif a.png --drop alpha --check").status == 0
    assert load("a.png").getpixel((0, 0)) == (255, 204, 204)


def test_dropping_depth_stretches_no_alpha_and_keeps_no_scale(nncodec):
    samples, scale = filled(0, 2, 4, 1, dtype="f4"), (42112, "s", 0, '<Item role="scale">0.1</Item>')
    tifffile.imwrite("a.tif", samples, photometric="rgb", extrasamples=[2], extratags=[scale])
    assert nncodec("convert a.tif a.hpca").status == 0
    for source in "a.tif", "a.hpca":
        assert "GDAL's metadata" in nncodec(f"convert {source} b.tif -f --drop depth").err
        assert load("b.tif").getpixel((0, 0)) == (0, 128, 255, 255)


def test_planes_coded_as_jpeg(nncodec):
    planes = np.moveaxis(filled(200, 90, 10, shape=(16, 16)), -1, 0)
    tifffile.imwrite("a.tif", planes, photometric="rgb", planarconfig="separate", compression="jpeg")
    assert nncodec("convert a.tif a.cpn").status == 0
    assert np.abs(decode("a.cpn") - np.array([200, 90, 10])).max() <= 1


def test_photoshops_further_channels_are_named(nncodec):
    header = b"8BPS\0\1" + bytes(6) + b"\0\5" + (8).to_bytes(4) * 2 + b"\0\x08\0\4"
    Path("a.psd").write_bytes(header + bytes(14) + bytes(5 * 64))
    assert "alpha or spot channels" in nncodec("convert a.psd a.cpn").err


@pytest.mark.parametrize(("bits", "through"), [(1, "m.cpn"), (1, "m.hpca"), (4, "m.hpca")])
def test_a_map_of_few_bits_keeps_its_colours(nncodec, bits, through):
    rasterio = pytest.importorskip("rasterio")
    classes = np.arange(64, dtype="u1").reshape(1, 8, 8) % (1 << bits)
    colours = {number: (255 - 9 * number, 15 * number, 90, 255) for number in range(1 << bits)}
    with rasterio.open(
        "a.tif", "w", "GTiff", 8, 8, 1, dtype="uint8", nbits=bits, transform=rasterio.Affine.scale(9)
    ) as file:
        file.write_colormap(1, colours)
        file.write(classes)
    assert nncodec(f"convert a.tif {through} --check").status == nncodec(f"convert {through} b.tif --check").status == 0
    with rasterio.open("b.tif") as back:
        assert np.array_equal(back.read(), classes)
        assert colours.items() <= back.colormap(1).items()


def test_lerc_holds_alpha_as_a_mask(nncodec):
    rasterio = pytest.importorskip("rasterio")
    samples = np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    samples[:3] = 0
    layout = {"compress": "lerc", "photometric": "rgb", "alpha": "yes", "transform": rasterio.Affine.scale(9)}
    with rasterio.open("a.tif", "w", "GTiff", 32, 32, 4, dtype="uint8", **layout) as file:
        file.write(np.moveaxis(samples, -1, 0))
    assert nncodec("convert a.tif a.cpn").status == 0
    assert np.array_equal(decode("a.cpn"), samples)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_ycbcr_of_video_range_becomes_rgb(nncodec, orientation):
    samples = filled(16, 128, 128)
    samples[0, 1, 0] = 235
    tifffile.imwrite("a.tif", samples, photometric="ycbcr", subsampling=(1, 1), extratags=[(274, "H", 1, orientation)])
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        file.pages[0].tags[532].overwrite((16, 1, 235, 1, 128, 1, 240, 1, 128, 1, 240, 1))
    assert "from YCbCr" in nncodec("convert a.tif a.cpn").err
    assert np.array_equal(decode("a.cpn"), 255 * (samples[:, :, [0, 0, 0]] == 235))


def test_colours_of_few_levels_are_bright_and_go_back(nncodec):
    Path("a.ppm").write_bytes(source := b"P6\n2 1\n100\n" + bytes([100, 0, 1, 50, 99, 33]))
    tifffile.imwrite("a.tif", filled(1, 0, 1), photometric="rgb", bitspersample=1)
    Path("a.jp2").write_bytes(imagecodecs.jpeg2k_encode(filled(3, 0, 1), 0, bitspersample=2, reversible=True))
    for name, pixel in ("ppm", [255, 0, 3]), ("tif", [255, 0, 255]), ("jp2", [255, 0, 85]):
        assert (
            nncodec(f"convert a.{name} m.cpn -f --check").status
            == nncodec(f"convert m.cpn b.{name} --check").status
            == 0
        )
        assert decode("m.cpn")[0, 0].tolist() == pixel
    assert Path("b.ppm").read_bytes() == source
    assert np.array_equal(tifffile.imread("b.tif"), tifffile.imread("a.tif"))


def test_big_endian_lerc(nncodec):
    rasterio = pytest.importorskip("rasterio")
    samples = np.random.default_rng(0).integers(0, 999, (1, 40, 40), np.int16)
    layout = {"compress": "lerc", "endianness": "big", "transform": rasterio.Affine.scale(9)}
    with rasterio.open("a.tif", "w", "GTiff", 40, 40, 1, dtype="int16", **layout) as file:
        file.write(samples)
    assert nncodec("convert a.tif a.hpca").status == 0
    assert np.array_equal(decode("a.hpca"), samples[0])


@pytest.mark.parametrize("is_cut", [False, True])
def test_subsampled_ycbcr_is_read_only_if_it_is_whole(nncodec, is_cut):
    tifffile.imwrite("a.tif", filled(128, 128, 128), photometric="ycbcr", subsampling=(1, 1), metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+b") as file:
        file.pages[0].tags[530].overwrite((2, 2))
        file.pages[0].tags[279].overwrite(96 - 30 * is_cut)
    assert nncodec("convert a.tif a.cpn").status == is_cut
    assert is_cut or np.array_equal(decode("a.cpn"), filled(128, 128, 128))


@pytest.mark.parametrize("dtype", ["f4", "i2", "i4"])
def test_alpha_of_a_wide_type_may_end_at_255(nncodec, dtype):
    samples = filled(0, 100, 200, 255, dtype=dtype)
    samples[0, 0, 3] = 51
    tifffile.imwrite("a.tif", samples, photometric="rgb", extrasamples=[2])
    assert nncodec("convert a.tif a.png --drop depth").status == 0
    assert load("a.png").getchannel("A").getextrema() == (51, 255)
