"""What survives `convert`, and what it refuses to lose."""

from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, GifImagePlugin, Image, ImageOps, ImageSequence, PngImagePlugin
from pillow_images import SRGB, load

import pillow_nncodec
from pillow_nncodec.measure.fidelity import image_psnr

# The same profile with the red and green primaries exchanged.
SWAPPED = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
DURATIONS = [30, 250, 80]


def deep(*shape, dtype=np.uint16):
    limits = np.iinfo(dtype)
    return np.random.default_rng(1).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def moving_square(background):
    frames = [Image.new("RGBA", (24, 16), background) for _ in DURATIONS]
    for number, frame in enumerate(frames):
        frame.paste((200, 31 * number, 7, 255), (6 * number, 2, 6 * number + 5, 9))
    return frames


@pytest.mark.parametrize("target", ["png", "tif", "webp --lossless", "jp2", "tga", "qoi", "ico"])
@pytest.mark.parametrize("kind", ["RGBA", "LA", "palette", "key"])
def test_transparency_of_any_kind_is_kept(nncodec, photo, kind, target):
    if kind in ("RGBA", "LA"):
        photo.putalpha(photo.getchannel("G"))
        photo.convert(kind).save("a.png")
    elif kind == "palette":
        photo.quantize(16).save("a.png", transparency=bytes(range(0, 256, 16)))
    else:
        photo.save("a.png", transparency=photo.getpixel((0, 0)))
    assert nncodec("convert a.png a.cpn").status == nncodec(f"convert a.cpn b.{target}").status == 0
    assert load(f"b.{target.split()[0]}").convert("RGBA").tobytes() == load("a.png").convert("RGBA").tobytes()


@pytest.mark.parametrize("target", ["jpg", "bmp", "gif", "ppm", "pdf"])
def test_transparency_is_dropped_only_when_asked(nncodec, target):
    Image.new("RGBA", (8, 8), (0, 0, 0, 51)).save("a.png")
    outcome = nncodec(f"convert a.png a.{target}")
    assert (outcome.status, Path(f"a.{target}").exists()) == (1, False)
    assert "--drop alpha" in outcome.err
    assert "put on white" in nncodec(f"convert a.png a.{target} --drop alpha").err
    assert target == "pdf" or load(f"a.{target}").convert("RGB").getpixel((4, 4)) == (204, 204, 204)


def test_opaque_alpha_is_no_loss(nncodec, photo):
    photo.convert("RGBA").save("a.png")
    assert nncodec("convert a.png a.bmp --quiet") == (0, "", "")
    assert load("a.bmp").tobytes() == photo.tobytes()


@pytest.mark.parametrize("target", ["gif", "png", "webp --lossless", "hpca --lossless"])
@pytest.mark.parametrize("background", [(9, 9, 9, 255), (0, 0, 0, 0)])
def test_animations_keep_frames_durations_and_loop(nncodec, target, background):
    frames = moving_square(background)
    frames[0].save("a.png", append_images=frames[1:], duration=DURATIONS, loop=3)
    assert nncodec("convert a.png a.cpn").status == nncodec(f"convert a.cpn b.{target}").status == 0
    back = load(f"b.{target.split()[0]}")
    assert back.info["loop"] == 3 - (target == "gif")
    for frame, original, duration in zip(ImageSequence.Iterator(back), frames, DURATIONS, strict=True):
        assert (image_psnr(original, frame), frame.info["duration"]) == (float("inf"), duration)


def test_gif_that_plays_once_still_does(nncodec):
    frames = moving_square("black")
    frames[0].save("a.gif", append_images=frames[1:], duration=DURATIONS)
    for target in ("webp", "gif"):
        nncodec(f"convert a.gif b.{target}")
    assert (load("b.webp").info["loop"], load("b.gif").info.get("loop")) == (1, None)


def test_gif_keeps_colours_that_fit_its_palette(nncodec):
    pixels = deep(15, 17, 4, dtype=np.uint8)
    pixels[:, :, 3] = 255
    pixels[0, :3, 3] = 0
    Image.fromarray(pixels).save("a.png")
    assert nncodec("convert a.png a.gif").err == ""
    assert image_psnr(load("a.png"), load("a.gif")) == float("inf")


def test_pages_of_different_sizes(nncodec, photo):
    photo.save("a.png")
    photo.convert("1").resize((9, 7)).save("b.png")
    assert nncodec("convert a.png b.png all.cpn --combine").status == nncodec("convert all.cpn all.tif").status == 0
    pages = [(page.mode, page.size) for page in ImageSequence.Iterator(load("all.tif"))]
    assert pages == [("RGB", photo.size), ("1", (9, 7))]
    for target in ("webp", "jpg", "npy"):
        assert "--drop frames" in nncodec(f"convert all.cpn all.{target}").err
    assert "first frame" in nncodec("convert all.cpn first.png --drop frames").err
    assert load("first.png").tobytes() == photo.tobytes()


