"""Each item of a source is carried, converted or named, and nothing personal is carried unasked."""

import io
import json
import shutil
import struct
import subprocess
import zlib
from dataclasses import replace
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, ImageSequence
from pillow_images import SRGB, load, opened, saved

import pillow_nncodec
from conformance.generator.files import build
from conformance.generator.plain import PAGE, noise
from pillow_nncodec.foreign import jpeg, png
from pillow_nncodec.foreign.ifd import EMPTY, RATIONAL, Field, Structure
from pillow_nncodec.measure.fidelity import image_psnr

DATE = "2001:02:03 04:05:06"
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="secret label" xmp:CreateDate="2001-02-03"/>
</rdf:RDF></x:xmpmeta>"""
IPTC = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0\0\0\0\x13" + b"\x1c\x02\x78\0\x0esecret caption\0"
TARGETS = ["jpg", "png", "webp", "avif", "tif"]


def exiftool(name):
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")
    return json.loads(subprocess.check_output(["exiftool", "-j", "-n", name]))[0]


def write_png(name, image, *chunks, trailer=b""):
    found = png.chunks_of(image if isinstance(image, bytes) else saved(image, "PNG"))[0]
    Path(name).write_bytes(png.file_of([found[0], *chunks, *found[1:]]) + trailer)


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def camera_exif(orientation=6):
    exif = Image.Exif()
    exif.update({274: orientation, 315: "secret artist", 34853: {1: "N", 2: (51.0, 30.0, 0.0), 18: "secret datum"}})
    exif[34665] = {0x9003: DATE, 0xA431: "secret serial"}
    return exif.tobytes()


def there_and_back(nncodec, source, back, flags=""):
    outcomes = nncodec(f"convert {source} m.cpn -f --check {flags}"), nncodec(f"convert m.cpn {back} --check {flags}")
    assert [outcome.status for outcome in outcomes] == [0, 0], outcomes
    return outcomes[0].err + outcomes[1].err


@pytest.fixture
def secrets(nncodec, photo):
    """Files that hold the word in every place that their format has."""
    blocks = {"exif": camera_exif(), "xmp": XMP}
    extra = segment(0xED, IPTC) + segment(0xE9, b"secret segment")
    Path("a.jpg").write_bytes(saved(photo, "JPEG", **blocks, comment=b"secret", extra=extra) + b"secret trailer")
    texts = (b"tEXt", b"Author\0secret"), (b"iTXt", b"Title\0\0\0de\0Titel\0secret"), (b"prVt", b"secret")
    write_png("a.png", saved(photo, "PNG", exif=camera_exif()), *texts, trailer=b"secret")
    webp = saved(photo, "WEBP", **blocks)[8:] + b"ABCD\6\0\0\0secret"
    Path("a.webp").write_bytes(b"RIFF" + struct.pack("<I", len(webp)) + webp + b"secret")
    Path("a.gif").write_bytes(saved(photo, "GIF", comment=b"secret")[:-1] + b"!\xff\x0bsecret 1234\0;secret")
    Path("a.avif").write_bytes(saved(photo, "AVIF", **blocks) + b"\0\0\0\x0eabcdsecret")
    tags = Image.Exif()
    tags.load(camera_exif())
    tags.update({700: XMP, 65100: "secret tag"})
    photo.save("a.tif", exif=tags.tobytes())


@pytest.mark.parametrize("kind", [*TARGETS, "gif"])
def test_everything_comes_back_when_asked_and_nothing_personal_otherwise(nncodec, secrets, kind):
    assert there_and_back(nncodec, f"a.{kind}", f"b.{kind}", "--keep-metadata") == ""
    assert Path(f"b.{kind}").read_bytes().count(b"secret") == Path(f"a.{kind}").read_bytes().count(b"secret") >= 3
    for source, target in (
        (f"a.{kind}", f"c.{kind}"),
        (f"a.{kind}", "c.hpca"),
        ("m.cpn --drop metadata", "d.hpca"),
        ("m.cpn", "d.tif"),
    ):
        assert "--keep-metadata" in nncodec(f"convert {source} {target}").err
        stored = repr(pillow_nncodec.info(target).metadata) if "hpca" in target else repr(Path(target).read_bytes())
        assert "secret" not in stored
        assert kind == "gif" or DATE in stored


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", ["jpg", "webp", "tif"])
def test_another_reader_finds_the_tags_in_any_format(nncodec, secrets, source, target):
    said = there_and_back(nncodec, f"a.{source}", f"b.{target}", "--keep-metadata --drop metadata")
    tags = exiftool(f"b.{target}")
    found = [tags.get(name) for name in ("Artist", "GPSLatitude", "SerialNumber", "Label", "Orientation", "Warning")]
    assert found[:5] == ["secret artist", 51.5, "secret serial", "secret label", 6], found
    if source == "jpg":
        assert (
            (tags.get("Caption-Abstract") == "secret caption")
            == ("IPTC" not in said)
            == (target not in ("webp", "avif"))
        )
        assert "secret" in (tags.get("Comment"), tags.get("XPComment"))


@pytest.mark.parametrize(
    "layout",
    [{}, {"bigtiff": True, "byteorder": ">"}, {"tile": (16, 16)}, {"ome": True}, {"imagej": True, "truncate": True}],
)
def test_bytes_after_a_tiff_are_an_item(nncodec, layout):
    samples = np.random.default_rng(3).integers(0, 256, (5, 17, 19), np.uint8)
    tifffile.imwrite("plain.tif", samples, **layout)
    assert "after the file's end" not in nncodec("convert plain.tif plain.cpn").err
    Path("a.tif").write_bytes(Path("plain.tif").read_bytes() + b"secret")
    assert "after the file's end" in nncodec("convert a.tif a.cpn").err
    assert "after the file's end" in nncodec("convert a.tif c.tif").err
    assert b"secret" not in Path("c.tif").read_bytes()
    there_and_back(nncodec, "a.tif", "b.tif", "--keep-metadata")
    assert Path("b.tif").read_bytes().endswith(b"secret")
    np.testing.assert_array_equal(tifffile.imread("b.tif"), samples)


def test_a_cloud_optimised_geotiff_has_no_trailer(nncodec):
    rasterio = pytest.importorskip("rasterio")
    layout = {"width": 9, "height": 7, "count": 1, "dtype": "uint8", "transform": rasterio.Affine.scale(2, -2)}
    with rasterio.open("a.tif", "w", driver="COG", **layout) as file:
        file.write(np.arange(63, dtype=np.uint8).reshape(1, 7, 9))
    assert nncodec("convert a.tif a.cpn").err == ""


def test_an_exif_thumbnail_is_carried_or_named(nncodec, photo):
    thumbnail = saved(photo.reduce(4), "JPEG")
    first = struct.pack("<HHHIII", 1, 274, 3, 1, 6, 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(thumbnail), 0)
    photo.save("a.jpg", exif=b"Exif\0\0" + EMPTY[:8] + first + second + thumbnail)
    assert "EXIF thumbnail" in nncodec("convert a.jpg a.cpn").err
    assert there_and_back(nncodec, "a.jpg", "b.jpg", "--keep-metadata") == ""
    assert exiftool("b.jpg")["ThumbnailLength"] == len(thumbnail)
    outcome = nncodec("convert m.cpn b.tif --keep-metadata")
    assert (outcome.status, "EXIF thumbnail" in outcome.err) == (1, True)
    assert "EXIF thumbnail" in nncodec("convert m.cpn b.tif --keep-metadata --drop metadata").err


def test_directories_at_the_end_of_a_tiff_are_read(nncodec, photo):
    camera = {34665: {0x9003: Field.text(DATE.encode())}, 34853: {2: Field.of(RATIONAL, 51, 30, 0)}}
    Path("a.tif").write_bytes(Structure(saved(photo, "TIFF", description="x" * 500)).edited([camera]))
    assert there_and_back(nncodec, "a.tif", "b.tif", "--keep-metadata") == ""
    assert [exiftool("b.tif").get(name) for name in ("DateTimeOriginal", "GPSLatitude")] == [DATE, 51.5]


def test_the_tags_of_a_reduced_copy_are_named(nncodec, photo):
    with tifffile.TiffWriter("a.tif") as writer:
        writer.write(np.asarray(photo))
        writer.write(np.asarray(photo.reduce(4)), subfiletype=1, description="a caption", metadata=None)
    outcome = nncodec("convert a.tif a.cpn --keep-metadata")
    assert (outcome.status, "tags of a reduced copy" in outcome.err) == (1, True)


def test_a_thumbnail_s_caption_that_the_picture_replaces_is_named(nncodec):
    with tifffile.TiffWriter("a.tif") as writer:
        writer.write(np.zeros((4, 4), np.uint8), subifds=1, subfiletype=1, description="one", metadata=None)
        writer.write(np.ones((16, 16), np.uint16), description="another", metadata=None)
    assert "tags of a reduced copy" in nncodec("convert a.tif a.cpn --keep-metadata").err


@pytest.mark.parametrize(("note", "breaks"), [(b"SONY DSC \0\0\0", True), (b"FUJIFILM\x0c\0\0\0", False)])
def test_a_maker_note_that_a_tiff_would_break_is_named(nncodec, photo, note, breaks):
    photo.save("a.png", exif=Structure(EMPTY).edited([{34665: {37500: Field(7, note)}}]))
    assert nncodec("convert a.png a.tif --keep-metadata").status == breaks
    assert ("maker note" in nncodec("convert a.png b.tif --keep-metadata --drop metadata --check").err) == breaks
    assert ("maker note" in nncodec("convert b.tif b.cpn --keep-metadata").err) == breaks
    assert note in Path("b.tif").read_bytes()


def test_iptc_in_a_png_is_read_back(nncodec, secrets):
    nncodec("convert a.jpg b.png --keep-metadata --drop metadata")
    assert there_and_back(nncodec, "b.png", "c.jpg", "--keep-metadata") == ""
    assert exiftool("c.jpg")["Caption-Abstract"] == "secret caption"


def test_calibration_and_dates_are_kept_wherever_they_are_stated(nncodec, photo):
    tags = Image.Exif()
    tags.update({282: 300, 283: 150, 296: 2})
    packet = XMP.replace(b"xmp:CreateDate", b"exif:DateTimeDigitized")
    write_png("a.png", saved(photo, "PNG", exif=tags), (b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + packet))
    nncodec("convert a.png a.cpn")
    assert (load("a.cpn").info["dpi"], b"2001-02-03" in load("a.cpn").info["xmp"]) == ((300, 150), True)
    bands = '<GDALMetadata><Item name="wavelength" sample="0">450</Item></GDALMetadata>'
    tifffile.imwrite("a.tif", np.asarray(photo), extratags=[(42112, "s", 0, bands)])
    there_and_back(nncodec, "a.tif", "b.tif")
    assert bands.encode() in Path("b.tif").read_bytes()


def test_what_the_target_cannot_hold_is_refused_or_named(nncodec, secrets):
    outcome = nncodec("convert a.png b.jpg --keep-metadata")
    assert (outcome.status, "PNG chunk prVt" in outcome.err, Path("b.jpg").exists()) == (1, True, False)
    assert "PNG chunk prVt" in nncodec("convert a.png b.jpg --keep-metadata --drop metadata --report r.json").err
    assert "PNG chunk prVt" in json.loads(Path("r.json").read_text())[0]["left_out"]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("target", ["avif --lossless", "bmp", "npy"])
def test_every_orientation_looks_the_same(nncodec, photo, orientation, target):
    photo.save("a.png", exif=camera_exif(orientation))
    assert nncodec(f"convert a.png b.{target} --check").status == 0
    back = np.load("b.npy") if target == "npy" else ImageOps.exif_transpose(load(f"b.{target.split()[0]}"))
    np.testing.assert_array_equal(back, ImageOps.exif_transpose(load("a.png")))


def test_colour_tags_come_back(nncodec, photo):
    chunks = [(b"cICP", bytes([9, 16, 0, 1])), (b"gAMA", (100000).to_bytes(4)), (b"cHRM", bytes(range(32)))]
    chunks += [(b"pHYs", struct.pack(">IIB", 4, 1, 0)), (b"cLLI", bytes(8))]
    write_png("a.png", photo, *chunks)
    assert there_and_back(nncodec, "a.png", "b.png") == ""
    assert set(chunks) <= set(png.chunks_of(Path("b.png").read_bytes())[0])
    assert nncodec("convert m.cpn b.avif").status == nncodec("convert b.avif c.png").status == 0
    assert {chunks[0], chunks[3]} <= set(png.chunks_of(Path("c.png").read_bytes())[0])
    assert [exiftool("b.avif")[name] for name in ("ColorPrimaries", "TransferCharacteristics")] == [9, 16]


@pytest.mark.parametrize("target", ["jpg", "webp --lossless", "tif", "bmp"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("chunk", [(b"gAMA", (100000).to_bytes(4)), (b"cICP", bytes([1, 8, 0, 1]))])
def test_linear_light_looks_the_same_where_it_has_no_tag(nncodec, chunk, mode, target):
    write_png("a.png", Image.new(mode, (8, 8), "#373737"), chunk)
    assert nncodec(f"convert a.png b.{target} --keep-metadata").status == 0
    back = load(f"b.{target.split()[0]}")
    if profile := back.info.get("icc_profile"):
        back = ImageCms.profileToProfile(back, io.BytesIO(profile), io.BytesIO(SRGB), outputMode="RGB")
    assert back.convert("RGB").getpixel((4, 4)) == pytest.approx((128, 128, 128), abs=1)


def test_a_jpeg_keeps_its_resolution_and_a_profile_of_several_segments(nncodec, photo):
    photo.save("a.jpg", icc_profile=(profile := SRGB + bytes(100_000)), dpi=(300, 150))
    assert there_and_back(nncodec, "a.jpg", "b.jpg") == ""
    assert (load("b.jpg").info["icc_profile"], load("b.jpg").info["dpi"]) == (profile, (300, 150))


def test_chunks_that_depend_on_the_palette_follow_the_picture(nncodec, photo):
    image = photo.quantize(16)
    found = png.chunks_of(saved(image, "PNG"))[0]
    chunks = [(b"sRGB", b"\1"), (b"sBIT", b"\5\6\5"), found[1], (b"bKGD", b"\3"), (b"hIST", bytes(range(32)))]
    Path("a.png").write_bytes(png.file_of([found[0], *chunks, *found[2:]]))
    assert there_and_back(nncodec, "a.png", "b.png", "--keep-metadata") == ""
    assert png.chunks_of(Path("b.png").read_bytes())[0][1:6] == chunks
    assert nncodec("convert a.png a.hpca -q 20").status == nncodec("convert a.hpca rgb.png").status == 0
    assert (b"bKGD", struct.pack(">3H", *image.getpalette()[9:12])) in png.chunks_of(Path("rgb.png").read_bytes())[0]


def test_a_large_profile_is_read_back(nncodec, photo):
    Path("profile").write_bytes(profile := SRGB + bytes(2_000_000))
    photo.save("a.bmp")
    assert nncodec("convert a.bmp a.png --icc-profile profile").status == nncodec("convert a.png a.cpn").status == 0
    assert load("a.cpn").info["icc_profile"] == profile


def with_second_image(photo, attributes, second):
    """Pillow's MPO, with another type and content for its second image."""
    data = saved(photo, "MPO", save_all=True, append_images=[photo])
    entry = opened(data).mpinfo[0xB002][1]
    old = struct.pack("<III", 0, entry["Size"], entry["DataOffset"])
    return (
        data[: -entry["Size"]].replace(old, struct.pack("<III", attributes, len(second), entry["DataOffset"])) + second
    )


