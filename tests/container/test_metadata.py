import zlib

import pytest

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.metadata import Metadata, build_metadata, parse_metadata
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.errors import FormatError

DEFLATED = zlib.compress(bytes(100), wbits=-15)


@pytest.mark.parametrize(
    "metadata",
    [
        Metadata(),
        Metadata(gamma=0.45455, chromaticity=(0.3127,) * 8, srgb=0, cicp=(9, 16, 0, 1), aspect=(2, 1)),
        Metadata(properties={"text/é": b"", "axes": b"YX"}, unknown_sections=((ord("z"), b"1"), (0xE5, b""))),
        Metadata(b"icc" * 999, b"exif", b"xmp", b"\0", (72.009, 143.9926), 0, (1, 2, 65535)),
        Metadata(dpi=(1e-6, 1e9), loop=2**32 - 1, colour_key=(0,)),
    ],
)
def test_round_trip(metadata):
    assert parse_metadata([Section(Kind.TABLE, b"not metadata"), *build_metadata(metadata)]) == metadata


def test_sections_are_lean():
    sizes = [len(section.payload) for section in build_metadata(Metadata(bytes(9999), b"abc", dpi=(72, 72)))]
    assert sizes[0] < 50
    assert sizes[1:] == [4, 3]


@pytest.mark.parametrize(
    ("kind", "payload", "rule"),
    [
        (Kind.XMP, b"", "M2"),
        (Kind.XMP, b"\x05\xff\xff", "M2"),
        (Kind.XMP, b"\x63" + DEFLATED, "M2"),
        (Kind.XMP, b"\x65" + DEFLATED, "M2"),
        (Kind.XMP, b"\x64" + DEFLATED + b"\0", "M2"),
        (Kind.XMP, b"\x64" + DEFLATED[:-1], "M2"),
        (Kind.ICC_PROFILE, Uvar.build(2**24 + 1) + DEFLATED, "M3"),
        (Kind.DPI, b"\x48\x00\x00", "M4"),
        (Kind.DPI, b"\x48\x01\x01\x00", "M4"),
        (Kind.LOOP, b"\x00\x00", "M5"),
        (Kind.COLOUR_KEY, bytes(4), "M6"),
    ],
)
def test_bad_payloads_name_their_rule(kind, payload, rule):
    with pytest.raises(FormatError) as caught:
        parse_metadata([Section(kind, payload, 77)])
    assert (caught.value.rule, caught.value.offset) == (rule, 77)


def test_a_kind_appears_once():
    with pytest.raises(FormatError, match="two"):
        parse_metadata([Section(Kind.LOOP, b"\0")] * 2)


@pytest.mark.parametrize("kind", [Kind.ASPECT, Kind.COLOUR_SPACE, Kind.PROPERTIES])
def test_a_kind_that_was_added_later_never_makes_a_file_invalid(kind):
    assert parse_metadata([Section(kind, b"\xf0")] * 2) == Metadata()
