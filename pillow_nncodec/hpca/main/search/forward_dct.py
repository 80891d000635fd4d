"""The forward DCT, in floating point."""

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import Block, scan_of, shape_of
from pillow_nncodec.hpca.main.constants import CELL_LOG, FREQUENCIES, SB_SIZE
from pillow_nncodec.hpca.main.search.scratch import Spectrum
from pillow_nncodec.hpca.main.search.state import Search
from pillow_nncodec.native.c import Ptr, Ref, array, declare, f32, i16, i32, void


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
    """A matrix product with `width` columns, four rows at a time."""
    sums = declare(array(f32, 4 * SB_SIZE))
    for _ in range(rows >> 2):
        for x in range(4 * width):
            sums[x] = 0
        line = right
        for term in range(inner):
            for x in range(width):
                sums[x] += left[term] * line[x]
                sums[width + x] += left[pitch + term] * line[x]
                sums[2 * width + x] += left[2 * pitch + term] * line[x]
                sums[3 * width + x] += left[3 * pitch + term] * line[x]
            line += right_pitch
        for row in range(4):
            for x in range(width):
                out[row * out_pitch + x] = sums[row * width + x]
        left += 4 * pitch
        out += 4 * out_pitch


@cfunc
@inline
@nogil
def transform_of(width: i32, search: Ref[Search], block: Ref[Block], source: Ptr[i16], spectrum: Ref[Spectrum]) -> void:
    samples = declare(array(f32, SB_SIZE * SB_SIZE))
    vertical = declare(array(f32, FREQUENCIES * SB_SIZE))
    both = declare(array(f32, FREQUENCIES * SB_SIZE))
    tile = search.tile
    height: i32 = 1 << block.log_height
    rows = min(height, FREQUENCIES)
    mean: i32 = source[(height >> 1) * tile.stride + (width >> 1)]
    for y in range(height):
        for x in range(width):
            samples[y * width + x] = source[x] - mean
        source += tile.stride
    cosines = search.cosines + (block.log_height - CELL_LOG) * FREQUENCIES * SB_SIZE
    multiply(width, cosines, SB_SIZE, rows, height, samples, width, vertical, width)
    cosines = search.transposed_cosines + (block.log_width - CELL_LOG) * FREQUENCIES * SB_SIZE
    multiply(min(width, FREQUENCIES), vertical, width, rows, width, cosines, FREQUENCIES, both, SB_SIZE)

    shape = shape_of(tile, block)
    scan = scan_of(tile, shape)
    if width >= height:
        for index in range(shape.coefficients):
            spectrum.values[index] = both[scan[index]]
    else:
        for index in range(shape.coefficients):
            spectrum.values[index] = both[(scan[index] & 63) << 6 | scan[index] >> 6]
    spectrum.mean = mean
    spectrum.dropped = 0
    if width * height > shape.coefficients:
        for index in range(width * height):
            samples[index] *= samples[index]
        for index in range(shape.coefficients):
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
