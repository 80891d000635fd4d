"""Iteratively reweighted least squares. Pixels with large errors count for less, as they do in the size of a file."""

from typing import Any, Final

import numpy as np
from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import WEIGHT_BITS
from pillow_nncodec.core.arena import Arena, empty_arena, take
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.linalg.elimination import eliminate
from pillow_nncodec.linalg.vectors import dot
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    Struct,
    address,
    cast,
    declare,
    f32,
    f64,
    fabsf,
    i32,
    isize,
    memcpy,
    memset,
    readable,
    rintf,
    sizeof,
    sqrtf,
    void,
    writable,
)

FIT_BLOCK: Final = 256  # points whose weighted features stay in the nearest caches
LARGEST_WEIGHT: Final = 8  # beyond this a weight only amplifies noise
FLOOR_SHARE: Final[f32] = 0.1  # of the typical deviation, so that no lucky pixel outweighs the rest
LEAST_WEIGHT: Final[f64] = 1e-30  # of all the points together, for a band that has none to use


class Fit(Struct):
    points: isize
    count: isize  # of features
    own_count: isize  # the first features, which are in the band itself
    step: f32
    columns: Ptr[f32]  # [count + 2][points]: the features, a constant 1 for the bias, and the target
    activity: Ptr[f32]  # by point: the mean size of its own features
    deviations: Ptr[f32]  # by point: the error that is expected
    block: Ptr[f64]  # [count + 2][FIT_BLOCK]
    normal: Ptr[f64]  # [count + 1][count + 2]: the normal equations, with their right-hand side
    solved: Ptr[f64]  # the same after elimination, which leaves the solution on the right


@cfunc
@nogil
def carve_fit(fit: Ref[Fit], most_features: isize, arena: Ref[Arena]) -> void:
    columns = most_features + 2
    fit.columns = cast(Ptr[f32], take(arena, columns * fit.points * sizeof(f32)))
    fit.activity = cast(Ptr[f32], take(arena, fit.points * sizeof(f32)))
    fit.deviations = cast(Ptr[f32], take(arena, fit.points * sizeof(f32)))
    fit.block = cast(Ptr[f64], take(arena, columns * FIT_BLOCK * sizeof(f64)))
    fit.normal = cast(Ptr[f64], take(arena, columns * columns * sizeof(f64)))
    fit.solved = cast(Ptr[f64], take(arena, columns * columns * sizeof(f64)))


@cfunc
@inline
@nogil
def mean_of(values: Ptr[f32], count: isize) -> f32:
    total: f64 = 0
    for at in range(count):
        total += values[at]
    return total / count


@cfunc
@inline
@nogil
def subtract_rows(fit: Ref[Fit], values: Ptr[f32], pair: Ptr[i32], column: isize) -> void:
    """A row of -1 is all zeros."""
    target, first = fit.columns + column * fit.points, values + pair[0] * fit.points
    if pair[1] < 0:
        memcpy(target, first, fit.points * sizeof(f32))
        return
    second = values + pair[1] * fit.points
    for at in range(fit.points):
        target[at] = first[at] - second[at]


@cfunc
@nogil
def guess_deviations(fit: Ref[Fit]) -> void:
    """Before there are errors. The root makes this a milder weighting than theirs."""
    points, activity, deviations = fit.points, fit.activity, fit.deviations
    share: f32 = cast(f32, 1) / fit.own_count
    memset(activity, 0, points * sizeof(f32))
    for feature in range(fit.own_count):
        column = fit.columns + feature * points
        for at in range(points):
            activity[at] += share * fabsf(column[at])
    least: f32 = FLOOR_SHARE * mean_of(activity, points) + fit.step
    for at in range(points):
        deviations[at] = sqrtf(activity[at] + least)


@cfunc
@nogil
def measure_deviations(fit: Ref[Fit]) -> void:
    points, activity, deviations, width = fit.points, fit.activity, fit.deviations, fit.count + 2
    memcpy(deviations, fit.columns + (width - 1) * points, points * sizeof(f32))
    for feature in range(width - 1):
        column = fit.columns + feature * points
        weight: f32 = fit.solved[feature * width + width - 1]
        for at in range(points):
            deviations[at] -= weight * column[at]
    for at in range(points):
        deviations[at] = fabsf(deviations[at])
    least: f32 = FLOOR_SHARE * mean_of(deviations, points) + fit.step / 2
    for at in range(points):
        deviations[at] += FLOOR_SHARE * activity[at] + least


