import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps
from pillow_images import both_formats, photo, reopened, saved

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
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
