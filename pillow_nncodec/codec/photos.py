"""Finding the photographs in a screenshot."""

import numpy as np

from pillow_nncodec.codec.covering import Mask
from pillow_nncodec.codec.grain_kernels import grain
from pillow_nncodec.picture import Box, Samples
from pillow_nncodec.survey import Survey

_STEP = 7  # between the pixels of the first look. Tiles and sprites have their edges at multiples of 8
_SEED = 4  # of those, along each side of the smallest photograph
# Shares of grainy pixels. Text has 0.02 to 0.05, a sky from a JPEG about 0.2, and most of a photograph over 0.7.
_IN_SEED, _IN_LINE, _IN_REST = 0.75, 0.1, 0.08
_MOST_PHOTOS, _MOST_TRIES = 64, 128
_LEAST_REST = 0.1  # of the picture
_LEAST_AREA, _LARGE_AREA, _LARGEST_SCREEN = 32 * 32, 1 << 15, 1 << 25
_REPEATS = 0.5, 0.8  # `Survey.repeats` from which a small or a large box is a shaded drawing
_TEXT_HEIGHT = 24


def find_photos(samples: Samples) -> list[Box]:
    """Boxes that do not overlap. There are none unless the rest is a graphic."""
    height, width, _ = samples.shape
    if min(height, width) < 2 * _STEP or not 4 * _LEAST_AREA <= height * width <= _LARGEST_SCREEN:
        return []
    coarse = grain(samples, _STEP)
    window = min(_SEED, len(coarse)), min(_SEED, coarse.shape[1])  # a scrolling page uncovers a narrow strip
    seeds = _seeds(coarse, window)
    if not seeds.any() or _bare_share(coarse) < _LEAST_REST / 2 or not _boxes(coarse, 1, seeds.copy(), window):
        return []
    boxes = _boxes(grain(samples, 1), _STEP, seeds, window)
    return [box for box in boxes if Survey(samples[box.slices]).repeats < _REPEATS[box.area >= _LARGE_AREA]]


def _boxes(grainy: Mask, scale: int, seeds: Samples, window: tuple[int, int]) -> list[Box]:
    """Grown from the seeds, which are used up. `grainy` has `scale` times their resolution."""
    boxes, (rows, columns) = list[Box](), window
    for _ in range(_MOST_TRIES):
        y, x = divmod(int(seeds.argmax()), seeds.shape[1])
        if not seeds[y, x] or len(boxes) == _MOST_PHOTOS:
            break
        y, x = y + (rows - 1) // 2, x + (columns - 1) // 2
        box = _grown(grainy, Box(*(scale * side for side in (x, y, x + 1, y + 1))))
        left, top, right, bottom = (-(-side // scale) for side in box)
        seeds[max(top - rows + 1, 0) : bottom, max(left - columns + 1, 0) : right] = 0
        box = _trimmed(grainy, box) if scale > 1 else box
        overlapped = [other for other in boxes if min(other.overlap(box).shape) > 0]
        if box.area * _STEP**2 >= _LEAST_AREA * scale**2 and all(other.overlap(box) == other for other in overlapped):
            boxes = [*(other for other in boxes if other not in overlapped), box]
    rest = grainy.size - sum(box.area for box in boxes)
    strays = np.count_nonzero(grainy) - sum(np.count_nonzero(grainy[box.slices]) for box in boxes)
    return boxes if rest >= _LEAST_REST * grainy.size and strays <= _IN_REST * rest else []


def _seeds(coarse: Mask, window: tuple[int, int]) -> Samples:
    """The count of grainy pixels in each window, or 0 if they are too few."""
    counts = coarse.view(np.uint8)
    for length in window:
        counts = np.add.reduce([counts[at : len(counts) - length + 1 + at] for at in range(length)], dtype=np.uint8).T
    return np.asarray(counts * (counts >= _IN_SEED * window[0] * window[1]))


def _bare_share(coarse: Mask) -> float:
    """Of short stretches with no grain at all. It spares most plain photographs the closer look."""
    return float(np.mean(np.add.reduceat(coarse, range(0, coarse.shape[1], 2 * _SEED), axis=1, dtype=np.uint8) == 0))


def _grown(fine: Mask, box: Box) -> Box:
    """Each side goes out as far as the lines beside it have grain."""
    left, top, right, bottom = box
    for _ in range(_MOST_TRIES):
        before = left, top, right, bottom
        top, bottom = _stretched(fine[:, left:right], top, bottom)
        left, right = _stretched(fine[top:bottom].T, left, right)
        if (left, top, right, bottom) == before:
            break
    return Box(left, top, right, bottom)


def _trimmed(fine: Mask, box: Box) -> Box:
    """Without a line of text that happens to touch it, which has far less grain than the photograph."""
    spans = []
    for axis in (0, 1):
        counts = fine[box.slices].sum(axis=axis, dtype=np.int32)
        is_dense = 2 * counts >= np.median(counts)
        spans.append([int(is_dense[::way][:_TEXT_HEIGHT].argmax()) for way in (1, -1)])
    (left, right), (top, bottom) = spans
    return Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)


def _stretched(lines: Mask, start: int, stop: int) -> tuple[int, int]:
    bare = np.flatnonzero(lines.sum(axis=1, dtype=np.int32) < _IN_LINE * lines.shape[1])
    return int(bare[bare < start].max(initial=-1)) + 1, int(bare[bare >= stop].min(initial=len(lines)))
