"""Which class suits a block: all are ranked on a few coefficients, and the best few are tried in full."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.klt import predict, table_number
from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, shape_of
from pillow_nncodec.hpca.main.constants import KLT_SIZE, MAX_CLASSES
from pillow_nncodec.hpca.main.search.constants import RANKED, RANKER_WORDS, RANKING_FEATURES
from pillow_nncodec.hpca.main.search.state import NEVER, Search, index_of_least, likely_cost, symbol_cost
from pillow_nncodec.native.arithmetic import as_float
from pillow_nncodec.native.c import Ptr, Ref, array, declare, f32, i16, i32, u32, void


@cfunc
@inline
@nogil
def rank_in_lanes(lanes: i32, matrices: Ptr[u32], inputs: Ptr[f32], costs: Ptr[f32]) -> void:
    """Each class has a vector lane, so there is nothing to sum across lanes."""
    sums = declare(array(f32, 8 * MAX_CLASSES))
    for _ in range(RANKED // 8):
        for index in range(8 * lanes):
            sums[index] = 0
        for source in range(RANKED + RANKING_FEATURES):
            amount = inputs[source]
            for index in range(4 * lanes):
                sums[index] += amount * as_float(matrices[index])
                sums[4 * lanes + index] += amount * as_float(matrices[index] << 16)
            matrices += 4 * lanes
        for index in range(8 * lanes):
            sums[index] = likely_cost(sums[index])
        for output in range(8):
            for lane in range(lanes):
                costs[lane] += sums[output * lanes + lane]


@cfunc
@nogil
def rank_classes(
    search: Ref[Search], block: Ref[Block], border: Ref[Border], values: Ptr[f32], scale: f32, slot: i32, out: Ptr[f32]
) -> void:
    inputs = declare(array(f32, RANKED + RANKING_FEATURES))
    costs = declare(array(f32, MAX_CLASSES))
    shape = shape_of(search.tile, block)
    features: Ptr[i32] = border.features + FEATURE_ROOM * (block.log_width < block.log_height)
    chosen = search.ranking_features + shape.number * RANKING_FEATURES
    scale *= search.inverse_weights[shape.first_coefficient + RANKED // 4]
    for index in range(RANKED):
        inputs[index] = values[index] * scale
    for index in range(RANKING_FEATURES):
        inputs[RANKED + index] = features[chosen[index]] * scale
    for class_index in range(MAX_CLASSES):
        costs[class_index] = symbol_cost(search, slot + class_index) * 0.7  # less, as only some coefficients count
    matrices = search.rankers + shape.number * RANKER_WORDS
    if shape.classes > 16:
        rank_in_lanes(32, matrices, inputs, costs)
    else:
        rank_in_lanes(16, matrices, inputs, costs)
    for class_index in range(MAX_CLASSES):
        out[class_index] = costs[class_index] if class_index < shape.classes else NEVER


@cfunc
@inline
@nogil
def take_cheapest(costs: Ptr[f32]) -> i32:
    class_index = index_of_least(costs, MAX_CLASSES)
    costs[class_index] = NEVER
    return class_index


@cfunc
@inline
@nogil
def project_onto(size: i32, klt: Ptr[i16], residual: Ptr[f32], out: Ptr[f32]) -> void:
    sums = declare(array(f32, KLT_SIZE))
    for column in range(size):
        sums[column] = 0
    for row in range(size):
        for column in range(size):
            sums[column] += residual[row] * klt[column]
        klt += size
    for column in range(size):
        out[column] = sums[column]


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
    scale /= 16384
    for index in range(size):
        residual[index] = (values[index] - prediction[index]) * weights[index] * scale
    klt = search.forward_klts + (shape.first_table + table_number(block, class_index)) * KLT_SIZE * KLT_SIZE
    if size == 64:
        project_onto(64, klt, residual, out)
    elif size == 32:
        project_onto(32, klt, residual, out)
    else:
        project_onto(16, klt, residual, out)
