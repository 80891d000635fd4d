"""The search's large temporaries, which would not fit a small thread's stack."""

from typing import Annotated, Final

from pillow_nncodec.hpca.main.blocks.state import Cell
from pillow_nncodec.hpca.main.constants import CELL_LOG, KLT_SIZE, MAX_CLASSES, MAX_COEFFICIENTS, SB_SIZE, SIDES
from pillow_nncodec.native.c import Ptr, Struct, f32, i16, i32, u8

ROW: Final = MAX_COEFFICIENTS
FRESH: Final = 8  # stands for a state: that of a path on which nothing is coded yet
HISTORY: Final = ROW + 64  # as they are copied in whole vectors
CANDIDATES: Final = 5  # an index for each 2 * quantiser + parity, and one for the coefficient as its block's last


class Spectrum(Struct):
    values: Annotated[Ptr[f32], MAX_COEFFICIENTS]  # in scan order
    mean: i32  # taken off before the transform
    dropped: f32  # the energy of the frequencies that a side of 64 drops
    padding: Annotated[Ptr[i32], 14]  # to whole cache lines


class Trellis(Struct):
    """Row i holds what is known after coding coefficient i; coding runs from the last to the first."""

    totals: Annotated[Ptr[f32], 8 * (ROW + 1)]  # the least cost of reaching each state
    branches: Annotated[Ptr[f32], 4 * ROW]  # the cost of each candidate but the last
    last_states: Annotated[Ptr[i32], ROW]  # the state in which a path starts here, or -1
    quant_indices: Annotated[Ptr[i32], CANDIDATES * ROW]  # [candidate][coefficient], as are the next two
    symbols: Annotated[Ptr[i32], CANDIDATES * ROW]
    errors: Annotated[Ptr[f32], CANDIDATES * ROW]  # with the cost of the sign and raw bits
    rounded: Annotated[Ptr[i32], ROW]  # the magnitude that stands for it in contexts
    skipped: Annotated[Ptr[f32], ROW + 1]  # the error if nothing from here on is coded
    recents: Annotated[Ptr[i32], ROW + 1]  # H26's running mean, and the magnitude that it has yet to take in
    latests: Annotated[Ptr[i32], ROW + 1]
    count_slot: i32


class Survivors(Struct):
    histories: Annotated[Ptr[u8], 2 * (FRESH + 1) * HISTORY]  # each path's magnitudes, before and after a step
    steps: Annotated[Ptr[i32], 8 * ROW]  # [position][state]: 16 times the level, plus the state before


class Snapshot(Struct):
    """What a node's best plan so far decodes to."""

    samples: Annotated[Ptr[i16], SB_SIZE * SB_SIZE]
    cells: Annotated[Ptr[Cell], SB_SIZE * SB_SIZE >> 2 * CELL_LOG]


class Scratch(Struct):
    """Whole vectors come first, so that they are aligned."""

    residual: Annotated[Ptr[f32], MAX_COEFFICIENTS]  # the block's spectrum, less cross-component prediction
    coefficients: Annotated[Ptr[f32], MAX_COEFFICIENTS]  # the block's, in steps, as the trellis takes them
    projections: Annotated[Ptr[f32], MAX_CLASSES * KLT_SIZE]  # its lowest ones, through each class's KLT
    own: Annotated[Ptr[f32], MAX_COEFFICIENTS]  # for cross-component prediction: the block in three planes, in steps
    first: Annotated[Ptr[f32], MAX_COEFFICIENTS]
    previous: Annotated[Ptr[f32], MAX_COEFFICIENTS]
    kept_levels: Annotated[Ptr[i32], MAX_COEFFICIENTS]  # of the best try at a seam
    snapshots: Annotated[Ptr[Snapshot], SIDES - 1]  # one for each size of node
    spectra: Annotated[Ptr[Spectrum], 3]  # the block in its own plane, the first, and the one before its own
    survivors: Survivors
    trellis: Trellis
