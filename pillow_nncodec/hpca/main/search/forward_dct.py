"""The forward DCT, in floating point.

Even frequencies are symmetric and odd ones antisymmetric. So a side is folded into sums and differences, which halves
the products.
"""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, shape_of
from pillow_nncodec.hpca.main.constants import CELL_LOG, FREQUENCIES, SB_SIZE
from pillow_nncodec.hpca.main.search.constants import FOLDED_WIDTH
from pillow_nncodec.hpca.main.search.scratch import Spectrum
from pillow_nncodec.hpca.main.search.state import Search
from pillow_nncodec.native.c import Ptr, Ref, array, declare, f32, i16, i32, u16, void


@cfunc
@inline
@nogil
def total_of(values: Ptr[f32], count: i32) -> f32:
    """`count` is a multiple of 16. Summing in 16 lanes lets the loop be vectorised."""
    lanes = declare(array(f32, 16))
    for lane in range(16):
        lanes[lane] = values[lane]
    for start in range(16, count, 16):
        for lane in range(16):
            lanes[lane] += values[start + lane]
    for lane in range(8):
        lanes[lane] += lanes[lane + 8]
    for lane in range(4):
        lanes[lane] += lanes[lane + 4]
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])


@cfunc
@inline
@nogil
def multiply(
    width: i32,
    left: Ptr[f32],
    pitch: i32,
    rows: i32,
    inner: i32,
    right: Ptr[f32],
    right_pitch: i32,
    out: Ptr[f32],
    out_pitch: i32,
) -> void:
    """A matrix product with `width` columns, in pieces of four rows that AVX2's registers hold."""
    sums = declare(array(f32, 4 * 16))
    piece: i32 = min(width, 16)
    for _ in range(rows >> 2):
        for start in range(0, width, 16):
            line = right + start
            for x in range(4 * piece):
                sums[x] = 0
            for term in range(inner):
                for x in range(piece):
                    sums[x] += left[term] * line[x]
                    sums[piece + x] += left[pitch + term] * line[x]
                    sums[2 * piece + x] += left[2 * pitch + term] * line[x]
                    sums[3 * piece + x] += left[3 * pitch + term] * line[x]
                line += right_pitch
            for x in range(piece):
                out[start + x] = sums[x]
            for x in range(piece):
                out[out_pitch + start + x] = sums[piece + x]
            for x in range(piece):
                out[2 * out_pitch + start + x] = sums[2 * piece + x]
            for x in range(piece):
                out[3 * out_pitch + start + x] = sums[3 * piece + x]
        left += 4 * pitch
        out += 4 * out_pitch


@cfunc
@inline
@nogil
def read_row(width: i32, source: Ptr[i16], mean: i32, out: Ptr[f32]) -> void:
    plain = declare(array(f32, SB_SIZE))
    half: i32 = width >> 1
    for x in range(width):
        plain[x] = source[x] - mean
    if width < FOLDED_WIDTH:
        for x in range(width):
            out[x] = plain[x]
    else:
        for x in range(half):
            out[x], out[half + x] = plain[x] + plain[width - 1 - x], plain[x] - plain[width - 1 - x]


@cfunc
@inline
@nogil
def transform_of(width: i32, search: Ref[Search], block: Ref[Block], source: Ptr[i16], spectrum: Ref[Spectrum]) -> void:
    samples = declare(array(f32, SB_SIZE * SB_SIZE))
    vertical = declare(array(f32, FREQUENCIES * SB_SIZE))
    both = declare(array(f32, FREQUENCIES * FREQUENCIES))
    upper = declare(array(f32, SB_SIZE))
    lower = declare(array(f32, SB_SIZE))
    stride = search.tile.stride
    height: i32 = 1 << block.log_height
    half: i32 = height >> 1
    rows = min(height, FREQUENCIES)
    mean: i32 = source[half * stride + (width >> 1)]
    cosines = search.cosines + (block.log_height - CELL_LOG) * FREQUENCIES * SB_SIZE
    if width <= 8 and height == 4:
        for y in range(4):
            read_row(width, source + y * stride, mean, samples + y * width)
        multiply(width, cosines, SB_SIZE, 4, 4, samples, width, vertical, width)
    else:
        for y in range(half):
            read_row(width, source + y * stride, mean, upper)
            read_row(width, source + (height - 1 - y) * stride, mean, lower)
            for x in range(width):
                samples[y * width + x] = upper[x] + lower[x]
            for x in range(width):
                samples[(half + y) * width + x] = upper[x] - lower[x]
        for odd in range(2):
            folded, found = samples + odd * half * width, vertical + odd * width
            multiply(width, cosines + odd * SB_SIZE, 2 * SB_SIZE, rows >> 1, half, folded, width, found, 2 * width)
    cosines = search.transposed_cosines + (block.log_width - CELL_LOG) * FREQUENCIES * SB_SIZE
    folds: i32 = width >= FOLDED_WIDTH
    inner, columns = width >> folds, min(width, FREQUENCIES) >> folds
    for odd in range(1 + folds):
        waves, found = cosines + odd * columns, both + odd * columns
        multiply(columns, vertical + odd * inner, width, rows, inner, waves, FREQUENCIES, found, FREQUENCIES)

    shape = shape_of(search.tile, block)
    count = shape.coefficients
    places: Ptr[u16] = search.gathers + 2 * shape.first_coefficient + (count if width < height else 0)
    for index in range(count):
        spectrum.values[index] = both[places[index]]
    spectrum.mean = mean
    spectrum.dropped = 0
    if width * height > count:
        for index in range(width * height):
            samples[index] *= samples[index] / 4  # each fold has doubled the energy
        for index in range(count):
            samples[index] -= spectrum.values[index] * spectrum.values[index]
        spectrum.dropped = max(total_of(samples, width * height), 0)


@cfunc
@nogil
def transform(search: Ref[Search], block: Ref[Block], plane: Ptr[i16], spectrum: Ref[Spectrum]) -> void:
    source = plane + block.y * search.tile.stride + block.x
    if block.log_width == 2:
        transform_of(4, search, block, source, spectrum)
    elif block.log_width == 3:
        transform_of(8, search, block, source, spectrum)
    elif block.log_width == 4:
        transform_of(16, search, block, source, spectrum)
    elif block.log_width == 5:
        transform_of(32, search, block, source, spectrum)
    else:
        transform_of(64, search, block, source, spectrum)