def test_a_gain_map_comes_back_and_a_preview_is_no_frame(nncodec, photo):
    packet = b'<rdf:Description hdrgm:Version="1.0" hdrgm:GainMapMax="2.5" dc:creator="secret"/>'
    gain_map = saved(photo.convert("L").reduce(2), "JPEG", xmp=packet)
    Path("hdr.jpg").write_bytes(with_second_image(photo, 0, gain_map))
    assert "notes in the gain map" in there_and_back(nncodec, "hdr.jpg", "b.jpg")
    assert "notes in the gain map" not in nncodec("convert b.jpg again.cpn").err
    data, back = Path("b.jpg").read_bytes(), load("b.jpg")
    entry = back._getmp()[0xB002][1]
    second = data[back.info["mpoffset"] + entry["DataOffset"] :]
    assert opened(second).tobytes() == opened(gain_map).tobytes()
    assert (b'hdrgm:GainMapMax="2.5"' in second, b"secret" in data) == (True, False)
    assert b'Item:Length="%d"' % entry["Size"] in back.info["xmp"]
    assert "gain map" in nncodec("convert b.jpg b.png --keep-metadata --drop metadata").err
    assert b"hdrgm:Version" not in Path("b.png").read_bytes()
    Path("camera.jpg").write_bytes(with_second_image(photo, 0x010001, saved(photo.reduce(2), "JPEG")))
    assert "preview" in there_and_back(nncodec, "camera.jpg", "c.jpg")
    assert load("m.cpn").n_frames == 1


