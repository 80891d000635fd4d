"""What Zarr does to chunks: pads them, filters them, rewrites them, and keeps them for years."""

import subprocess
import sys
from importlib.metadata import distributions
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import zarr
from sample_arrays import largest_error, make, photo
from zarr.codecs.numcodecs import BitRound, FixedScaleOffset

import pillow_nncodec.numcodecs
import pillow_nncodec.zarr
from pillow_nncodec.chunks import rewriting
from pillow_nncodec.measure.fidelity import psnr
from tools.release_files.stores import hash_of

pytestmark = pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in the Zarr version 3")


@pytest.fixture(params=[(version, name) for version in (2, 3) for name in ("CPNCodec", "HPCACodec")], ids=str)
def create(request, monkeypatch):
    version, name = request.param
    monkeypatch.setattr(rewriting, "_planes", np.zeros_like(rewriting._planes))
    rewriting._files.clear()
    rewriting._probes.clear()

    def create(settings, store=None, **keywords):
        if version == 2:
            keywords |= {"compressors": getattr(pillow_nncodec.numcodecs, name)(**settings)}
        else:
            keywords |= {"serializer": getattr(pillow_nncodec.zarr, name)(**settings)}
        return zarr.create_array({} if store is None else store, zarr_format=version, **keywords)

    return create


def field(shape, dtype):
    return (make("smooth", shape, "uint16") / 70).astype(dtype)


@pytest.mark.parametrize("dtype", ["bool", "i1", ">i2", "u4", "i8", "u8", "f2", ">f4", "f8"])
@pytest.mark.parametrize(
    ("shape", "chunks"), [((50,), (32,)), ((6, 20, 30), (5, 16, 16)), ((3, 2, 9, 9, 5), (2, 2, 9, 9, 5))]
)
def test_every_type_is_exact_by_default(create, dtype, shape, chunks):
    values = (
        np.ndarray(shape, dtype, np.random.default_rng(0).bytes(40_000))
        if dtype != "bool"
        else make("noise", shape) > 99
    )
    create({}, store := {}, data=values, chunks=chunks)
    assert zarr.open_array(store)[...].astype(dtype).tobytes() == values.tobytes()


@pytest.mark.parametrize("axes", [None, (1, 2)])
def test_column_major_chunks_of_zarr_2(axes):
    values, codec = field((4, 20, 30), "f4"), pillow_nncodec.numcodecs.HPCACodec(max_error=0.5, image_axes=axes)
    zarr.create_array(store := {}, data=values, chunks=(4, 16, 16), zarr_format=2, order="F", compressors=codec)
    assert 0 < np.abs(zarr.open_array(store)[...] - values).max() <= 0.5


@pytest.mark.parametrize("axes", [None, (2, 3)])
def test_column_major_slices_get_their_own_bounds(axes):
    values, bounds = field((2, 3, 20, 30), "f4"), [0, 0.01, 0.1, 1, 2, 5]
    codec = pillow_nncodec.numcodecs.HPCACodec(max_error=bounds, image_axes=axes)
    array = zarr.create_array({}, data=values, chunks=values.shape, zarr_format=2, order="F", compressors=codec)
    assert np.abs(array[...] - values).max((2, 3)).ravel().tolist() == pytest.approx(bounds, rel=0.2)


@pytest.mark.parametrize("dtype", ["u2", "i4", "f4"])
def test_the_bound_holds_after_any_sequence_of_writes(create, dtype):
    values = field((17, 30, 40), dtype)
    array = create({"max_error": 10}, shape=values.shape, chunks=values.shape, dtype=dtype)
    for plane, samples in enumerate(values):
        array[plane] = samples
    for _ in range(3):
        array[...] = array[...]
    assert 0 < np.abs(array[...].astype(float) - values).max() <= 10


@pytest.mark.parametrize("fill_value", [0, 9000])
def test_padding_counts_for_nothing(create, fill_value):
    values = make("smooth", (70, 70), "uint16") // 64 + 30_000
    decoded = create({"psnr": 50}, data=values, chunks=(64, 64), fill_value=fill_value)[...]
    assert psnr(values, decoded) >= 50
    decoded = create({"quality": 80}, data=values, chunks=(64, 64), fill_value=fill_value)[...]
    assert np.abs(decoded.astype(int) - values)[64:].mean() < 2 * np.abs(decoded.astype(int) - values)[:64, :64].mean()


@pytest.mark.parametrize("settings", [{"psnr": 35}, {"quality": 50}])
@pytest.mark.parametrize("part", [np.s_[0, 0, 0], np.s_[:, 7], np.s_[:, :, 1], np.s_[1:, 1:, 1:], np.s_[::2]])
def test_rewriting_part_of_a_chunk_loses_nothing_more(create, settings, part):
    values = photo(60, 80)
    array = create(settings, data=values, chunks=values.shape)
    expected = array[...]
    assert largest_error(values, expected) > 0
    for step in (1, 2):
        array[part] = expected[part] = values[part] // step
    assert np.array_equal(array[...], expected)


@pytest.mark.parametrize("shape", [(900,), (300, 3), (40, 50, 3)])
def test_writing_back_what_was_read_changes_no_byte(create, shape):
    array = create({"psnr": 35}, store := {}, data=make("smooth", shape), chunks=shape)
    before, expected = {key: value.to_bytes() for key, value in store.items()}, array[...]
    array[...] = array[...]
    assert {key: value.to_bytes() for key, value in store.items()} == before
    array[5] = expected[5] = 9
    assert np.array_equal(array[...], expected)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_scattered_write_loses_nothing_more(create, dtype):
    values = photo(60, 80).astype(dtype)
    array = create({"psnr": 35}, data=values, chunks=values.shape)
    expected, chosen = array[...], np.random.default_rng(0).random(values.shape) < 0.3
    array.vindex[chosen] = expected[chosen] = values[chosen] // 2
    assert np.array_equal(array[...], expected)


