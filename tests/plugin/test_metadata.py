import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageOps
from pillow_images import SRGB, both_formats, opened, photo, reopened, saved

from pillow_nncodec.foreign import boxes, jpeg, png

CMYK = SRGB[:16] + b"CMYK" + SRGB[20:]
ORIENTATION = ExifTags.Base.Orientation


def camera_exif():
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    exif[ExifTags.Base.Artist] = "Private Person"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N", ExifTags.GPS.GPSLatitude: (51.0, 28.0, 40.0)}
    return exif


def camera_jpeg():
    return reopened(photo(), "JPEG", exif=camera_exif(), icc_profile=SRGB, dpi=(300, 150), xmp=b"<x/>", comment=b"hi")


@both_formats
def test_the_default_keeps_appearance_and_nothing_private(format):
    result = reopened(camera_jpeg(), format)
    assert result.info.keys() == {"icc_profile", "dpi", "exif", "lossless"}
    assert (result.info["icc_profile"], result.info["dpi"]) == (SRGB, (300, 150))
    assert dict(result.getexif()) == {ORIENTATION: 6}
    assert b"Private" not in result.info["exif"]
    assert result.tile, "metadata must not need the pixels"


@both_formats
@pytest.mark.parametrize("exif", [camera_exif().tobytes(), camera_exif().tobytes()[6:]])
def test_passed_metadata_comes_back_byte_for_byte(format, exif):
    passed = {"icc_profile": SRGB, "exif": exif, "xmp": b"<x>\xff</x>" * 99, "comment": b"\0a", "dpi": (72.009, 96)}
    result = reopened(photo(), format, **passed)
    assert {name: result.info[name] for name in passed} == passed
    assert result.getexif().get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] == "N"


def test_exif_objects_and_text_are_accepted():
    result = reopened(photo(), "CPN", exif=camera_exif(), comment="naïve", dpi=300)
    assert result.getexif()[ExifTags.Base.Artist] == "Private Person"
    assert (result.info["comment"], result.info["dpi"]) == ("naïve".encode(), (300, 300))


def test_metadata_can_be_left_out():
    assert reopened(camera_jpeg(), "CPN", icc_profile=None, dpi=None, exif=b"").info.keys() == {"lossless"}


def test_exif_none_keeps_the_picture_upright():
    assert reopened(camera_jpeg(), "CPN", exif=None).getexif()[ORIENTATION] == 6


def test_private_exif_is_not_passed_on_from_our_own_files():
    assert dict(reopened(reopened(photo(), "CPN", exif=camera_exif()), "HPCA").getexif()) == {ORIENTATION: 6}


@pytest.mark.parametrize(
    "source", [ImageOps.exif_transpose(camera_jpeg()), reopened(photo(), "TIFF", tiffinfo={ORIENTATION: 6})]
)
def test_a_picture_already_turned_is_not_turned_again(source):
    result = reopened(source, "CPN")
    assert ImageOps.exif_transpose(result).size == photo().size[::-1]


def test_an_edited_orientation_counts():
    source = camera_jpeg()
    source.getexif()[ORIENTATION] = 3
    assert reopened(source, "CPN").getexif()[ORIENTATION] == 3


@pytest.mark.parametrize(
    "info", [{"exif": b"Exif\0\0junk"}, {"dpi": (0, 0)}, {"dpi": (float("nan"), 1)}, {"icc_profile": (1, 2)}]
)
def test_junk_in_the_source_does_not_stop_a_save(info):
    image = photo()
    image.info.update(info)
    assert reopened(image, "CPN").info.keys() == {"lossless"}


@both_formats
@pytest.mark.parametrize(
    ("profile", "before", "after"), [(CMYK, "CMYK", "RGB"), (SRGB, "RGB", "L"), (SRGB, "RGB", "CMYK")]
)
def test_a_profile_never_lands_on_another_colour_space(format, profile, before, after):
    image = reopened(photo().convert(before), "JPEG", icc_profile=profile)
    assert reopened(image, format).info["icc_profile"] == profile
    assert "icc_profile" not in reopened(image.convert(after), format).info
    with pytest.raises(ValueError, match="icc_profile"):
        saved(image.convert(after), format, icc_profile=profile)


@pytest.mark.parametrize(
    "option",
    [{"dpi": (1, 2, 3)}, {"dpi": -1}, {"exif": 5}, {"xmp": bytes(2**24 + 1)}, {"loop": -1}, {"duration": "long"}],
)
def test_bad_values_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        saved(photo(), "CPN", **option)


def png_with(*chunks, image=None):
    found = png.chunks_of(saved(image or photo(), "PNG"))[0]
    return opened(png.file_of([found[0], *chunks, *found[1:]]))


