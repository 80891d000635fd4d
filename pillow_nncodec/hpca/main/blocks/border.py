"""H22 to H24: a block's border, which is its intra reference samples, and the features drawn from it.

    f f f f f f f f              n  the near line
  c n n n n n n n n b b b b      f  the far line
f n +-------------+              b  the beyond line, as long as the shorter side
f n |             |              c  the corner
f n |             |
f n +-------------+
  b
  :
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, Tile
from pillow_nncodec.hpca.main.constants import (
    BEYOND_FEATURES,
    CCP_BITS,
    CELL_LOG,
    NEAR_FEATURES,
    PEAK,
    SB_SIZE,
    SLOPE_FEATURES,
)
from pillow_nncodec.hpca.main.tables import LINE_FREQUENCIES
from pillow_nncodec.native.arithmetic import clamp, magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    cast,
    declare,
    i16,
    i32,
    i64,
    isize,
    memcpy,
    sizeof,
    void,
)

GRADIENT_LIMIT: Final = 2047  # H24: 11 bits and a sign, so 63 products of gradients stay below 2**28


class Side(Struct):
    near: Annotated[Ptr[i32], 2 * SB_SIZE]  # the near line, and then the beyond line
    far: Annotated[Ptr[i32], SB_SIZE + 16]  # with a vector to spare, as gradients read one sample further
    slope: Annotated[Ptr[i32], SB_SIZE]  # the near line less the far one
    total: i32  # of the near line
    along: i32  # sums of products of the gradients along and across the side
    across: i32
    mixed: i32
    features: Annotated[Ptr[i32], 3 * LINE_FREQUENCIES]  # of the near line, the slope and the beyond line


@cfunc
@inline
@nogil
def ccp_prediction(first: i32, previous: i32, first_factor: i32, previous_factor: i32) -> i32:
    """H21: what the first plane's sample and the previous plane's predict of this one's."""
    return (first * first_factor + previous * previous_factor + (1 << (CCP_BITS - 1))) >> CCP_BITS


@cfunc
@inline
@nogil
def read_line(size: i32, tile: Ref[Tile], block: Ref[Block], own: Ptr[i16], pitch: isize, line: Ptr[i32]) -> void:
    """H22: samples less their cross-component prediction."""
    first_factor, previous_factor = block.factors[0], block.factors[1]
    if first_factor or previous_factor:
        first = own - tile.component * tile.plane_size
        previous = own - tile.plane_size
        for index in range(size):
            share = ccp_prediction(first[index * pitch], previous[index * pitch], first_factor, previous_factor)
            line[index] = clamp(own[index * pitch] - share, -PEAK, PEAK)
    else:
        for index in range(size):
            line[index] = own[index * pitch]


@cfunc
@inline
@nogil
def repeat_after(size: i32, known: i32, line: Ptr[i32], last: i32) -> void:
    for index in range(size):
        line[index] = line[index] if index < known else last


@cfunc
@inline
@nogil
def read_side_of(
    size: i32, tile: Ref[Tile], block: Ref[Block], on_top: bint, known: i32, filler: i32, side: Ref[Side]
) -> void:
    """H22, and H24's gradients. The first `known` samples are decoded. With none, `filler` stands for them all."""
    stride = tile.stride
    start = tile.plane + block.y * stride + block.x
    near: Ptr[i32] = side.near
    far: Ptr[i32] = side.far
    last_far = filler
    if known:
        if on_top:
            read_line(size, tile, block, start - stride, 1, near)
            read_line(size, tile, block, start - 2 * stride, 1, far)
        else:
            read_line(size, tile, block, start - 1, stride, near)
            read_line(size, tile, block, start - 2, stride, far)
        if known > size:
            pitch: isize = 1 if on_top else stride
            read_line(known - size, tile, block, start - (stride if on_top else 1) + size * pitch, pitch, near + size)
        filler = near[known - 1]
        last_far = far[min(known, size) - 1]
    if known < size:
        repeat_after(size, known, near, filler)
        repeat_after(size, known, far, last_far)
    repeat_after(size, known - size, near + size, filler)

    # H24's squares of 2x2:   far[i]   far[i + 1]      `falling` is the difference along \, and `rising` along /
    #                         near[i]  near[i + 1]
    total: i32 = 0
    along_sum: i32 = 0
    across_sum: i32 = 0
    mixed_sum: i32 = 0
    for index in range(size):
        falling = near[index + 1] - far[index]
        rising = far[index + 1] - near[index]
        limit: i32 = GRADIENT_LIMIT if index < size - 1 else 0
        along = clamp((falling + rising + 4) >> 3, -limit, limit)
        across = clamp((falling - rising + 4) >> 3, -limit, limit)
        total += near[index]
        side.slope[index] = near[index] - far[index]
        along_sum += along * along
        across_sum += across * across
        mixed_sum += along * across
    side.total, side.along, side.across, side.mixed = total, along_sum, across_sum, mixed_sum


