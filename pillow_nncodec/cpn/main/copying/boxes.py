"""Copies: boxes of pixels that repeat earlier ones, and are filled a row at a time (NC12 to NC15)."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.decision import Weights
from pillow_nncodec.cpn.main.coding.golomb import code_golomb, decide_in
from pillow_nncodec.cpn.main.coding.groups import COPY_ALIKE, COPY_FIELDS, GOLOMB_CONTEXTS
from pillow_nncodec.cpn.main.coding.state import Tile
from pillow_nncodec.cpn.main.coding.uniform import code_uniform
from pillow_nncodec.cpn.main.copying.memory import LONGEST_REACH, REMEMBERED, Copies, PastCopy, Planned, Reach
from pillow_nncodec.cpn.main.work import COPY_WORK
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, i32, isize, memcmp, sizeof, u16, void
from pillow_nncodec.native.simd import and_bits, greater16, load_vector, max16, splat16, store_vector, subtract16

# A copy's numbers, each with its own contexts.
BACK_FIELD: Final = 0
RISE_FIELD: Final = 1
LEFT_FIELD: Final = 2
RIGHT_FIELD: Final = 3
DOWN_FIELD: Final = 4
ALIKE_STEP: Final = 250  # of `decide_in`

CHUNK: Final = 16  # indices in a vector


@cfunc
@nogil
def code_field(coder: Ref[RangeCoder], weights: Ref[Weights], field: i32, most: i32, value: i32) -> i32:
    return code_golomb(coder, weights, field, COPY_FIELDS + field * GOLOMB_CONTEXTS, most, value)


@cfunc
@inline
@nogil
def code_copy(coder: Ref[RangeCoder], tile: Ref[Tile], y: i32, planned: Planned) -> void:
    """NC12, NC13, for an anchor at the current pixel. Only an encoder fills in `planned`."""
    lent: RangeCoder = cast(Ptr[RangeCoder], coder)[0]  # these copies let the originals stay in registers
    weights: Weights = tile.weights
    copies, reach = address(tile.copies), planned.reach
    is_alike: bint = False
    if back := code_field(address(lent), address(weights), BACK_FIELD, min(copies.count, REMEMBERED), planned.back):
        earlier: PastCopy = copies.past[copies.count - back & REMEMBERED - 1]
        offset: isize = tile.at - earlier.anchor
        is_alike = memcmp(address(reach), address(earlier.reach), sizeof(Reach)) == 0
        is_alike = decide_in(address(lent), address(weights), 0, COPY_ALIKE, ALIKE_STEP, is_alike)
        if is_alike:
            reach = earlier.reach
    else:
        rise = code_field(address(lent), address(weights), RISE_FIELD, y, y - planned.source // tile.width)
        column = code_uniform(address(lent), tile.width, planned.source % tile.width)
        offset = max(rise * tile.stride + tile.x - column, 1)
    if not is_alike:
        reach.left = code_field(address(lent), address(weights), LEFT_FIELD, LONGEST_REACH, reach.left)
        reach.right = code_field(address(lent), address(weights), RIGHT_FIELD, LONGEST_REACH, reach.right)
        reach.down = code_field(address(lent), address(weights), DOWN_FIELD, LONGEST_REACH, reach.down)
    coder.low, coder.width, coder.position = lent.low, lent.width, lent.position
    copies.past[copies.count & REMEMBERED - 1] = PastCopy(tile.at, reach)
    copies.count += 1
    copies.offsets[tile.x + 1] = offset
    copies.last_row = max(copies.last_row, y + reach.down)
    take_columns(copies.owners, copies.rows_left, tile.x, reach, tile.width)
    tile.work += COPY_WORK


@cfunc
@nogil
def take_columns(owners: Ptr[u16], rows_left: Ptr[u16], x: i32, reach: Reach, width: i32) -> void:
    """NC14. The anchor's column names the copy: it stays filled, and so has no other anchor, as long as any does."""
    rows: u16 = reach.down + 1
    for column in range(max(x - reach.left, 0), min(x + reach.right + 1, width)):
        owners[column] = x + 1 if rows_left[column] < rows else owners[column]
        rows_left[column] = max(rows_left[column], rows)


@cfunc
@inline
@nogil
def age_columns(copies: Ref[Copies], width: isize) -> void:
    """NC14, after a row."""
    owners, rows_left, zeros = copies.owners, copies.rows_left, splat16(0)
    for x in range(0, width, CHUNK):
        rows = max16(subtract16(load_vector(rows_left + x), splat16(1)), zeros)
        store_vector(rows_left + x, rows)
        store_vector(owners + x, and_bits(load_vector(owners + x), greater16(rows, zeros)))


@cfunc
@inline
@nogil
def copy_indices(at: Ptr[u16], offset: isize, count: isize) -> void:
    """NC15. It may write too far, at most to the end of the next row's left margin."""
    if offset < CHUNK:
        for step in range(count):
            at[step] = at[step - offset]
        return
    for step in range(0, count, CHUNK):
        store_vector(at + step, load_vector(at + step - offset))
