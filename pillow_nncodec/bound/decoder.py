"""Decode the bands that the layer holds or corrects."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from pillow_nncodec.bound import constants
from pillow_nncodec.bound.layout import (
    BOUND,
    CORRECTION_SPAN,
    PREDICTED,
    RESIDUALS,
    Bands,
    Group,
    Levels,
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
            if group.role != Role.BASE:
                self._decode_group(next(remaining), group, out, first)
            first += group.bands

    def _decode_group(self, section: Section, group: Group, out: Samples, first: int) -> None:
        if section.payload and section.payload[0] > max(Method):
            raise section.unsupported(f"method {section.payload[0]}", "B34")
        fields = section.parse(RESIDUALS, "B7")
        corrects = group.role == Role.CORRECTED
        ranges, levels = _parse_ranges(section, fields, group.bands, out, CORRECTION_SPAN if corrects else self._span)
        bands = Bands(out, ranges, first, levels, group.step if corrects else 0, self._span)
        if fields.method == Method.MATCHED:
            code_matched(bands, fields.body, True)
        else:
            body = section._replace(payload=fields.body)
            fastest(code_predicted)(bands, *_parse_prediction(body, group.bands, 1 if corrects else group.step), True)


def _parse_groups(section: Section, bands: int) -> list[Group]:
    groups = section.parse(BOUND, "B1").groups
    if unknown := [group.role for group in groups if group.role > max(Role)]:
        raise section.unsupported(f"role {unknown[0]}", "B33")
    valid = all(group.bands and group.max_error <= constants.MAX_ERROR for group in groups)
    if not valid or len(groups) > constants.MAX_GROUPS or sum(group.bands for group in groups) != bands:
        raise section.malformed("its groups are out of range, or do not add up to the frame's bands", "B2")
    return [Group(Role(group.role), group.bands, group.max_error) for group in groups]


def _parse_ranges(
    section: Section, fields: Any, bands: int, tile: Samples, span: tuple[int, int]
) -> tuple[Ranges, Levels | None]:
    lowest, highest = span
    lows, tops, mapped = unpack_integers(fields.ranges, 3 * bands).reshape(3, -1)
    if ((lows < lowest) | (tops < 0) | (lows + tops > highest)).any():
        raise section.malformed("a band's range is not within that of the samples", "B8")
    if not mapped.any():
        return Ranges(lows, tops), None
    counts = np.where(mapped, tops, 0)
    if counts.max() >= tile.shape[0] * tile.shape[1]:
        raise section.malformed("a band has more levels than the tile has pixels", "B9")
    ends = counts.cumsum()
    starts, gaps = ends - counts, unpack_integers(fields.gaps, int(ends[-1]))
    table = np.zeros(len(gaps) + 1, np.int64)  # the levels of all the bands, each going on from the last
    np.cumsum(gaps + 1, out=table[1:])
    if (gaps < 0).any() or (lows + table[ends] - table[starts] > highest).any():
        raise section.malformed("a band's levels do not rise within the range of the samples", "B10")
    levels = Levels(np.where(mapped, starts, -1).astype(np.int32), table.astype(np.uint16))
    return Ranges((lows - table[starts] * (mapped != 0)).astype(np.uint16).astype(np.int32), tops), levels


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