@cfunc
@nogil
def solve_weighted(fit: Ref[Fit]) -> void:
    """A ridge of 1 keeps the equations regular, whatever the samples are. It uses up `deviations`."""
    width, normal, scales = fit.count + 2, fit.normal, fit.deviations
    memset(normal, 0, width * width * sizeof(f64))
    for at in range(fit.points):
        scales[at] = cast(f32, 1) / scales[at]
    for start in range(0, fit.points, FIT_BLOCK):
        length: isize = min(fit.points - start, FIT_BLOCK)
        for row in range(width):
            column, weighted = fit.columns + row * fit.points + start, fit.block + row * FIT_BLOCK
            for at in range(length):
                weighted[at] = cast(f64, column[at]) * scales[start + at]
            for other in range(row + 1):
                normal[other * width + row] += dot(weighted, fit.block + other * FIT_BLOCK, length)
    for row in range(width - 1):
        normal[row * width + row] += 1
        for other in range(row):
            normal[row * width + other] = normal[other * width + row]
    memcpy(fit.solved, normal, width * width * sizeof(f64))
    if not eliminate(fit.solved, width - 1, width):
        memset(fit.solved, 0, width * width * sizeof(f64))


@cfunc
@nogil
def round_solution(fit: Ref[Fit], weights: Ptr[i32]) -> i32:
    """Returns the fine bias, which is fitted anew to make up for the rounding."""
    width = fit.count + 2
    equation = fit.normal + fit.count * width
    bias: f64 = equation[width - 1]
    for feature in range(fit.count):
        weight: f64 = min(max(fit.solved[feature * width + width - 1], -LARGEST_WEIGHT), LARGEST_WEIGHT)
        weights[feature] = cast(i32, rintf(weight * (1 << WEIGHT_BITS)))
        bias -= equation[feature] * weights[feature] / (1 << WEIGHT_BITS)
    fine: i32 = cast(i32, rintf(16 * bias / max(equation[fit.count], LEAST_WEIGHT)))
    return fine


def fit_features(values: Any, pairs: Any, counts: Any, own_count: isize, step: i32, rounds: i32, usable: Any) -> Any:
    """For each band, the weights of its features and then its bias.

    `values` is (rows, points). `pairs` is (bands, features + 1, 2): each feature, and then the target, is the
    difference of two rows. A band uses only the first of its features, as many as `counts` says. `usable` is
    None, or (bands, points) with 0 for the points that a band is to leave out and 1 for the others.
    """
    fit, arena = declare(Fit), empty_arena()
    bands: isize = pairs.shape[0]
    most: isize = pairs.shape[1] - 1
    fit.points, fit.own_count, fit.step = values.shape[1], own_count, step
    carve_fit(address(fit), most, address(arena))
    _memory = allocate(address(arena))
    carve_fit(address(fit), most, address(arena))
    result = np.zeros((bands, most + 1), np.int32)
    rows = cast(Ptr[f32], readable(values, values.size * sizeof(f32)))
    all_pairs = cast(Ptr[i32], readable(pairs, pairs.size * sizeof(i32)))
    used = cast(Ptr[i32], readable(counts, bands * sizeof(i32)))
    weights = cast(Ptr[i32], writable(result, result.nbytes))
    kept: Ptr[f32] = NULL
    if usable is not None:
        kept = cast(Ptr[f32], readable(usable, bands * fit.points * sizeof(f32)))
    with nogil:
        for band in range(bands):
            fit.count = used[band]
            band_pairs = all_pairs + 2 * band * (most + 1)
            for feature in range(fit.count):
                subtract_rows(address(fit), rows, band_pairs + 2 * feature, feature)
            for at in range(fit.points):
                fit.columns[fit.count * fit.points + at] = 1
            subtract_rows(address(fit), rows, band_pairs + 2 * most, fit.count + 1)
            for column in range(0 if kept == NULL else fit.count + 2):
                for at in range(fit.points):
                    fit.columns[column * fit.points + at] *= kept[band * fit.points + at]
            guess_deviations(address(fit))
            solve_weighted(address(fit))
            for _ in range(rounds - 1):
                measure_deviations(address(fit))
                solve_weighted(address(fit))
            weights[band * (most + 1) + most] = round_solution(address(fit), weights + band * (most + 1))
    return result
