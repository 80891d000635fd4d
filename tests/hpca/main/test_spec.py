"""The package against the decoder of spec/hpca.md."""

import random
from dataclasses import replace

import pytest
import sample_arrays
from hpca_files import file_of, lossy
from reference_decoder import assert_decoders_agree

from conformance.generator.hpca_sections import Model
from conformance.planted import faulty_decoder, module_of
from conformance.run import failures, load_entries
from pillow_nncodec.arrays.writing import picture_of
from pillow_nncodec.hpca.main.encoder import Encoder
from pillow_nncodec.options import Options


@pytest.mark.parametrize(("shape", "quality"), [((70, 75), 30), ((37, 21), 90), ((1, 1), 80), ((66, 3), 60)])
def test_photos_decode_alike(shape, quality):
    assert isinstance(assert_decoders_agree(lossy(sample_arrays.photo(*shape), quality=quality)), list)


@pytest.mark.parametrize(("kind", "dtype", "bands"), [("extremes", "int16", 2), ("smooth", "uint16", 6)])
def test_deep_bands_decode_alike(kind, dtype, bands):
    assert isinstance(assert_decoders_agree(lossy(sample_arrays.make(kind, (13, 18, bands), dtype), quality=97)), list)


@pytest.mark.parametrize("seed", range(6))
def test_random_streams_are_valid_and_decode_alike(seed):
    chance = random.Random(seed)
    picture = picture_of(sample_arrays.photo(chance.randint(1, 70), chance.randint(1, 70)))
    coded = Encoder(picture, Options(quality=chance.choice([0, 50, 100])), None).encode()
    tile = [section._replace(payload=chance.randbytes(2000)) for section in coded.tiles[0]]
    assert isinstance(assert_decoders_agree(file_of(picture, replace(coded, tiles=[tile]))), list)


@pytest.mark.parametrize(
    "entries",
    [(65536, 0, 0), (-65536, 0, 0), (65533, 3, 0), (32768, -32768, 0), (2, 32767, -32767), (-9, 900, 40000)],
)
def test_eigenvector_entries_on_either_side_of_16_bits_decode_alike(entries):
    picture = picture_of(sample_arrays.photo(5, 35))
    coded = Encoder(picture, Options(quality=80), None).encode()
    vectors = [[entry, -entry, entry // 2] for entry in entries]
    _, model = Model(vectors, [21] * 3, [0, 255, 128, 128, 128], [3000] * 3).section()
    tile = [section._replace(payload=random.Random(1).randbytes(400)) for section in coded.tiles[0]]
    coded = replace(coded, model=[coded.model[0]._replace(payload=model)], tiles=[tile])
    assert isinstance(assert_decoders_agree(file_of(picture, coded)), list)


@pytest.mark.parametrize("product", ["5 * abs(sine)", "5 * abs(cosine)"])
def test_a_vector_fails_a_decoder_that_wraps_a_product_of_h24(product):
    code = module_of("hpca").read_text(encoding="utf-8")
    entries = [entry for entry in load_entries(["hpca"]) if "directions-64-bits" in entry["file"]]
    for modulus, failed in ((1 << 64, 0), (1 << 32, 1)):
        wrapped = f"({product} + {modulus // 2}) % {modulus} - {modulus // 2}"
        with faulty_decoder("hpca", code.replace(product, wrapped)) as decoder:
            assert len(list(failures(decoder, entries))) == failed
