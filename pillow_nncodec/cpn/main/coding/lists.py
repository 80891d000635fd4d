"""Lists of entries, each coded as its difference from the one before (N14)."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena
from pillow_nncodec.cpn.main.coding.decision import Weights, carve_weights, start_weights, weight_count
from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import (
    ENTRY_MAGNITUDE,
    ENTRY_SIGN,
    GOLOMB_CONTEXTS,
    KEYED,
    LIST_SET,
    LIST_WEIGHTS,
    WEIGHT_BYTES,
)
from pillow_nncodec.cpn.main.layout import MAX_BANDS
from pillow_nncodec.cpn.main.tables.colour_space import ColourSpace, set_value, value_of
from pillow_nncodec.cpn.main.work import LIST_BIT_WORK, WEIGHT_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, cast, declare, i32, i64, u8, u64, void


class EntryList(Struct):
    space: ColourSpace
    entries: Ptr[u8]
    count: i32
    step: i32  # bytes from one entry to the next
    weights: Weights


@cfunc
@nogil
def carve_list(listed: Ref[EntryList], arena: Ref[Arena]) -> void:
    """N10. Of the hashed groups a list needs only the first."""
    carve_weights(address(listed.weights), arena, LIST_WEIGHTS, KEYED + 1, 16 * listed.count * listed.space.bands)


@cfunc
@nogil
def list_work(listed: Ref[EntryList]) -> i64:
    bits: i64 = cast(i64, listed.count) * listed.space.bands * (listed.space.depth + 1)
    return WEIGHT_WORK * weight_count(address(listed.weights)) + LIST_BIT_WORK * bits


@cfunc
@inline
@nogil
def size_class(change: i32) -> i32:
    return (change != 0) + (magnitude(change) > 2) + (magnitude(change) > 8)


@cfunc
@inline
@nogil
def code_change(
    coder: Ref[RangeCoder], weights: Ref[Weights], key: u64, role: i32, before: i32, latest: i32, most: i32, change: i32
) -> i32:
    """N14. `before` is this band's change in the entry before, and `latest` the last change of any band."""
    context = 16 * role + 4 * size_class(before) + size_class(latest)
    size = code_golomb(coder, weights, key, ENTRY_MAGNITUDE + context * GOLOMB_CONTEXTS, most, magnitude(change))
    # Three digits to base 3: the two earlier signs, and the size from 1 to 3. Adding 11 makes the least of them 0.
    context = 32 * role + 9 * clamp(before, -1, 1) + 3 * clamp(latest, -1, 1) + min(size, 3) + 11
    if size and decide_in(coder, weights, key, ENTRY_SIGN + context, 128 + min(size, 127), change < 0):
        return -size
    return size


@cfunc
@inline
@nogil
def code_list(coder: Ref[RangeCoder], listed: Ref[EntryList], trained: Ptr[u8]) -> void:
    """N14. A band's role is 0 to 2 for colour, and 3 for alpha."""
    weights, space = address(listed.weights), address(listed.space)
    start_weights(weights, trained + WEIGHT_BYTES * LIST_SET)
    last = declare(array(i32, MAX_BANDS))
    changes = declare(array(i32, MAX_BANDS))
    for band in range(MAX_BANDS):
        last[band] = changes[band] = 0
    bands, mask, half = space.bands, (1 << space.depth) - 1, 1 << (space.depth - 1)
    latest: i32 = 0
    moved: i32 = 0
    for number in range(listed.count):
        entry = listed.entries + number * listed.step
        so_far: u64 = 0  # the changes of this entry's earlier bands, in four bits each
        for band in range(bands):
            role = 3 if band == 1 and bands == 2 else band
            expected = (last[band] + (moved if 1 <= role <= 2 else 0)) & mask  # colour bands move together
            key = so_far << 4 | size_class(changes[band]) << 2 | band
            change = 0 if coder.decoding else ((value_of(space, entry, band) - expected + half) & mask) - half
            latest = code_change(coder, weights, key, role, changes[band], latest, half, change)
            value = (expected + latest) & mask
            if coder.decoding:
                set_value(space, entry, band, value)
            moved, last[band], changes[band] = value - last[band], value, latest
            so_far = so_far << 4 | clamp(latest, -7, 7) + 8
