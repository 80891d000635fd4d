import ast
import re

import pytest
from respell import LinkError, respell


def respelt(source):
    """The last statement, after the others have run."""
    scope = {}
    return [respell(node, scope) for node in ast.parse(source).body][-1]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('"""A docstring."""', ""),
        ("from cython import cfunc, nogil", "from cython import cfunc, nogil"),
        ("import numpy as np", "import numpy as np"),
        ("from typing import Any, Final", "from typing import Any"),
        ("from collections.abc import Callable", ""),
        ("A: Final = 3\nB: Final = A << 2 | 1", "cdef enum: B = 13"),
        ("A: Final = -1 << 31", "cdef enum: A = -2147483648"),
        ("A: Final = 2 > 1", "cdef enum: A = 1"),
        ("from math import isqrt as root\nA: Final = root(50)", "cdef enum: A = 7"),
        (
            "F: TypeAlias = Callable[[Ref[S], Ptr[u8]], i64]",
            "ctypedef long long (*F)(S*, unsigned char*) noexcept nogil",
        ),
        (
            "N: Final = 2\nclass S(Struct):\n 'Text.'\n a: i32\n b: Annotated[Ptr[u8], 2 * N]\n c: Ref[T]",
            "S = cython.struct(a=i32, b=u8[4], c=Ref[T])",
        ),
        ("def f(): pass", "def f():\n    pass"),
        ("@cfunc\ndef f(): raise E", "@cfunc\n@cython.exceptval(check=True)\ndef f():\n    raise E"),
        ("@cfunc\n@nogil\ndef f(): pass", "@cfunc\n@nogil\ndef f():\n    pass"),
        (
            "@cfunc\n@inline\n@nogil\ndef f(): pass",
            "@cfunc\n@cython.inline\n@cython.callspec('ALWAYS_INLINE')\n@nogil\ndef f():\n    pass",
        ),
        ("N: Final = 4\ndef f(): a = declare(array(i32, N + 1))", "def f():\n    a = declare(i32[5])"),
        ("N: Final = 4\ndef f(n): range(n, N, -N)", "def f(n):\n    range(n, N, -4)"),
    ],
)
def test_a_statement_is_respelt(source, expected):
    assert respelt(source) == expected


@pytest.mark.parametrize(
    ("source", "in_c"),
    [
        ("A: Final[u8] = 255", "unsigned char nncodec_A = 255"),
        ("A: Final[u32] = 1 << 31", "unsigned int nncodec_A = 2147483648U"),
        ("A: Final[i64] = -1 << 40", "long long nncodec_A = -1099511627776LL"),
        ("A: Final[u64] = 1", "unsigned long long nncodec_A = 1ULL"),
        ("A: Final[f32] = 2", "float nncodec_A = 2.0f"),
        ("A: Final[f64] = 0.75", "double nncodec_A = 0x1.8000000000000p-1L"),
        ("N: Final = 3\nA: Final[Ptr[i8]] = table(-n * N for n in range(N))", "signed char nncodec_A[] = {0,-3,-6}"),
        ("A: Final[Ptr[u8]] = table([7, 9])\nB: Final[u16] = A[1]", "unsigned short nncodec_B = 9"),
    ],
)
def test_a_typed_constant_is_written_in_c(source, in_c):
    assert f'"static const {in_c};"' in respelt(source)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("A = 1", "cannot hold `A = 1`"),
        ("A: i32", "cannot hold"),
        ("fill()", "cannot hold `fill()`"),
        ("if A: pass", "cannot hold `if A:`"),
        ("import os", "cannot hold"),
        ("from os import path", "cannot hold"),
        ("from .math import log", "cannot hold"),
        ("A: i32 = 1", "not a constant, a table or a function type"),
        ("A: Final[Ptr[u8]] = [1]", "not a constant, a table or a function type"),
        ("F: TypeAlias = Callable[[list[u8]], i32]", "cannot hold `list[u8]`"),
        ("A: Final = B", "`B` is not a constant"),
        ("A: Final = 1 // 0", "`1 // 0` is not a constant"),
        ("A: Final = 1 << 31", "no C int"),
        ("A: Final = (-1 << 31) - 1", "no C int"),
        ("A: Final = 0.5", "no C int"),
        ("A: Final[u8] = 256", "256 is no u8"),
        ("A: Final[u64] = -1", "-1 is no u64"),
        ("A: Final[i16] = 32768", "32768 is no i16"),
        ("A: Final[i16] = -32769", "-32769 is no i16"),
        ("A: Final[isize] = 1 << 31", "is no isize"),
        ("A: Final[i32] = 1.0", "1.0 is no i32"),
        ("A: Final[f32] = 1e39", "is no f32"),
        ("A: Final[f64] = float('nan')", "nan is no f64"),
        ("A: Final[f64] = '1'", "is no f64"),
        ("A: Final[Ptr[i8]] = table([1, 128])", "128 is no i8"),
        ("A: Final[Ptr[i8]] = table(n for n in [B])", "not a constant"),
        ("A: Final[Ptr[i8]] = table(B for n in [1])", "not a constant"),
        ("A: Final[Ptr[i8]] = table([])", "is empty"),
        ("class S: pass", "cannot hold `class S:`"),
        ("class S(Struct):\n a: i32 = 1", "cannot hold `a: i32 = 1`"),
        ("class S(Struct):\n def f(): pass", "cannot hold `def f():`"),
        ("class S(Struct):\n a: Annotated[Ref[T], 2]", "cannot hold"),
        ("class S(Struct):\n a: Annotated[Ptr[u8], 0]", "length 0"),
        ("class S(Struct):\n a: i32\n a: u8", "already has a field a"),
        ("@nogil\n@cfunc\ndef f(): pass", "decorators nogil, cfunc"),
        ("@cfunc\n@inline\ndef f(): pass", "decorators cfunc, inline"),
        ("def f(): global A", "f cannot hold `global A`"),
        ("def f(): import os", "f cannot hold `import os`"),
        ("def f():\n def g(): pass", "f cannot hold `def g():`"),
        ("@cfunc\n@nogil\ndef f(): assert A", "f cannot hold `assert A`"),
        ("@cfunc\n@inline\n@nogil\ndef f(): raise E", "f cannot hold `raise E`"),
        ("def f(n): array(u8, n)", "`n` is not a constant"),
        ("def f(n): range(0, 9, n)", "`n` is not a constant"),
        ("N: Final = 2\ndef f(N): range(0, 9, N)", "`N` is not a constant"),
        ("N: Final = 2\ndef f():\n N = 3\n range(0, 9, N)", "`N` is not a constant"),
        ("def f(): range(0, 9, 0)", "cannot have the step"),
    ],
)
def test_what_would_not_mean_the_same_in_c_is_refused(source, complaint):
    with pytest.raises(LinkError, match=re.escape(complaint)):
        respelt(source)
