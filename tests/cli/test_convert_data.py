"""Measurements keep their type, values, axes and place on the globe."""

import json
import re
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

import pillow_nncodec

GEO = [(33550, "d", 3, (30.0, 30.0, 0.0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
GEO += [(34735, "H", 12, (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633))]


def data(*shape, dtype=np.uint16, top=120):
    return (np.random.default_rng(1).random(shape) * top).astype(dtype)


def there_and_back(nncodec, source, back, flags="", through="m.hpca"):
    outcomes = [nncodec(f"convert {step} --check {flags}") for step in (f"{source} {through}", f"{through} {back}")]
    assert [outcome.status for outcome in outcomes] == [0, 0], outcomes
    return outcomes[0].err + outcomes[1].err


def tags(name, page=0):
    with tifffile.TiffFile(name) as file:
        return {tag.code: tag.value for tag in file.pages[page].tags}


@pytest.mark.parametrize(
    ("dtype", "bands", "nodata"),
    [("i2", 1, -32768), ("u1", 3, 0), ("f4", 5, -9999.0), ("f8", 1, np.nan), ("i1", 2, -1), ("u4", 1, 2**32 - 1)],
)
@pytest.mark.parametrize("interleave", ["pixel", "band"])
def test_geotiff_comes_back_the_same(nncodec, dtype, bands, nodata, interleave):
    rasterio = pytest.importorskip("rasterio")
    samples = data(bands, 40, 48, dtype=dtype)
    samples[:, :5] = nodata
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6), "nodata": nodata}
    with rasterio.open(
        "a.tif", "w", "GTiff", 48, 40, bands, dtype=samples.dtype, interleave=interleave, **place
    ) as file:
        file.write(samples)
        file.scales, file.descriptions = [0.5] * bands, ["height"] * bands
        file.update_tags(surveyor="secret")
        file.build_overviews([2])
    assert "GDAL's free tags" in there_and_back(nncodec, "a.tif", "b.tif")
    assert pillow_nncodec.info("m.hpca").n_frames == 1
    with rasterio.open("a.tif") as source, rasterio.open("b.tif") as back:
        for name in ("crs", "transform", "dtypes", "nodata", "scales", "descriptions", "colorinterp"):
            assert repr(getattr(back, name)) == repr(getattr(source, name))
        np.testing.assert_array_equal(back.read(), samples, strict=True)
        assert (back.overviews(1), "surveyor" in back.tags()) == ([2], False)
    assert "georeferencing" in nncodec("convert m.hpca b.npy").err


@pytest.mark.parametrize(
    ("nodata", "coding"),
    [
        (np.nan, {"compress": "lerc"}),
        (np.nan, {"compress": "lerc_zstd", "tiled": True}),
        (np.nan, {"compress": "lerc", "interleave": "band", "blockysize": 1}),
        (float(np.finfo("f4").min), {"sparse_ok": True, "tiled": True}),
        (np.nan, {"sparse_ok": True, "tiled": True}),
    ],
)
@pytest.mark.parametrize(("bands", "missing"), [(1, np.s_[:]), (3, np.s_[:]), (3, 1)])
def test_missing_pixels_that_a_geotiff_does_not_store(nncodec, nodata, coding, bands, missing):
    rasterio = pytest.importorskip("rasterio")
    samples = data(bands, 40, 44, dtype="f4")
    samples[missing, :20, 9:] = nodata
    layout = {"blockxsize": 16, "blockysize": 16, "transform": rasterio.Affine.scale(30), "nodata": nodata} | coding
    with rasterio.open("a.tif", "w", "GTiff", 44, 40, bands, dtype="float32", **layout) as file:
        file.write(samples)
    assert nncodec("convert a.tif a.hpca").status == 0
    np.testing.assert_array_equal(np.atleast_3d(pillow_nncodec.decode("a.hpca")), np.moveaxis(samples, 0, -1))


@pytest.mark.parametrize("dtype", ["f4", "i1", "u4"])
@pytest.mark.parametrize(
    ("bands", "photometric", "extras"), [(2, "minisblack", [2]), (3, "rgb", []), (4, "rgb", [2]), (4, "separated", [])]
)
def test_colours_of_a_wide_type(nncodec, dtype, bands, photometric, extras):
    tifffile.imwrite("a.tif", samples := data(12, 16, bands, dtype=dtype), photometric=photometric, extrasamples=extras)
    there_and_back(nncodec, "a.tif", "b.tif")
    np.testing.assert_array_equal(tifffile.imread("b.tif"), samples, strict=True)
    assert [tags("b.tif").get(tag) for tag in (262, 338)] == [tags("a.tif").get(tag) for tag in (262, 338)]


def test_three_slices_that_tifffile_took_for_colours_stay_exact(nncodec):
    tifffile.imwrite("a.tif", samples := data(3, 32, 32, dtype="u1"), photometric="rgb", planarconfig="separate")
    there_and_back(nncodec, "a.tif", "b.tif")
    np.testing.assert_array_equal(tifffile.imread("b.tif"), samples, strict=True)


def test_a_map_keeps_its_classes_colours_and_mask(nncodec):
    classes, colours = data(20, 24, dtype=np.uint8), data(3, 256, top=65535)
    with tifffile.TiffWriter("a.tif") as file:
        file.write(classes, photometric="palette", colormap=colours, extratags=GEO, metadata=None)
        file.write(classes > 9, photometric="mask", subfiletype=4, metadata=None)
    for through in ("cpn", "hpca"):
        there_and_back(nncodec, "a.tif", f"{through}.tif", through=f"m.{through}")
        with tifffile.TiffFile(f"{through}.tif") as back:
            np.testing.assert_array_equal([page.asarray() for page in back.pages], [classes, classes > 9])
            np.testing.assert_array_equal(back.pages[0].colormap, colours)


@pytest.mark.parametrize("flags", ["", "--keep-metadata"])
@pytest.mark.parametrize(("shape", "axes"), [((2, 3, 12, 16), "CZYX"), ((3, 12, 16, 3), "TYXS"), ((12, 16), "YX")])
def test_ome_tiff_keeps_its_axes_and_sizes(nncodec, shape, axes, flags):
    metadata = {"axes": axes, "PhysicalSizeX": 0.13, "Name": "secret", "Description": "secret"}
    tifffile.imwrite("a.ome.tif", samples := data(*shape), metadata=metadata)
    there_and_back(nncodec, "a.ome.tif", "b.ome.tif", flags)
    np.testing.assert_array_equal(pillow_nncodec.decode("m.hpca"), samples, strict=True)
    with tifffile.TiffFile("b.ome.tif") as back:
        assert (back.series[0].kind, back.series[0].axes) == ("ome", axes)
        assert ('PhysicalSizeX="0.13"' in back.ome_metadata, "secret" in back.ome_metadata) == (True, bool(flags))
        np.testing.assert_array_equal(back.asarray(), samples, strict=True)


def test_ome_tiff_of_two_images(nncodec):
    with tifffile.TiffWriter("a.ome.tif") as file:
        file.write(data(2, 12, 16), metadata={"axes": "ZYX"})
        file.write(data(7, 9, dtype=np.uint8))
    there_and_back(nncodec, "a.ome.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as back:
        assert [(series.axes, series.shape) for series in back.series] == [("ZYX", (2, 12, 16)), ("YX", (7, 9))]


@pytest.mark.parametrize("flags", ["", "--keep-metadata"])
@pytest.mark.parametrize("layout", [{}, {"truncate": True, "byteorder": ">"}])
def test_imagej_stack_keeps_its_axes_and_calibration(nncodec, layout, flags):
    metadata = {"axes": "TCYX", "unit": "um", "finterval": 0.5, "Info": "secret", "Ranges": (0.0, 9.0, 1.0, 8.0)}
    tifffile.imwrite(
        "a.tif", samples := data(5, 2, 12, 16), imagej=True, resolution=(7.5, 7.5), metadata=metadata, **layout
    )
    there_and_back(nncodec, "a.tif", "b.tif", flags)
    with tifffile.TiffFile("b.tif") as back:
        found = back.imagej_metadata
        assert (back.series[0].axes, back.pages[0].resolution, "Info" in found) == ("TCYX", (7.5, 7.5), bool(flags))
        assert [found[name] for name in ("unit", "finterval", "Ranges")] == ["um", 0.5, metadata["Ranges"]]
        np.testing.assert_array_equal(back.asarray(), samples, strict=True)
    assert "ImageJ's description" in nncodec("convert m.hpca first.tif --drop frames").err
    np.testing.assert_array_equal(tifffile.imread("first.tif"), samples[0, 0])


def test_a_stack_becomes_an_animation_and_says_what_it_lacks(nncodec):
    tifffile.imwrite("a.tif", samples := data(5, 12, 16, dtype=np.uint8), imagej=True, metadata={"axes": "TYX"})
    assert "axes" in nncodec("convert a.tif a.png --check").err
    np.testing.assert_array_equal(imagecodecs.apng_decode(Path("a.png").read_bytes()), samples)
    assert "--drop frames" in nncodec("convert a.tif a.jpg").err


def test_the_picture_below_a_thumbnail(nncodec):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(data(6, 8, 3, dtype=np.uint8), subfiletype=1, subifds=1, metadata=None)
        file.write(samples := data(24, 32), metadata=None)
    assert "reduced copies" in nncodec("convert a.tif a.hpca --keep-metadata").err
    np.testing.assert_array_equal(pillow_nncodec.decode("a.hpca"), samples, strict=True)


@pytest.mark.parametrize(
    "layout",
    [
        {"data": data(9, 11, dtype=np.uint8), "photometric": "miniswhite"},
        {"data": data(9, 11) > 60, "photometric": "miniswhite"},
        {"data": np.sort(data(9, 11, 4, dtype=np.uint8)), "photometric": "rgb", "extrasamples": [1]},
        {"data": data(3, 9, 11), "photometric": "rgb", "planarconfig": "separate"},
        {"data": data(9, 11, 4), "photometric": "separated", "resolution": (40, 50), "resolutionunit": "centimeter"},
        {"data": data(9, 11, 3, dtype=np.uint8), "photometric": "cielab"},
        {"data": data(9, 11, dtype=np.uint8, top=16), "bitspersample": 4},
        {"data": data(9, 11, 3, top=4096), "photometric": "rgb", "bitspersample": 12},
        {"data": data(9, 11), "bigtiff": True, "byteorder": ">", "extratags": [(65100, "d", 2, (0.1, 2))]},
    ],
)
def test_tiff_layouts_come_back(nncodec, layout):
    tifffile.imwrite("a.tif", **layout)
    there_and_back(nncodec, "a.tif", "b.tif", "--keep-metadata --lossless")
    np.testing.assert_array_equal(tifffile.imread("b.tif"), layout["data"], strict=True)
    for tag in (258, 262, 338, 65100, *[282, 283, 296] * ("resolution" in layout)):
        assert tags("b.tif").get(tag) == tags("a.tif").get(tag)


def test_cielab_is_converted_where_it_must_be(nncodec):
    Image.new("RGB", (4, 4), (200, 40, 90)).convert("LAB").save("a.tif")
    assert "converted to sRGB" in nncodec("convert a.tif a.png").err
    assert Image.open("a.png").getpixel((0, 0)) == pytest.approx((200, 40, 90), abs=3)


def test_a_tiff_with_no_resolution_gains_none(nncodec):
    Image.new("L", (4, 4)).save("a.tif")
    assert there_and_back(nncodec, "a.tif", "b.tif") == ""
    assert pillow_nncodec.info("m.hpca").metadata == {}
    assert not tags("b.tif").keys() & {270, 282, 283, 296, 305}


def test_a_broken_chain_of_pages_is_refused(nncodec):
    tifffile.imwrite("a.tif", data(5, 40, 40), photometric="minisblack", metadata=None)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[: -166 * 2])
    assert nncodec("convert a.tif a.hpca").status == 1


@pytest.mark.parametrize("bands", [1, 3, 4])
@pytest.mark.parametrize("kind", ["avif", "jp2"])
def test_ten_bits_come_back(nncodec, kind, bands):
    samples = data(16, 24, bands, top=1023).squeeze()
    encode, decode = (
        getattr(imagecodecs, f"{'avif' if kind == 'avif' else 'jpeg2k'}_{job}") for job in ("encode", "decode")
    )
    Path(f"a.{kind}").write_bytes(encode(samples, bitspersample=10))
    Path("packet").write_bytes(b"<a>packet</a>")
    there_and_back(nncodec, f"a.{kind}", f"b.{kind}", "--keep-metadata")
    np.testing.assert_array_equal(pillow_nncodec.decode("m.hpca"), samples, strict=True)
    np.testing.assert_array_equal(decode(Path(f"b.{kind}").read_bytes()), samples, strict=True)
    assert nncodec(f"convert b.{kind} b.png --check").status == 0
    scale = 1 if bands == 1 else 65535 / 1023
    np.testing.assert_array_equal(imagecodecs.png_decode(Path("b.png").read_bytes()), np.round(samples * scale))
    assert nncodec("convert m.hpca c.avif --xmp packet --check").status == 0
    assert Image.open("c.avif").info["xmp"] == b"<a>packet</a>"


def test_netpbm_keeps_its_numbers(nncodec):
    samples = data(6, 5, top=3124)
    Path("a.pgm").write_bytes(file := b"P5\n# a note\n5 6\n4095\n" + samples.astype(">u2").tobytes())
    there_and_back(nncodec, "a.pgm", "b.pgm", "--keep-metadata")
    np.testing.assert_array_equal(pillow_nncodec.decode("m.hpca"), samples, strict=True)
    assert Path("b.pgm").read_bytes() == file
    Path("text.pgm").write_bytes(b"P2 2 1 15 15 # white\n 5")
    nncodec("convert text.pgm text.png")
    assert Image.open("text.png").tobytes() == bytes([255, 85])


@pytest.mark.parametrize(("zero", "scale", "dtype"), [(32768, 1, "u2"), (0, 1, "i2"), (10, 0.5, "f8")])
def test_fits_gives_its_physical_values(nncodec, zero, scale, dtype):
    stored = (data(6, 5, dtype=np.int16) - 60).astype(">i2")
    cards = {"SIMPLE": "T", "BITPIX": 16, "NAXIS": 2, "NAXIS1": 5, "NAXIS2": 6, "BZERO": zero, "BSCALE": scale}
    cards |= {"CRVAL1": 12.5, "GAIN": 2, "OBSERVER": "'secret'"}
    header = "".join(f"{name:8}= {value:>20}".ljust(80) for name, value in cards.items()) + "END"
    Path("a.fits").write_bytes(header.encode().ljust(2880) + stored.tobytes().ljust(2880, b"\0"))
    assert "FITS cards" in nncodec("convert a.fits a.hpca").err
    expected = (stored[::-1].astype(float) * scale + zero).astype(dtype)
    np.testing.assert_array_equal(pillow_nncodec.decode("a.hpca"), expected, strict=True)
    assert pillow_nncodec.info("a.hpca").metadata["properties"]["fits"].split() == b"CRVAL1 = 12.5 GAIN = 2".split()
    Path("b.fits").write_bytes(Path("a.fits").read_bytes() + b"XTENSION= 'IMAGE   '".ljust(2880))
    assert "extensions are not read" in nncodec("convert b.fits b.hpca").err


@pytest.mark.parametrize("through", ["m.hpca", "m.cpn", "m.tif"])
@pytest.mark.parametrize(
    ("array", "flags"),
    [
        (data(2, 3, 12, 16, dtype=np.float32), ""),
        (data(5, 12, 16, dtype=np.int64), "--image-axes 1,2"),
        (data(12, 2, 16, dtype=np.uint8), "--image-axes 0,2"),
        (data(2, 12, 16) > 60, ""),
        (data(12, 16) > 60, ""),
    ],
)
def test_arrays_of_any_rank_and_type(nncodec, array, flags, through):
    np.save("a.npy", array)
    there_and_back(nncodec, "a.npy", "b.npy", flags, through)
    np.testing.assert_array_equal(np.load("b.npy"), array, strict=True)
    assert np.load("b.npy").tobytes() == array.tobytes()


def test_a_stack_of_one_page_passes_the_check(nncodec):
    np.save("a.npy", array := data(1, 1, 12, 16))
    there_and_back(nncodec, "a.npy", "b.tif")
    np.testing.assert_array_equal(tifffile.imread("b.tif"), array, strict=True)


def test_bounds_by_band_and_nodata(nncodec):
    array = data(20, 24, 2, dtype=np.float32)
    array[:3] = -9999
    np.save("a.npy", array)
    assert nncodec("convert a.npy a.hpca --max-error 0.01,0.5 --nodata -9999 --check").status == 0
    errors = np.abs(pillow_nncodec.decode("a.hpca") - array)
    assert (errors[:3].max(), errors[..., 0].max() <= 0.01, 0.01 < errors[..., 1].max() <= 0.5) == (0, True, True)
    assert re.search(r"shape +20 x 24 x 2\n.*nodata +-9999", nncodec("info a.hpca").out, re.DOTALL)
    nncodec("convert a.hpca a.tif")
    assert float(tags("a.tif")[42113]) == -9999


@pytest.mark.parametrize("missing", [-9999, np.nan])
def test_the_reported_psnr_leaves_out_missing_samples(nncodec, missing):
    heights = data(40, 50, dtype=np.float32)
    heights[:20] = missing
    np.save("a.npy", heights)
    assert nncodec("convert a.npy a.hpca --psnr 40 --report report.json").status == 0
    (entry,) = json.loads(Path("report.json").read_text())
    assert 40 <= entry["error"]["psnr"] <= 40.25


def test_numbers_in_a_description_stay_only_as_calibration(nncodec):
    tifffile.imwrite("a.tif", data(8, 8), metadata={"GPS": [48.858, 2.294], "PatientID": 1234567, "spacing": 0.5})
    assert "free fields" in nncodec("convert a.tif a.hpca").err
    assert json.loads(pillow_nncodec.info("a.hpca").metadata["properties"]["shape"]) == {
        "shape": [8, 8],
        "spacing": 0.5,
    }


def test_combined_files_keep_their_own_nodata(nncodec):
    tifffile.imwrite("a.tif", data(8, 8), extratags=[(42113, "s", 0, "0")])
    tifffile.imwrite("b.tif", data(8, 8))
    for sources, values in ("a.tif b.tif", [0, None]), ("b.tif a.tif", [None, 0]), ("a.tif b.tif --nodata 7", [7, 7]):
        assert nncodec(f"convert {sources} --combine -o c.hpca -f --max-error 2 --check").status == 0
        assert nncodec("convert c.hpca d.cpn -f --keep-metadata --check").status == 0
        with Image.open("d.cpn") as pages:
            assert [page.info.get("nodata") for page in ImageSequence.Iterator(pages)] == values
    assert nncodec("convert a.tif c.tif --nodata 1,2").status == 2
