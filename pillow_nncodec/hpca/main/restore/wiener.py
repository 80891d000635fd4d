"""A clipped Wiener filter, with taps chosen for each 4x4 cell by the strength and direction of its detail."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile, cell_at
from pillow_nncodec.hpca.main.blocks.steps import scaled_step
from pillow_nncodec.hpca.main.constants import (
    BANDS,
    FILTER_CLASSES,
    FILTER_DIRECTIONS,
    FILTER_GROUPS,
    FILTERS_AT,
    PEAK,
    ROOT,
    SMOOTH_DENSITY,
    TAP_CHANGE_SHIFT,
    TAPS,
    ZONE_LOG,
)
from pillow_nncodec.hpca.main.restore.seams import scaled, within
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    isize,
    memcpy,
    u16,
    u64,
    void,
)

REACH: Final = 3
TAP_LIMIT: Final = 12288
RUN: Final = ROOT  # samples across that are filtered together
RUN_CELLS: Final = RUN // 4
TAP_ROWS: Final[u64] = 0x1110322211111000  # one hexadecimal digit for each tap
TAP_COLUMNS: Final[u64] = 0x4324343254321654  # likewise, plus 3
FOUR_TIMES: Final[u64] = 0x0001000100010001
WIDE_TAPS: Final = 12  # the others repeat the nearest neighbours with a narrower clip


class Filter(Struct):
    enabled: i32
    changes: Annotated[Ptr[i32], FILTER_GROUPS * TAPS]  # to the trained taps


class Run(Struct):
    """64x4 samples."""

    classes: Annotated[Ptr[i32], RUN_CELLS]  # -1 for a cell that is not filtered
    limits: Annotated[Ptr[i16], 2 * RUN]


@cfunc
@inline
@nogil
def group_of(kind: i32) -> i32:
    return kind // (FILTER_CLASSES // FILTER_GROUPS)


@cfunc
@inline
@nogil
def trained_taps(tile: Ref[Tile]) -> Ptr[i16]:
    taps: Ptr[i16] = cast(Ptr[i16], tile.tables) + FILTERS_AT + tile.later * FILTER_CLASSES * TAPS
    return taps


@cfunc
@nogil
def extend_edges(tile: Ref[Tile], plane: Ptr[i16]) -> void:
    """Repeat the outermost samples to the end of the last run and row of cells, and as far as the taps reach."""
    end: i32 = ((tile.width + RUN - 1) & -RUN) + REACH
    for y in range(tile.height):
        row = plane + y * tile.stride
        row[-1] = row[-2] = row[-3] = row[0]
        outermost = row[tile.width - 1]
        for x in range(tile.width, end):
            row[x] = outermost
    first = plane - REACH
    last = first + (tile.height - 1) * tile.stride
    for distance in range(1, 2 * REACH + 1):
        memcpy(first - distance * tile.stride, first, 2 * (end + REACH))
        memcpy(last + distance * tile.stride, last, 2 * (end + REACH))


@cfunc
@inline
@nogil
def bend(centre: Ptr[i16], apart: isize) -> i16:
    both: i16 = centre[apart] + centre[-apart]
    difference: i16 = centre[0] - (both >> 1)
    opposite: i16 = -difference
    size: i16 = max(difference, opposite)
    limit: i16 = 2047
    return min(size, limit)


@cfunc
@inline
@nogil
def column_bend(top: Ptr[i16], stride: isize, apart: isize) -> i16:
    return bend(top, apart) + bend(top + stride, apart) + bend(top + 2 * stride, apart) + bend(top + 3 * stride, apart)


@cfunc
@inline
@nogil
def exceeds(one: i32, other: i32) -> i32:
    """1 or 0, without a branch."""
    return (other - one) >> 31 & 1


@cfunc
@nogil
def classify(tile: Ref[Tile], plane: Ptr[i16], x: i32, y: i32, run: Ref[Run]) -> bint:
    """Returns False, and leaves `run` unset, if none of its cells is filtered."""
    filtered = declare(array(i32, RUN_CELLS))
    cells = cell_at(tile, x, y)
    inside: i32 = (tile.width - x + 3) >> 2
    any_filtered: i32 = 0
    for cell in range(RUN_CELLS):
        filtered[cell] = exceeds(cells[cell].density, SMOOTH_DENSITY - 1) & exceeds(inside, cell)
        any_filtered |= filtered[cell]
    if not any_filtered:
        return False
    bends = declare(array(i16, 4 * RUN))  # horizontal, vertical, and the two diagonals
    sums = declare(array(i32, 4 * RUN_CELLS))
    units = declare(array(i32, RUN_CELLS))
    stride = tile.stride
    source = plane + y * stride + x
    for column in range(RUN):
        bends[column] = column_bend(source + column, stride, 1)
        bends[RUN + column] = column_bend(source + column, stride, stride)
        bends[2 * RUN + column] = column_bend(source + column, stride, stride + 1)
        bends[3 * RUN + column] = column_bend(source + column, stride, stride - 1)
    for cell in range(4 * RUN_CELLS):
        four = cast(Ptr[u64], bends)[cell]
        four += four >> 32
        sums[cell] = (four + (four >> 16)) & 0xFFFF

    offsets = tile.offsets + (y >> ZONE_LOG) * tile.zone_stride + (x >> ZONE_LOG)
    for zone in range(RUN >> ZONE_LOG):
        unit: i32 = clamp(scaled_step(tile.steps[tile.component * (1 + BANDS)], offsets[zone]) >> 4, 1, 1 << 16)
        for column in range(16):
            run.limits[16 * zone + column] = min(unit * 3 >> 1, 1023)
            run.limits[RUN + 16 * zone + column] = min(unit * 3 >> 3, 255)
        for cell in range(4):
            units[4 * zone + cell] = unit
    for cell in range(RUN_CELLS):
        horizontal, vertical = sums[cell], sums[RUN_CELLS + cell]
        falling, rising = sums[2 * RUN_CELLS + cell], sums[3 * RUN_CELLS + cell]
        amount: i32 = horizontal + vertical
        unit = units[cell]
        strength: i32 = exceeds(amount, unit) + exceeds(amount, 2 * unit) + exceeds(amount, 4 * unit)
        strength += exceeds(amount, 8 * unit) + exceeds(amount, 16 * unit) + exceeds(amount, 32 * unit)
        strength += exceeds(amount, 64 * unit)
        straight = exceeds(
            max(horizontal, vertical) * min(falling, rising), max(falling, rising) * min(horizontal, vertical)
        )
        one: i32 = falling + straight * (horizontal - falling)
        other: i32 = rising + straight * (vertical - rising)
        high, low = max(one, other), min(one, other)
        direction: i32 = (3 - 2 * straight + exceeds(other, one) + 4 * exceeds(high, 4 * low)) * exceeds(high, 2 * low)
        run.classes[cell] = (strength * FILTER_DIRECTIONS + direction + 1) * filtered[cell] - 1
    return True


@cfunc
@inline
@nogil
def tap_offset(stride: isize, tap: isize) -> isize:
    row: isize = TAP_ROWS >> 4 * tap & 15
    column: isize = TAP_COLUMNS >> 4 * tap & 15
    return row * stride + column - REACH


@cfunc
@inline
@nogil
def tap_limits(run: Ref[Run], tap: isize) -> Ptr[i16]:
    limits: Ptr[i16] = run.limits
    return limits + RUN * (tap >= WIDE_TAPS)


@cfunc
@inline
@nogil
def tap_input(centre: Ptr[i16], apart: isize, limit: i16) -> i16:
    """The clipped differences to two opposite neighbours, added."""
    return within(centre[apart] - centre[0], limit) + within(centre[-apart] - centre[0], limit)


@cfunc
@inline
@nogil
def add_taps(
    row: Ptr[i16], centre: Ptr[i16], offsets: Ptr[isize], taps: Ptr[i16], limits: Ptr[i16], first: i32, end: i32
) -> void:
    for tap in range(first, end):
        for column in range(RUN):
            row[column] += scaled(tap_input(centre + column, offsets[tap], limits[column]), taps[tap * RUN + column])


@cfunc
@nogil
def apply_filter(tile: Ref[Tile], settings: Ref[Filter], source: Ptr[i16], target: Ptr[i16]) -> void:
    """`source` has extended edges."""
    by_class = declare(array(u64, (1 + FILTER_CLASSES) * TAPS))  # each tap four times over, to fill a cell's columns
    by_column = declare(array(u64, TAPS * RUN_CELLS))
    row = declare(array(i16, RUN))
    run = declare(Run)
    offsets = declare(array(isize, TAPS))
    trained = trained_taps(tile)
    for tap in range(TAPS):
        by_class[tap] = 0
        offsets[tap] = tap_offset(tile.stride, tap)
    for kind in range(FILTER_CLASSES):
        for tap in range(TAPS):
            changed = trained[kind * TAPS + tap] + clamp(settings.changes[group_of(kind) * TAPS + tap], -127, 127) * (
                1 << TAP_CHANGE_SHIFT
            )
            by_class[(1 + kind) * TAPS + tap] = cast(u64, cast(u16, clamp(changed, -TAP_LIMIT, TAP_LIMIT))) * FOUR_TIMES
    taps: Ptr[i16] = cast(Ptr[i16], by_column)
    stride = tile.stride
    for y in range(0, tile.height, 4):
        for x in range(0, tile.width, RUN):
            if not classify(tile, source, x, y, address(run)):
                for line in range(y, y + 4):
                    memcpy(target + line * stride + x, source + line * stride + x, 2 * RUN)
                continue
            for cell in range(RUN_CELLS):
                chosen: Ptr[u64] = by_class + (1 + run.classes[cell]) * TAPS
                for tap in range(TAPS):
                    by_column[tap * RUN_CELLS + cell] = chosen[tap]
            for line in range(y, y + 4):
                centre = source + line * stride + x
                for column in range(RUN):
                    row[column] = centre[column]
                add_taps(row, centre, offsets, taps, tap_limits(address(run), 0), 0, WIDE_TAPS)
                add_taps(row, centre, offsets, taps, tap_limits(address(run), WIDE_TAPS), WIDE_TAPS, TAPS)
                for column in range(RUN):
                    row[column] = within(row[column], PEAK)
                memcpy(target + line * stride + x, row, 2 * RUN)
