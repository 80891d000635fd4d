"""The decoding core builds and decodes without CPython."""

import ctypes
import os
import re
import shlex
import shutil
import struct
import subprocess
import sysconfig
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from freestanding import LAYERS, entry_point_names, freestanding_c
from respell import LinkError

from conformance.run import failures, load_entries, package_decoder
from tools.fuzz.core.inputs import layer_class

COMPILER = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl")
STRICT = ["-std=c99", "-pedantic-errors", "-ffreestanding", "-nostdinc", "-fno-strict-aliasing", "-Werror"]
HEAD = """
from typing import Final
from cython import cfunc, nogil
from pillow_nncodec.native.c import Ptr, i32, table, u8
from pillow_nncodec.shared import doubled
"""
FUNCTION = "@cfunc\n@nogil\ndef {}(at: i32) -> i32:\n    return {}\n"
on_linux = pytest.mark.skipif(not sysconfig.get_platform().startswith("linux"), reason="reads ELF files")


def compile_strictly(compiler, *arguments):
    """Only the compiler's own headers can be found: not Python's, nor the C library's, which x86's intrinsics need."""
    headers = subprocess.check_output([*compiler, "-print-file-name=include"], text=True).strip()
    subprocess.run([*compiler, *STRICT, "-DNNCODEC_PLAIN_VECTORS", "-isystem", headers, *arguments], check=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("freestanding") / "nncodec.c"
    path.write_text(freestanding_c(), encoding="utf-8")
    return path


@on_linux
def test_the_core_needs_only_memory_functions_and_decodes_every_vector(source):
    """One test, as compiling takes most of the time."""
    built, library = source.with_suffix(".o"), source.with_suffix(".so")
    compile_strictly(COMPILER, "-Og", "-fPIC", "-fno-stack-protector", "-c", source, "-o", built)
    symbols = [line.split()[:2] for line in subprocess.check_output(["nm", "-P", built], text=True).splitlines()]
    undefined, exported = ({name for name, kind in symbols if kind == wanted} for wanted in "UT")
    assert undefined <= {"memcpy", "memmove", "memset", "memcmp", "_GLOBAL_OFFSET_TABLE_"}
    assert exported == {name for layer in LAYERS for name in entry_point_names(layer)}
    assert not [name for name, kind in symbols if kind not in "UTtr"], "only code and read-only data"

    subprocess.run([*COMPILER, "-shared", built, "-o", library], check=True)
    loaded = ctypes.CDLL(str(library))
    with ExitStack() as patches:
        for layer in LAYERS:
            addresses = (ctypes.cast(loaded[name], ctypes.c_void_p).value for name in entry_point_names(layer))
            patches.enter_context(patch.object(layer_class(layer), "entry_points", struct.pack("3P", *addresses)))
        assert not list(failures(package_decoder, load_entries([layer.replace("_", "-") for layer in LAYERS])))


@pytest.mark.skipif(not shutil.which("clang"), reason="needs Clang")
@pytest.mark.parametrize("target", ["wasm32", "i686-linux-musl", "x86_64-windows-gnu", "aarch64-linux-gnu"])
def test_it_is_plain_c_for_other_machines(source, target):
    compile_strictly(["clang", f"--target={target}"], "-fsyntax-only", source)


def toy_layer(layer, more=""):
    names = [name.removeprefix("nncodec_") for name in entry_point_names(layer)]
    own = f"SIZES: Final[Ptr[u8]] = table({list(layer.encode())})\n" + FUNCTION.format("size", "doubled(SIZES[at])")
    return HEAD + own + more + "".join(FUNCTION.format(name, "size(at)") for name in names)


@pytest.fixture
def translate(package, tmp_path):
    def translate(**layers):
        package(shared=HEAD.rpartition("from")[0] + FUNCTION.format("doubled", "2 * at"))
        package(**{f"{LAYERS[layer].replace('.', '__')}__entry_points": text for layer, text in layers.items()})
        return freestanding_c(list(layers), tmp_path)

    return translate


def test_layers_keep_their_own_names_apart_and_share_the_rest(translate):
    c = translate(cpn=toy_layer("cpn", FUNCTION.format("unused", "0")), bound=toy_layer("bound"))
    defined = re.findall(r"^static .*?(\w+)(?:\[\] =|\(.*\{$)", c, re.MULTILINE)
    assert sorted(name.removeprefix("nncodec_") for name in defined) == [
        "bound_SIZES",
        "bound_size",
        "cpn_SIZES",
        "cpn_size",
        "doubled",
    ]


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ("def plain(): pass\n", "plain in pillow_nncodec.cpn.main.entry_points needs CPython: it is no C function"),
        ("@cfunc\ndef holding(given: object) -> i32:\n    return len(given)\n", "holding in .* needs CPython"),
        (FUNCTION.format("power", "at ** 5"), "power in .* needs CPython"),
        (FUNCTION.format("cpn_size", "0"), "differ only by their layer's prefix"),
        (FUNCTION.format("wrong", "[at]"), "Cython refuses"),
    ],
)
def test_what_is_not_plain_c_is_refused(translate, more, complaint):
    with pytest.raises(LinkError, match=complaint):
        translate(cpn=toy_layer("cpn", more))


def test_a_missing_entry_point_is_refused(translate):
    with pytest.raises(LinkError, match="no entry point cpn_read_model"):
        translate(cpn=toy_layer("hpca"))


def test_a_name_cannot_mean_two_things(translate):
    clash = toy_layer("cpn").replace(" size(", " paper_size(")
    with pytest.raises(LinkError, match="nncodec_cpn_paper_size means two things"):
        translate(cpn=clash, cpn_paper=toy_layer("cpn_paper"))