@pytest.mark.parametrize("target", ["jpg -q 95", "png", "webp -q 95", "avif -q 95", "tif", "bmp"])
def test_picture_looks_the_same(nncodec, photo, target):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo.save("a.png", icc_profile=SWAPPED, exif=exif, dpi=(300, 300))
    assert nncodec("convert a.png a.cpn").status == nncodec(f"convert a.cpn b.{target}").status == 0
    back = load(f"b.{target.split()[0]}")
    expected = photo.transpose(Image.Transpose.ROTATE_270)
    if target == "bmp":
        expected = Image.merge("RGB", [expected.getchannel(band) for band in "GRB"])
    else:
        assert back.info["icc_profile"] == SWAPPED
    assert back.format in ("WEBP", "AVIF") or round(back.info["dpi"][0]) == 300
    assert image_psnr(expected, ImageOps.exif_transpose(back)) > 28


@pytest.mark.parametrize("source", ["jpg", "tif"])
@pytest.mark.parametrize("target", ["hpca", "jpg", "png", "webp"])
def test_position_is_kept_only_when_asked(nncodec, photo, source, target):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "my home"}
    photo.save(
        f"a.{source}", exif=exif.tobytes(), **({"xmp": b"my home", "comment": b"my home"} if source == "jpg" else {})
    )
    assert "--keep-metadata" in nncodec(f"convert a.{source} b.{target}").err
    assert not load(f"b.{target}").info.keys() & {"exif", "xmp", "comment"}
    nncodec(f"convert a.{source} c.{target} --keep-metadata")
    assert load(f"c.{target}").getexif().get_ifd(ExifTags.IFD.GPSInfo) == {ExifTags.GPS.GPSMapDatum: "my home"}


@pytest.mark.parametrize("layout", [{}, {"byteorder": ">"}, {"compression": "zlib", "predictor": True}])
@pytest.mark.parametrize("bands", [3, 4])
def test_sixteen_bit_colour_keeps_every_bit(nncodec, bands, layout):
    samples = deep(9, 13, bands)
    tifffile.imwrite("a.tif", samples, photometric="rgb", extrasamples=["unassalpha"] * (bands - 3), **layout)
    assert "Pillow has no mode" in nncodec("convert a.tif a.hpca --lossless").err
    np.testing.assert_array_equal(pillow_nncodec.decode(Path("a.hpca").read_bytes()), samples)
    assert nncodec("convert a.hpca b.png").status == nncodec("convert b.png b.tif").status == 0
    np.testing.assert_array_equal(load("b.png"), samples >> 8)
    np.testing.assert_array_equal(tifffile.imread("b.tif"), samples)


def test_sixteen_bit_grey_with_alpha_or_a_transparent_colour(nncodec):
    samples = deep(5, 4, 3)
    Path("alpha.png").write_bytes(imagecodecs.png_encode(samples[:, :, :2].copy()))
    Image.fromarray(samples[:, :, 0]).save("key.png", transparency=int(samples[0, 0, 0]))
    nncodec("convert alpha.png key.png --to npy -j 1")
    np.testing.assert_array_equal(np.load("alpha.npy"), samples[:, :, :2])
    assert np.flatnonzero(np.load("key.npy")[:, :, 1] != 65535).tolist() == [0]


@pytest.mark.parametrize("source", ["planar.tif", "pages.tif", "a.ppm", "a.sgi", "grey.png", "colour.png"])
def test_depth_is_dropped_only_when_asked(nncodec, source):
    samples = np.full((8, 8, 3), 100 * 257, np.uint16)
    tifffile.imwrite("planar.tif", samples.transpose(2, 0, 1), photometric="rgb", planarconfig=2, compression="zlib")
    with tifffile.TiffWriter("pages.tif") as pages:
        pages.write(np.full((8, 8, 3), 100, np.uint8), photometric="rgb")
        pages.write(samples, photometric="rgb")
    Path("a.ppm").write_bytes(b"P6 8 8 65535\n" + samples.tobytes())
    Image.new("L", (8, 8), 100).save("a.sgi", bpc=2)
    Image.fromarray(samples[:, :, 0]).save("grey.png")
    Path("colour.png").write_bytes(imagecodecs.png_encode(samples))
    assert "--drop depth" in nncodec(f"convert {source} b.webp --lossless").err
    assert "reduced to 8 bits" in nncodec(f"convert {source} b.webp --lossless --drop depth").err
    assert load("b.webp").convert("RGB").getpixel((3, 3)) == (100, 100, 100)


