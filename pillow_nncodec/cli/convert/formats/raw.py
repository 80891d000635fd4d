"""Netpbm and FITS: a header of text, and samples that Pillow would scale or misread."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cli.convert.formats import levels
from pillow_nncodec.cli.convert.frame import COLOURS, Frame
from pillow_nncodec.cli.convert.settings import AUTO
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.foreign.items import Items, take
from pillow_nncodec.picture import Colour
from pillow_nncodec.signatures import SIGNATURES

_NETPBM = re.compile(rb"P([2356])" + rb"(?:\s|#[^\r\n]*+)++(\d{1,9})" * 3 + rb"(?:#[^\r\n]*+)?\s")
_CARD, _BLOCK = 80, 2880
_FITS_TYPES = {8: "u1", 16: ">i2", 32: ">i4", 64: ">i8", -32: ">f4", -64: ">f8"}
_FITS_LAYOUT = re.compile(rb"(SIMPLE|BITPIX|NAXIS\d*|EXTEND|BZERO|BSCALE|BLANK|END)? *(=|$)")


def _samples(data: bytes, start: int, shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    if not 0 < min(shape) <= math.prod(shape) * np.dtype(dtype).itemsize <= len(data) - start:
        raise ValueError("image file is truncated")
    return np.frombuffer(data, dtype, math.prod(shape), start).reshape(shape)


def read_netpbm(source: Source) -> Iterator[Frame]:
    data, at, more = source.data, 0, True
    while more:
        if not (header := _NETPBM.match(data, at)) or not 0 < int(header[4]) < 1 << 16:
            raise ValueError("the file is damaged: it has no Netpbm header")
        kind, width, height, peak = map(int, header.groups())
        shape, dtype = (height, width, 3)[: 2 if kind in (2, 5) else 3], ">u2" if peak > 255 else "u1"
        if kind < 5:
            numbers = re.sub(rb"#[^\r\n]*", b"", data[header.end() :]).split()
            samples, at = _samples(np.array([*map(int, numbers)], dtype).tobytes(), 0, shape, dtype), len(data)
        else:
            samples = _samples(data, header.end(), shape, dtype)
            at = header.end() + samples.nbytes
        more = bool(_NETPBM.match(data, at))
        items: Items = {
            "peak": b"%d" % peak if peak not in (255, 65535) else b"",
            "comment": b"\n".join(re.findall(rb"# ?([^\r\n]*)", header[0])),
            "trailer": b"" if more or data[at:].isspace() else data[at:],
        }
        items = {name: value for name, value in items.items() if value}
        if len(shape) == 3:
            samples = levels.widen(samples, items)
        elif peak < 255 and source.settings.format in (*SIGNATURES, AUTO):
            source.log.note(f"its numbers were kept, although white is {peak}, so it looks dark in Pillow")
        yield Frame.of_samples(samples, COLOURS[2 * len(shape) - 3], items, more=more)


def write_netpbm(frame: Frame) -> bytes:
    samples = np.atleast_3d(frame.samples)
    samples, peak = levels.narrow(samples, frame.items) or (samples, frame.white)
    frame.items.pop("peak", None)
    lines = b"".join(b"# %b\n" % line for _, text in take(frame.items, "comment") for line in text.splitlines())
    header = b"P%d\n%b%d %d\n%d\n" % (5 if samples.shape[2] == 1 else 6, lines, *frame.size, peak)
    return header + samples.astype(">u2" if peak > 255 else "u1").tobytes() + bytes(frame.items.pop("trailer", b""))


def read_fits(source: Source) -> Iterator[Frame]:
    """The primary array, with its first row at the bottom as viewers show it."""
    data, cards = source.data, list[bytes]()
    while not cards or cards[-1].rstrip() != b"END":
        if len(card := data[_CARD * len(cards) : _CARD * (len(cards) + 1)]) < _CARD:
            raise ValueError("image file is truncated")
        cards.append(card)
    values = {card[:8].strip(): card[10:].partition(b"/")[0].replace(b"D", b"E") for card in cards if card[8:9] == b"="}
    rank, dtype = int(values.get(b"NAXIS", 0)), _FITS_TYPES.get(int(values.get(b"BITPIX", 0)))
    if rank == 1:
        raise ValueError("this FITS file's array has one axis, and so is no image")
    if not 2 <= rank <= 32 or not dtype:
        raise ValueError(
            "this FITS file's picture is in an extension or is compressed, and only a primary array is read"
        )
    shape = tuple(int(values.get(b"NAXIS%d" % axis, 0)) for axis in range(rank, 0, -1))
    start = -(-len(cards) * _CARD // _BLOCK) * _BLOCK
    stored = _samples(data, start, shape, dtype)[..., ::-1, :]
    zero, scale = float(values.get(b"BZERO", 0)), float(values.get(b"BSCALE", 1))
    items: Items = {
        "fits": b"".join(card for card in cards if not _FITS_LAYOUT.match(card.rstrip())),
        "trailer": data[start + -(-stored.nbytes // _BLOCK) * _BLOCK :],
    }
    items = {name: value for name, value in items.items() if value}
    if items.get("trailer", b"").startswith(b"XTENSION") and not source.settings.keep_metadata:
        source.log.note("the arrays and tables of its extensions are not read; --keep-metadata keeps their bytes")
    if b"BLANK" in values and stored.dtype.kind != "f":
        items["nodata"] = _physical(np.array([int(values[b"BLANK"])], dtype), zero, scale).item()
    colour = Colour.GREY if rank == 2 else Colour.BANDS
    yield Frame(_physical(stored, zero, scale), colour, items, image_axes=(rank - 2, rank - 1))


def _physical(stored: NDArray[Any], zero: float, scale: float) -> NDArray[Any]:
    """An offset of half the range is how FITS changes an integer's sign. Any other scaling gives floats."""
    stored = stored.astype(stored.dtype.newbyteorder("="))
    kind, half = stored.dtype.kind, 1 << 8 * stored.itemsize - 1
    if (zero, scale) == (0, 1):
        return stored
    if kind != "f" and (zero, scale) == (half if kind == "i" else -half, 1):
        return np.asarray(stored.view(f"u{stored.itemsize}") ^ half).view(
            f"{'u' if kind == 'i' else 'i'}{stored.itemsize}"
        )
    return np.asarray(stored * np.float64(scale) + zero)