@cfunc
@nogil
def read_side(
    log_side: i32, tile: Ref[Tile], block: Ref[Block], on_top: bint, known: i32, filler: i32, side: Ref[Side]
) -> void:
    side.far[1 << log_side] = 0  # read, but not used, so that the gradients fill whole vectors
    if log_side == 2:
        read_side_of(4, tile, block, on_top, known, filler, side)
    elif log_side == 3:
        read_side_of(8, tile, block, on_top, known, filler, side)
    elif log_side == 4:
        read_side_of(16, tile, block, on_top, known, filler, side)
    else:
        read_side_of(1 << log_side, tile, block, on_top, known, filler, side)


@cfunc
@inline
@nogil
def find_features(tile: Ref[Tile], side: Ref[Side], log_side: i32, log_beyond: i32, mean: i32) -> i32:
    """H23. Returns the sum of their magnitudes. No sum of products passes 32,766 * 65,536."""
    near = declare(array(i32, LINE_FREQUENCIES))
    slope = declare(array(i32, LINE_FREQUENCIES))
    beyond = declare(array(i32, LINE_FREQUENCIES))
    size: i32 = 1 << log_side
    shift: i32 = 10 + (log_side & 6)  # the cosines' scale, and the root of the length rounded down to a power of two
    beyond_shift: i32 = 10 + (log_beyond & 6)
    for frequency in range(LINE_FREQUENCIES):
        near[frequency] = slope[frequency] = 1 << shift >> 1
        beyond[frequency] = 1 << beyond_shift >> 1
    # The mean comes off first, so that each sample can be spread over the lanes straight from memory.
    for start in range(0, 2 * size, 8):
        for lane in range(8):
            side.near[start + lane] -= mean
    cosines = tile.tables.line_cosines + (log_side - CELL_LOG) * SB_SIZE * LINE_FREQUENCIES
    for index in range(size):
        for frequency in range(LINE_FREQUENCIES):
            near[frequency] += side.near[index] * cosines[frequency]
            slope[frequency] += side.slope[index] * cosines[frequency]
        cosines += LINE_FREQUENCIES
    cosines = tile.tables.line_cosines + (log_beyond - CELL_LOG) * SB_SIZE * LINE_FREQUENCIES
    for index in range(1 << log_beyond):
        for frequency in range(LINE_FREQUENCIES):
            beyond[frequency] += side.near[size + index] * cosines[frequency]
        cosines += LINE_FREQUENCIES
    # A short line's missing frequencies have cosines of 0, and so add nothing.
    roughness: i32 = 0
    for lane in range(cast(i32, LINE_FREQUENCIES)):
        near_feature: i32 = near[lane] >> shift
        slope_feature: i32 = slope[lane] >> shift
        beyond_feature: i32 = beyond[lane] >> beyond_shift
        side.features[lane] = near_feature
        side.features[LINE_FREQUENCIES + lane] = slope_feature
        side.features[2 * LINE_FREQUENCIES + lane] = beyond_feature
        # Each mask is all ones in the lanes that are features.
        roughness += magnitude(near_feature) & (lane - NEAR_FEATURES) >> 31
        roughness += magnitude(slope_feature) & (lane - SLOPE_FEATURES) >> 31
        roughness += magnitude(beyond_feature) & (lane - BEYOND_FEATURES) >> 31
    return roughness