def test_a_band_that_is_no_alpha_stays_one(nncodec):
    tifffile.imwrite("a.tif", samples := deep(4, 4, 4, dtype=np.uint8), photometric="rgb", extrasamples=["unspecified"])
    assert nncodec("convert a.tif a.hpca").status == nncodec("convert a.hpca b.tif").status == 0
    with tifffile.TiffFile("b.tif") as back:
        assert (back.pages[0].photometric, back.pages[0].extrasamples) == (2, (0,))
        np.testing.assert_array_equal(back.asarray(), samples)
    assert nncodec("convert a.hpca b.png").status == 1
    assert "extra bands" in nncodec("convert a.hpca b.png --drop alpha").err
    np.testing.assert_array_equal(load("b.png"), samples[:, :, :3])


@pytest.mark.parametrize(
    "array", [deep(6, 5, 12), deep(6, 5, 1), deep(6, 5, dtype=np.int16), deep(6, 5, 3, dtype=np.uint8)]
)
def test_arrays_come_back_as_they_were(nncodec, array):
    np.save("a.npy", array)
    for step in ("a.npy a.hpca --lossless", "a.hpca b.npy", "a.hpca b.tif"):
        assert nncodec(f"convert {step}").status == 0
    np.testing.assert_array_equal(np.load("b.npy"), array, strict=True)
    np.testing.assert_array_equal(tifffile.imread("b.tif"), array)


