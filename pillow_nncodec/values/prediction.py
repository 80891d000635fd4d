"""V16: polynomial extrapolation, for fields so smooth that 16 bits cannot hold both their range and their detail.

order 2     . . < < <       <  from the two to the west
            . . < < <       ^  from the two to the north
            ^ ^ < < <       .  from nothing
"""

from math import comb
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, Ref, i32, isize, table, u64, void
from pillow_nncodec.values.constants import MAX_ORDER
from pillow_nncodec.values.lines import CORNER, Line

# By order, and then by how far back the number is.
EXTRAPOLATION: Final[Ptr[i32]] = table(
    (-1) ** back * comb(order, back + 1) for order in range(MAX_ORDER + 1) for back in range(MAX_ORDER)
)


@cfunc
@inline
@nogil
def predicted(line: Ref[Line], order: isize, x: isize) -> u64:
    """The line's numbers before `x` must be final."""
    total: u64 = 0
    if x >= order:
        for back in range(order):
            total += EXTRAPOLATION[order * MAX_ORDER + back] * line.numbers[x - 1 - back]
    elif line.y >= order:
        column = line.corners + line.band * CORNER + x * MAX_ORDER
        for back in range(order):
            total += EXTRAPOLATION[order * MAX_ORDER + back] * column[(line.y - 1 - back) % MAX_ORDER]
    return total


@cfunc
@inline
@nogil
def keep_corner(line: Ref[Line], order: isize) -> void:
    for x in range(min(order, line.width)):
        line.corners[line.band * CORNER + x * MAX_ORDER + line.y % MAX_ORDER] = line.numbers[x]


@cfunc
@inline
@nogil
def add_predictions(line: Ref[Line], order: isize) -> void:
    """Past its first columns, a line's residuals are its differences of that order, which running sums undo."""
    numbers, width = line.numbers, line.width
    first: isize = min(order, width)
    for x in range(first):
        numbers[x] += predicted(line, order, x)
    keep_corner(line, order)
    for done in range(first):
        for x in range(first - 1, done, -1):
            numbers[x] -= numbers[x - 1]
    for start in range(first, 0, -1):
        total = numbers[start - 1]
        for x in range(start, width):
            total += numbers[x]
            numbers[x] = total
