"""Which class suits a block: all are ranked on a few coefficients, and the best few are tried in full.

Both are products of a matrix and a vector, in 16 bits. The vector is first scaled to fill them.
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.klt import predict, table_number
from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, shape_of
from pillow_nncodec.hpca.main.constants import KLT_SIZE, MAX_CLASSES
from pillow_nncodec.hpca.main.search.constants import (
    FULL_AMOUNT,
    KLT_UNIT,
    RANKED,
    RANKER_INPUTS,
    RANKER_UNIT,
    RANKER_WORDS,
    RANKING_FEATURES,
    STRIP,
)
from pillow_nncodec.hpca.main.search.state import NEVER, Search, index_of_least, likely_cost, symbol_cost
from pillow_nncodec.native.arithmetic import as_float, float_bits
from pillow_nncodec.native.c import Ptr, Ref, array, cast, declare, f32, i16, i32, void
from pillow_nncodec.native.lanes import splat_pair
from pillow_nncodec.native.simd import add32, load_vector, multiply_pairs, splat32, store_vector

COARSEST_UNIT: Final[f32] = 0.125  # in steps: amounts that are cut to more than this are projected in two parts


@cfunc
@inline
@nogil
def to_words(values: Ptr[f32], count: i32, words: Ptr[i16]) -> f32:
    """Returns what a word's unit stands for."""
    largest: i32 = float_bits(1)
    for index in range(count):
        size: i32 = float_bits(values[index]) & 0x7FFFFFFF
        largest = max(largest, size)
    scale: f32 = FULL_AMOUNT / as_float(largest)
    for index in range(count):
        words[index] = cast(i32, values[index] * scale)
    return as_float(largest) / FULL_AMOUNT


@cfunc
@inline
@nogil
def mix_strips(matrix: Ptr[i16], amounts: Ptr[i16], inputs: i32, outputs: i32, sums: Ptr[i32]) -> void:
    """`matrix` is [strip of outputs][pair of inputs][output][input]."""
    for left in range(0, outputs, STRIP):
        first = second = third = fourth = splat32(0)
        for row in range(0, inputs, 2):
            pair = splat_pair(amounts + row)
            first = add32(first, multiply_pairs(load_vector(matrix), pair))
            second = add32(second, multiply_pairs(load_vector(matrix + 16), pair))
            third = add32(third, multiply_pairs(load_vector(matrix + 32), pair))
            fourth = add32(fourth, multiply_pairs(load_vector(matrix + 48), pair))
            matrix += 2 * STRIP
        store_vector(sums + left, first)
        store_vector(sums + left + 8, second)
        store_vector(sums + left + 16, third)
        store_vector(sums + left + 24, fourth)


@cfunc
@nogil
def rank_classes(
    search: Ref[Search], block: Ref[Block], border: Ref[Border], values: Ptr[f32], scale: f32, slot: i32, out: Ptr[f32]
) -> void:
    """Eight classes at a time, each in a vector lane, so that there is nothing to sum across lanes."""
    inputs = declare(array(f32, 48))
    amounts = declare(array(i16, 48))
    sums = declare(array(i32, 8 * RANKED))
    parts = declare(array(f32, 8 * RANKED))
    costs = declare(array(f32, MAX_CLASSES))
    shape = shape_of(search.tile, block)
    features: Ptr[i32] = border.features + FEATURE_ROOM * (block.log_width < block.log_height)
    chosen = search.ranking_features + shape.number * RANKING_FEATURES
    for index in range(RANKED):
        inputs[index], inputs[32 + index] = values[index], 0
    for index in range(RANKING_FEATURES):
        inputs[RANKED + index] = features[chosen[index]]
    scale *= to_words(inputs, 48, amounts) * search.inverse_weights[shape.first_coefficient + RANKED // 4] / RANKER_UNIT
    for class_index in range(MAX_CLASSES):
        costs[class_index] = symbol_cost(search, slot + class_index) * 0.9  # less, as only some coefficients count
    for first in range(0, shape.classes, 8):
        matrix = search.rankers + shape.number * RANKER_WORDS + first * RANKED * RANKER_INPUTS
        mix_strips(matrix, amounts, RANKER_INPUTS, 8 * RANKED, sums)
        for index in range(8 * RANKED):
            parts[index] = likely_cost(sums[index] * scale, (RANKED - 1 - (index >> 3)) * 0.09)  # the strongest is last
        for index in range(32):
            parts[index] += parts[32 + index] + parts[64 + index] + parts[96 + index]
        for lane in range(8):
            costs[first + lane] += parts[lane] + parts[8 + lane] + parts[16 + lane] + parts[24 + lane]
    for class_index in range(MAX_CLASSES):
        out[class_index] = costs[class_index] if class_index < shape.classes else NEVER


@cfunc
@inline
@nogil
def take_cheapest(costs: Ptr[f32], ceiling: f32) -> i32:
    """Strike the cheapest class off, and return it; or -1 if it is not below `ceiling`."""
    class_index = index_of_least(costs, MAX_CLASSES)
    if costs[class_index] >= ceiling:
        return -1
    costs[class_index] = NEVER
    return class_index


@cfunc
@inline
@nogil
def project_onto(size: i32, klt: Ptr[i16], residual: Ptr[f32], out: Ptr[f32]) -> void:
    amounts = declare(array(i16, KLT_SIZE))
    sums = declare(array(i32, KLT_SIZE))
    for index in range(size):
        out[index] = 0
    while True:
        unit: f32 = to_words(residual, size, amounts)
        mix_strips(klt, amounts, size, size, sums)
        for index in range(size):
            out[index] += sums[index] * (unit / KLT_UNIT)
        if unit < COARSEST_UNIT:
            return
        for index in range(size):
            residual[index] -= amounts[index] * unit


@cfunc
@nogil
def project(
    search: Ref[Search],
    block: Ref[Block],
    border: Ref[Border],
    class_index: i32,
    values: Ptr[f32],
    scale: f32,
    out: Ptr[f32],
) -> void:
    """What the class leaves of the low frequencies, along its eigenvectors, in steps."""
    prediction = declare(array(i32, KLT_SIZE))
    residual = declare(array(f32, KLT_SIZE))
    shape = shape_of(search.tile, block)
    size = shape.klt_size
    predict(search.tile, block, border, class_index, prediction)
    weights: Ptr[f32] = search.inverse_weights + shape.first_coefficient
    for index in range(size):
        residual[index] = (values[index] - prediction[index]) * weights[index] * scale
    klt = search.forward_klts + (shape.first_table + table_number(block, class_index)) * KLT_SIZE * KLT_SIZE
    if size == 64:
        project_onto(64, klt, residual, out)
    elif size == 32:
        project_onto(32, klt, residual, out)
    else:
        project_onto(16, klt, residual, out)
