import numpy as np
import pytest
from numpy.testing import assert_allclose

from pillow_nncodec.linalg.factors import (
    eigh,
    inverse,
    leading_eigenpairs,
    orthonormal_columns,
    right_singular_vectors,
    solve,
)


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def with_eigenvalues(values):
    basis = np.linalg.qr(noise(len(values), len(values))).Q
    return basis * values @ basis.T


SYMMETRIC = {
    "random": lambda side: noise(side, side) + noise(side, side).T,
    "zero": lambda side: np.zeros((side, side)),
    "identity": np.eye,
    "ones": lambda side: np.ones((side, side)),
    "rank 2": lambda side: noise(side, 2) @ noise(side, 2).T,
    "repeated": lambda side: with_eigenvalues(np.arange(side) % 3 - 1.0),
    "graded": lambda side: np.outer(*[10.0 ** -np.arange(side)] * 2) * with_eigenvalues(np.arange(side) + 1.0),
    "path": lambda side: np.eye(side, k=1) + np.eye(side, k=-1),
    "huge": lambda side: 1e200 * with_eigenvalues(np.arange(side) + 1.0),
    "tiny": lambda side: 1e-200 * with_eigenvalues(np.arange(side) + 1.0),
}
RECTANGULAR = {
    "random": noise,
    "zero": lambda *shape: np.zeros(shape),
    "ones": lambda *shape: np.ones(shape),
    "rank 2": lambda rows, columns: noise(rows, 2) @ noise(2, columns),
}


def assert_orthonormal(columns):
    assert_allclose(columns.T @ columns, np.eye(columns.shape[1]), atol=1e-12)


@pytest.mark.parametrize("name", SYMMETRIC)
@pytest.mark.parametrize("side", [1, 2, 3, 17, 64, 201])
def test_eigh(name, side):
    matrix = SYMMETRIC[name](side)
    values, vectors = eigh(matrix)
    tolerance = 1e-13 * side * np.abs(matrix).max()
    assert_allclose(values, np.linalg.eigvalsh(matrix), rtol=0, atol=tolerance)
    assert_allclose(matrix @ vectors, vectors * values, rtol=0, atol=tolerance)
    assert_orthonormal(vectors)


def test_eigh_of_a_stack_leaves_it_alone():
    stack = noise(2, 3, 9, 9) + noise(2, 3, 9, 9).mT
    values, vectors = eigh(stack)
    assert_allclose(values, np.linalg.eigvalsh(stack), atol=1e-12)
    assert_allclose(vectors * values[..., None, :] @ vectors.mT, stack, atol=1e-12)


@pytest.mark.parametrize("wanted", [0, 1, 33])
def test_leading_eigenpairs(wanted):
    matrix = SYMMETRIC["random"](70)
    values, vectors = leading_eigenpairs(matrix, wanted)
    assert_allclose(values, np.linalg.eigvalsh(matrix)[::-1][:wanted], atol=1e-12)
    assert_allclose(vectors @ matrix @ vectors.T, np.diag(values), atol=1e-12)


def test_eigh_lengthens_its_log_of_rotations(monkeypatch):
    matrix = SYMMETRIC["random"](4)
    expected = eigh(matrix)[1]
    monkeypatch.setattr("pillow_nncodec.linalg.factors._ROTATIONS_PER_ITEM", 1)
    assert (eigh(matrix)[1] == expected).all()


def test_eigh_ends_on_nan():
    assert np.isnan(eigh(np.full((5, 5), np.nan))[0]).all()


@pytest.mark.parametrize("name", RECTANGULAR)
@pytest.mark.parametrize("shape", [(1, 1), (5, 5), (100, 3), (300, 40)])
def test_orthonormal_columns(name, shape):
    tall = RECTANGULAR[name](*shape)
    basis = orthonormal_columns(tall)
    assert_orthonormal(basis)
    assert_allclose(basis @ np.triu(basis.T @ tall), tall, atol=1e-11)


@pytest.mark.parametrize("name", RECTANGULAR)
@pytest.mark.parametrize("shape", [(1, 9), (100, 3), (20, 20), (40, 4096)])
def test_right_singular_vectors(name, shape):
    rows = RECTANGULAR[name](*shape)
    vectors, expected = right_singular_vectors(rows), np.linalg.svd(rows, compute_uv=False)
    assert_orthonormal(vectors)
    assert_allclose(np.linalg.norm(rows @ vectors, axis=0), expected, atol=1e-7 * expected[0])


@pytest.mark.parametrize(
    ("matrices", "sides"), [((1, 1), (1,)), ((4, 7, 7), (7,)), ((4, 33, 33), (4, 33, 1)), ((2, 3, 70, 70), (70, 9))]
)
def test_solve(matrices, sides):
    assert_allclose(solve(noise(*matrices), noise(*sides)), np.linalg.solve(noise(*matrices), noise(*sides)), 1e-7)


def test_inverse_pivots():
    stack = np.stack([np.eye(6)[::-1], noise(6, 6) * (1 - np.eye(6))])
    assert_allclose(inverse(stack), np.linalg.inv(stack), atol=1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: inverse(np.stack([np.ones((3, 3)), np.eye(3)])), "singular"),
        (lambda: eigh(np.ones((3, 4))), "not square"),
        (lambda: leading_eigenpairs(np.eye(3), 4), "no 4 eigenvectors"),
        (lambda: solve(np.eye(3), np.ones((1, 3))), "cannot solve"),
        (lambda: orthonormal_columns(np.ones((3, 4))), "cannot be orthogonal"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
