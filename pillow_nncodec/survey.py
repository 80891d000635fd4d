"""What kind of picture this is, judged from a few of its pixels. Every encoder asks here."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from pillow_nncodec.sampling import Samples, scattered, scattered_points, scattered_strips

_SURVEYED_PIXELS = 512
# Cuts in `Survey.repeats`. Below the first, no table of colours beat prediction on the training pictures; above the
# second, an exact frame is often smaller than a lossy one.
_MIXED, _GRAPHIC = 0.4, 0.8
# Of one band's residual entropy: no exact frame of a photograph, or of a mixed picture, was smaller than this.
_LEAST_SHARE, _LEAST_MIXED_SHARE = 0.6, 0.3
_CUBE_LEVELS = 8
_STRETCH, _ROWS_APART = 16, 1024  # pixels; rows further apart are seldom in one tile
_MIXER = np.uint64(0x61C8864680B583EB)  # any large odd number

_MASK_ROWS, _MASK_COLUMNS = 48, 2048
_FEW_CLASSES = 64  # a photograph with no more levels than this would lose them too
_MASK_EDGES = 0.3  # the most pixels that differ from the one before
_MASK_STRAYS = 0.15  # the most of those whose value does not go on for two pixels, as on a smoothed edge

_VOLUME_ROWS, _VOLUME_COLUMNS = 128, 256
_VOLUME_EDGES = 0.55  # the most samples that differ from the one before: random bits have half
_VOLUME_STRAYS = 0.6  # the most of those whose value no neighbour has: lone points on a background have half


class Content(IntEnum):
    PHOTO = 0  # continuous tones, and measurements
    MIXED = 1  # a photograph with few colours or flat areas, a map, a shaded drawing
    GRAPHIC = 2


class Survey:
    """Each measure is taken once, when it is first asked for."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples

    @cached_property
    def content(self) -> Content:
        return Content((self.repeats > _MIXED) + (self.repeats > _GRAPHIC))

    @cached_property
    def repeats(self) -> float:
        """From 0 to 1: how often pixels equal a neighbour, or each other, beyond what chance gives a photograph."""
        height, width, bands = self._samples.shape
        here, north, west = self._items
        equal = np.zeros(len(here), bool)
        if height > 1:
            equal |= here == north
        if width > 1:
            equal |= here == west
        same, distinct = np.count_nonzero(equal) / len(here), self.variety
        if bands == 1:  # with so few values, a third of a photograph's pixels equal a neighbour
            return float(max(1.5 * same - 0.5, 1 - 16 * distinct, 0))
        return float(max(same, 1 - 1.2 * distinct))

    @cached_property
    def variety(self) -> float:
        """Of pixels that lie far apart, the number of colours for each."""
        here = self._items[0]
        return len(set(here.tolist())) / len(here)

    @cached_property
    def has_colour_cube(self) -> bool:
        """Each of several bands has only a few levels, as after dithering to the web's palette."""
        here = self._neighbourhoods[0]
        return here.shape[1] > 1 and all(_count_distinct(band) <= _CUBE_LEVELS for band in here.T)

    @cached_property
    def recurrence(self) -> float:
        """Of the short stretches that change colour several times, about what share have been seen before.

        For pixels of up to eight bytes.
        """
        strips = scattered_strips(self._samples, 1 << 16)
        keys = _as_items(strips).ravel()
        parts = [keys[start : len(keys) - 3 + start] for start in range(4)]
        busy = (parts[0] != parts[1]) & (parts[1] != parts[2])
        below = np.roll(parts[1], -strips.shape[1])
        mixed = np.zeros(np.count_nonzero(busy), np.uint64)
        for part in (*parts, below):
            mixed = (mixed + part[busy]) * _MIXER
        mixed.sort()
        return float((1 + np.count_nonzero(mixed[1:] == mixed[:-1])) / (1 + len(mixed)))

    @cached_property
    def residual_bits(self) -> float:
        """The entropy of the first band less W + N - NW. An exact photograph takes about this for each sample."""
        here, north, west, corner = (pixels[:, 0].astype(np.int32) for pixels in self._neighbourhoods)
        shares = np.unique(here - west - north + corner, return_counts=True)[1] / len(here)
        return float(-(shares * np.log2(shares)).sum())

    @property
    def least_exact_size(self) -> float:
        """In bytes, if the picture is no GRAPHIC and has no repeated stretches."""
        height, width, _ = self._samples.shape
        share = _LEAST_SHARE if self.content == Content.PHOTO else _LEAST_MIXED_SHARE
        return float(share * self.residual_bits * height * width / 8)

    @cached_property
    def is_label_mask(self) -> bool:
        """Few values, or flat regions that meet with no shades between them."""
        height, width, _ = self._samples.shape
        here, _, west = self._items
        if np.mean(here != west) > 1.5 * _MASK_EDGES and len(set(here.tolist())) > _FEW_CLASSES:
            return False  # most photographs, at a tenth of the cost
        rows = scattered(height, _MASK_ROWS)
        span = min(width, _MASK_COLUMNS)
        lefts = scattered(width - span + 1, len(rows)).take(np.arange(len(rows)), mode="wrap")
        stretches = np.lib.stride_tricks.sliding_window_view(self._samples, span, axis=1).swapaxes(2, 3)
        here, north, south = _as_items(stretches[(rows + np.array([[0], [-2], [2]])).clip(0, height - 1), lefts])
        changes = here[:, 1:] != here[:, :-1]
        if width > 1 and changes.mean() <= _MASK_EDGES:
            strays = changes[:, :-2] & (here[:, 1:-2] != here[:, 3:]) & ((here != north) & (here != south))[:, 1:-2]
            if np.count_nonzero(strays) <= _MASK_STRAYS * np.count_nonzero(changes):
                return True
        return _count_distinct(here[:, ::16]) <= _FEW_CLASSES and _count_distinct(here) <= _FEW_CLASSES

    @cached_property
    def has_recurring_rows(self) -> bool:
        """Whether many rows repeat an earlier one that is not the one above, going by a short stretch of each."""
        middle = self._samples.shape[1] // 2
        stretches = self._samples[:_ROWS_APART, middle : middle + _STRETCH]
        is_detailed = (stretches[:, 1:] != stretches[:, :-1]).any(axis=2).sum(axis=1) > _STRETCH // 2
        is_detailed[1:] &= (stretches[1:] != stretches[:-1]).any(axis=(1, 2))
        rows = _as_items(stretches.reshape(len(stretches), -1)[is_detailed]).tolist()
        return len(set(rows)) < 0.75 * len(rows)

    @cached_property
    def _items(self) -> list[Samples]:
        return [_as_items(pixels) for pixels in self._neighbourhoods[:3]]

    @cached_property
    def is_label_volume(self) -> bool:
        """Each band is made of flat regions. Noise on a flat background is not, as its edges lead nowhere."""
        samples = self._samples
        if samples.shape[1] < min(samples.shape[0], 16):
            samples = samples.swapaxes(0, 1)
        height, width, bands = samples.shape
        slices, rows = scattered_points(bands, height, _VOLUME_ROWS)
        span = min(width, _VOLUME_COLUMNS)
        lefts = np.arange(len(rows)) * 317 % (width - span + 1)
        stretches = np.lib.stride_tricks.sliding_window_view(samples, span, axis=1)
        here = stretches[rows, lefts, slices]
        edges = here[:, 1:] != here[:, :-1]
        strays = edges[:, :-1] & edges[:, 1:]
        for others in (rows - 1, rows + 1) if height > 1 else ():
            strays &= (here != stretches[others % height, lefts, slices])[:, 1:-1]
        count = np.count_nonzero(edges)
        return bool(count <= _VOLUME_EDGES * edges.size and np.count_nonzero(strays) <= _VOLUME_STRAYS * count)

    @cached_property
    def _neighbourhoods(self) -> list[Samples]:
        """Scattered pixels as (pixels, bands), and those to the north, west and north-west of them."""
        height, width, _ = self._samples.shape
        rows, columns = scattered_points(height, width, _SURVEYED_PIXELS)
        if self._samples.flags.c_contiguous:  # `take` is several times quicker than indexing
            pixels, places = self._samples.reshape(height * width, -1), rows * width + columns
            west = np.where(columns, places, places + width) - 1
            return [pixels.take(at, axis=0) for at in (places, places - width, west, west - width)]
        return [self._samples[rows - up, columns - left] for left in (0, 1) for up in (0, 1)]


def _count_distinct(items: Samples) -> int:
    """`np.unique` hashes, which takes several times as long."""
    ordered = np.sort(items, axis=None)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _as_items(pixels: Samples) -> Samples:
    """Without the axis of bands: each pixel as one item, so that it compares as a whole."""
    size = pixels.shape[-1] * pixels.itemsize
    if size > 8:
        return np.ascontiguousarray(pixels).view(f"V{size}")[..., 0]
    items = np.zeros((*pixels.shape[:-1], 8 // pixels.itemsize), pixels.dtype)
    for band in range(pixels.shape[-1]):
        items[..., band] = pixels[..., band]
    return items.view(np.uint64)[..., 0]
