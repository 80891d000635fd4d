"""Lists of colours, each coded as its difference from the one before."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import AMOUNT_CONTEXTS, ENTRY_AMOUNT, ENTRY_SIGN
from pillow_nncodec.cpn.main.model.amounts import code_amount, decide_in
from pillow_nncodec.cpn.main.model.decision import Weights
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, array, declare, i32, u16, u64, void


@cfunc
@inline
@nogil
def size_class(change: i32) -> i32:
    return (change != 0) + (magnitude(change) > 2) + (magnitude(change) > 8)


@cfunc
@inline
@nogil
def code_change(
    coder: Ref[RangeCoder],
    weights: Ref[Weights],
    subject: u64,
    role: i32,
    before: i32,
    latest: i32,
    most: i32,
    change: i32,
) -> i32:
    """`before` is this band's change in the entry before, and `latest` the last change of any band."""
    context = 16 * role + 4 * size_class(before) + size_class(latest)
    amount = code_amount(coder, weights, subject, ENTRY_AMOUNT + context * AMOUNT_CONTEXTS, most, magnitude(change))
    context = 32 * role + 9 * clamp(before, -1, 1) + 3 * clamp(latest, -1, 1) + min(amount, 3) + 11
    if amount and decide_in(coder, weights, subject, ENTRY_SIGN + context, 128 + min(amount, 127), change < 0):
        return -amount
    return amount


@cfunc
@inline
@nogil
def code_entries(
    coder: Ref[RangeCoder], weights: Ref[Weights], entries: Ptr[u16], count: i32, bands: i32, depth: i32
) -> void:
    """`entries` has `count` rows of `bands` values of `depth` bits."""
    last = declare(array(i32, 4))
    changes = declare(array(i32, 4))
    for band in range(4):
        last[band] = changes[band] = 0
    mask, half = (1 << depth) - 1, 1 << (depth - 1)
    latest: i32 = 0
    moved: i32 = 0
    for entry in range(count):
        so_far: u64 = 0
        for band in range(bands):
            role = 3 if band == 1 and bands == 2 else band
            expected = (last[band] + (moved if 1 <= role <= 2 else 0)) & mask  # colour bands move together
            subject = so_far << 4 | size_class(changes[band]) << 2 | band
            change = ((entries[entry * bands + band] - expected + half) & mask) - half
            latest = code_change(coder, weights, subject, role, changes[band], latest, half, change)
            value = (expected + latest) & mask
            moved = value - last[band]
            entries[entry * bands + band], last[band], changes[band] = value, value, latest
            so_far = so_far << 4 | clamp(latest, -7, 7) + 8