def test_stereo_views_are_frames_and_keep_their_geometry(nncodec, photo):
    view = {"jpeg/view": Structure(EMPTY).edited([{0xB206: Field.of(RATIONAL, 0.075)}])}
    second = jpeg.join(saved(photo.rotate(5), "JPEG"), dict(view))
    Path("a.mpo").write_bytes(jpeg.join(saved(photo, "JPEG"), dict(view), [second]))
    assert there_and_back(nncodec, "a.mpo", "b.mpo") == ""
    assert (load("m.cpn").n_frames, load("b.mpo").n_frames, exiftool("b.mpo")["BaselineLength"]) == (2, 2, 0.075)


def test_jpeg_from_an_exact_file_is_fine(nncodec, photo):
    photo.save("a.cpn")
    nncodec("convert a.cpn a.jpg")
    assert {layer[1:3] for layer in load("a.jpg").layer} == {(1, 1)}
    assert image_psnr(photo, load("a.jpg")) > image_psnr(photo, opened(saved(photo, "JPEG", quality=90))) + 2


@pytest.mark.parametrize("target", ["b.hpca", "b.cpn --quality 50", "out/ --to auto"])
def test_recoding_keeps_personal_items_unasked(nncodec, secrets, target):
    nncodec("convert a.png m.cpn --keep-metadata")
    assert nncodec(f"convert m.cpn {target} --check").err == ""
    (output,) = [*Path().glob("b.*"), *Path().glob("out/*")]
    assert pillow_nncodec.info(output).metadata == pillow_nncodec.info("m.cpn").metadata
    assert load(output).getexif()[315] == "secret artist"


