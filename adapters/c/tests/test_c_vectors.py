"""The library reads what the specification's decoder and the package read."""

import ctypes
import shlex
import subprocess
import zlib
from functools import partial
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from conformance.generator.files import uvar
from conformance.reference import container
from conformance.run import command_decoder, failures, load_entries, package_decoder, read_vector
from pillow_nncodec import limits
from tools.c.binding import CONSTANTS, STRUCTS, LibraryError, bytes_of, outcome
from tools.fuzz.files.mutation import changed_bytes, mutant, take_apart
from tools.fuzz.seeds import vector_seeds


def valid_files(*groups):
    return [read_vector(entry) for entry in load_entries(groups, ["*.gz"]) if "pixels" in entry]


def test_every_vector_passes_with_its_rule_and_offset(library):
    assert not list(failures(partial(outcome, library), load_entries()))


def test_the_program_serves_the_runner(build):
    decoder = command_decoder(shlex.quote(str(build / "nncodec-decode")), 60)
    entries = load_entries(["metadata", "release-*"])[::5]
    assert not list(failures(decoder, entries))
    assert all(decoder(read_vector(entry)).rule for entry in entries if "error" in entry)


@pytest.mark.parametrize(("cut", "name", "status"), [(-9, "old.miff", 1), (None, "other.cpn", 2), (None, "in.cpn", 2)])
def test_the_program_spares_the_output_of_a_bad_input_and_any_of_our_files(build, tmp_path, cut, name, status):
    (data,) = valid_files("release-2.0.0/animation-chart.cpn")
    (tmp_path / "in.cpn").write_bytes(data[:cut])
    (tmp_path / name).write_bytes(data)
    assert subprocess.run([build / "nncodec-decode", "in.cpn", name], cwd=tmp_path).returncode == status
    assert (tmp_path / name).read_bytes() == data


def test_damaged_files_fare_as_in_the_package(library):
    random = Random(1)
    pool = [take_apart(seed) for group in ("container", "metadata", "regions") for seed in vector_seeds(group)]
    valid = 0
    with patch.object(limits, "MAX_SAMPLES", 1 << 16):
        for _ in range(600):
            data = mutant(random.choice(pool), random.choice(pool), random)
            if (expected := package_decoder(data)).rule != "C17":
                assert outcome(library, data).pixels == expected.pixels, data.hex()
                valid += bool(expected.pixels)
    assert 60 < valid < 540


def test_metadata_is_the_reference_decoders(opened):
    for data in valid_files("metadata", "arrays", "container/*key*", "release-*"):
        decoder, frames, metadata = opened(data), container.read_frames(data), {}
        container.page("arrays").find_sections(data, frames)
        for number, frame in enumerate(frames):
            head = container.read_head(data, frame)
            if not frame.flags & container.SAME_METADATA:
                metadata = container.page("metadata").read_metadata(head)
            if not number:
                file = decoder.get("describe", "file")
                assert (file.frames, file.plays) == (len(frames), metadata.get("l", 1))
            found = decoder.get("describe_frame", "frame", number)
            assert (found.width, found.height, found.bands, found.sample_type, found.layout) == frame.form
            assert found.duration == (-1 if frame.duration is None else frame.duration)
            assert (bytes(found.nodata[: found.sample_bytes])[::-1] if found.has_nodata else None) == frame.nodata
            for kind in "iexc":
                assert bytes_of(decoder.get("metadata", "bytes", number, ord(kind))) == metadata.get(kind)
            assert decoder.properties(number) == {name.decode(): text for name, text in metadata.get("t", {}).items()}
            dpi = [above / below for above, below in metadata.get("d", [])]
            across, down = dpi or [above / below for above, below in metadata.get("r", [(1, 1)] * 2)]
            assert (list(found.dpi), found.aspect) == (dpi or [0, 0], down / across)
            assert colour_space(found.colour_space) == metadata.get("s", {})
            sections, count = (STRUCTS["section"] * 64)(), ctypes.c_uint32()
            decoder.call("sections", number, -1, sections, ctypes.byref(count))
            listed = sections[: count.value]
            assert [(chr(each.kind), bytes_of(each.payload), each.offset) for each in listed] == head
            assert sum(each.size for each in listed) == frame.head_length


def colour_space(space):
    fields = {
        "gamma": round(space.gamma * 1e5),
        "chromaticity": [round(value * 1e5) for value in space.chromaticity],
        "srgb": space.srgb,
        "cicp": list(space.cicp),
    }
    return {name: value for name, value in fields.items() if getattr(space, f"has_{name}")}


def test_arrays_are_the_reference_decoders(opened):
    for data in valid_files("arrays"):
        decoder, frames = opened(data), container.read_frames(data)
        expected = container.page("arrays").read_arrays(data, frames)
        for number, frame in enumerate(frames):
            found = decoder.get("describe_array", "array", number)
            last, flags = found.first_frame + found.frames - 1, found.is_boolean | found.was_big_endian << 1
            whole = found.shape[: found.rank], found.row_axis, found.column_axis, flags, found.first_frame, last
            if expected:
                assert whole == next(array for array in expected if array[4] <= number <= array[5])
            else:
                shape = [frame.form[1], frame.form[0], frame.bands]
                rank = 2 if frame.bands == 1 and frame.colour != container.BANDS else 3
                assert whole == (shape[:rank], 0, 1, frame.colour == container.BILEVEL, number, number)


def test_previews_are_the_reference_decoders(opened):
    files = [data for data in valid_files("metadata/*preview*") if container.decode(data)[0].preview]
    assert files
    for data in files:
        assert np.array_equal(opened(data).decode(preview=1), container.decode(data)[0].preview.samples)


@pytest.mark.parametrize("strategy", [zlib.Z_DEFAULT_STRATEGY, zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE, None])
def test_inflating_accepts_what_zlib_accepts(opened, with_sections, strategy):
    random = Random(strategy or 7)
    for attempt in range(400):
        content = bytes(random.choices(b"aaaabbc\0\xff" if attempt % 3 else range(256), k=random.randrange(1, 300)))
        content *= random.choice((1, 1, 9))
        deflater = zlib.compressobj(0 if strategy is None else 9, wbits=-15, strategy=strategy or 0)
        stream = deflater.compress(content[:50]) + deflater.flush(random.choice((zlib.Z_NO_FLUSH, zlib.Z_BLOCK)))
        stream += deflater.compress(content[50:]) + deflater.flush()
        payload = uvar(len(content)) + (changed_bytes(stream, random) if attempt % 4 else stream)
        try:
            expected = container.page("metadata").read_blob(container.Section("c", payload, 0))
        except container.Invalid:
            expected = "M2"
        try:
            decoder = opened(with_sections(("c", payload)))
            found = bytes_of(decoder.get("metadata", "bytes", 0, CONSTANTS["COMMENT"]))
        except LibraryError as error:
            found = error.rule
        assert found == expected