@cfunc
@inline
@nogil
def append_features(side: Ref[Side], size: i32, extra: i32, out: Ptr[i32]) -> Ptr[i32]:
    """H28: one side's inputs. It copies whole vectors, and so writes a few values past the place that it returns."""
    memcpy(out, side.features, LINE_FREQUENCIES * sizeof(i32))
    out += min(size, NEAR_FEATURES)
    memcpy(out, address(side.features[LINE_FREQUENCIES]), LINE_FREQUENCIES // 2 * sizeof(i32))
    out += min(size, SLOPE_FEATURES)
    memcpy(out, address(side.features[2 * LINE_FREQUENCIES]), LINE_FREQUENCIES // 2 * sizeof(i32))
    return out + min(extra, BEYOND_FEATURES)


@cfunc
@inline
@nogil
def direction_of(first: Ref[Side], second: Ref[Side]) -> i32:
    """H24: from the structure tensor of the gradients. 0 for no clear direction, else a sector at one of two strengths.

    `cosine` and `sine` are those of twice the gradients' angle. A sector spans 45 degrees of that,
    as tan(22.5) is near 2/5:

        6 2 4      sine
        1 . 0       |
        7 3 5       +-- cosine
    """
    xx: i64 = first.along + second.across
    yy: i64 = first.across + second.along
    cosine: i64 = xx - yy
    sine: i64 = 2 * (first.mixed + second.mixed)
    coherent: i64 = cosine * cosine + sine * sine
    total: i64 = (xx + yy) * (xx + yy)
    if coherent <= total >> 2:
        return 0
    flat: i64 = max(cosine, -cosine)
    steep: i64 = max(sine, -sine)
    sector: i32 = 4 + 2 * (cosine < 0) + (sine < 0)
    if 5 * steep < 2 * flat:
        sector = cosine < 0
    elif 5 * flat < 2 * steep:
        sector = 2 + (sine < 0)
    return 1 + sector + 8 * (coherent > total - (total >> 2))


@cfunc
@nogil
def read_border(tile: Ref[Tile], block: Ref[Block], border: Ref[Border]) -> void:
    """H22 to H24: fill `border`, and the block's roughness and direction."""
    sides = declare(array(Side, 2))
    corner = declare(i32)
    top: Ref[Side] = address(sides[0])
    left: Ref[Side] = address(sides[1])
    x, y = block.x, block.y
    width: i32 = 1 << block.log_width
    height: i32 = 1 << block.log_height
    log_extra = min(block.log_width, block.log_height)
    extra: i32 = 1 << log_extra
    corner = 0
    if x or y:
        # Where a side is missing, the first sample of the other stands for the corner.
        read_line(1, tile, block, tile.plane + max(y - 1, 0) * tile.stride + max(x - 1, 0), 1, address(corner))
    known: i32 = min(tile.decoded_right[(y >> CELL_LOG) - 1], tile.width, x + width + extra) - x if y else 0
    read_side(block.log_width, tile, block, True, known, corner, top)
    known = min(tile.decoded_bottom[(x >> CELL_LOG) - 1], tile.height, y + height + extra) - y if x else 0
    read_side(block.log_height, tile, block, False, known, corner, left)

    border.mean = ((top.total >> block.log_width) + (left.total >> block.log_height)) >> 1
    mean = border.mean
    block.roughness = find_features(tile, top, block.log_width, log_extra, mean) + find_features(
        tile, left, block.log_height, log_extra, mean
    )
    block.direction = direction_of(top, left) if width >= height else direction_of(left, top)
    features: Ptr[i32] = border.features
    append_features(left, height, extra, append_features(top, width, extra, features))[0] = corner - mean
    append_features(top, width, extra, append_features(left, height, extra, features + FEATURE_ROOM))[0] = corner - mean
