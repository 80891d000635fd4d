"""Inflate a raw deflate stream (RFC 1951) of known length. Metadata is short, so codes are read a bit at a time."""

from itertools import accumulate
from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.fields import Fields, read_bytes, read_u8
from pillow_nncodec.library.sections import is_used_up
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    declare,
    i32,
    i64,
    memcpy,
    memset,
    sizeof,
    table,
    u8,
    u16,
    void,
)

LONGEST_CODE: Final = 15
END_OF_BLOCK: Final = 256
LITERAL_SYMBOLS: Final = 286  # with those for lengths. The fixed code has two more of each kind, which mean nothing
DISTANCE_SYMBOLS: Final = 30
LENGTH_SYMBOLS: Final = 19  # of the code in which the other two codes' lengths are written
LENGTH_ORDER: Final[Ptr[u8]] = table([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15])
FIXED_LENGTHS: Final[Ptr[u8]] = table([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8 + [5] * 32)
RUN_BITS: Final[Ptr[u8]] = table([*(max(at // 4 - 1, 0) for at in range(28)), 0])
RUN_BASES: Final[Ptr[u16]] = table([*accumulate((1 << RUN_BITS[at] for at in range(27)), initial=3), 258])
DISTANCE_BITS: Final[Ptr[u8]] = table(max(at // 2 - 1, 0) for at in range(DISTANCE_SYMBOLS))
DISTANCE_BASES: Final[Ptr[u16]] = table(accumulate((1 << DISTANCE_BITS[at] for at in range(29)), initial=1))


class Huffman(Struct):
    counts: Annotated[Ptr[i32], LONGEST_CODE + 1]  # of the codes of each length
    symbols: Annotated[Ptr[u16], LITERAL_SYMBOLS + 2]  # in the order of their codes


class Inflater(Struct):
    source: Fields  # any fault sets `failed`
    bits: i32
    bit_count: i32
    out: Ptr[u8]
    size: i32
    written: i32
    literals: Huffman
    distances: Huffman


@cfunc
@inline
@nogil
def read_bits(inflater: Ref[Inflater], count: i32) -> i32:
    while inflater.bit_count < count:
        inflater.bits |= read_u8(address(inflater.source)) << inflater.bit_count
        inflater.bit_count += 8
    value: i32 = inflater.bits & (1 << count) - 1
    inflater.bits >>= count
    inflater.bit_count -= count
    return value


@cfunc
@nogil
def build_code(code: Ref[Huffman], lengths: Ptr[u8], count: i32) -> bint:
    """Whether it is complete, or has at most one code and that of one bit, which zlib takes too."""
    memset(code.counts, 0, (LONGEST_CODE + 1) * sizeof(i32))
    for symbol in range(count):
        code.counts[lengths[symbol]] += 1
    places = declare(array(i32, LONGEST_CODE + 1))
    unused: i32 = 1
    used: i32 = 0
    for length in range(1, LONGEST_CODE + 1):
        places[length] = used
        used += code.counts[length]
        unused = 2 * unused - code.counts[length]
    for symbol in range(count):
        if lengths[symbol]:
            code.symbols[places[lengths[symbol]]] = symbol
            places[lengths[symbol]] += 1
    return not unused or used == code.counts[1] <= 1


@cfunc
@nogil
def read_symbol(inflater: Ref[Inflater], code: Ref[Huffman]) -> i32:
    rank: i32 = 0  # among the codes of this length
    shorter: i32 = 0
    for length in range(1, LONGEST_CODE + 1):
        rank = 2 * rank + read_bits(inflater, 1)
        if rank < code.counts[length]:
            return code.symbols[shorter + rank]
        rank -= code.counts[length]
        shorter += code.counts[length]
    inflater.source.failed = True
    return 0


@cfunc
@nogil
def read_codes(inflater: Ref[Inflater]) -> bint:
    """Those of a dynamic block."""
    lengths = declare(array(u8, LITERAL_SYMBOLS + DISTANCE_SYMBOLS))
    literals: i32 = 257 + read_bits(inflater, 5)
    total: i32 = literals + 1 + read_bits(inflater, 5)
    memset(lengths, 0, LENGTH_SYMBOLS)
    stated: i32 = 4 + read_bits(inflater, 4)
    for at in range(stated):
        lengths[LENGTH_ORDER[at]] = read_bits(inflater, 3)
    code: Ref[Huffman] = address(inflater.literals)
    is_complete: bint = build_code(code, lengths, LENGTH_SYMBOLS) and code.counts[0] < LENGTH_SYMBOLS - 1
    if literals > LITERAL_SYMBOLS or total - literals > DISTANCE_SYMBOLS or not is_complete:
        return False
    filled: i32 = 0
    while filled < total:
        length: i32 = read_symbol(inflater, code)
        repeats: i32 = 1
        if length == 16:
            if not filled:
                return False
            length, repeats = lengths[filled - 1], 3 + read_bits(inflater, 2)
        elif length > 16:
            repeats = 3 + read_bits(inflater, 3) if length == 17 else 11 + read_bits(inflater, 7)
            length = 0
        if repeats > total - filled:
            return False
        memset(lengths + filled, length, repeats)
        filled += repeats
    distances: Ref[Huffman] = address(inflater.distances)
    return build_code(code, lengths, literals) and build_code(distances, lengths + literals, total - literals)


@cfunc
@nogil
def inflate_symbols(inflater: Ref[Inflater]) -> bint:
    out = inflater.out
    while not inflater.source.failed:
        symbol = read_symbol(inflater, address(inflater.literals))
        if symbol == END_OF_BLOCK:
            return True
        if symbol >= LITERAL_SYMBOLS or inflater.written == inflater.size:
            return False
        if symbol < END_OF_BLOCK:
            out[inflater.written] = symbol
            inflater.written += 1
            continue
        run: i32 = RUN_BASES[symbol - END_OF_BLOCK - 1] + read_bits(inflater, RUN_BITS[symbol - END_OF_BLOCK - 1])
        symbol = read_symbol(inflater, address(inflater.distances))
        if symbol >= DISTANCE_SYMBOLS:
            return False
        distance: i32 = DISTANCE_BASES[symbol] + read_bits(inflater, DISTANCE_BITS[symbol])
        if distance > inflater.written or run > inflater.size - inflater.written:
            return False
        for at in range(inflater.written, inflater.written + run):
            out[at] = out[at - distance]
        inflater.written += run
    return False


@cfunc
@nogil
def copy_stored_block(inflater: Ref[Inflater]) -> void:
    inflater.bits = inflater.bit_count = 0
    length = read_bits(inflater, 16)
    if length ^ read_bits(inflater, 16) != 0xFFFF or length > inflater.size - inflater.written:
        inflater.source.failed = True
        return
    stored = read_bytes(address(inflater.source), length)
    memcpy(inflater.out + inflater.written, stored.data, stored.size)
    inflater.written += stored.size


@cfunc
@nogil
def inflate(data: Ptr[u8], data_size: i64, out: Ptr[u8], size: i32) -> bint:
    """M2: whether the stream ends in its last byte and gives exactly `size` bytes."""
    state = declare(Inflater)
    inflater: Ref[Inflater] = address(state)
    state.source = Fields(data, data_size, False)
    state.out, state.size, state.written, state.bits, state.bit_count = out, size, 0, 0, 0
    is_last: bint = False
    while not is_last and not state.source.failed:
        is_last = read_bits(inflater, 1)
        method = read_bits(inflater, 2)
        if method == 0:
            copy_stored_block(inflater)
            continue
        if method == 1:
            build_code(address(state.literals), FIXED_LENGTHS, LITERAL_SYMBOLS + 2)
            build_code(address(state.distances), FIXED_LENGTHS + LITERAL_SYMBOLS + 2, DISTANCE_SYMBOLS + 2)
        elif method == 3 or not read_codes(inflater):
            return False
        if not inflate_symbols(inflater):
            return False
    return is_used_up(address(state.source)) and state.written == size
