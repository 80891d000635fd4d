"""What the bits of a sample mean. A sample's *pattern* is those bits, as an unsigned word."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, type_bytes
from pillow_nncodec.native.c import Ref, Struct, bint, cast, i32, i64, u32, u64
from pillow_nncodec.values.bits import ones, wide_length


class SampleFormat(Struct):
    size: i32  # in bytes
    is_signed: bint  # an integer in two's complement
    top_bit: u64
    all_bits: u64
    fraction_bits: i64  # 0 for an integer
    infinity: u64  # a float's exponent field, all ones
    bias: i64


@cfunc
@nogil
def format_of(sample_type: i32) -> SampleFormat:
    size = type_bytes(sample_type)
    top_bit: u64 = ones(8 * size - 1) + 1
    fraction_bits: i64 = (
        10 if sample_type == FLOAT16 else 23 if sample_type == FLOAT32 else 52 if sample_type == FLOAT64 else 0
    )
    infinity: u64 = (top_bit - 1) & ~ones(fraction_bits)
    is_signed: bint = sample_type in (INT8, INT16, INT32, INT64)
    return SampleFormat(
        size, is_signed, top_bit, 2 * top_bit - 1, fraction_bits, infinity, infinity >> fraction_bits + 1
    )


@cfunc
@inline
@nogil
def nearest_float(form: Ref[SampleFormat], significand: u64, exponent: i64) -> u64:
    """V19: the pattern of `significand * 2**exponent`. A tie goes to the even one, and nothing becomes infinite."""
    length: i64 = wide_length(significand | 1)
    aligned: u64 = significand << 64 - length
    biased: i64 = min(exponent + length - 1 + form.bias, 2 * form.bias + 1)
    normal: i64 = max(biased, 1)
    below_half: i64 = 62 - form.fraction_bits + normal - biased  # the bits under the one that is worth half a unit
    halves: u64 = aligned >> below_half if below_half < 64 else 0
    is_inexact: u64 = aligned != halves << (below_half & 63)
    units: u64 = (halves + ((halves >> 1 | is_inexact) & 1)) >> 1
    pattern: u64 = (cast(u64, normal - 1) << form.fraction_bits) + units  # the leading one adds 1 to the exponent
    return min(pattern, form.infinity - 1) if significand else 0


@cfunc
@inline
@nogil
def nearest_product(form: Ref[SampleFormat], first: u64, second: u64, exponent: i64) -> u64:
    """Likewise for a product. Of its 128 bits, rounding needs the top 64, and whether any other is set."""
    first_low: u64 = cast(u32, first)
    second_low: u64 = cast(u32, second)
    lowest: u64 = first_low * second_low
    middle: u64 = (first >> 32) * second_low + (lowest >> 32)
    crossed: u64 = first_low * (second >> 32) + cast(u32, middle)
    high: u64 = (first >> 32) * (second >> 32) + (middle >> 32) + (crossed >> 32)
    low: u64 = first * second
    excess: i64 = wide_length(high | 1)
    lost: u64 = low << 64 - excess
    top: u64 = high << 64 - excess | low >> 1 >> excess - 1 | (lost != 0)
    return nearest_float(form, top if high else low, exponent + (excess if high else 0))
