"""Comparing two frames. The pixels of each row are contiguous, and may have any number of bytes."""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    memcmp,
    memcpy,
    sizeof,
    strided,
    u8,
    u64,
    void,
    writable,
)

GROUP: Final = 32  # pixels that are first compared as one
SIDE: Final = 16  # blocks along each side of the picture
MOST_FINDS: Final = 8  # a block that is found more often is a common letter or a pattern, and says little
SLOT_BITS: Final = 14  # few enough to stay in the cache, and so many that most places find an empty slot
MIXER: Final[u64] = 0x61C8864680B583EB  # any large odd number


class Plane(Struct):
    data: Ptr[u8]
    stride: isize
    pixel: isize  # bytes
    width: isize
    height: isize


class Shape(Struct):
    """Of a block."""

    width: isize  # at least 8, so that a row of single bytes fills a word
    height: isize


class Block(Struct):
    x: i32
    y: i32
    finds: i32


@cfunc
def describe(plane: Ref[Plane], samples: Any) -> i32:
    plane.height, plane.width = samples.shape[:2]
    plane.data, plane.stride = cast(Ptr[u8], strided(samples, False)), samples.strides[0]
    plane.pixel = samples[0, 0].nbytes
    if not samples[0].flags.c_contiguous:
        raise ValueError("a row's pixels must be contiguous")
    return 0


@cfunc
@inline
@nogil
def compare_pixels(out: Ptr[u8], first: Ptr[u8], second: Ptr[u8], count: isize, pixel: isize) -> void:
    for x in range(count):
        bits: u8 = 0
        for byte in range(pixel):
            bits |= first[x * pixel + byte] ^ second[x * pixel + byte]
        out[x] = bits != 0


def differences(first: Any, second: Any) -> Any:
    """Which pixels differ in any bit. As numbers, a NaN would differ from itself and the two zeros would not."""
    if (first.shape, first.dtype) != (second.shape, second.dtype):
        raise ValueError("the frames differ in shape or type")
    a = declare(Plane)
    b = declare(Plane)
    describe(address(a), first)
    describe(address(b), second)
    mask = np.zeros(first.shape[:2], bool)
    marks = cast(Ptr[u8], writable(mask, a.width * a.height))
    with nogil:
        for y in range(a.height):
            for x in range(0, a.width, GROUP):
                count, out = min(GROUP, a.width - x), marks + y * a.width + x
                one, other = a.data + y * a.stride + x * a.pixel, b.data + y * b.stride + x * a.pixel
                if not memcmp(one, other, count * a.pixel):
                    continue
                if a.pixel == 1:  # with a constant, C unrolls the loop
                    compare_pixels(out, one, other, count, 1)
                elif a.pixel == 3:
                    compare_pixels(out, one, other, count, 3)
                elif a.pixel == 4:
                    compare_pixels(out, one, other, count, 4)
                else:
                    compare_pixels(out, one, other, count, a.pixel)
    return mask


@cfunc
@inline
@nogil
def word_at(at: Ptr[u8]) -> u64:
    word: u64 = 0
    memcpy(address(word), at, 8)
    return word


@cfunc
@inline
@nogil
def slot_of(at: Ptr[u8], plane: Ref[Plane], shape: Shape) -> u64:
    """A hash of five words: those at the block's corners and in its middle."""
    right, bottom = shape.width * plane.pixel - 8, (shape.height - 1) * plane.stride
    key = (word_at(at) * MIXER + word_at(at + right)) * MIXER + word_at(at + bottom)
    key = (key * MIXER + word_at(at + bottom + right)) * MIXER
    return (key + word_at(at + (shape.height >> 1) * plane.stride + (right >> 1))) * MIXER >> 64 - SLOT_BITS


@cfunc
@inline
@nogil
def starts_at_edge(at: Ptr[u8], pixel: isize) -> bint:
    """Whether a word differs from that one pixel on, which spares flat places all other work."""
    return word_at(at) != word_at(at + pixel)


@cfunc
@nogil
def pick_block(block: Ref[Block], new: Ref[Plane], changed: Ref[Plane], shape: Shape, cell: isize) -> bint:
    """The first place in this cell that has changed, and has an edge in both directions."""
    width, height = new.width - shape.width, new.height - shape.height + 1
    column, row = cell % SIDE, cell // SIDE
    for y in range(row * height // SIDE, (row + 1) * height // SIDE):
        for x in range(column * width // SIDE, (column + 1) * width // SIDE):
            at = new.data + y * new.stride + x * new.pixel
            is_changed = changed.data[y * changed.stride + x]
            if is_changed and starts_at_edge(at, new.pixel) and word_at(at) != word_at(at + 2 * new.stride):
                block.x, block.y = x, y
                return True
    return False


@cfunc
@inline
@nogil
def shows(at: Ptr[u8], stride: isize, new: Ref[Plane], block: Ref[Block], shape: Shape) -> bint:
    wanted = new.data + block.y * new.stride + block.x * new.pixel
    for y in range(shape.height):
        if memcmp(at + y * stride, wanted + y * new.stride, shape.width * new.pixel):
            return False
    return True


def find_blocks(samples: Any, before: Any, mask: Any, width: isize, height: isize) -> Any:
    """Where scattered blocks that have changed were before: rows of x, y, and the offset to that place in x and y."""
    if (samples.shape, samples.dtype, samples.shape[:2]) != (before.shape, before.dtype, mask.shape):
        raise ValueError("the frames differ in shape or type")
    new = declare(Plane)
    old = declare(Plane)
    changed = declare(Plane)
    describe(address(new), samples)
    describe(address(old), before)
    describe(address(changed), mask)
    if not (8 <= width < new.width and 3 <= height <= new.height):
        return np.empty((0, 4), np.int32)
    shape = declare(Shape)
    shape.width, shape.height = width, height
    chosen, table = np.zeros((SIDE * SIDE, 3), np.int32), np.zeros(1 << SLOT_BITS, np.uint8)
    found = np.empty((SIDE * SIDE, MOST_FINDS, 4), np.int32)
    blocks = cast(Ptr[Block], writable(chosen, SIDE * SIDE * sizeof(Block)))
    slots, finds = cast(Ptr[u8], writable(table, 1 << SLOT_BITS)), cast(Ptr[i32], writable(found, found.nbytes))
    with nogil:
        for cell in range(1, SIDE * SIDE):  # 0 marks an empty slot
            block = address(blocks[cell])
            if pick_block(block, address(new), address(changed), shape, cell):
                slots[slot_of(new.data + block.y * new.stride + block.x * new.pixel, address(new), shape)] = cell
        for y in range(old.height - shape.height + 1):
            for x in range(old.width - shape.width):
                at = old.data + y * old.stride + x * old.pixel
                if not starts_at_edge(at, old.pixel):
                    continue
                slot = slot_of(at, address(old), shape)
                block = address(blocks[slots[slot]])
                if slots[slot] and shows(at, old.stride, address(new), block, shape):
                    if block.finds == MOST_FINDS:
                        block.finds = slots[slot] = 0
                        continue
                    find = finds + 4 * (MOST_FINDS * slots[slot] + block.finds)
                    find[0], find[1], find[2], find[3] = block.x, block.y, x - block.x, y - block.y
                    block.finds += 1
    return found[np.arange(MOST_FINDS) < chosen[:, 2:]]