@pytest.mark.parametrize(
    ("array", "target", "cause"),
    [
        (deep(6, 5, 12), "png", "12 bands of uint16"),
        (np.full((4, 4), 0.5), "png", "float64"),
        (np.full((4, 4), -1, np.int16), "png", "--drop depth"),
        (np.zeros(7, np.uint8), "cpn", "shape (7,)"),
        (np.array([[{}]]), "cpn", "allow_pickle"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(nncodec, array, target, cause):
    np.save("a.npy", array)
    outcome = nncodec(f"convert a.npy a.{target}")
    assert outcome.status == 1
    assert cause in outcome.err


def test_no_option_is_lost_on_an_array(nncodec, photo):
    np.save("a.npy", np.asarray(photo))
    np.save("deep.npy", deep(6, 5, 3))
    assert nncodec("convert a.npy a.hpca --preview").status == nncodec("convert a.npy a.cpn --duration 5").status == 0
    with Image.open("a.hpca") as previewed, Image.open("a.cpn") as timed:
        assert previewed.draft(None, (1, 1))
        assert timed.info["duration"] == 5
    assert "preview" in nncodec("convert deep.npy deep.hpca --preview").err
    assert nncodec("convert a.npy b.cpn --preview").status == 2


def test_nothing_is_lost_unasked(nncodec):
    Image.fromarray(deep(140, 140, 3, dtype=np.uint8)).save("many.png")
    Image.fromarray(deep(140, 140, 1)[:, :, 0]).save("deep.png")
    np.save("array.npy", deep(140, 140, 3, dtype=np.uint8))
    for names in ("many.png a.cpn", "deep.png a.hpca", "array.npy b.hpca", "array.npy array.npy c.hpca --combine"):
        assert nncodec(f"convert {names}").err == ""
    for name in ("a.cpn", "a.hpca", "b.hpca", "c.hpca"):
        with Image.open(name) as image:
            assert image.info["lossless"]


def test_deep_tiff_with_white_at_zero_keeps_its_numbers_and_says_so(nncodec):
    tifffile.imwrite("a.tif", samples := deep(5, 6), photometric="miniswhite")
    assert "zero means white" in nncodec("convert a.tif a.npy").err
    np.testing.assert_array_equal(np.load("a.npy"), samples)


def test_an_animated_avif_cannot_be_lossless(nncodec):
    first, *others = moving_square("white")
    first.save("a.png", append_images=others)
    outcome = nncodec("convert a.png a.avif --lossless")
    assert (outcome.status, "animated AVIF" in outcome.err, Path("a.avif").exists()) == (1, True, False)


@pytest.mark.parametrize("colour", [(0, 0, 0, 255), (0, 0, 1, 255), (255, 255, 255, 255)])
def test_an_opaque_edge_stays_in_a_transparent_gif(nncodec, colour):
    frames = moving_square((0, 0, 0, 0))
    for frame in frames:
        frame.paste(colour, (0, 12, 24, 16))
    frames[0].save("a.cpn", append_images=frames[1:], duration=DURATIONS)
    assert nncodec("convert a.cpn a.gif --check").status == 0
    with Image.open("a.gif") as gif:
        assert [frame.convert("RGBA").getpixel((23, 15)) for frame in ImageSequence.Iterator(gif)] == [colour] * 3


@pytest.mark.parametrize("target", ["gif --duration 5", "webp --duration 0.1", "avif --duration 0.1"])
def test_an_animation_may_be_too_short_for_a_second_frame(nncodec, target):
    first, *others = moving_square("white")
    first.save("a.png", append_images=others)
    assert nncodec(f"convert a.png b.{target}").status == 0
    assert load(f"b.{target.split()[0]}").size == first.size


@pytest.mark.parametrize(("source", "what"), [("a.hpca", "alpha"), ("a.png", "alpha"), ("a.tif", "depth")])
def test_dropping_alpha_or_depth_loses_nothing_else(nncodec, photo, source, what):
    tifffile.imwrite("a.tif", np.asarray(photo) * np.uint16(257))
    photo.quantize(200).save("a.png", transparency=0)
    photo.putalpha(photo.getchannel("G"))
    photo.save("a.hpca", lossless=True)
    assert nncodec(f"convert {source} b.hpca --drop {what}").status == 0
    assert load("b.hpca").info["lossless"]


@pytest.mark.parametrize("flags", ["", "--keep-metadata --drop metadata"])
def test_an_orientation_in_xmp_alone_turns_a_gif(nncodec, photo, flags):
    photo.save("a.jpg", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    assert nncodec(f"convert a.jpg a.gif {flags}").status == 0
    assert load("a.gif").size == photo.size[::-1]


def test_an_upright_tiff_overrides_a_stale_xmp(nncodec, photo):
    photo.save("a.tif", tiffinfo={274: 1, 700: b'<rdf:Description tiff:Orientation="6"/>'})
    for flags in "", "--keep-metadata":
        assert nncodec(f"convert a.tif a.hpca -f {flags}").status == 0
        assert ImageOps.exif_transpose(load("a.hpca")).size == photo.size


def png_with(name, kind, payload):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(kind, payload)
    Image.new("RGB", (8, 8), (100, 100, 100)).save(name, pnginfo=chunks)


def test_combined_frames_of_two_colour_spaces_look_as_before(nncodec):
    png_with("linear.png", b"gAMA", (100_000).to_bytes(4))
    Image.new("RGB", (8, 8), (101, 101, 101)).save("plain.png")
    assert nncodec("convert linear.png plain.png --combine -o both.png").status == 0
    with Image.open("both.png") as both:
        assert "gamma" not in both.info
        assert [frame.getpixel((0, 0))[0] for frame in ImageSequence.Iterator(both)] == [168, 101]


def test_a_given_profile_or_exif_replaces_what_it_must(nncodec, photo):
    png_with("hdr.png", b"cICP", bytes([9, 16, 0, 1]))
    Path("profile").write_bytes(SRGB)
    assert nncodec("convert hdr.png a.cpn --icc-profile profile").status == 0
    assert "cicp" not in load("a.cpn").info
    photo.save("turned.jpg", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    Path("exif").write_bytes(Image.Exif().tobytes())
    assert "replaced the orientation" in nncodec("convert turned.jpg b.cpn --exif exif").err


def test_very_long_frames(nncodec):
    first, *others = moving_square("white")
    first.save("a.cpn", append_images=others, duration=[70_001, 700_000, 10])
    assert "GIF holds up to 655 s" in nncodec("convert a.cpn a.gif").err
    assert nncodec("convert a.cpn a.png --check").status == 0
    assert load("a.png").info["duration"] == pytest.approx(70_001, abs=1)


def test_an_opaque_sprite_leaves_no_trail_in_a_transparent_gif(nncodec):
    canvas, sprite = Image.new("P", (8, 8), 0), Image.new("P", (2, 2), 1)
    canvas.putpalette([255, 0, 0, 0, 0, 255])
    blocks = GifImagePlugin.getheader(canvas, info={"optimize": False, "loop": 0})[0]
    blocks += GifImagePlugin.getdata(canvas, transparency=0, duration=50)
    for corner in (0, 0), (4, 4):
        blocks += GifImagePlugin.getdata(sprite, corner, disposal=2, duration=50)
    Path("a.gif").write_bytes(b"".join(blocks) + b";")
    assert nncodec("convert a.gif a.cpn").status == 0
    assert pillow_nncodec.decode("a.cpn", frame=2)[[0, 4], [0, 4], 3].tolist() == [0, 255]
