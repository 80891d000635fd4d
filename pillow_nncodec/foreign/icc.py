"""An ICC profile that says what gamma, chromaticities or cICP say, for formats that have no place for those."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.foreign.items import Items

_D65, _D50 = (0.3127, 0.3290), np.array([0.9642, 1.0, 0.8249])
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_SMPTE_C = (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
_PRIMARIES: dict[int, tuple[float, ...]] = {  # by their numbers in ITU-T H.273
    **dict.fromkeys((1, 2), _SRGB),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    **dict.fromkeys((6, 7), _SMPTE_C),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_SRGB_CURVE, _PQ, _HLG = 13, 16, 18
_WHITE_NITS, _HLG_WHITE = 203, 0.265  # the white of graphics, by ITU-R BT.2408


def absorb(items: Items, is_grey: bool) -> None:
    """Turns the other ways of stating a colour space into a profile. Those that cannot be turned stay."""
    cicp, gamma, points = items.get("cicp"), items.get("gamma"), items.get("chromaticity", _SRGB)
    levels = np.linspace(0, 1, 1024)
    # A gamma of 1/2.2 alone is how older programs say sRGB.
    is_srgb = "srgb" in items or (abs((gamma or 0.4545) - 0.4545) < 0.001 and np.allclose(points, _SRGB, atol=0.001))
    if "icc_profile" not in items and (cicp or not is_srgb):
        if cicp:
            points, curve = _PRIMARIES.get(cicp[0]) if cicp[3] else None, _linear(levels, cicp[1])
        else:
            curve = levels ** (1 / gamma) if gamma else _linear(levels, _SRGB_CURVE)
        if points is None or curve is None or (colorants := _colorants(points)) is None:
            return
        items["icc_profile"] = _profile(None if is_grey else colorants, curve, cicp)
    for name in ("cicp", "gamma", "chromaticity", "srgb"):
        items.pop(name, None)


def _linear(levels: NDArray[Any], transfer: int) -> NDArray[Any] | None:
    if transfer in (2, _SRGB_CURVE):
        return np.asarray(np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4))
    if transfer in (1, 6, 14, 15):
        return np.asarray(np.where(levels < 0.081, levels / 4.5, ((levels + 0.099) / 1.099) ** (1 / 0.45)))
    if transfer == _PQ:
        root = levels ** (1 / 78.84375)
        light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        return np.asarray(light * 10_000 / _WHITE_NITS)
    if transfer == _HLG:
        light = np.where(levels < 0.5, levels**2 / 3, (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return np.asarray(light / _HLG_WHITE)
    power = {4: 2.2, 5: 2.8, 8: 1.0}.get(transfer)
    return None if power is None else np.asarray(levels**power)


def _colorants(points: tuple[float, ...]) -> NDArray[Any] | None:
    """The primaries' XYZ as rows, adapted to D50. None if the points make no colour space."""
    x, y = np.reshape(points, (4, 2)).T
    with np.errstate(all="ignore"):
        white, *primaries = np.stack([x / y, np.ones(4), (1 - x - y) / y], axis=1)
        scaled = np.array(primaries) * _solved(np.transpose(primaries), white)[:, None]
        gains = (_BRADFORD * _D50).sum(axis=1) / (_BRADFORD * white).sum(axis=1)
        adapted = np.array([_solved(_BRADFORD, gains * (_BRADFORD * row).sum(axis=1)) for row in scaled])
    return adapted if np.all(np.abs(adapted) < 100) else None


def _solved(matrix: NDArray[Any], vector: NDArray[Any]) -> NDArray[Any]:
    """By Cramer's rule, as the package never calls BLAS."""
    cofactors = np.cross(matrix.T[[1, 2, 0]], matrix.T[[2, 0, 1]])
    return np.asarray((cofactors * vector).sum(axis=1) / (cofactors[0] * matrix.T[0]).sum())


def _profile(colorants: NDArray[Any] | None, curve: NDArray[Any], cicp: tuple[int, ...] | None) -> bytes:
    def xyz(values: NDArray[Any]) -> bytes:
        return b"XYZ \0\0\0\0" + np.asarray((values * 65536).round(), ">i4").tobytes()

    def text(words: str) -> bytes:
        return struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 2 * len(words), 28) + words.encode("utf-16-be")

    table = struct.pack(">4s4xI", b"curv", len(curve)) + (curve.clip(0, 1) * 65535).round().astype(">u2").tobytes()
    tags = {b"desc": text("Source's colours"), b"cprt": text("None"), b"wtpt": xyz(_D50)}
    if colorants is None:
        tags[b"kTRC"] = table
    else:
        for band, row in zip((b"r", b"g", b"b"), colorants, strict=True):
            tags |= {band + b"XYZ": xyz(row), band + b"TRC": table}
        tags |= {b"cicp": b"cicp\0\0\0\0" + bytes(cicp)} if cicp else {}  # lets a viewer show HDR as such
    contents, start = b"".join(dict.fromkeys(tags.values())), 132 + 12 * len(tags)
    index = b"".join(struct.pack(">4sII", tag, start + contents.index(body), len(body)) for tag, body in tags.items())
    space, date = b"GRAY" if colorants is None else b"RGB ", struct.pack(">3H6x", 2000, 1, 1)
    header = struct.pack(
        ">I4xI4s4s4s12s4s28x", start + len(contents), 0x04400000, b"mntr", space, b"XYZ ", date, b"acsp"
    )
    return (header + xyz(_D50)[8:]).ljust(128, b"\0") + len(tags).to_bytes(4) + index + contents
