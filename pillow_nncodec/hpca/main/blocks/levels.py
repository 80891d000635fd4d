"""H25 to H27: a block's levels, coded from the last to the first with dependent quantisation.

There are eight states. Even states reconstruct at even multiples of the step, and odd states at odd multiples and zero.
The stream holds a quantisation index; a level is the signed multiple.

    index              0  1  2  3        state                   0  1  2  3  4  5  6  7
    even quantiser     0  2  4  6        after an even index     0  7  1  6  2  5  3  4
    odd quantiser      0  1  3  5        after an odd index      2  5  3  4  0  7  1  6
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, code_raw
from pillow_nncodec.hpca.main.blocks.cdfs import NARROW_LOG, Cdfs, code_in_head, code_in_record, is_in_head, use_cdf
from pillow_nncodec.hpca.main.blocks.state import Block, Tile, scan_of, shape_of, size_group
from pillow_nncodec.hpca.main.constants import ACTIVITIES, INDEX_SLOTS, MAX_COEFFICIENTS, NARROW, POSITIONS, SIZE_GROUPS
from pillow_nncodec.hpca.main.tables import SCAN_STRIDE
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
    table,
    u8,
    u16,
    u32,
    u64,
    void,
)

ESCAPE: Final = 96  # H13: the first index that has no symbol of its own
MAX_INDEX: Final = ESCAPE + (1 << 16) - 2
TRANSITIONS: Final[u64] = 0x6413750246315720  # one hexadecimal digit for each 2 * state + parity
MAGNITUDE_LIMIT: Final = 63  # H26: the two nearest can then just about reach the sum's limit of 255
TEMPLATE_SUMS: Final = 1024  # above 7 magnitudes of 63 and a running mean of 8 more
LAST_COEFFICIENT: Final = TEMPLATE_SUMS - 1  # no magnitudes come to this, so it marks the index that is coded first
ACTIVITY_SLOTS: Final = 2 * NARROW  # a CDF for each quantiser

# H26, as offsets in slots. The activity counts quarter octaves of 4 + the sum at first, and half octaves from 14 on.
SLOTS_BY_POSITION: Final[Ptr[u16]] = table(
    min(position.bit_length(), POSITIONS - 1) * ACTIVITIES * ACTIVITY_SLOTS for position in range(MAX_COEFFICIENTS)
)
SLOTS_BY_SUM: Final[Ptr[u16]] = table(
    ACTIVITY_SLOTS * (ACTIVITIES - 1 if total == LAST_COEFFICIENT else min(quarters, 7 + (quarters >> 1)))
    for total in range(TEMPLATE_SUMS)
    for value in [min(total, 255) + 4]
    for quarters in [4 * (value.bit_length() - 4) + (value >> value.bit_length() - 3)]
)
# A parity flips only the middle bit of the next state. So the levels' loop names a state with that bit lowest, and with
# the quantiser's bit worth NARROW. AFTER_EVEN leads from name to name.
AFTER_EVEN: Final[Ptr[u8]] = table(
    after >> 1 | NARROW * (after & 1)
    for name in range(NARROW + 4)
    for after in [TRANSITIONS >> 8 * (2 * (name & 3) + name // NARROW) & 7]
)


@cfunc
@inline
@nogil
def next_state(state: i32, quant_index: i32) -> i32:
    """H25."""
    return TRANSITIONS >> (8 * state + 4 * (quant_index & 1)) & 7


@cfunc
@inline
@nogil
def index_symbol(quant_index: i32) -> i32:
    """H13: 0 to 7 stand for themselves, 8 to 14 for half an octave each, and 15 for the rest."""
    return quant_index if quant_index < 8 else min(log_steps(quant_index, 1) + 2, 15)


@cfunc
@inline
@nogil
def code_index(coder: Ref[RangeCoder], cdfs: Ref[Cdfs], slot: isize, quant_index: i32) -> isize:
    """H13: a quantisation index, or the magnitude of a CCP factor."""
    symbol: isize = index_symbol(quant_index)
    head = use_cdf(NARROW, coder, cdfs, slot, 16, symbol)
    if is_in_head(coder, head, symbol):
        return code_in_head(coder, head, 16, symbol)
    symbol = code_in_record(NARROW, coder, cdfs, slot, 16, symbol)
    if symbol < 8:
        return symbol
    if symbol < 15:
        bits = (symbol >> 1) - 2
        return ((2 + (symbol & 1)) << bits) + code_raw(coder, bits, quant_index & ((1 << bits) - 1))
    excess = max(quant_index - ESCAPE + 1, 1)
    bits = code_raw(coder, 4, bit_length(excess) - 1)
    return ESCAPE - 1 + (1 << bits) + code_raw(coder, bits, excess - (1 << bits))


@cfunc
@inline
@nogil
def index_slots(tile: Ref[Tile], block: Ref[Block]) -> i32:
    """H26: the first of the CDFs for this block's indices."""
    return INDEX_SLOTS + (SIZE_GROUPS * tile.secondary + size_group(block)) * POSITIONS * ACTIVITIES * ACTIVITY_SLOTS


