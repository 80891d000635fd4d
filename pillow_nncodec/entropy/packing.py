"""Arrays of integers as sequences (E9), for encoders and for tests of the reader. Decoders use `sequences`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.entropy.packing_kernels import read_sequence, write_sequence

_WORST_BYTES_PER_VALUE = 44  # 31 counted bits at 10 bits each, and 29 raw ones


def pack_integers(values: ArrayLike) -> bytes:
    """Magnitudes must be below 2**30."""
    flat = np.ascontiguousarray(values, np.int32).ravel()
    stream = np.empty(flat.size * _WORST_BYTES_PER_VALUE + 8, np.uint8)
    return stream[: write_sequence(flat, flat.size, stream, stream.size)].tobytes()


def unpack_integers(stream: bytes, count: int) -> NDArray[np.int32]:
    values = np.zeros(count, np.int32)
    read_sequence(stream, len(stream), values, count)
    return values
