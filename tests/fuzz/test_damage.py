"""Damage as it happens by accident, with the checksums left as they were."""

import io

import pytest
from PIL import Image, UnidentifiedImageError

import pillow_nncodec
from pillow_nncodec.errors import FormatError, TruncatedError
from tools.fuzz.seeds import CHOICES

SIGNATURE_BYTES = 4


@pytest.fixture(params=CHOICES)
def data(request):
    picture = Image.radial_gradient("L").resize((5, 4)).convert("RGB")
    keywords = {name: values[0] for name, values in CHOICES[request.param].items()}
    if request.param == "bound":
        keywords["format"] = "HPCA"
    file = io.BytesIO()
    picture.save(file, dpi=(72, 72), **keywords)
    return file.getvalue()


def load(data):
    with Image.open(io.BytesIO(data), formats=["CPN", "HPCA"]) as image:
        image.load()


def test_truncation_at_any_byte_is_reported(data):
    for length in range(len(data)):
        with pytest.raises(TruncatedError):
            pillow_nncodec.decode(data[:length])
        with pytest.raises(TruncatedError if length >= SIGNATURE_BYTES else UnidentifiedImageError):
            load(data[:length])


def test_any_flipped_bit_is_reported(data):
    for bit in range(8 * len(data)):
        damaged = bytearray(data)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(FormatError):
            pillow_nncodec.decode(bytes(damaged))
        with pytest.raises(FormatError if bit >= 8 * SIGNATURE_BYTES else UnidentifiedImageError):
            load(damaged)
