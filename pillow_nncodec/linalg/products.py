"""Matrix products. They are in float32 if that holds both operands, and otherwise in float64."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.linalg import product_vector_kernels
from pillow_nncodec.native.dispatch import fastest

_multiply = fastest(product_vector_kernels.multiply)


def matmul(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """As `left @ right`: vectors, matrices or stacks of them that broadcast, with any strides."""
    if right.ndim == 1:
        return matmul(right[None], left[:, None] if left.ndim == 1 else left.mT).reshape(left.shape[:-1])
    if left.ndim == 1:
        return matmul(left[None], right)[..., 0, :]
    if left.ndim > 2 and right.ndim == 2 and left.size and left.flags.c_contiguous:
        return matmul(left.reshape(-1, left.shape[-1]), right).reshape(*left.shape[:-1], right.shape[1])
    kind = np.result_type(left, right, np.float32)
    return _product(_operand(left, kind), _operand(right, kind), is_symmetric=False)


def gram(rows: NDArray[Any]) -> NDArray[Any]:
    """As `rows.mT @ rows`, for half of the work: the inner products of the columns of a matrix, or of a stack."""
    rows = _operand(rows, np.result_type(rows, np.float32))
    return _product(rows.mT, rows, is_symmetric=True)


def _operand(values: NDArray[Any], kind: np.dtype[Any]) -> NDArray[Any]:
    return values.astype(kind, copy=not values.flags.aligned)


def _product(left: NDArray[Any], right: NDArray[Any], is_symmetric: bool) -> NDArray[Any]:
    if left.shape[-1] != right.shape[-2] or left.dtype.char not in "fd":
        raise ValueError(f"cannot multiply {left.shape} by {right.shape} in {left.dtype}")
    stack = left.shape[:-2]
    if stack != right.shape[:-2]:
        stack = np.broadcast_shapes(stack, right.shape[:-2])
    shape = (*stack, left.shape[-2], right.shape[-1])
    if not (left.size and right.size):
        return np.zeros(shape, left.dtype)
    out = np.empty(shape, left.dtype)
    _multiply(_flat_stack(left, stack), _flat_stack(right, stack), out.reshape(-1, *shape[-2:]), is_symmetric)
    return out


def _flat_stack(values: NDArray[Any], stack: tuple[int, ...]) -> NDArray[Any]:
    """One matrix for each place in `stack`, or one for all of them."""
    if values.ndim > 2 and values.shape[:-2] != stack:
        values = np.broadcast_to(values, stack + values.shape[-2:])
    return values.reshape(-1, *values.shape[-2:])
