"""Finding the rectangles that have moved since the frame before. Only exact copies count, as on a screen."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.codec.canvas import Canvas
from pillow_nncodec.codec.change_kernels import differences, find_blocks
from pillow_nncodec.codec.covering import Mask, bounding_box
from pillow_nncodec.container.regions import Move
from pillow_nncodec.picture import Box, Samples

_MOST_MOVES = 12
_MOST_BANDS = 4
_LEAST_AREA = 32 * 24  # in less, the search takes longer than the coding, and seldom saves a move's 12 bytes
# Widths and heights. On a page of two tones only a large block is unlike all others; in a sprite only a small one fits.
_BLOCKS, _LARGE_AREA = ((24, 12), (8, 4)), 128 * 128
_LEAST_GAIN = 128  # pixels
_LEAST_SHARE = 1 / 16  # of the changed pixels. A smaller find is a word that happens to recur
_LEAST_VOTES = 3
_TRIED_OFFSETS = 3


def find_moves(samples: Samples, before: Samples) -> tuple[list[Move], Mask]:
    """The moves, and which pixels still differ after them."""
    if samples.shape[2] > _MOST_BANDS and not samples.flags.c_contiguous:  # slices, which are slow to rearrange
        patterns = f"u{samples.itemsize}"
        return [], np.asarray((samples.view(patterns) != before.view(patterns)).any(axis=2))
    samples, before = np.ascontiguousarray(samples), np.ascontiguousarray(before)
    changed, moves = differences(samples, before), list[Move]()
    canvas = Canvas(before, Box(0, 0, *changed.shape[::-1]))
    while len(moves) < _MOST_MOVES and (move := _best_move(samples, canvas, changed)):
        if not moves:
            canvas.samples = before.copy()
        canvas.move(*move)
        changed[move.target.slices] = differences(samples[move.target.slices], canvas.window(move.target))
        moves.append(move)
    return moves, changed


def _best_move(samples: Samples, canvas: Canvas, changed: Mask) -> Move | None:
    """What moves leaves a change where it was, so only the box of all changes is searched."""
    box = bounding_box(changed)
    if box is None or box.area < _LEAST_AREA:
        return None
    blocks = (block for block in _BLOCKS if block == _BLOCKS[-1] or box.area >= _LARGE_AREA)
    return next(filter(None, (_search(samples, canvas, changed, box, block) for block in blocks)), None)


def _search(samples: Samples, canvas: Canvas, changed: Mask, box: Box, block: tuple[int, int]) -> Move | None:
    finds = find_blocks(samples[box.slices], canvas.window(box), changed[box.slices], *block).tolist()
    votes = Counter((across, down) for _, _, across, down in finds).most_common(_TRIED_OFFSETS)
    best, most = None, max(_LEAST_GAIN, _LEAST_SHARE * np.count_nonzero(changed[box.slices]))
    for (across, down), count in votes:
        if count < max(_LEAST_VOTES, votes[0][1] / 2):
            break
        reach = box.overlap(canvas.box.moved(-across, -down))
        left_over = differences(samples[reach.slices], canvas.window(reach.moved(across, down)))
        gains = changed[reach.slices].view(np.int8) - left_over.view(np.int8)
        columns = [box.left + x - reach.left for x, _, *offset in finds if offset == [across, down]]
        gain, target = _best_rectangle(gains, slice(min(columns), max(columns) + 1))
        if gain > most:
            target = target.moved(reach.left, reach.top)
            best, most = Move(target, target.moved(across, down)), gain
    return best


def _best_rectangle(gains: NDArray[np.int8], columns: slice) -> tuple[int, Box]:
    """One with a large sum: the best rows for these columns, the best columns for those rows, and so on."""
    for _ in range(3):
        _, rows = _best_stretch(gains[:, columns].sum(axis=1, dtype=np.int32))
        tried, (gain, columns) = columns, _best_stretch(gains[rows].sum(axis=0, dtype=np.int32))
        if columns == tried:
            break
    return gain, Box(columns.start, rows.start, columns.stop, rows.stop)


def _best_stretch(gains: NDArray[Any]) -> tuple[int, slice]:
    """The longest with the largest sum, so that a lossy frame's ringing moves along with its edges."""
    sums = np.concatenate([[0], gains.cumsum()])
    rises = sums - np.minimum.accumulate(sums)
    stop = len(gains) - int(rises[::-1].argmax())
    return int(rises[stop]), slice(int(sums[: stop + 1].argmin()), stop)