def test_recoding_keeps_every_frame_s_metadata_and_unknown_sections(nncodec):
    frame = noise(5, 3)
    heads = [("z", b"later"), ("c", b"\0one")], [("\xe5", b"own"), ("c", b"\0two")]
    Path("a.cpn").write_bytes(build(PAGE, *(replace(frame, head=[*head, *frame.head]) for head in heads)))
    assert nncodec("convert a.cpn b.hpca --check").err == ""
    found = [(page.info["unknown_sections"], page.info["comment"]) for page in ImageSequence.Iterator(load("b.hpca"))]
    assert found == [(((ord("z"), b"later"),), b"one"), (((0xE5, b"own"),), b"two")]
    assert "unknown sections" in nncodec("convert a.cpn b.tif").err
    assert "unknown sections" in nncodec("convert a.cpn c.hpca --drop metadata").err
    assert not load("c.hpca").info.keys() & {"unknown_sections", "comment"}


def test_text_from_a_file_stays_text(nncodec, photo):
    write_png("a.png", photo, (b"tEXt", b"\x1b[2J\0\x1b]0;title\7"))
    said = nncodec("convert a.png a.cpn --report r.json").err + Path("r.json").read_text()
    nncodec("convert a.png b.cpn --keep-metadata")
    said += nncodec("info b.cpn").out
    assert ("\x1b" in said, said.count("[2J"), "]0;title" in said) == (False, 3, True)