# Zarr's version, the shape, the type and the image axes.
LAYOUTS = [
    (3, (16, 16, 16), "<f4", None),
    (3, (16, 16, 16), "<f4", (0, 1)),
    (3, (1, 16, 16, 16), "<f4", None),
    (2, (16, 16, 16), "<f4", None),
    (2, (16, 16, 16), ">f4", None),
    (2, (16, 1, 16, 16), "<f4", None),
]


def test_a_copy_into_an_array_of_another_layout_has_the_same_values():
    def written(values, version, shape, dtype, axes):
        codec = (pillow_nncodec.numcodecs if version == 2 else pillow_nncodec.zarr).HPCACodec(psnr=40, image_axes=axes)
        coding = {"compressors" if version == 2 else "serializer": codec}
        return zarr.create_array(
            {}, data=values.reshape(shape).astype(dtype), chunks=shape, zarr_format=version, **coding
        )

    for source, target in permutations(LAYOUTS, 2):
        values = written(field((16, 16, 16), "f4"), *source)[...]
        assert np.array_equal(written(values, *target)[...].ravel(), values.ravel()), (source, target)


def test_new_data_over_old_is_still_lossy(create):
    array = create({"psnr": 35}, data=photo(60, 80), chunks=(60, 80, 3))
    assert psnr(photo(60, 80), array[...]) < 35.25
    array[...] = photo(60, 80)[::-1]
    assert psnr(photo(60, 80)[::-1], array[...]) < 35.25


@pytest.mark.parametrize("settings", [{"max_error": 30}, {"psnr": 30}, {"quality": 10}])
def test_missing_values_stay(create, settings):
    values = field((3, 40, 50), "f4")
    values[:, 5:15, 5:20], values[1, 30:, 9] = np.nan, 400
    decoded = create({**settings, "nodata": np.float32(400)}, data=values, chunks=(3, 32, 32))[...]
    assert np.array_equal(np.isnan(decoded), np.isnan(values))
    assert np.array_equal(decoded == 400, values == 400)


def test_an_empty_array_can_be_appended_to(create):
    values = field((5, 20, 30), "f4")
    array = create({"max_error": 0.1}, shape=(0, 20, 30), chunks=(4, 20, 30), dtype="f4")
    for plane in values:
        array.append(plane[None])
    assert np.abs(array[...] - values).max() <= 0.1


@pytest.mark.parametrize("max_error", [None, 2])
def test_behind_a_filter(max_error):
    values = field((3, 40, 50), "f8")
    filters = [
        zarr.codecs.TransposeCodec(order=(2, 0, 1)),
        FixedScaleOffset(offset=0, scale=10, dtype="f8", astype="u2"),
    ]
    codec = pillow_nncodec.zarr.HPCACodec(max_error=max_error)
    zarr.create_array(store := {}, data=values, chunks=(3, 32, 32), filters=filters, serializer=codec)
    assert np.abs(zarr.open_array(store)[...] - values).max() <= ((max_error or 0) + 0.5001) / 10


def test_behind_a_filter_that_gives_floats_as_integers():
    settings = {"data": field((3, 40, 50), "f4"), "filters": [BitRound(keepbits=6)]}
    ours = zarr.create_array({}, serializer=pillow_nncodec.zarr.HPCACodec(), **settings)
    assert np.array_equal(ours[...], zarr.create_array({}, **settings)[...])


def test_a_chunk_past_the_limits_is_refused_at_creation_but_no_array_is():
    codec = pillow_nncodec.zarr.HPCACodec()
    zarr.create_array({}, shape=(10**6, 10**6), chunks=(512, 512), dtype="u1", serializer=codec)
    for chunks in ((20_000, 20_000), (1 << 25,)):
        with pytest.raises(ValueError, match="limit"):
            zarr.create_array({}, shape=chunks, chunks=chunks, dtype="u1", serializer=codec)


@pytest.mark.parametrize(
    ("release", "group", "zarr_format", "count"), [("1.0.0", "", 3, 7), ("2.0.0", "3", 3, 7), ("2.0.0", "2", 2, 4)]
)
def test_a_store_written_by_a_release_opens_unchanged(release, group, zarr_format, count):
    with zarr.storage.ZipStore(Path(__file__).parent / f"store-{release}.zip", mode="r") as store:
        arrays = dict(zarr.open_group(store, path=group, mode="r", zarr_format=zarr_format).arrays())
        assert len(arrays) == count
        for name, array in arrays.items():
            assert hash_of(array) == array.attrs["sha256"], name


@pytest.mark.skipif(not any(distributions(name="pillow-nncodec")), reason="entry points need an installed package")
def test_numcodecs_finds_the_codecs_by_itself_and_without_zarr():
    script = """
import sys, numcodecs, numpy as np
for name in ("nncodec.cpn", "nncodec.hpca"):
    codec, out = numcodecs.get_codec({"id": name, "effort": 2}), np.zeros(24, ">f4")
    codec.decode(codec.encode(np.arange(24, dtype=">f4").reshape(2, 3, 4)), out)
    print(out.sum(), codec.get_config()["id"], "zarr" in sys.modules)
"""
    found = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert found == ["276.0", "nncodec.cpn", "False", "276.0", "nncodec.hpca", "False"]
