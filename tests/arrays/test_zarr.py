"""The Zarr 3 codecs, with real Zarr, xarray and Dask."""

import json
import subprocess
import sys
from importlib.metadata import distributions

import numpy as np
import pytest
import zarr
from sample_arrays import largest_error, make

import pillow_nncodec
from pillow_nncodec.chunks.folding import plan_folding
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.zarr import CPNCodec, HPCACodec

CODECS = (CPNCodec, HPCACodec)


def stored(store, values, codec, **keywords):
    zarr.create_array(store, data=values, serializer=codec, compressors=None, **keywords)
    return zarr.open_array(store)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize(
    ("shape", "chunks", "dtype"),
    [
        ((), (), "uint8"),
        ((70,), (32,), "int16"),
        ((30, 41), (16, 32), ">u2"),
        ((20, 30, 4), (20, 20, 4), "uint8"),
        ((9, 20, 30), (6, 20, 30), "uint16"),
        ((2, 3, 12, 14, 2), (2, 2, 12, 14, 2), "uint8"),
    ],
)
def test_the_default_is_lossless(codec, shape, chunks, dtype):
    values = make("noise", shape, dtype)
    assert np.array_equal(stored({}, values, codec(), chunks=chunks)[...], values)


@pytest.mark.parametrize(
    ("shape", "image_axes", "format", "order", "picture"),
    [
        ((198, 100, 100), None, "HPCA", (1, 2, 0), (100, 100, 198)),
        ((100, 100, 198), None, "HPCA", (0, 1, 2), (100, 100, 198)),
        ((64, 64, 64), None, "HPCA", (1, 2, 0), (64, 64, 64)),
        ((64, 64, 64), (0, -1), "HPCA", (0, 2, 1), (64, 64, 64)),
        ((10, 50, 60, 3), None, "HPCA", (1, 2, 0, 3), (50, 60, 30)),
        ((10, 50, 60, 3), None, "CPN", (0, 1, 2, 3), (500, 60, 3)),
        ((7,), None, "CPN", (0, 1), (1, 7, 1)),
    ],
)
def test_folding_never_changes(shape, image_axes, format, order, picture):
    assert plan_folding(shape, image_axes, format)[1:3] == (order, picture)


def test_a_chunk_is_an_ordinary_file_whichever_end_the_bands_are(tmp_path):
    cube = make("smooth", (40, 50, 6), "uint16")
    stored(tmp_path / "last", cube, HPCACodec(), chunks=cube.shape)
    stored(tmp_path / "first", cube.transpose(2, 0, 1), HPCACodec(), chunks=(6, 40, 50))
    assert (tmp_path / "first/c/0/0/0").read_bytes() == (tmp_path / "last/c/0/0/0").read_bytes()
    assert np.array_equal(pillow_nncodec.decode(tmp_path / "first/c/0/0/0"), cube)


@pytest.mark.parametrize("codec", CODECS)
def test_promises_and_configuration(codec, tmp_path):
    values = make("smooth", (3, 40, 48), "uint16")
    array = stored(tmp_path, values, codec(max_error=np.int64(40), image_axes=[1, 2]), chunks=(3, 32, 32))
    assert 0 < largest_error(values, array[...]) <= 40
    (entry,) = json.loads((tmp_path / "zarr.json").read_text())["codecs"]
    assert entry == {"name": codec.name(), "configuration": {"max_error": 40, "image_axes": [1, 2]}}
    assert 45 <= psnr(values, stored({}, values, codec(psnr=45), chunks=values.shape)[...]) <= 45.25


def test_shards_and_partial_writes():
    values = make("smooth", (4, 40, 40), "int16")
    array = stored({}, values, HPCACodec(), chunks=(4, 10, 20), shards=(4, 20, 40), config={"order": "F"})
    array[1, 5:25, 7] = values[1, 5:25, 7] = -9
    assert np.array_equal(array[...], values)


def test_bad_settings_are_refused_at_once():
    with pytest.raises(ValueError, match="contradict"):
        HPCACodec(psnr=40, max_error=1)
    with pytest.raises(ValueError, match="image_axes"):
        HPCACodec(image_axes=1)
    for axes in ((0, 2), (1, -1)):
        with pytest.raises(ValueError, match="image_axes"):
            zarr.create_array({}, shape=(4, 4), dtype="uint8", serializer=HPCACodec(image_axes=axes))
    with pytest.raises(ValueError, match="complex64"):
        zarr.create_array({}, shape=(4, 4), dtype="complex64", serializer=HPCACodec())


def test_a_chunk_of_the_wrong_size_is_refused(tmp_path):
    array = stored(tmp_path, make("noise", (6, 8)), HPCACodec(), chunks=(6, 8))
    (tmp_path / "c/0/0").write_bytes(pillow_nncodec.encode(make("noise", (8, 6)), "hpca", lossless=True))
    with pytest.raises(pillow_nncodec.MalformedError, match="array needs"):
        array[...]


@pytest.mark.skipif(not any(distributions(name="pillow-nncodec")), reason="entry points need an installed package")
def test_zarr_finds_the_codecs_by_itself(tmp_path):
    values = make("blocks", (20, 30))
    for codec in CODECS:
        stored(tmp_path / codec.format, values, codec())
    script = "import zarr; print(*(zarr.open_array(name)[...].sum() for name in ('CPN', 'HPCA')))"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.split() == [str(values.sum())] * 2
