"""The peer for multi-band data: PCA over the bands, then JPEG 2000 of all kept components in one codestream.

One codestream lets JPEG 2000 share its bytes among the components. The number kept is searched for each file.
"""

import math
import zlib
from typing import Any

import imagecodecs
import numpy as np
from construct import Float32b, GreedyBytes, Int16ub, Int32ub, Prefixed, Struct
from numpy.typing import NDArray

from pillow_nncodec.measure.fidelity import psnr

_FILE = Struct("bands" / Int16ub, "scale" / Float32b, "basis" / Prefixed(Int32ub, GreedyBytes), "planes" / GreedyBytes)
_BASIS_STEPS = 1024
_SEARCH_STEPS = 8
_CLOSE_ENOUGH = 0.01  # dB
_NOISE_MARGINS = (1, 2, 4, 8)  # a component is kept if its variance is this many times the error allowed


def encode(array: NDArray[Any], target: float) -> bytes:
    """The smallest file found that reaches `target` dB."""
    pixels = array.reshape(-1, array.shape[2]).astype(np.float64)
    means = pixels.mean(axis=0).round()
    centred = pixels - means
    variances, vectors = np.linalg.eigh(centred.T @ centred / len(pixels))
    allowed = np.ptp(pixels) ** 2 / 10 ** (target / 10)
    counts = {max(1, int(np.sum(variances > margin * allowed))) for margin in _NOISE_MARGINS}
    files = [_search(array, means, vectors[:, ::-1][:, :count], target) for count in counts]
    return min(files, key=lambda data: (psnr(array, decode(data, array.dtype)) < target, len(data)))


def decode(data: bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    file = _FILE.parse(data)
    byte_planes = np.frombuffer(zlib.decompress(file.basis), np.uint8).reshape(4, -1)
    folded = np.ascontiguousarray(byte_planes.T).view("<i4").reshape(-1, file.bands)
    rows = ((folded >> 1) ^ -(folded & 1)).cumsum(axis=1)
    planes = np.atleast_3d(imagecodecs.jpeg2k_decode(file.planes, planar=False, numthreads=1))
    samples = planes @ (rows[1:] / (_BASIS_STEPS * file.scale)) + rows[0]
    return np.asarray(samples.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)


def _search(array: NDArray[Any], means: NDArray[Any], vectors: NDArray[Any], target: float) -> bytes:
    basis = (vectors.T * _BASIS_STEPS).round()
    components = (array - means) @ np.linalg.pinv(basis / _BASIS_STEPS)
    full_scale = 32000 / max(1, np.abs(components).max())
    # Neighbouring bands are alike, so their differences deflate well.
    steps = np.diff(np.vstack([means, basis]).astype("<i4"), axis=1, prepend=np.int32(0))
    folded = np.ascontiguousarray((steps << 1) ^ (steps >> 31))
    packed = zlib.compress(folded.view(np.uint8).reshape(-1, 4).T.tobytes(), 9)

    def write(level: float) -> bytes:
        scale = full_scale * 10 ** ((level - math.ceil(level)) / 20)  # the encoder takes only whole levels
        planes = (components * scale).round().astype(np.int16)
        stream = imagecodecs.jpeg2k_encode(
            planes, math.ceil(level), codecformat="j2k", planar=False, reversible=False, mct=False, numthreads=1
        )
        return _FILE.build({"bands": len(means), "scale": scale, "basis": packed, "planes": bytes(stream)})

    # OpenJPEG's level is a PSNR of the planes, with 65535 as the peak.
    peak = float(array.max()) - float(array.min())
    level = target + 20 * math.log10(65535 / (peak * full_scale)) + 10 * math.log10(len(basis) / len(means))
    tried: list[tuple[float, bytes]] = []
    for _ in range(_SEARCH_STEPS):
        data = write(level)
        excess = psnr(array, decode(data, array.dtype)) - target
        tried.append((excess, data))
        if 0 <= excess < 2 * _CLOSE_ENOUGH:
            break
        level -= 1.3 * min(excess - _CLOSE_ENOUGH, 6)
    return min(tried, key=lambda attempt: (attempt[0] < 0, abs(attempt[0])))[1]
