"""H28, H29: the lowest DCT coefficients of a block, from its class's predictor and inverse KLT."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, Tile, shape_of
from pillow_nncodec.hpca.main.constants import COEFFICIENT_PEAK, KLT_SIZE
from pillow_nncodec.hpca.main.tables import Shape
from pillow_nncodec.native.c import Ptr, Ref, array, bint, cast, declare, i8, i16, i32, i64, isize, void
from pillow_nncodec.native.lanes import first_lanes16, load_packed, magnitudes16, rounded32, splat_pair
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    and_bits,
    greater16,
    has_bits,
    high_halves,
    load_vector,
    low_halves,
    max16,
    multiply_pairs,
    or_bits,
    shift_left32,
    shift_right16,
    shift_right32,
    splat16,
    splat32,
    store_vector,
    subtract32,
    total32,
    xor_bits,
    zip_high16,
    zip_high32,
    zip_low16,
    zip_low32,
)

LARGEST_AMOUNT: Final = 32767
TERM_BITS: Final = 20  # with the sign: what `columns` can multiply by a cosine in one step
FAST_STEP: Final = 1 << 22  # below this, a step times a weight has two parts of 15 bits


@cfunc
@inline
@nogil
def table_number(block: Ref[Block], class_index: i32) -> i32:
    """H10."""
    return class_index >> 1 if block.log_width == block.log_height else class_index


@cfunc
@inline
@nogil
def is_transposed(block: Ref[Block], class_index: i32) -> bint:
    """H10."""
    return class_index & 1 if block.log_width == block.log_height else block.log_width < block.log_height


@cfunc
@inline
@nogil
def class_table(tile: Ref[Tile], shape: Ref[Shape], number: i32) -> Ptr[i8]:
    """The predictor, with a row for each border feature, then the KLT, with a row for each eigenvector."""
    size = (shape.features + shape.klt_size) * shape.klt_size
    table: Ptr[i8] = cast(Ptr[i8], tile.trained + shape.tables_at + number * size)
    return table


@cfunc
@inline
@nogil
def store_columns(out: Ptr[i32], both: Vector, odd: Vector, later_both: Vector, later_odd: Vector) -> void:
    """The sums of `mix_pairs`, in the order of their columns."""
    even, later_even = subtract32(both, shift_left32(odd, 8)), subtract32(later_both, shift_left32(later_odd, 8))
    first, second = zip_low32(even, odd), zip_high32(even, odd)
    third, fourth = zip_low32(later_even, later_odd), zip_high32(later_even, later_odd)
    store_vector(out, low_halves(first, second))
    store_vector(out + 8, low_halves(third, fourth))
    store_vector(out + 16, high_halves(first, second))
    store_vector(out + 24, high_halves(third, fourth))


@cfunc
@inline
@nogil
def mix_pairs(rows: Ptr[i8], pitch: isize, amounts: Ptr[i16], count: i32, total: i32, out: Ptr[i32]) -> void:
    """Mix 32 columns, two rows at a time. `total` is the sum of the amounts.

    Entries are never widened. With the even column's sign bit flipped, a 16-bit lane is 256 * odd + even + 128. So one
    sum takes that lane as it is, another takes its top byte, and the even column's follows from the two.
    """
    both = later_both = splat32(-128 * total)
    odd = later_odd = splat32(0)
    for row in range(0, count, 2):
        pair = splat_pair(amounts + row)
        upper, lower = xor_bits(load_vector(rows), splat16(128)), xor_bits(load_vector(rows + pitch), splat16(128))
        entries, later = zip_low16(upper, lower), zip_high16(upper, lower)
        both = add32(both, multiply_pairs(entries, pair))
        odd = add32(odd, multiply_pairs(shift_right16(entries, 8), pair))
        later_both = add32(later_both, multiply_pairs(later, pair))
        later_odd = add32(later_odd, multiply_pairs(shift_right16(later, 8), pair))
        rows += 2 * pitch
    store_columns(out, both, odd, later_both, later_odd)


@cfunc
@nogil
def mix_rows(size: i32, rows: Ptr[i8], amounts: Ptr[i32], count: i32, out: Ptr[i32]) -> void:
    """The sum of `count` rows, each times its amount. It reads amounts by 16 and writes sums by 32."""
    packed = declare(array(i16, KLT_SIZE))
    totals = largest = splat32(0)
    for at in range(0, count, 16):
        some = and_bits(load_packed(amounts + at), first_lanes16(count - at))
        store_vector(packed + at, some)
        totals = add32(totals, multiply_pairs(some, splat16(1)))
        largest = max16(largest, magnitudes16(some))
    total = total32(totals)
    for left in range(0, size, 32):
        mix_pairs(rows + left, size, packed, count, total, out + left)
    if has_bits(greater16(largest, splat16(LARGEST_AMOUNT - 1))):  # add what did not fit 16 bits
        for row in range(count):
            excess: i32 = amounts[row] - packed[row]
            for column in range(size if excess else 0):
                out[column] += excess * rows[row * size + column]


@cfunc
@inline
@nogil
def predict(tile: Ref[Tile], block: Ref[Block], border: Ref[Border], class_index: i32, out: Ptr[i32]) -> void:
    """H28: the class's prediction of the lowest frequencies. A sum is below 53 * 46,340 * 128, or 2**29."""
    shape = shape_of(tile, block)
    size = shape.klt_size
    features: Ptr[i32] = border.features + FEATURE_ROOM * is_transposed(block, class_index)
    mix_rows(size, class_table(tile, shape, table_number(block, class_index)), features, shape.features, out)
    shift = shape.prediction_shift
    for at in range(0, size, 8):
        store_vector(out + at, rounded32(load_vector(out + at), shift))


