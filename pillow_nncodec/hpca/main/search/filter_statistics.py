"""The normal equations from which Wiener taps are fitted."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.constants import TAPS
from pillow_nncodec.hpca.main.restore.wiener import RUN, RUN_CELLS, Run, classify, tap_input, tap_limits, tap_offset
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f32, i16, i32, void

EQUATION_ROWS: Final = TAPS + 1  # the inputs' products with each other, then with the error


@cfunc
@nogil
def add_equations(tile: Ref[Tile], mended: Ptr[i16], source: Ptr[i16], spacing: i32, equations: Ptr[f32]) -> void:
    """Add one run in `spacing` to `equations[class]`, in units of the local step."""
    inputs = declare(array(i16, TAPS * RUN))
    sums = declare(array(f32, EQUATION_ROWS * TAPS))
    band = declare(array(f32, 4 * RUN * TAPS))
    run = declare(Run)
    stride = tile.stride
    for y in range(0, tile.height - 3, 4):
        for x in range(0, tile.width, RUN):
            if (x // RUN + (y >> 2)) % spacing or not classify(tile, mended, x, y, address(run)):
                continue
            for line in range(4):
                centre = mended + (y + line) * stride + x
                for tap in range(TAPS):
                    apart = tap_offset(stride, tap)
                    limits = tap_limits(address(run), tap)
                    for column in range(RUN):
                        inputs[tap * RUN + column] = tap_input(centre + column, apart, limits[column])
                for column in range(RUN):
                    for tap in range(TAPS):
                        band[(line * RUN + column) * TAPS + tap] = inputs[tap * RUN + column]
            for cell in range(min(RUN_CELLS, (tile.width - x) >> 2)):
                if run.classes[cell] < 0:
                    continue
                for index in range(EQUATION_ROWS * TAPS):
                    sums[index] = 0
                for sample in range(16):
                    at = (y + (sample >> 2)) * stride + x + 4 * cell + (sample & 3)
                    error: f32 = source[at] - mended[at]
                    row: Ptr[f32] = band + ((sample >> 2) * RUN + 4 * cell + (sample & 3)) * TAPS
                    for first in range(TAPS):
                        for second in range(TAPS):
                            sums[first * TAPS + second] += row[first] * row[second]
                    for second in range(TAPS):
                        sums[TAPS * TAPS + second] += error * row[second]
                weight: f32 = 2.25 / cast(f32, run.limits[4 * cell] * run.limits[4 * cell])
                target = equations + run.classes[cell] * EQUATION_ROWS * TAPS
                for index in range(EQUATION_ROWS * TAPS):
                    target[index] += weight * sums[index]
