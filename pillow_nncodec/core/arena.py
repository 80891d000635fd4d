"""The memory and the work that one call of an entry point may use."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import GUARD_BYTES, NULL, Ptr, Ref, Struct, bint, i64, u8, unpoison

ALIGNMENT: Final = 64  # a cache line, and the widest vector


class Arena(Struct):
    """One function carves a layout with `take`. Run on an arena of no bytes, the same function measures it."""

    memory: Ptr[u8]  # a multiple of ALIGNMENT. It may hold anything
    size: i64
    used: i64  # may pass `size`
    work: i64  # what is left. A unit is about a nanosecond, for the slowest stream on a desktop processor


@cfunc
@inline
@nogil
def empty_arena() -> Arena:
    return Arena(NULL, 0, 0, 0)


@cfunc
@inline
@nogil
def take(arena: Ref[Arena], size: i64) -> Ptr[u8]:
    """Aligned and not cleared, or NULL past the end: ask `is_overdrawn` before any use of it, even arithmetic."""
    start: i64 = (arena.used + ALIGNMENT - 1) & -ALIGNMENT
    arena.used = start + size + GUARD_BYTES
    if is_overdrawn(arena):
        nothing: Ptr[u8] = NULL
        return nothing
    unpoison(arena.memory + start, size)
    return arena.memory + start


@cfunc
@inline
@nogil
def is_overdrawn(arena: Ref[Arena]) -> bint:
    return arena.used > arena.size


@cfunc
@inline
@nogil
def afford(arena: Ref[Arena], work: i64) -> bint:
    """Count work, and say whether it was within the budget. The count depends on the stream alone."""
    arena.work -= work
    return arena.work >= 0
