"""Small arithmetic for kernels."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import address, cast, declare, f32, f64, i32, memcpy, u32, u64


@cfunc
@inline
@nogil
def clamp(value: i32, low: i32, high: i32) -> i32:
    return min(max(value, low), high)


@cfunc
@inline
@nogil
def magnitude(value: i32) -> i32:
    return -value if value < 0 else value


@cfunc
@inline
@nogil
def log_steps(value: u32, fraction_bits: i32) -> i32:
    """For value >= 1: the position of the top bit, followed by the `fraction_bits` bits below it."""
    # A double holds every u32 exactly, so its exponent is a portable count of leading zeros.
    return (double_bits(value) >> (52 - fraction_bits)) - (1023 << fraction_bits)


@cfunc
@inline
@nogil
def bit_length(value: u32) -> i32:
    return max(log_steps(value, 0) + 1, 0)


@cfunc
@inline
@nogil
def float_bits(value: f32) -> i32:
    """For a positive float, these rise with its logarithm."""
    pattern = declare(i32)
    memcpy(address(pattern), address(value), 4)
    return pattern


@cfunc
@inline
@nogil
def as_float(pattern: u32) -> f32:
    value = declare(f32)
    memcpy(address(value), address(pattern), 4)
    return value


@cfunc
@inline
@nogil
def as_double(pattern: u64) -> f64:
    value = declare(f64)
    memcpy(address(value), address(pattern), 8)
    return value


@cfunc
@inline
@nogil
def double_bits(value: f64) -> u64:
    pattern = declare(u64)
    memcpy(address(pattern), address(value), 8)
    return pattern


@cfunc
@inline
@nogil
def half_value(pattern: u32) -> f64:
    """Of a float16. It meets no subnormal float, as those are slow and a host may have them flushed to zero."""
    size: u32 = pattern & 0x7FFF
    exponent: u32 = max(size >> 10, 1)
    value: f32 = cast(i32, size - ((exponent - 1) << 10)) * as_float((exponent + 127 - 25) << 23)
    value = as_float(size << 13 | 0xFF << 23) if exponent == 31 else value
    return -value if pattern & 0x8000 else value


@cfunc
@inline
@nogil
def fine_log(value: f32) -> i32:
    """The base-2 logarithm in 256ths, to within 2, for a value of at least 1."""
    straight: i32 = (float_bits(value) >> 15) - 127 * 256
    fraction: i32 = straight & 255
    # The float's bits interpolate linearly within an octave. A parabola, 89/256 * f * (1 - f), adds the curve.
    return straight + ((fraction * (256 - fraction) * 89 + 32768) >> 16)


@cfunc
@inline
@nogil
def packed_cost(cost: f32, place: i32, window: i32) -> i32:
    """One integer minimum of these finds the least positive cost, and its place in a power-of-two `window`."""
    return float_bits(cost) & -window | place
