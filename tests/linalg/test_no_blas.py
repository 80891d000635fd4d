"""The package neither calls BLAS nor changes its threads."""

import ast
from pathlib import Path

import numpy as np
import pytest
import sample_arrays
from threadpoolctl import threadpool_info, threadpool_limits

import pillow_nncodec

PACKAGE = Path(pillow_nncodec.__file__).parent
# NumPy's functions that reach BLAS or LAPACK, beside those of np.linalg.
FUNCTIONS = {"dot", "vdot", "inner", "matmul", "vecdot", "matvec", "vecmat", "tensordot"}
FUNCTIONS |= {"cov", "corrcoef", "convolve", "correlate", "polyfit", "polynomial", "roots"}
IN_INTEGERS = "no BLAS"  # a comment with these words vouches that a product is of integers


def blas_lines(text):
    found, harmless = set(), set()
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Call(func=ast.Attribute(attr="norm", value=owner), keywords=[ast.keyword(arg="axis"), *_]):
                harmless.add(owner)  # along an axis, it is a plain sum
            case ast.Attribute(attr="linalg") if node not in harmless:
                found.add(node.lineno)
            case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.MatMult()) | ast.Attribute(attr="dot"):
                if IN_INTEGERS not in text.splitlines()[node.lineno - 1]:
                    found.add(node.lineno)
            case ast.Attribute(value=ast.Name(id="np" | "numpy"), attr=name) if name in FUNCTIONS:
                found.add(node.lineno)
            case ast.Call(func=ast.Attribute(attr="einsum"), keywords=keywords):
                found |= {node.lineno for keyword in keywords if keyword.arg == "optimize"}
            case ast.ImportFrom(module=str(module), names=names) if module.split(".")[0] == "numpy":
                if {*module.split("."), *(alias.name for alias in names)} & {"linalg", *FUNCTIONS}:
                    found.add(node.lineno)
    return sorted(found)


@pytest.mark.parametrize(
    "line",
    [
        "a @ b",
        "a @= b",
        "a.dot(b)",
        "np.matmul(a, b)",
        "np.linalg.eigh(a)",
        "np.linalg.norm(a)",
        "np.einsum('ij,jk', a, b, optimize=True)",
        "from numpy.linalg import solve",
    ],
)
def test_the_check_finds_a_call(line):
    assert blas_lines(line) == [1]


def test_no_source_calls_blas():
    found = {source: blas_lines(source.read_text(encoding="utf-8")) for source in PACKAGE.rglob("*.py")}
    assert not {source: lines for source, lines in found.items() if lines}


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("hpca", {"quality": 50}),
        ("hpca", {"max_error": 1}),
        ("hpca", {"profile": "paper", "block_size": 20, "eigenvectors": 24}),
        ("cpn", {"quality": 50}),
    ],
)
def test_a_threaded_save_ignores_blas_threads_and_leaves_them_alone(format, options):
    samples, files = np.tile(sample_arrays.photo(200, 300), (4, 4, 1)), set()
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            before = threadpool_info()
            files.add(pillow_nncodec.encode(samples, format, threads=2, **options))
            assert threadpool_info() == before
    assert len(files) == 1