def shades(count):
    return [Image.new("RGB", (16, 16), (4 * number, 0, 0)) for number in range(count)]


@pytest.mark.parametrize("through", ["gif", "png", "webp", "avif", "hpca"])
@pytest.mark.parametrize("repeats", [None, 0, 2])
def test_the_number_of_plays_is_the_same_in_every_format(nncodec, through, repeats):
    first, *others = shades(3)
    first.save("a.gif", append_images=others, duration=50, **({} if repeats is None else {"loop": repeats}))
    assert nncodec(f"convert a.gif b.{through}").status == nncodec(f"convert b.{through} c.gif").status == 0
    assert load("c.gif").info.get("loop") == repeats
    assert through not in ("png", "webp") or load(f"b.{through}").info["loop"] == {None: 1, 0: 0, 2: 3}[repeats]


def test_a_fast_animation_lasts_as_long_as_a_gif(nncodec):
    first, *others = shades(60)
    first.save("a.png", append_images=others, duration=1000 / 60)
    assert "skipped" in nncodec("convert a.png a.gif --check").err
    delays = [frame.info["duration"] for frame in ImageSequence.Iterator(load("a.gif"))]
    assert (sum(delays), min(delays)) == (1000, 20)
    first.save("b.gif", append_images=others, duration=10)
    there_and_back(nncodec, "b.gif", "c.gif")
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(load("c.gif"))] == [10] * 60