@cfunc
@inline
@nogil
def activity_slots(around: Ptr[u8], mean: i32) -> i32:
    """H26: the running mean, plus this template of the magnitudes at higher frequencies than `*`.

    * 2 1
    2 1
    1
    """
    total: u32 = 2 * (around[1] + around[SCAN_STRIDE]) + around[2] + around[SCAN_STRIDE + 1]
    total += around[2 * SCAN_STRIDE] + mean
    return SLOTS_BY_SUM[total]


@cfunc
@inline
@nogil
def updated_recent(recent: i32, size: i32) -> i32:
    """H26: 128 times a running mean of the magnitudes, which forgets an eighth at each."""
    return recent - (recent >> 3) + 16 * size


@cfunc
@inline
@nogil
def code_levels_as(
    decoding: bint, shared: Ptr[RangeCoder], tile: Ref[Tile], block: Ref[Block], levels: Ptr[i32]
) -> void:
    """H25 to H27. The coder is copied to a local, which stays in registers."""
    local = shared[0]
    local.decoding = decoding
    coder: Ref[RangeCoder] = address(local)
    cdfs = tile.cdfs
    nonzero = declare(array(u16, MAX_COEFFICIENTS))
    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    slots: isize = index_slots(tile, block)
    last: isize = block.count - 1
    magnitudes: Ptr[u8] = tile.magnitudes
    signs: isize = 0
    state: isize = 0
    quantiser: isize = 0  # times NARROW
    recent: u32 = 0
    mean: u32 = LAST_COEFFICIENT
    for position in range(last, -1, -1):
        around: Ptr[u8] = magnitudes + scan[position]
        slot: isize = slots + SLOTS_BY_POSITION[position] + activity_slots(around, mean) + quantiser
        quant_index: isize = code_index(coder, cdfs, slot, 0 if decoding else (magnitude(levels[position]) + 1) >> 1)
        size: isize = max(2 * quant_index - (quantiser >> NARROW_LOG), 0)
        if decoding:
            levels[position] = size
        nonzero[signs] = position
        signs += quant_index != 0
        around[0] = latest = min(size, MAGNITUDE_LIMIT)
        # The mean lags by one, and the quantiser is the same for either parity, so neither waits for this index.
        mean, recent = recent >> 4, updated_recent(recent, latest)
        state = AFTER_EVEN[state]
        quantiser = state & NARROW
        state ^= quant_index & 1
    done: isize = 0  # H27
    while done < signs:
        count = min(signs - done, 16)
        negative: u32 = 0
        if not decoding:
            for bit in range(count):
                negative |= (levels[nonzero[done + bit]] < 0) << bit
        negative = code_raw(coder, count, negative)
        for at in range(done, done + count):
            position = nonzero[at]
            magnitudes[scan[position]] = 0
            if decoding:
                levels[position] *= 1 - 2 * cast(i32, negative & 1)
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