@cfunc
@inline
@nogil
def dequantised(amount: i32, step: i32, base: i32) -> i32:
    """H29. `amount` is in 128ths of a step, `step` in 256ths of a unit."""
    value: i64 = base + ((cast(i64, amount) * step + (1 << 14)) >> 15)
    peak: i64 = COEFFICIENT_PEAK
    return min(max(value, -peak), peak)


@cfunc
@inline
@nogil
def dequantise_small(
    size: i32, amounts: Ptr[i32], step: i32, weights: Ptr[i32], bases: Ptr[i32], out: Ptr[i32]
) -> bint:
    """H29 without products of 64 bits. False unless amounts have 16 bits and results TERM_BITS, as nearly all do."""
    excess = splat32(0)
    for at in range(0, size, 8):
        amount, weight = load_vector(amounts + at), load_vector(weights + at)
        fine = multiply_pairs(weight, splat32(step & 32767))
        coarse = add32(multiply_pairs(weight, splat32(step >> 15)), shift_right32(fine, 15))
        value = add32(load_vector(bases + at), multiply_pairs(amount, coarse))
        value = add32(value, rounded32(multiply_pairs(amount, and_bits(fine, splat32(32767))), 15))
        store_vector(out + at, value)
        excess = or_bits(excess, or_bits(rounded32(amount, 16), rounded32(value, TERM_BITS)))
    return step < FAST_STEP and not has_bits(excess)


@cfunc
@inline
@nogil
def low_frequencies(
    tile: Ref[Tile], block: Ref[Block], border: Ref[Border], levels: Ptr[i32], step: i32, low: Ptr[i32]
) -> bint:
    """H28, H29. True if all are sure to have TERM_BITS.

    An amount is at most 64 * 131,260 * 128, which is below 2**31, as is `step` times a weight.
    """
    predicted = declare(array(i32, KLT_SIZE))
    coded = declare(array(i32, KLT_SIZE))
    shape = shape_of(tile, block)
    size = shape.klt_size
    predict(tile, block, border, block.class_index, predicted)
    basis = class_table(tile, shape, table_number(block, block.class_index)) + shape.features * size
    mix_rows(size, basis, levels, min(block.count, size), coded)
    weights: Ptr[i32] = tile.klt_weights + shape.number * KLT_SIZE
    if dequantise_small(size, coded, step, weights, predicted, low):
        return True
    for index in range(size):
        low[index] = dequantised(coded[index], step * weights[index], predicted[index])
    return False
