"""For the encoder: from samples to indices, which count labels in the order in which they first appear."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.arena import Arena, take
from pillow_nncodec.cpn.main.hashing import hashed
from pillow_nncodec.native.arithmetic import bit_length
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i32,
    i64,
    isize,
    memcpy,
    memset,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    void,
)


class Numbering(Struct):
    labels: Ptr[u64]  # by index
    count: u32
    room: u32
    slots: Ptr[u32]  # a hash table of indices, at most half full. Label 0 is not in it, so index 0 marks a free slot
    bits: i32
    row: Ptr[u32]  # the indices of the last row


@cfunc
@nogil
def carve_numbering(numbering: Ref[Numbering], arena: Ref[Arena], width: i32, room: u32) -> void:
    numbering.room, numbering.bits = room, bit_length(room - 1) + 1
    numbering.slots = cast(Ptr[u32], take(arena, cast(i64, sizeof(u32)) << numbering.bits))
    numbering.row = cast(Ptr[u32], take(arena, sizeof(u32) * width))


@cfunc
@nogil
def start_numbering(numbering: Ref[Numbering], labels: Ptr[u64]) -> void:
    numbering.labels, numbering.count = labels, 1
    memset(numbering.slots, 0, cast(i64, sizeof(u32)) << numbering.bits)


@cfunc
@inline
@nogil
def index_of_label(numbering: Ref[Numbering], label: u64) -> u32:
    """Gives `numbering.room` for a label that has no room."""
    if not label:
        return 0
    slot = hashed(label ^ label * label >> 32, numbering.bits)  # so that no even spacing of labels crowds the slots
    while index := numbering.slots[slot]:
        if numbering.labels[index] == label:
            return index
        slot = slot + 1 & (1 << numbering.bits) - 1
    index = numbering.count
    if index < numbering.room:
        numbering.slots[slot], numbering.labels[index] = index, label
        numbering.count += 1
    return index


@cfunc
@inline
@nogil
def label_at(sample: Ptr[u8], size: i32) -> u64:
    """Its bits, whatever its sign. An array need not be aligned."""
    two, four, whole = declare(u16), declare(u32), declare(u64)
    if size == 1:
        return sample[0]
    if size == 2:
        memcpy(address(two), sample, 2)
        return two
    if size == 4:
        memcpy(address(four), sample, 4)
        return four
    memcpy(address(whole), sample, 8)
    return whole


@cfunc
@inline
@nogil
def number_samples(numbering: Ref[Numbering], samples: Ptr[u8], step: isize, size: i32, width: isize) -> bint:
    row = numbering.row
    last: u64 = 0
    index: u32 = 0
    for x in range(width):
        label = label_at(samples + x * step, size)
        if label != last:
            last, index = label, index_of_label(numbering, label)
            if index == numbering.room:
                return False
        row[x] = index
    return True


@cfunc
@nogil
def number_row(numbering: Ref[Numbering], samples: Ptr[u8], step: isize, size: i32, width: isize) -> bint:
    """Samples of `size` bytes that are `step` apart, with a loop for each size. Return whether there was room."""
    if size == 1:
        return number_samples(numbering, samples, step, 1, width)
    if size == 2:
        return number_samples(numbering, samples, step, 2, width)
    if size == 4:
        return number_samples(numbering, samples, step, 4, width)
    return number_samples(numbering, samples, step, 8, width)
