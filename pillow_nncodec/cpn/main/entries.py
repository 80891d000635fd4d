"""Lists of colours, each coded as its difference from the one before."""

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.decision import AMOUNT_CONTEXTS, Weights, code_amount, decide_in
from pillow_nncodec.cpn.main.layout import ENTRY_AMOUNT, ENTRY_SIGN
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import bit_length, clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, array, bint, cast, declare, i32, u16, u64, void


@cfunc
@inline
@nogil
def wrapped(value: i32, depth: i32) -> i32:
    """The number nearest zero that equals `value` modulo 2**depth."""
    return value << (32 - depth) >> (32 - depth)


@cfunc
@inline
@nogil
def size_class(value: i32) -> i32:
    return (value != 0) + (magnitude(value) > 2) + (magnitude(value) > 8)


@cfunc
@nogil
def code_entries(
    coder: Ref[RangeCoder], weights: Ref[Weights], entries: Ptr[u16], count: i32, bands: i32, depth: i32
) -> void:
    """`entries` has `count` rows of `bands` values of `depth` bits."""
    last = declare(array(i32, 4))
    last_change = declare(array(i32, 4))
    for band in range(4):
        last[band] = last_change[band] = 0
    latest: i32 = 0
    for entry in range(count):
        moved: i32 = 0
        so_far: u64 = 0
        for band in range(bands):
            follows: bint = bands >= 3 and 1 <= band <= 2  # colour bands tend to move together
            expected = last[band] + (moved if follows else 0)
            change = wrapped(entries[entry * bands + band] - expected, depth)
            role = 3 if band == bands - 1 and not bands & 1 else band
            before = last_change[band]
            context = 4 * size_class(before) + size_class(latest)
            place: u64 = so_far << 4 | min(bit_length(magnitude(before)), 3) << 2 | band
            history: u64 = (
                (last[band] if role == 3 else expected >> (depth - 5 if depth > 5 else 0) & 31) << 4
                | size_class(latest) << 2
                | band
            )
            amount = code_amount(
                coder,
                weights,
                ENTRY_AMOUNT + (16 * role + context) * AMOUNT_CONTEXTS,
                place,
                history,
                1 << (depth - 1),
                magnitude(change),
            )
            signs = 9 * (clamp(before, -1, 1) + 1) + 3 * (clamp(latest, -1, 1) + 1) + min(amount, 3) - 1
            if amount and decide_in(
                coder,
                weights,
                ENTRY_SIGN + 32 * role + signs,
                (place << 8 | 255) + (cast(u64, amount) << 40),
                (history << 8 | 255) + (cast(u64, amount) << 40),
                change < 0,
            ):
                amount = -amount
            value = (expected + amount) & ((1 << depth) - 1)
            if coder.decoding:
                entries[entry * bands + band] = value
            moved = value - last[band]
            last[band] = value
            last_change[band] = latest = amount
            so_far = so_far << 4 | clamp(amount, -7, 7) + 8
