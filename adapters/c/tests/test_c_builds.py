"""nncodec.c as a project would vendor it."""

import ctypes
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pillow_images import photo, saved

from tools.c import ROOT
from tools.c.binding import Decoder, LibraryError, load
from tools.c.building import compile_c

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")
LAYERS = ("CPN", "CPN_PAPER", "HPCA", "HPCA_PAPER", "BOUND", "VALUES")


def symbols(built):
    return [line.split()[:2] for line in subprocess.check_output(["nm", "-P", built], text=True).splitlines()]


def test_it_exports_what_the_header_declares_and_has_no_state(build):
    found = symbols(build / "parts" / "nncodec.o")
    declared = re.findall(r"^NNCODEC_API .*?(\w+)\(", (build / "nncodec.h").read_text(), re.MULTILINE)
    assert {name for name, kind in found if kind.isupper() and kind != "U"} == set(declared)
    needed = {name for name, kind in found if kind == "U" and not name.startswith("_")}
    assert needed <= {"memcpy", "memmove", "memset", "memcmp", "malloc", "free", "strlen"}  # GCC may make a loop that
    assert {name for name, kind in found if kind not in "UTtr"} <= {"nncodec_wordings"}  # constant, once it is loaded


def test_a_small_build_asks_for_its_table(build, tmp_path):
    flags = [f"-DNNCODEC_NO_{name}" for name in (*LAYERS[1:], "TABLES", "AVX2")]
    library = load(
        compile_c(tmp_path / "small.so", [build / "nncodec.c"], "-O0", "-Werror", "-fPIC", "-shared", *flags)
    )
    assert not [name for name, _ in symbols(tmp_path / "small.so") if re.search("_in_hpca|(cpn|hpca)_table$", name)]
    with pytest.raises(LibraryError, match="left_out"):
        Decoder(library, saved(photo(), "HPCA")).picture()
    image = photo().quantize(20).convert("RGB")
    decoder = Decoder(library, saved(image, "CPN"))
    with pytest.raises(LibraryError, match="needs_cpn_table"):
        decoder.picture()
    table = np.fromfile(ROOT / "spec" / "cpn-weights.bin", np.uint8)
    given = 0, ctypes.c_void_p(table.ctypes.data), ctypes.c_size_t(table.size)
    table[1000] ^= 1
    with pytest.raises(LibraryError, match="bad_argument"):
        decoder.call("set_table", *given)
    table[1000] ^= 1
    decoder.call("set_table", *given)
    assert np.array_equal(decoder.decode(), image)


@pytest.mark.skipif(not shutil.which("clang"), reason="needs Clang")
@pytest.mark.parametrize("target", ["wasm32", "i686-linux-musl", "x86_64-windows-gnu", "aarch64-linux-gnu"])
def test_it_is_plain_c_for_other_machines(build, target):
    """Only the compiler's own headers can be found."""
    command = ["clang", f"--target={target}", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-ffreestanding"]
    macros = ["-DNNCODEC_NO_LIBC", "-DNNCODEC_NO_TABLES", "-DNNCODEC_NO_AVX2"]
    subprocess.run([*command, "-nostdlibinc", *macros, "-fsyntax-only", build / "nncodec.c"], check=True)


def test_the_manuals_example_runs(build, tmp_path):
    page = (ROOT / "docs" / "c-library.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```c\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (tmp_path / "example.c").write_text(example)
    program = compile_c(tmp_path / "example", [tmp_path / "example.c", build / "parts" / "nncodec.o"], "-Werror")
    frames = [Image.new("RGB", (9, 5), colour) for colour in ("#102030", "#ff8000")]
    data = saved(frames[0], "CPN", append_images=frames[1:], duration=[40, 70])
    (tmp_path / "x.cpn").write_bytes(data)
    said = subprocess.check_output([program, tmp_path / "x.cpn"], text=True)
    assert said.splitlines() == ["9x5 for 40000 us, starting with #102030", "9x5 for 70000 us, starting with #ff8000"]
    (tmp_path / "x.cpn").write_bytes(data[:-1])
    done = subprocess.run([program, tmp_path / "x.cpn"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.split()[0]) == (1, "truncated:")
