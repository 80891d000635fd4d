import numpy as np
import pytest

from pillow_nncodec.linalg.products import gram, matmul

KINDS = [np.float32, np.float64]
LAYOUTS = {
    "dense": lambda values: values,
    "transposed": np.asfortranarray,
    "flipped": lambda values: np.flip(np.flip(values).copy()),
    "strided": lambda values: np.repeat(values, 2, axis=-1)[..., ::2],
    "unaligned": lambda values: np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape),
}


def whole_numbers(shape, kind, seed=0):
    """Their sums are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(kind)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("left_layout", LAYOUTS)
@pytest.mark.parametrize("right_layout", LAYOUTS)
def test_matmul_across_the_edges_of_tiles_and_blocks(kind, left_layout, right_layout):
    for rows, depth, columns in [(1, 1, 1), (1, 75, 21), (5, 3, 7), (6, 256, 16), (49, 257, 17), (103, 530, 275)]:
        left, right = whole_numbers((rows, depth), kind), whole_numbers((depth, columns), kind, 1)
        assert_same(matmul(LAYOUTS[left_layout](left), LAYOUTS[right_layout](right)), left @ right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((7,), (7,)),
        ((7,), (7, 3)),
        ((3, 7), (7,)),
        ((2, 3, 7), (7,)),
        ((7,), (2, 7, 3)),
        ((4, 3, 7), (7, 5)),
        ((3, 7), (4, 7, 5)),
        ((4, 3, 7), (4, 7, 5)),
        ((1, 3, 7), (4, 7, 5)),
        ((2, 1, 3, 7), (4, 7, 5)),
        ((0, 7), (7, 5)),
        ((3, 0), (0, 5)),
        ((0, 3, 7), (7, 5)),
    ],
)
@pytest.mark.parametrize("layout", ["dense", "transposed"])
def test_matmul_takes_numpys_shapes(left, right, layout):
    left, right = LAYOUTS[layout](whole_numbers(left, np.float64)), whole_numbers(right, np.float64, 1)
    assert_same(matmul(left, right), left @ right)


@pytest.mark.parametrize(("other", "kind"), [("u1", "f4"), ("i4", "f8"), ("f8", "f8"), (">f4", "f4")])
def test_matmul_promotes(other, kind):
    left, right = np.abs(whole_numbers((3, 4), int)).astype(other), whole_numbers((4, 5), np.float32)
    assert_same(matmul(left, right), (left @ right).astype(kind))


@pytest.mark.parametrize(("left", "right"), [((3, 4), (5, 3)), ((4,), (5,)), ((2, 3, 4), (3, 4, 3))])
def test_matmul_refuses_shapes_that_do_not_fit(left, right):
    with pytest.raises(ValueError, match=r"cannot multiply|broadcast"):
        matmul(np.ones(left), np.ones(right))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1), (600, 3), (40, 67), (270, 530), (3, 300, 25)])
def test_gram(kind, layout, shape):
    rows = whole_numbers(shape, kind)
    assert_same(gram(LAYOUTS[layout](rows)), rows.mT @ rows)