def test_a_hidden_picture_is_not_played(nncodec):
    Image.new("RGB", (16, 16), "white").save(
        "a.png", append_images=shades(3), default_image=True, duration=[40, 50, 60]
    )
    there_and_back(nncodec, "a.png", "b.png", "--keep-metadata")
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(load("m.cpn"))] == [40, 50, 60]
    assert (load("b.png").default_image, load("b.png").getpixel((0, 0))) == (True, (255, 255, 255))


def test_frames_are_blended_as_the_png_specification_says(nncodec):
    first, second = Image.new("RGBA", (4, 4), (200, 0, 0, 255)), Image.new("RGBA", (4, 4), (0, 0, 100, 51))
    first.save("a.png", append_images=[second], blend=1)
    nncodec("convert a.png a.cpn")
    assert pillow_nncodec.decode("a.cpn", frame=1)[0, 0].tolist() == [160, 0, 20, 255]


@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("target", ["png", "webp --lossless", "gif", "tif"])
def test_an_unused_transparent_entry_hides_no_colour(nncodec, frames, target):
    images = [Image.frombytes("P", (2, 1), pixels) for pixels in (b"\1\2", b"\2\1")[:frames]]
    for image in images:
        image.putpalette(bytes(6) + b"\xff" * 3)
    images[0].save("a.png", append_images=images[1:], transparency=0)
    nncodec("convert a.png a.cpn")
    assert nncodec(f"convert a.cpn b.{target} --check").status == 0
    assert load(f"b.{target.split()[0]}").convert("RGBA").getpixel((0, 0)) == (0, 0, 0, 255)


def test_a_transparent_grey_of_four_bits(nncodec):
    header = struct.pack(">IIBB3x", 4, 1, 4, 0)
    chunks = [(b"IHDR", header), (b"tRNS", b"\0\x0f"), (b"IDAT", zlib.compress(b"\0\xff\x55")), (b"IEND", b"")]
    Path("a.png").write_bytes(png.file_of(chunks))
    there_and_back(nncodec, "a.png", "b.png")
    assert imagecodecs.png_decode(Path("b.png").read_bytes())[0, :, 1].tolist() == [0, 0, 255, 255]


def test_a_gif_of_more_colours_than_one_palette_stays_exact(nncodec):
    pixels = np.random.default_rng(1).integers(0, 256, (2, 16, 16, 3), np.uint8)
    first = np.hstack([pixels[0], pixels[0]])
    frames = [first, np.hstack([pixels[0], np.vstack([pixels[1, :8], pixels[0, 8:]])])]
    Image.fromarray(frames[0]).save("a.png", append_images=[Image.fromarray(frames[1])], duration=50)
    assert "1 exact" in nncodec("convert a.png a.gif").out
    np.testing.assert_array_equal(imagecodecs.gif_decode(Path("a.gif").read_bytes())[..., :3], frames)


def test_heic(nncodec, photo):
    heif = pytest.importorskip("pillow_heif")
    heif.from_pillow(photo).save("a.heic", exif=camera_exif(1), quality=90)
    assert nncodec("convert a.heic a.cpn --keep-metadata --check").err == ""
    np.testing.assert_array_equal(load("a.cpn"), heif.open_heif("a.heic"))
    assert load("a.cpn").getexif()[315] == "secret artist"
    samples = np.asarray(photo).astype(np.uint16) << 8
    heif.from_bytes("RGB;16", photo.size, samples.tobytes()).save("deep.heic", quality=90)
    assert nncodec("convert deep.heic deep.npy").status == 0
    assert 900 < np.load("deep.npy").max() < 1024


@pytest.mark.parametrize("kind", [*TARGETS, "gif"])
def test_damaged_files_fail_in_one_line_or_convert(nncodec, secrets, kind):
    data, random = Path(f"a.{kind}").read_bytes(), np.random.default_rng(2)
    Path("in").mkdir()
    for number in range(60):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(0, min(len(data), 900), 2)] = random.choice([0, 1, 127, 255], 2)
        Path(f"in/{number}.{kind}").write_bytes(damaged.tobytes())
    nncodec("convert in out --to png -j 1 --report r.json")
    entries = json.loads(Path("r.json").read_text())
    assert len(entries) == 60
    assert not [entry for entry in entries if "Error" in entry.get("reason", "")]
