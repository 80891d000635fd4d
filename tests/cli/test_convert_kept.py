"""What a picture's look does not show, and a conversion must still keep or name."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from pillow_images import noise, saved

import pillow_nncodec
from pillow_nncodec.plugin import conversion


@pytest.mark.parametrize("back", ["png", "gif", "bmp", "tif", "cpn"])
def test_a_masks_indices_survive_hpca(nncodec, back):
    mask = Image.frombytes("P", (4, 2), bytes([0, 9, 9, 200, 7, 7, 0, 0]))
    mask.putpalette([0, 0, 0] * 8 + [255, 0, 0] * 248)
    mask.save("a.png")
    assert nncodec("convert a.png m.hpca --check --quiet") == (0, "", "")
    assert nncodec(f"convert m.hpca b.{back} --check --quiet --keep-metadata") == (0, "", "")
    with Image.open(f"b.{back}") as result:
        assert (result.tobytes(), result.getpalette()) == (mask.tobytes(), mask.getpalette())


def test_lost_indices_are_named_or_fail_the_check(nncodec, monkeypatch):
    noise("P").save("a.png")
    assert "not its indices" in nncodec("convert a.png a.webp --lossless").err
    assert "not its indices" in nncodec("convert a.png a.hpca --quality 100").err
    monkeypatch.setattr(conversion, "palette_properties", lambda *_: {})
    assert "palette indices differ" in nncodec("convert a.png b.hpca --check").err


@pytest.mark.parametrize("mode", ["LAB", "YCbCr", "HSV"])
def test_other_colour_spaces_keep_their_samples_or_are_converted(nncodec, mode):
    noise(mode).save("a.cpn")
    assert nncodec("convert a.cpn b.hpca --check --quiet --drop metadata") == (0, "", "")
    assert Image.open("b.hpca").as_saved().tobytes() == noise(mode).tobytes()
    assert "converted to sRGB" in nncodec("convert b.hpca c.png").err
    assert Image.open("c.png").tobytes() == noise(mode).convert("RGB").tobytes()
    assert ("converted to sRGB" in nncodec("convert b.hpca d.tif").err) == (mode == "HSV")


def test_a_transparent_gif_passes_its_check(nncodec):
    noise("P").save("a.gif", transparency=7)
    assert nncodec("convert a.gif b.gif --check").status == 0


def test_a_tiff_with_a_palette_and_alpha(nncodec):
    (image := noise("PA")).save("a.tif")
    assert nncodec("convert a.tif a.cpn --check").status == nncodec("convert a.cpn b.tif --check").status == 0
    assert Image.open("a.cpn").tobytes() == image.tobytes()
    assert Image.open("b.tif").tobytes() == image.convert("RGBA").tobytes()
    image.save("map.tif", tiffinfo={33550: (1.0, 1.0, 0.0)})
    assert nncodec("convert map.tif map.hpca").status == nncodec("convert map.hpca c.tif --check").status == 0
    with tifffile.TiffFile("map.tif") as before, tifffile.TiffFile("c.tif") as after:
        assert (after.pages[0].photometric, after.asarray().tobytes()) == (3, image.tobytes())
        assert np.array_equal(after.pages[0].colormap, before.pages[0].colormap)


def test_a_lab_profile_does_not_follow_the_colours_into_rgb(nncodec, photo):
    photo.convert("LAB").save("a.tif")
    assert nncodec("convert a.tif a.cpn").status == 0
    assert "icc_profile" in pillow_nncodec.info("a.cpn").metadata
    assert Image.open("a.cpn").info == {"lossless": True}
    assert "damaged" not in nncodec("convert a.cpn a.png").err


def test_files_beside_a_source_are_named(nncodec, photo):
    photo.save("a.tif")
    for name in ("a.tfw", "a.tif.aux.xml", "b.xmp"):
        Path(name).touch()
    said = nncodec("convert a.tif a.cpn").err
    assert [name in said for name in ("a.tfw", "a.tif.aux.xml", "b.xmp")] == [True, True, False]


def test_a_lab_photoshop_file_keeps_its_samples(nncodec):
    planes = np.random.default_rng(0).bytes(3 * 20)
    Path("a.psd").write_bytes(struct.pack(">4sH6xHIIHH12xH", b"8BPS", 1, 3, 4, 5, 8, 9, 0) + planes)
    assert nncodec("convert a.psd a.cpn --check").status == 0
    with Image.open("a.psd") as source:
        assert Image.open("a.cpn").as_saved().tobytes() == source.tobytes()


def test_recoding_a_lossy_animation_loses_nothing_more(nncodec, photo):
    photo.save("a.hpca", append_images=[photo.rotate(5)], duration=50, quality=40)
    assert nncodec("convert a.hpca b.hpca --duration 80 --check").status == 0
    assert np.array_equal(pillow_nncodec.decode("b.hpca", frame=1), pillow_nncodec.decode("a.hpca", frame=1))
    assert pillow_nncodec.info("b.hpca").metadata["duration"] == 80


def test_kmax_reaches_webp(nncodec, photo):
    marked = photo.copy()
    marked.putpixel((3, 3), (0, 255, 0))
    photo.save("a.cpn", append_images=[marked, photo], duration=50)
    assert nncodec("convert a.cpn a.webp --lossless").status == 0
    assert nncodec("convert a.cpn b.webp --lossless --kmax 1 --check").status == 0
    assert Path("b.webp").stat().st_size > 2 * Path("a.webp").stat().st_size


def run_coded_sgi(image):
    rows = [bytes([0x80 | image.width]) + row.tobytes() + b"\0" for row in np.asarray(image)]
    starts = [512 + 8 * len(rows) + number * len(rows[0]) for number in range(len(rows))]
    header = struct.pack(">HBB4H", 474, 1, 1, 2, *image.size, 1).ljust(512, b"\0")
    return header + struct.pack(f">{2 * len(rows)}I", *starts, *map(len, rows)) + b"".join(rows)


@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        *(("TGA", mode, {"rle": rle}) for mode in ("P", "RGBA") for rle in (False, True)),
        *(("PCX", mode, {}) for mode in ("1", "P", "RGB")),
        *((format, "RGB", {}) for format in ("QOI", "SGI", "ICO", "DDS")),
        ("DDS", "RGBA", {"pixel_format": "DXT5"}),
        ("SGI", "L", None),
        ("PPM", "1", {}),
    ],
)
def test_bytes_after_a_simple_format_are_an_item(nncodec, format, mode, options):
    image, name = noise(mode, (24, 24)), f"a.{format.lower()}"
    file = run_coded_sgi(image) if options is None else saved(image, format, **options)
    Path(name).write_bytes(file)
    assert nncodec(f"convert {name} a.cpn --quiet --keep-metadata").status == 0
    assert "trailer" not in pillow_nncodec.info("a.cpn").metadata.get("properties", {})
    Path(name).write_bytes(file + b"secret")
    assert "bytes after the file's end" in nncodec(f"convert {name} b.cpn").err
    assert nncodec(f"convert {name} c.cpn --keep-metadata").status == 0
    with Image.open("c.cpn") as result:
        assert result.info["properties"]["trailer"] == (file[-26:] if format == "TGA" else b"") + b"secret"
        assert result.convert("RGBA").tobytes() == Image.open(io.BytesIO(file)).convert("RGBA").tobytes()


def test_a_cube_map_is_not_cut_to_one_face_unasked(nncodec):
    file = bytearray(saved(noise("RGB", (4, 4)), "DDS"))
    file[112:116] = struct.pack("<I", 0xFE00)
    Path("a.dds").write_bytes(file + 5 * file[128:])
    assert "--drop frames" in nncodec("convert a.dds a.cpn").err
    assert nncodec("convert a.dds a.cpn --drop frames").status == 0
