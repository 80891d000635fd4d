"""A block's quantised coefficients, coded from the last to the first along an eight-state trellis.

Even states reconstruct at even multiples of the step, odd states at odd multiples and zero. A level is held as
that multiple, with its sign.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.hpca.main.blocks.state import (
    MAGNITUDE_STRIDE,
    MAX_ACTIVITY,
    Block,
    Tile,
    scan_of,
    shape_of,
    size_group,
)
from pillow_nncodec.hpca.main.blocks.symbols import NARROW, Distributions, code_symbol
from pillow_nncodec.hpca.main.constants import ACTIVITIES, FREQUENCIES, MAX_COEFFICIENTS, RANK_SLOTS
from pillow_nncodec.native.arithmetic import bit_length, log_steps, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    bint,
    cast,
    declare,
    i32,
    isize,
    memset,
    u8,
    u16,
    u32,
    u64,
    void,
)

ESCAPE: Final = 96
MAX_RANK: Final = ESCAPE + (1 << 16) - 2
TRANSITIONS: Final[u64] = 0x6413750246315720  # one hexadecimal digit for each 2 * state + parity
MAGNITUDE_LIMIT: Final = 63
OPENING_AMOUNT: Final = MAX_ACTIVITY - 1  # no magnitudes come to this, so it marks a block's first rank


@cfunc
@inline
@nogil
def next_state(state: i32, rank: i32) -> i32:
    return TRANSITIONS >> (8 * state + 4 * (rank & 1)) & 7


@cfunc
@inline
@nogil
def token_of(rank: i32) -> i32:
    """0 to 7 stand for themselves, 8 to 14 for half an octave each, and 15 for the rest."""
    return rank if rank < 8 else min(log_steps(rank, 1) + 2, 15)


@cfunc
@inline
@nogil
def code_rank(coder: Ref[RangeCoder], models: Ref[Distributions], slot: isize, rank: i32) -> i32:
    token = code_symbol(NARROW, coder, models, slot, 16, token_of(rank))
    if token < 8:
        return token
    if token < 15:
        bits = (token >> 1) - 2
        return ((2 + (token & 1)) << bits) + code_raw(coder, bits, rank & ((1 << bits) - 1))
    excess = max(rank - ESCAPE + 1, 1)
    bits = code_raw(coder, 4, bit_length(excess) - 1)
    return ESCAPE - 1 + (1 << bits) + code_raw(coder, bits, excess - (1 << bits))


@cfunc
@nogil
def fill_context_tables(tile: Ref[Tile]) -> void:
    for index in range(MAX_COEFFICIENTS):
        tile.positions[index] = min(bit_length(index), 7) * ACTIVITIES * 32
    for amount in range(MAX_ACTIVITY):
        steps = log_steps(min(amount, 255) + 4, 2) - 8
        tile.activities[amount] = 32 * min(steps, 7 + (steps >> 1))
    tile.activities[OPENING_AMOUNT] = 32 * (ACTIVITIES - 1)


@cfunc
@inline
@nogil
def rank_slots(tile: Ref[Tile], block: Ref[Block]) -> i32:
    return RANK_SLOTS + (4 * tile.later + size_group(block)) * 8 * ACTIVITIES * 32


@cfunc
@inline
@nogil
def position_slots(tile: Ref[Tile], index: isize) -> i32:
    return tile.positions[index]


@cfunc
@inline
@nogil
def activity_slots(tile: Ref[Tile], around: Ptr[u8], mean: i32) -> i32:
    """From the magnitudes coded so far: five neighbours in frequency, and a running mean."""
    amount: u32 = 2 * (around[1] + around[MAGNITUDE_STRIDE]) + around[2] + around[MAGNITUDE_STRIDE + 1]
    amount += around[2 * MAGNITUDE_STRIDE] + mean
    return tile.activities[amount]


@cfunc
@inline
@nogil
def updated_recent(recent: i32, size: i32) -> i32:
    return recent - (recent >> 3) + 16 * size


@cfunc
@inline
@nogil
def code_levels_as(
    decoding: bint, shared: Ptr[RangeCoder], tile: Ref[Tile], block: Ref[Block], levels: Ptr[i32]
) -> void:
    local = shared[0]
    local.decoding = decoding
    coder: Ref[RangeCoder] = address(local)
    models = tile.models
    nonzero = declare(array(u16, MAX_COEFFICIENTS))
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    slots: isize = rank_slots(tile, block)
    last: isize = block.count - 1
    magnitudes: Ptr[u8] = tile.magnitudes
    signs: isize = 0
    state: u32 = 0
    recent: i32 = 0
    latest: i32 = 0
    mean: i32 = OPENING_AMOUNT
    quantiser: isize = 0
    for index in range(last, -1, -1):
        around: Ptr[u8] = magnitudes + scan[index]
        slot: isize = slots + position_slots(tile, index) + activity_slots(tile, around, mean) + 16 * quantiser
        rank: u32 = code_rank(coder, models, slot, 0 if decoding else (magnitude(levels[index]) + 1) >> 1)
        coded: u32 = rank != 0
        size: u32 = 2 * rank - (quantiser & coded)
        if decoding:
            levels[index] = size
        # The mean lags by one, so that the next context need not wait for this rank.
        recent = updated_recent(recent, latest)
        mean = recent >> 4
        latest = min(size, cast(u32, MAGNITUDE_LIMIT))
        around[0] = latest
        nonzero[signs] = index
        signs += coded
        quantiser = next_state(state, 0) & 1  # the same for either parity
        state = next_state(state, rank)
    for row in range(tile.tables[shape.spans_at + 2 * last + 1]):
        memset(magnitudes + row * MAGNITUDE_STRIDE, 0, FREQUENCIES)
    done: isize = 0
    while done < signs:
        count = min(signs - done, 16)
        negative: u32 = 0
        if not decoding:
            for bit in range(count):
                negative |= (levels[nonzero[done + bit]] < 0) << bit
        negative = code_raw(coder, count, negative)
        if decoding:
            for bit in range(count):
                levels[nonzero[done + bit]] *= 1 - 2 * (negative & 1)
                negative >>= 1
        done += count
    shared[0] = local


@cfunc
@nogil
def code_levels(coder: Ref[RangeCoder], tile: Ref[Tile], block: Ref[Block], levels: Ptr[i32]) -> void:
    if coder.decoding:
        code_levels_as(True, cast(Ptr[RangeCoder], coder), tile, block, levels)
    else:
        code_levels_as(False, cast(Ptr[RangeCoder], coder), tile, block, levels)