@both_formats
def test_colour_space_and_pixel_aspect_are_kept(format):
    points = struct.pack(">8I", *range(10000, 90000, 10000))
    chunks = (b"gAMA", (100000).to_bytes(4)), (b"cHRM", points), (b"cICP", bytes([9, 16, 0, 1]))
    source = png_with(*chunks, (b"pHYs", struct.pack(">IIB", 2, 1, 0)))
    result = reopened(reopened(source, format), format)
    assert (result.info["gamma"], result.info["cicp"], result.info["aspect"]) == (1, (9, 16, 0, 1), (2, 1))
    assert result.info["chromaticity"] == source.info["chromaticity"]
    assert "gamma" not in reopened(source, format, gamma=None).info


def test_a_transparent_grey_of_four_bits():
    header = struct.pack(">IIBB3x", 4, 1, 4, 0)
    chunks = [(b"IHDR", header), (b"tRNS", b"\0\x0f"), (b"IDAT", zlib.compress(b"\0\xff\x55")), (b"IEND", b"")]
    assert reopened(opened(png.file_of(chunks)), "CPN").convert("LA").getchannel("A").tobytes() == b"\0\0\xff\xff"


def test_a_tiff_with_no_resolution_gains_none():
    assert reopened(reopened(photo(), "TIFF"), "CPN").info.keys() == {"lossless"}


def test_previews_and_gain_maps_are_no_frames():
    main, small = saved(photo(), "JPEG"), saved(photo(8, 8), "JPEG", comment=b"Private")
    for items in ({"jpeg/image": (0x010001).to_bytes(4) + small}, {"gain map": small, "xmp": b"<a>hdrgm:</a>"}):
        has_gain_map = "gain map" in items
        result = reopened(opened(jpeg.join(main, items)), "HPCA", save_all=True)
        assert result.n_frames == 1
        assert ("properties" in result.info) == has_gain_map
    assert opened(result.info["properties"]["gain map"]).tobytes() == opened(small).tobytes()
    assert b"Private" not in result.info["properties"]["gain map"]
    assert reopened(opened(jpeg.join(main, {}, [small])), "HPCA", save_all=True).n_frames == 2


@pytest.mark.parametrize("via", [None, {}, {"lossless": True}, {"profile": "paper"}])
@pytest.mark.parametrize(
    ("edit", "is_kept"),
    [
        (Image.Image.load, True),
        (lambda image: image.paste("black", (3, 3, 9, 9)), False),
        (lambda image: image.thumbnail((20, 20)), False),
    ],
)
def test_a_gain_map_goes_only_with_its_own_picture(via, edit, is_kept):
    items = {"gain map": saved(photo(8, 8), "JPEG"), "xmp": b"<a>hdrgm:</a>"}
    image = opened(jpeg.join(saved(photo(), "JPEG"), items))
    image = image if via is None else reopened(image, "HPCA", **via)
    edit(image)
    assert ("properties" in reopened(image, "HPCA").info) == is_kept


def test_an_apngs_hidden_picture_is_no_frame():
    white, *frames = (Image.new("L", (4, 4), level) for level in (255, 1, 2))
    source = reopened(white, "PNG", append_images=frames, default_image=True, duration=[40, 50])
    result = reopened(source, "CPN", save_all=True)
    assert (result.n_frames, result.getpixel((0, 0)), result.info["duration"]) == (2, 1, 40)


def test_properties_are_stored_only_when_passed():
    result = reopened(photo(), "CPN", properties={"text/Author": "Zoë"})
    assert result.info["properties"] == {"text/Author": "Zoë".encode()}
    assert "properties" not in reopened(result, "HPCA").info


@pytest.mark.parametrize("option", [{"gamma": 0}, {"cicp": (1, 2)}, {"aspect": -1}, {"properties": [1]}])
def test_bad_looks_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        saved(photo(), "CPN", **option)


def test_an_avif_keeps_its_code_points_and_plays(tmp_path):
    sequence = saved(photo(), "AVIF", append_images=[photo().rotate(9)], duration=50)
    (tmp_path / "a.avif").write_bytes(boxes.join_sequence(sequence, {"loop": 3, "cicp": (12, 16, 0, 1)}))
    with Image.open(tmp_path / "a.avif") as source:
        result = reopened(source, "HPCA", save_all=True)
    assert (result.info["loop"], result.info["cicp"]) == (3, (12, 16, 0, 1))


@pytest.mark.parametrize("via", [None, "CPN"])
def test_code_points_stay_with_a_thumbnail_and_go_with_the_profile(via):
    def source():
        image = png_with((b"cICP", bytes([12, 13, 0, 1])))
        return reopened(image, via) if via else image

    (small := source()).thumbnail((9, 9))
    assert reopened(small, "CPN").info["cicp"] == (12, 13, 0, 1)
    assert "cicp" not in reopened(source(), "CPN", icc_profile=SRGB).info
    (converted := source()).info["icc_profile"] = SRGB
    assert "cicp" not in reopened(converted, "CPN").info
