"""Decode the bands that the layer holds or corrects."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.bound import constants
from pillow_nncodec.bound.layout import (
    BOUND,
    CORRECTION_TYPE,
    PREDICTED,
    RESIDUALS,
    Group,
    Method,
    Prediction,
    Ranges,
    Role,
    holds_tiles,
)
from pillow_nncodec.bound.matched_kernels import code_matched
from pillow_nncodec.bound.predicted_vector_kernels import code_predicted
from pillow_nncodec.bound.taps import stored_weights
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.entropy.sequence import unpack_integers
from pillow_nncodec.errors import LimitError
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Colour, Samples


class BoundDecoder:
    def __init__(self, frame: FrameHeader, section: Section) -> None:
        self._groups = _parse_groups(section, frame.bands)
        if frame.colour.has_palette:
            raise section.malformed("a palette frame cannot have one", "B3")
        if not holds_tiles(frame.grid):
            raise LimitError("a tile is too large for the error-bound layer", rule="B4", offset=section.offset)
        limits = np.iinfo(frame.dtype)
        self._span = limits.min, 1 if frame.colour == Colour.BILEVEL else limits.max
        self.has_base = any(group.role != Role.ALONE for group in self._groups)
        self.tile_kinds = [Kind.RESIDUALS for group in self._groups if group.role != Role.BASE]

    def decode_tile(self, sections: Sequence[Section], out: Samples) -> None:
        """`out` holds the profile's samples, if it has any."""
        remaining, first = iter(sections), 0
        for group in self._groups:
            role, count, step = group.role, group.bands, group.step
            bands = slice(first, first + count)
            if role == Role.ALONE:
                _decode_bands(next(remaining), out, bands, step, self._span)
            elif role == Role.CORRECTED:
                corrections = np.empty((*out.shape[:2], count), CORRECTION_TYPE)
                _decode_bands(next(remaining), corrections, slice(0, count), 1, (-32768, 32767))
                at = np.unravel_index(np.flatnonzero(corrections != 0), corrections.shape)
                target = out[:, :, bands]
                target[at] = np.clip(target[at] + corrections[at].astype(np.int32) * step, *self._span)
            first += count


def _parse_groups(section: Section, bands: int) -> list[Group]:
    groups = section.parse(BOUND, "B1").groups
    valid = all(group.role <= max(Role) and group.bands and group.max_error <= constants.MAX_ERROR for group in groups)
    if not valid or len(groups) > constants.MAX_GROUPS or sum(group.bands for group in groups) != bands:
        raise section.malformed("its groups are out of range, or do not add up to the frame's bands", "B2")
    return [Group(Role(group.role), group.bands, group.max_error) for group in groups]


def _decode_bands(section: Section, out: Samples, bands: slice, step: int, span: tuple[int, int]) -> None:
    fields = section.parse(RESIDUALS, "B7")
    if fields.method > max(Method):
        raise section.malformed(f"there is no method {fields.method}", "B7")
    lows, tops, mapped = unpack_integers(fields.ranges, 3 * (bands.stop - bands.start)).reshape(3, -1)
    if (lows < span[0]).any() or (tops < 0).any() or (lows + tops > span[1]).any():
        raise section.malformed("a band's range is not within that of the samples", "B8")
    levels = _parse_levels(section, fields.gaps, Ranges(lows, tops), mapped, out.shape[0] * out.shape[1], span[1])
    ranges = Ranges(np.where(mapped, 0, lows), tops)
    if fields.method == Method.PREDICTED:
        prediction, streams = _parse_prediction(section._replace(payload=fields.body), len(tops), step)
        fastest(code_predicted)(out, bands.start, ranges, prediction, streams, True)
    elif tops.any():
        code_matched(out, bands.start, ranges, fields.body, True)
    else:
        out[:, :, bands] = ranges.lows
    for band, values in levels.items():
        plane = out[:, :, bands.start + band]
        plane[...] = values.astype(out.dtype).take(plane.view(f"u{out.itemsize}"))


def _parse_levels(
    section: Section, stream: bytes, ranges: Ranges, mapped: NDArray[np.int32], pixels: int, highest: int
) -> dict[int, NDArray[np.int64]]:
    """The value of each index, for the bands that skip values."""
    bands = np.flatnonzero(mapped).tolist()
    counts = ranges.tops[bands].tolist()
    if max(counts, default=0) >= pixels:
        raise section.malformed("a band has more levels than the tile has pixels", "B9")
    gaps = unpack_integers(stream, sum(counts))
    levels = {}
    for band, (start, end) in zip(bands, pairwise(accumulate(counts, initial=0)), strict=True):
        levels[band] = np.append(ranges.lows[band], gaps[start:end] + 1).cumsum(dtype=np.int64)
        if (gaps[start:end] < 0).any() or levels[band][-1] > highest:
            raise section.malformed("a band's levels do not rise within the range of the samples", "B10")
    return levels


def _parse_prediction(section: Section, bands: int, step: int) -> tuple[Prediction, list[bytes]]:
    fields = section.parse(PREDICTED, "B12")
    if fields.history > constants.MAX_HISTORY or fields.rate > constants.MAX_RATE:
        raise section.malformed("its history or rate is out of range", "B13")
    if sum(fields.lengths) > len(fields.streams):
        raise section.malformed("its streams overrun it", "B14")
    stored = stored_weights(bands, fields.history)
    weights = np.zeros(stored.shape, np.int32)
    weights[stored] = unpack_integers(fields.weights, int(stored.sum()))
    cuts = [0, *accumulate(fields.lengths), len(fields.streams)]
    prediction = Prediction(fields.history, fields.rate, step, fields.finer_diagonals, weights)
    return prediction, [fields.streams[start:end] for start, end in pairwise(cuts)]
