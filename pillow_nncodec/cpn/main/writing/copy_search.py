"""The encoder's choice of copies. As in LZ77, hash chains lead from a pixel to earlier ones that look the same."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.coding.neighbours import LANES, eight, four
from pillow_nncodec.cpn.main.copying.memory import LONGEST_REACH, REMEMBERED, Planned, Reach
from pillow_nncodec.cpn.main.hashing import GOLDEN
from pillow_nncodec.cpn.main.writing.growing import fits, grown
from pillow_nncodec.cpn.main.writing.savings import (
    STRANGER_BIT,
    STRANGER_BITS,
    bits_saved,
    guess_bits,
    mark_copied,
    trimmed,
)
from pillow_nncodec.native.arithmetic import bit_length, clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    bint,
    cast,
    i32,
    i64,
    isize,
    memset,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
)
from pillow_nncodec.native.simd import trailing_zeros

LEAST_SAVING: Final = 90  # in half bits. It is high because the contexts soon learn what repeats in small ways
REACH_BITS: Final = 32  # about what a box's reach costs
# Sources are compared in a narrow box, as most of a wide one is blank. Only the best is then grown in full.
TRIAL_LEFT: Final = 16
TRIAL_RIGHT: Final = 31
FIRST_CREDIT: Final = 1 << 14  # rows that may be looked at. Every 32 pixels add as many as the depth


class Link(Struct):
    """A pixel that could have been an anchor."""

    pixel: i32
    earlier: i32  # the number of the link before it in its chain, or 0
    check: u32  # more bits of its hash
    copy: i32  # how many copies there were after it, if it became an anchor; else 0


class CopySearch(Struct):
    indices: Ptr[u16]
    width: i32
    height: i32
    depth: i32  # links tried in a chain
    bits: Ptr[u8]  # by pixel: a guess at its cost, or 0 once it is copied
    heads: Ptr[i32]  # by hash, the number of the last link
    hash_bits: i32
    links: Ptr[Link]  # a ring, four times as long
    linked: i32
    rows_seen: i64
    plan: Ptr[Planned]
    count: i32


@cfunc
@nogil
def carve_search(search: Ref[CopySearch], arena: Ref[Arena]) -> void:
    pixels = cast(i64, search.width) * search.height
    search.hash_bits = clamp(bit_length(pixels) - 4, 8, 16)
    search.bits = take(arena, pixels + 8)
    search.heads = cast(Ptr[i32], take(arena, sizeof(i32) << search.hash_bits))
    search.links = cast(Ptr[Link], take(arena, sizeof(Link) << search.hash_bits + 2))
    search.plan = cast(Ptr[Planned], take(arena, sizeof(Planned) * (pixels * STRANGER_BITS // LEAST_SAVING + 1)))


@cfunc
@inline
@nogil
def hash_below(at: Ptr[u16], width: isize) -> u64:
    """Of these:

      X # # #
    # # # #
    # # # #
    """
    key: u64 = four(at) * GOLDEN
    for row in range(1, 3):
        key = ((key ^ key >> 29) + four(at + row * width - 1)) * GOLDEN
    return (key ^ key >> 29) * GOLDEN


@cfunc
@inline
@nogil
def room_for(search: Ref[CopySearch], x: i32, y: i32, source: i32, left: i32, right: i32) -> Reach:
    """The most that a box can reach, with it and its source inside the tile."""
    column = source % search.width
    down = min(search.height - 1 - y, LONGEST_REACH)
    return Reach(min(x, column, left), min(search.width - 1 - max(x, column), right), down)


@cfunc
@inline
@nogil
def back_to(search: Ref[CopySearch], link: Link) -> i32:
    back = search.count + 1 - link.copy
    return back if link.copy and back <= REMEMBERED else 0


@cfunc
@inline
@nogil
def source_bits(back: i32, pixel: i32) -> i32:
    return 2 * (bit_length(back or pixel) + 3)


@cfunc
@nogil
def plan_copy(search: Ref[CopySearch], x: i32, y: i32, link: Link) -> bint:
    """From this source, in its own best box or in that of the copy which was anchored there. Return whether it pays."""
    width, pixel, back = search.width, y * search.width + x, back_to(search, link)
    anchor, bits, offset = search.indices + pixel, search.bits + pixel, pixel - link.pixel
    most = room_for(search, x, y, link.pixel, LONGEST_REACH, LONGEST_REACH)
    growth = grown(anchor, bits, offset, width, most)
    search.rows_seen += growth.rows
    reach = growth.reach
    saving: i32 = growth.bits - REACH_BITS
    is_alike: bint = False
    if back and fits(anchor, offset, width, search.plan[link.copy - 1].reach, most):
        same_saving = bits_saved(bits, search.plan[link.copy - 1].reach, width)
        if is_alike := same_saving >= saving:
            reach, saving = search.plan[link.copy - 1].reach, same_saving
    if saving - source_bits(back, pixel) <= LEAST_SAVING:
        return False
    if not is_alike:
        reach = trimmed(bits, reach, width)
    mark_copied(bits, reach, width)
    search.plan[search.count] = Planned(pixel, back, link.pixel, reach)
    search.count += 1
    return True


@cfunc
@nogil
def search_at(search: Ref[CopySearch], x: i32, y: i32) -> void:
    pixel, ring = y * search.width + x, 4 << search.hash_bits
    anchor, bits = search.indices + pixel, search.bits + pixel
    key = hash_below(anchor, search.width)
    head = search.heads + (key >> 64 - search.hash_bits)
    own = best = Link(pixel, head[0], key >> 8, 0)
    number, most_saved = head[0], LEAST_SAVING // 3
    has_credit: bint = search.rows_seen < FIRST_CREDIT + cast(i64, pixel >> 5) * search.depth
    for _step in range(search.depth * has_credit):
        if number <= max(search.linked - ring, 0):
            break
        link: Link = search.links[number & ring - 1]
        number = link.earlier
        if link.check == own.check:
            most = room_for(search, x, y, link.pixel, TRIAL_LEFT, TRIAL_RIGHT)
            growth = grown(anchor, bits, pixel - link.pixel, search.width, most)
            search.rows_seen += growth.rows
            saved = growth.bits - source_bits(back_to(search, link), pixel)
            if saved > most_saved:
                best, most_saved = link, saved
    if best.pixel != pixel and plan_copy(search, x, y, best):
        own.copy = search.count
    search.linked += 1
    search.links[search.linked & ring - 1], head[0] = own, search.linked


@cfunc
@nogil
def find_copies(search: Ref[CopySearch]) -> void:
    """Only a pixel that is not W, N or NE is tried as an anchor: no run can cover it, and it is dear without a copy."""
    width = search.width
    guess_bits(search.bits, search.indices, width, cast(isize, width) * search.height)
    memset(search.heads, 0, sizeof(i32) << search.hash_bits)
    search.linked = search.count = search.rows_seen = 0
    for y in range(1, search.height - 2):
        row = search.bits + y * width
        x: i32 = 1
        while x < width - 3:
            if strangers := eight(row + x) & STRANGER_BIT * LANES:
                x += trailing_zeros(strangers) >> 3
                if x < width - 3:
                    search_at(search, x, y)
                x += 1
            else:
                x += 8
    search.plan[search.count] = Planned(width * search.height, 0, 0, Reach(0, 0, 0))
