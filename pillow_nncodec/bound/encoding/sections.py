"""Write an `R` section by a given method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound.constants import STREAMS
from pillow_nncodec.bound.encoding.levels import Indexed
from pillow_nncodec.bound.encoding.writing_vector_kernels import write_matched, write_predicted
from pillow_nncodec.bound.layout import PREDICTED, RESIDUALS, Method
from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.entropy.packing import pack_integers
from pillow_nncodec.native.dispatch import fastest

_PREDICTED, _RESIDUALS = (compiled(layout, is_named=False) for layout in (PREDICTED, RESIDUALS))


class Prediction(NamedTuple):
    """What the predicted method needs besides the samples."""

    history: int
    rate: int
    step: int
    finer_diagonals: int
    weights: NDArray[np.int32]  # as B17 lists them


def matched_section(indexed: Indexed) -> Section:
    if not indexed.tops.any():
        return _section(Method.MATCHED, indexed, b"")
    (stream,) = _write_streams(lambda out: fastest(write_matched)(indexed, out), 1, 2 * indexed.samples.nbytes)
    return _section(Method.MATCHED, indexed, stream)


def predicted_section(indexed: Indexed, prediction: Prediction) -> Section:
    kernel = fastest(write_predicted)
    streams = _write_streams(lambda out: kernel(indexed, prediction, out), STREAMS, indexed.samples.nbytes // 2)
    weights = pack_integers(prediction.weights)
    fields = {
        "history": prediction.history,
        "rate": prediction.rate,
        "finer_diagonals": prediction.finer_diagonals,
        "weights_length": len(weights),
        "weights": weights,
        "lengths": [len(stream) for stream in streams[:-1]],
        "streams": b"".join(streams),
    }
    return _section(Method.PREDICTED if indexed.missing is None else Method.MASKED, indexed, _PREDICTED.build(fields))


def _section(method: Method, indexed: Indexed, body: bytes) -> Section:
    lows, mapped = indexed.lows.copy(), np.zeros_like(indexed.lows)
    gaps: list[NDArray[np.intp]] = []
    for band, levels in indexed.levels.items():
        lows[band], mapped[band] = levels[0], 1
        gaps.append(np.diff(levels) - 1)
    ranges = pack_integers([lows, indexed.tops, mapped])
    packed_gaps = pack_integers(np.concatenate(gaps)) if gaps else b""
    fields = {"ranges_length": len(ranges), "ranges": ranges, "gaps_length": len(packed_gaps), "gaps": packed_gaps}
    return Section(Kind.RESIDUALS, _RESIDUALS.build({"method": method, **fields, "body": body}))


def _write_streams(write: Callable[[NDArray[np.uint8]], list[int]], count: int, capacity: int) -> list[bytes]:
    """Buffers are sized for any ordinary tile, and grow for one that is not."""
    buffers = np.empty((count, capacity + 64), np.uint8)
    lengths = write(buffers)
    if min(lengths) < 0:
        return _write_streams(write, count, 4 * capacity + 64)
    return [buffer[:length].tobytes() for buffer, length in zip(buffers, lengths, strict=True)]
