"""Small arithmetic on vectors, from the operations of `simd`."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, address, declare, i16, i32, memcpy, table, u32, void
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    and_bits,
    greater16,
    high_halves,
    load_halves,
    load_vector,
    low_halves,
    max16,
    max32,
    min16,
    min32,
    pack16,
    shift_right32,
    splat16,
    splat32,
    store_low,
    store_vector,
    subtract16,
    subtract32,
    subtract_saturated16,
    xor_bits,
)

LANE_NUMBERS: Final[Ptr[i16]] = table(range(16))


@cfunc
@inline
@nogil
def pair_of(low: u32, high: u32) -> i32:
    """Two 16-bit values as one lane of 32 bits, for `multiply_pairs`."""
    return high << 16 | low & 0xFFFF


@cfunc
@inline
@nogil
def splat_pair(values: Ptr[i16]) -> Vector:
    pair = declare(i32)
    memcpy(address(pair), values, 4)
    return splat32(pair)


@cfunc
@inline
@nogil
def first_lanes16(count: i32) -> Vector:
    """All ones in the first `count` lanes, and zeros in any others."""
    return greater16(splat16(count), load_vector(LANE_NUMBERS))


@cfunc
@inline
@nogil
def within16(values: Vector, limits: Vector) -> Vector:
    return min16(max16(values, subtract16(splat16(0), limits)), limits)


@cfunc
@inline
@nogil
def magnitudes16(values: Vector) -> Vector:
    """Saturated."""
    return max16(values, subtract_saturated16(splat16(0), values))


@cfunc
@inline
@nogil
def clamp32(values: Vector, lows: Vector, highs: Vector) -> Vector:
    return min32(max32(values, lows), highs)


@cfunc
@inline
@nogil
def within32(values: Vector, limits: Vector) -> Vector:
    return clamp32(values, subtract32(splat32(0), limits), limits)


@cfunc
@inline
@nogil
def select_bits(condition: Vector, if_true: Vector, if_false: Vector) -> Vector:
    return xor_bits(if_false, and_bits(xor_bits(if_true, if_false), condition))


@cfunc
@inline
@nogil
def rounded32(values: Vector, bits: i32) -> Vector:
    return shift_right32(add32(values, splat32(1 << bits >> 1)), bits)


@cfunc
@inline
@nogil
def load_packed(values: Ptr[i32]) -> Vector:
    """Sixteen values, saturated to 16 bits."""
    return pack16(load_halves(values, values + 8), load_halves(values + 4, values + 12))


@cfunc
@inline
@nogil
def store_narrowed(target: Ptr[i16], values: Vector) -> void:
    """Eight lanes of 32 bits, saturated to 16."""
    store_low(target, pack16(values, high_halves(values, values)))


@cfunc
@inline
@nogil
def store_zipped(target: Ptr[i32], low: Vector, high: Vector) -> void:
    """Sixteen lanes of 32 bits in their order, from the results of a low and a high zip."""
    store_vector(target, low_halves(low, high))
    store_vector(target + 8, high_halves(low, high))


@cfunc
@inline
@nogil
def splat_halves16(low: i32, high: i32) -> Vector:
    return low_halves(splat16(low), splat16(high))
