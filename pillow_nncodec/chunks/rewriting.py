"""Telling a chunk that is being rewritten from new data, so that `psnr` and `quality` lose nothing a second time.

To change part of a chunk, Zarr decodes it, changes it and encodes it, and does not tell the codec. But whatever a box
leaves unchanged lies in a plane, across some axis, that it leaves wholly unchanged. So the planes of decoded chunks
are remembered by their hashes, and a chunk with a known plane is stored exactly. A scattered write may leave no
plane whole, so some pairs of neighbouring samples, the probes, are remembered too.
"""

import hashlib
import threading
from collections import OrderedDict, deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SLOTS = 1 << 18
_KEPT_BYTES = 32 << 20
_LEAST_PLANE = 8  # samples; fewer would be equal by chance
_PROBES, _PROBED_CHUNKS, _LEAST_MATCHES = 256, 256, 4
_TELLING_SHARE = 1 / 4  # of the probes; fewer match between two exposures of one scene
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number

_planes = np.zeros(_SLOTS, np.uint64)  # direct-mapped: a later hash takes an earlier one's slot
_files: OrderedDict[bytes, bytes] = OrderedDict()  # by a digest of the samples; the latest comes last
_probes: deque[NDArray[np.uint64]] = deque(maxlen=_PROBED_CHUNKS)
_lock = threading.Lock()


class Fingerprint:
    """Of one chunk, under one codec's settings. A file serves again only for the same `layout`."""

    def __init__(self, chunk: NDArray[Any], settings: str, layout: str) -> None:
        chunk = np.ascontiguousarray(chunk.squeeze(), chunk.dtype.newbyteorder("="))
        digest = hashlib.blake2b(f"{settings} {chunk.shape} {chunk.dtype}".encode(), digest_size=16)
        salt = np.frombuffer(digest.digest(), np.uint64)[0]
        digest.update(layout.encode())
        digest.update(chunk.reshape(-1).view(np.uint8).data)
        self._digest = digest.digest()
        bits = chunk.view(f"u{chunk.itemsize}")
        self._hashes, self._probes = _plane_hashes(bits) ^ salt, _probe_hashes(bits.ravel(), salt)

    def remember(self, file: bytes) -> None:
        """The chunk has just been decoded from this file."""
        with _lock:
            _planes[self._hashes % _SLOTS] = self._hashes
            _probes.append(self._probes)
            _files.pop(self._digest, None)
            _files[self._digest] = file
            while len(_files) > 256 or sum(map(len, _files.values())) > _KEPT_BYTES:
                _files.popitem(last=False)

    def unchanged_file(self) -> bytes | None:
        with _lock:
            return _files.get(self._digest)

    def has_known_part(self) -> bool:
        return bool((_planes[self._hashes % _SLOTS] == self._hashes).any()) or self._has_known_probes()

    def _has_known_probes(self) -> bool:
        """Matches with the wrong probes tell how many are chance."""
        with _lock:
            known = np.reshape(_probes, (-1, _PROBES))
        own, other = (((known == probes) & (probes != 0)).sum(1) for probes in (self._probes, np.roll(self._probes, 1)))
        least = max(_TELLING_SHARE * np.count_nonzero(self._probes), _LEAST_MATCHES)
        return bool((own - 2 * other >= least).any())


def _probe_hashes(bits: NDArray[Any], salt: np.uint64) -> NDArray[np.uint64]:
    """0 where the two samples are equal, as flat regions and missing values are in many chunks."""
    places = np.arange(_PROBES, dtype=np.uint64) * _MIXER >> 8
    first, second = (bits[(places + step) % bits.size].astype(np.uint64) for step in (0, 1))
    return np.where(first != second, (first * _MIXER ^ salt) + second, 0)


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
