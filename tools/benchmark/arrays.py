"""Floats, integer measurements and label volumes, at their own size and at ten times it."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pillow_nncodec import decode, encode
from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.measure.trials import Point, trial
from tools.benchmark import array_peers as peers
from tools.benchmark.array_inputs import kind_of, load_array, tenfold
from tools.benchmark.array_peers import Array, Peer
from tools.benchmark.cache import Cache
from tools.benchmark.results import Findings, Suite, Target

_Figures = list[tuple[Target, float]]

_BOUNDS = {"1e-2": 1e-2, "1e-3": 1e-3, "1e-4": 1e-4}  # of the range
_INTEGER_BOUND = 2
_BEST = "smaller of SZ3 and SPERR"


def floats(array: Array, work: str) -> _Figures:
    field = peers.filled(array)
    rows: dict[Target, list[float]] = {}
    for name, share in _BOUNDS.items():
        bound = share * peak_of(array)
        ours = _ours(array, "hpca", bound)
        sz3, sperr, lerc = (_theirs(peer(field, bound)) for peer in (peers.sz3, peers.sperr, peers.lerc))
        best = ours.size / min(sz3.size, sperr.size)
        for target, figure in (
            (Target(f"{work}, bytes at the three bounds", _BEST, 0.74, 0.50), best),
            (Target(f"{work}, bytes at the three bounds", "SZ3"), ours.size / sz3.size),
            (Target(f"{work}, bytes at the three bounds", "SPERR"), ours.size / sperr.size),
            (Target(f"{work}, bytes at the three bounds", "LERC"), ours.size / lerc.size),
            (Target(f"{work}, encode time", "SPERR", 1.0, 0.4), ours.encode_time / sperr.encode_time),
            (Target(f"{work}, decode time", "SPERR", 0.5, 0.25), ours.decode_time / sperr.decode_time),
            (Target(f"{work}, bytes at {name} of the range", _BEST, 1, worst=1), best),
        ):
            rows.setdefault(target, []).append(figure)
    figures = [(target, math.prod(found) ** (1 / len(found))) for target, found in rows.items()]
    exact, pcodec = _ours(array, "hpca"), _theirs(peers.pcodec(array))
    return figures + _compared(f"{work}, exact", exact, "pcodec", pcodec, (0.95, 0.85))


def integers(array: Array, work: str) -> _Figures:
    exact, figures = _ours(array, "hpca"), []
    if array.itemsize <= 2:
        figures += _compared(f"{work}, exact", exact, "JPEG XL effort 7", _theirs(peers.jpeg_xl(array)))
    if array.itemsize >= 2:
        figures += _compared(f"{work}, exact", exact, "pcodec", _theirs(peers.pcodec(array)))
    bounded, work = _ours(array, "hpca", _INTEGER_BOUND), f"{work}, `max_error={_INTEGER_BOUND}`"
    return figures + _compared(work, bounded, "SZ3", _theirs(peers.sz3(peers.filled(array), _INTEGER_BOUND)))


def labels(array: Array, work: str) -> _Figures:
    ours = _ours(array, "cpn")
    figures = _compared(work, ours, "crackle", _theirs(peers.crackle_labels(array)), (0.46, 0.35), (3, 1))
    return figures + _compared(work, ours, "crackle, Markov order 3", _theirs(peers.crackle_labels(array, 3)))


def _ours(array: Array, format: str, bound: float = 0) -> Point:
    options: dict[str, Any] = {"max_error": bound, "threads": 1} | ({"image_axes": (-2, -1)} if array.ndim > 2 else {})
    encode(array[..., :48, :48], format, **options)  # loads the kernels and their tables

    def check(decoded: Array) -> float:
        is_kept = decoded.view(f"u{array.itemsize}") == array.view(f"u{array.itemsize}")
        errors = np.abs(np.subtract(decoded[~is_kept], array[~is_kept], dtype=np.float64))
        if errors.size and not (bound and errors.max() <= bound):
            raise ValueError(f"{format} did not keep max_error={bound}")
        return math.nan

    return trial(partial(encode, array, format, **options), partial(decode, threads=1), check)


def _theirs(peer: Peer) -> Point:
    point = trial(peer.encode, peer.decode, lambda _: math.nan)
    return point._replace(size=point.size + peer.side_bytes)


def _compared(
    work: str, ours: Point, name: str, peer: Point, size: tuple[float, ...] = (), decoding: tuple[float, ...] = ()
) -> _Figures:
    return [
        (Target(f"{work}, bytes", name, *size), ours.size / peer.size),
        (Target(f"{work}, encode time", name), ours.encode_time / peer.encode_time),
        (Target(f"{work}, decode time", name, *decoding), ours.decode_time / peer.decode_time),
    ]


def _is_of_kind(kind: str, path: Path) -> bool:
    return kind_of(path) == kind


def _measure(compare: Callable[[Array, str], _Figures], is_large: bool, path: Path, cache: Cache) -> Findings:
    array, work = load_array(path), compare.__name__.capitalize()
    return Findings(compare(tenfold(array), f"{work}, tenfold") if is_large else compare(array, work))


SUITES = {
    compare.__name__ + "-large" * is_large: Suite(
        ("arrays", "bands"), partial(_is_of_kind, compare.__name__), partial(_measure, compare, is_large)
    )
    for is_large in (False, True)
    for compare in (floats, integers, labels)
}
