"""A clipped Wiener filter, with taps chosen for each 4x4 cell by the strength and direction of its detail."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.blocks.steps import scaled_step
from pillow_nncodec.hpca.main.constants import (
    BANDS,
    FILTER_CLASSES,
    FILTER_DIRECTIONS,
    FILTER_GROUPS,
    FILTER_STRENGTHS,
    FILTERS_AT,
    PEAK,
    ROOT,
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

    classes: Annotated[Ptr[i32], RUN_CELLS]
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
    """Repeat the outermost samples as far as a cell's window or the taps reach."""
    for y in range(tile.height):
        row = plane + y * tile.stride
        for distance in range(1, 2 * REACH + 1):
            row[-distance] = row[0]
            row[tile.width - 1 + distance] = row[tile.width - 1]
    first = plane - 2 * REACH
    last = first + (tile.height - 1) * tile.stride
    for distance in range(1, 2 * REACH + 1):
        memcpy(first - distance * tile.stride, first, 2 * (tile.width + 4 * REACH))
        memcpy(last + distance * tile.stride, last, 2 * (tile.width + 4 * REACH))


@cfunc
@inline
@nogil
def bend(centre: Ptr[i16], apart: isize) -> i16:
    both: i16 = centre[apart] + centre[-apart]
    difference: i16 = centre[0] - (both >> 1)
    opposite: i16 = -difference
    size: i16 = max(difference, opposite)
    return min(size, 2047)


@cfunc
@nogil
def classify(tile: Ref[Tile], plane: Ptr[i16], x: i32, y: i32, run: Ref[Run]) -> void:
    bends = declare(array(i16, 4 * RUN))  # horizontal, vertical, and the two diagonals
    sums = declare(array(i32, 4 * RUN_CELLS))
    units = declare(array(i32, RUN_CELLS))
    stride = tile.stride
    source = plane + y * stride + x
    for column in range(4 * RUN):
        bends[column] = 0
    for _ in range(4):
        for column in range(RUN):
            bends[column] += bend(source + column, 1)
            bends[RUN + column] += bend(source + column, stride)
            bends[2 * RUN + column] += bend(source + column, stride + 1)
            bends[3 * RUN + column] += bend(source + column, stride - 1)
        source += stride
    for cell in range(4 * RUN_CELLS):
        four = cast(Ptr[u64], bends)[cell]
        four += four >> 32
        sums[cell] = (four + (four >> 16)) & 0xFFFF

    offsets = tile.offsets + (y >> ZONE_LOG) * tile.zone_stride + (x >> ZONE_LOG)
    for zone in range(RUN >> ZONE_LOG):
        unit = clamp(scaled_step(tile.steps[tile.component * (1 + BANDS)], offsets[zone]) >> 4, 1, 1 << 16)
        for column in range(16):
            run.limits[16 * zone + column] = min(unit * 3 >> 1, 1023)
            run.limits[RUN + 16 * zone + column] = min(unit * 3 >> 3, 255)
        for cell in range(4):
            units[4 * zone + cell] = unit
    for cell in range(RUN_CELLS):
        horizontal, vertical = sums[cell], sums[RUN_CELLS + cell]
        falling, rising = sums[2 * RUN_CELLS + cell], sums[3 * RUN_CELLS + cell]
        strength: i32 = 0
        for level in range(FILTER_STRENGTHS - 1):
            strength += 4 * (horizontal + vertical) > units[cell] << level
        straight: bint = max(horizontal, vertical) * min(falling, rising) > max(falling, rising) * min(
            horizontal, vertical
        )
        one = horizontal if straight else falling
        other = vertical if straight else rising
        direction: i32 = (1 if straight else 3) + (one < other) + 4 * (max(one, other) > 4 * min(one, other))
        run.classes[cell] = strength * FILTER_DIRECTIONS + (direction if max(one, other) > 2 * min(one, other) else 0)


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
@nogil
def apply_filter(tile: Ref[Tile], settings: Ref[Filter], source: Ptr[i16], target: Ptr[i16]) -> void:
    """`source` has extended edges."""
    by_class = declare(array(u64, FILTER_CLASSES * TAPS))  # each tap four times over, to fill a cell's columns
    by_column = declare(array(u64, TAPS * RUN_CELLS))
    row = declare(array(i16, RUN))
    run = declare(Run)
    trained = trained_taps(tile)
    for kind in range(FILTER_CLASSES):
        for tap in range(TAPS):
            changed = trained[kind * TAPS + tap] + clamp(settings.changes[group_of(kind) * TAPS + tap], -127, 127) * (
                1 << TAP_CHANGE_SHIFT
            )
            by_class[kind * TAPS + tap] = cast(u64, cast(u16, clamp(changed, -TAP_LIMIT, TAP_LIMIT))) * FOUR_TIMES
    taps: Ptr[i16] = cast(Ptr[i16], by_column)
    stride = tile.stride
    for y in range(0, tile.height, 4):
        for x in range(0, tile.width, RUN):
            classify(tile, source, x, y, address(run))
            for cell in range(RUN_CELLS):
                chosen: Ptr[u64] = by_class + run.classes[cell] * TAPS
                for tap in range(TAPS):
                    by_column[tap * RUN_CELLS + cell] = chosen[tap]
            for line in range(y, y + 4):
                centre = source + line * stride + x
                for column in range(RUN):
                    row[column] = centre[column]
                for tap in range(TAPS):
                    apart = tap_offset(stride, tap)
                    limits = tap_limits(address(run), tap)
                    for column in range(RUN):
                        row[column] += scaled(
                            tap_input(centre + column, apart, limits[column]), taps[tap * RUN + column]
                        )
                for column in range(RUN):
                    row[column] = within(row[column], PEAK)
                memcpy(target + line * stride + x, row, 2 * RUN)
