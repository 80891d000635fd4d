import re
import subprocess
import sys

import pytest
from compile import DIRECTIVES, FLAGS, HPCA_SEARCH, QUIET, compiler_is_gcc, loop_flags
from link import Unit
from respell import LinkError

BASE = "N: Final = 2"
CONSTANTS = """
    from itertools import accumulate
    from typing import Annotated, Final

    from pillow_nncodec.native.c import Ptr, Struct, f32, f64, i8, i64, table, u32, u64

    COUNT: Final = 4
    SUMS: Final[Ptr[i8]] = table(accumulate(-n for n in range(COUNT)))
    WORD: Final[u32] = (1 << 32) - 1
    LARGEST: Final[u64] = (1 << 64) - 1
    LEAST: Final[i64] = -1 << 63
    SINGLE: Final[f32] = 0.1
    DOUBLE: Final[f64] = 0.1

    class Row(Struct):
        items: Annotated[Ptr[i8], COUNT]
"""
KERNELS = """
    from cython import cfunc, inline, nogil

    from pillow_nncodec.constants import COUNT, DOUBLE, LARGEST, LEAST, SINGLE, SUMS, WORD, Row
    from pillow_nncodec.native.c import Ref, address, declare, i32, sizeof, void

    @cfunc
    @inline
    @nogil
    def fill(row: Ref[Row]) -> void:
        for at in range(COUNT - 1, -1, -1):
            row.items[at] = SUMS[at]

    @cfunc
    def check(value: i32) -> void:
        if value == 1:
            raise KeyError("without a result")

    @cfunc
    def checked(value: i32) -> i32:
        check(value)
        if value == 2:
            raise KeyError("with a result")
        return value

    def call(value: i32) -> int:
        return checked(value)

    def values() -> object:
        row = declare(Row)
        fill(address(row))
        return [row.items[at] for at in range(COUNT)], sizeof(Row), WORD, LARGEST, LEAST, SINGLE, DOUBLE
"""
BUILD_AND_RUN = """
from Cython.Build import cythonize
from setuptools import Extension, setup

modules = cythonize(Extension("unit", ["unit.pyx"], extra_compile_args={flags}), compiler_directives={directives})
setup(name="unit", ext_modules=modules, script_args=["build_ext", "--inplace"])
import unit

print(unit.values(), unit.call(-1), sep="\\n")
for value in (1, 2):
    try:
        unit.call(value)
    except KeyError as error:
        print(error)
"""


def test_each_module_is_included_once_after_those_it_imports(package, tmp_path):
    source = package(
        base=BASE,
        deep__middle="from pillow_nncodec.base import N\nM: Final = N + 1",
        top="from pillow_nncodec.deep.middle import M\nfrom pillow_nncodec.base import N\nT: Final = M * N",
    )
    text = Unit(source, tmp_path).write(tmp_path / "out")
    assert re.findall('include "(.*).pxi"', text) == ["native.c", "base", "deep.middle", "top"]
    assert (tmp_path / "out" / "top.pxi").read_text() == "cdef enum: T = 6\n"


def test_only_a_changed_module_is_written_again(package, tmp_path):
    source = package(base=BASE, top="from pillow_nncodec.base import N")
    Unit(source, tmp_path).write(tmp_path)
    written = (tmp_path / "base.pxi").stat().st_mtime_ns
    Unit(package(base=f"{BASE}  # a comment", top="from pillow_nncodec.base import N\nM: Final = N"), tmp_path).write(
        tmp_path
    )
    assert (tmp_path / "base.pxi").stat().st_mtime_ns == written
    assert "M = 2" in (tmp_path / "top.pxi").read_text()


@pytest.mark.parametrize(
    ("middle", "top", "complaint"),
    [
        ("", "def f(): pass\ndef f(): pass", "top.py:2: f is already defined in pillow_nncodec.top"),
        ("from pillow_nncodec.base import N\nM: Final = 1", "from .middle import M", "cannot hold"),
        (
            "from pillow_nncodec.base import N\nM: Final = 1",
            "from pillow_nncodec.middle import M\nclass N(Struct): a: i32",
            "N is already defined in pillow_nncodec.base",
        ),
        ("", "def min(): pass", "min is already defined in builtins"),
        ("", "def memcpy(): pass", "memcpy is already defined in pillow_nncodec.native.c"),
        (
            "from pillow_nncodec.top import T",
            "from pillow_nncodec.middle import M",
            "modules import each other: pillow_nncodec.top, pillow_nncodec.middle",
        ),
        ("\nprint()", "from pillow_nncodec.middle import M", "top.py:1: pillow_nncodec/middle.py:2: a kernel module"),
        ("", "from pillow_nncodec import base", "pillow_nncodec is no module"),
        ("", "import pillow_nncodec.base", "cannot hold"),
        ("", "from pillow_nncodec.base import N as M", "cannot rename"),
        ("", "from pillow_nncodec.base import *", "does not define *"),
        ("", "from pillow_nncodec.native.c import malloc", "does not define malloc"),
        ("from pillow_nncodec.base import N", "from pillow_nncodec.middle import N", "middle does not define N"),
        (
            "from pillow_nncodec.base import N\nM: Final = 1",
            "from pillow_nncodec.middle import M\nT: Final = N",
            "`N` is not a constant",
        ),
    ],
)
def test_a_unit_whose_names_would_mislead_is_refused(package, tmp_path, middle, top, complaint):
    with pytest.raises(LinkError, match=re.escape(complaint)):
        Unit(package(base=BASE, middle=middle, top=top), tmp_path)


def test_a_compiled_unit_has_its_constants_and_raises(package, tmp_path):
    (tmp_path / "unit.pyx").write_text(Unit(package(constants=CONSTANTS, top=KERNELS), tmp_path).write(tmp_path))
    flags = FLAGS + QUIET + loop_flags(HPCA_SEARCH, compiler_is_gcc())  # they change what a literal means
    script = BUILD_AND_RUN.format(flags=flags, directives=DIRECTIVES)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    values = [0, -1, -3, -6], 4, 2**32 - 1, 2**64 - 1, -(2**63), 0.10000000149011612, 0.1
    assert done.stdout.splitlines()[-4:] == [str(values), "-1", "'without a result'", "'with a result'"], done.stderr
