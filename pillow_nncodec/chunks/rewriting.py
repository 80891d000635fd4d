"""Telling a chunk that is being rewritten from new data, so that `psnr` and `quality` lose nothing a second time.

To change part of a chunk, Zarr decodes it, changes it and encodes it, and does not tell the codec. But whatever a box
leaves unchanged lies in a plane, across some axis, that it leaves wholly unchanged. So the planes of decoded chunks
are remembered by their hashes, and a chunk with a known plane is stored exactly.
"""

import hashlib
import threading
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SLOTS = 1 << 18
_KEPT_BYTES = 32 << 20
_LEAST_PLANE = 8  # samples; fewer would be equal by chance
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number

_planes = np.zeros(_SLOTS, np.uint64)  # direct-mapped: a later hash takes an earlier one's slot
_files: OrderedDict[bytes, bytes] = OrderedDict()  # by a digest of the samples; the latest comes last
_lock = threading.Lock()


class Fingerprint:
    """Of one chunk, under one codec's settings."""

    def __init__(self, chunk: NDArray[Any], settings: str) -> None:
        chunk = np.ascontiguousarray(chunk.squeeze(), chunk.dtype.newbyteorder("="))
        digest = hashlib.blake2b(f"{settings} {chunk.shape} {chunk.dtype}".encode(), digest_size=16)
        salt = np.frombuffer(digest.digest(), np.uint64)[0]
        digest.update(chunk.reshape(-1).view(np.uint8).data)
        self._digest = digest.digest()
        self._hashes = _plane_hashes(chunk.view(f"u{chunk.itemsize}")) ^ salt

    def remember(self, file: bytes) -> None:
        """The chunk has just been decoded from this file."""
        with _lock:
            _planes[self._hashes % _SLOTS] = self._hashes
            _files.pop(self._digest, None)
            _files[self._digest] = file
            while len(_files) > 256 or sum(map(len, _files.values())) > _KEPT_BYTES:
                _files.popitem(last=False)

    def unchanged_file(self) -> bytes | None:
        with _lock:
            return _files.get(self._digest)

    def has_known_plane(self) -> bool:
        return bool((_planes[self._hashes % _SLOTS] == self._hashes).any())


def _plane_hashes(bits: NDArray[Any]) -> NDArray[np.uint64]:
    """Of the planes that hold more than one value. Where those are too small, of short runs of samples."""
    if bits.ndim < 2 or bits.size < _LEAST_PLANE * max(bits.shape):
        flat = np.moveaxis(bits, np.argmax(bits.shape), 0).ravel()
        bits, axes = np.resize(flat, (-(-flat.size // _LEAST_PLANE), _LEAST_PLANE)), [0]
    else:
        axes = list(range(bits.ndim))
    mixed = np.arange(bits.size, dtype=np.uint64).reshape(bits.shape)
    for addend in (1, bits):
        mixed += addend
        mixed *= _MIXER
        mixed ^= mixed >> 29
    hashes = []
    for axis in axes:
        others = tuple(other for other in range(bits.ndim) if other != axis)
        hashes.append(mixed.sum(axis=others)[bits.min(axis=others) != bits.max(axis=others)])
    return np.concatenate(hashes)
