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

from pillow_nncodec.hpca.main.blocks.samples import Ccp, ccp_of, ccp_prediction, load_columns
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
from pillow_nncodec.hpca.main.tables import LINE_FREQUENCIES, line_cosines_of, side_features
from pillow_nncodec.native.arithmetic import clamp
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    array,
    bint,
    declare,
    i16,
    i32,
    i64,
    isize,
    memcpy,
    sizeof,
    void,
)
from pillow_nncodec.native.lanes import first_lanes16, rounded32, splat_pair, within16
from pillow_nncodec.native.simd import (
    Vector,
    add32,
    add_saturated16,
    and_bits,
    load_vector,
    low_halves,
    magnitudes32,
    multiply_pairs,
    pack16,
    shift_right16,
    splat16,
    splat32,
    store_low,
    store_vector,
    subtract16,
    subtract32,
    subtract_saturated16,
    total32,
    zip_high16,
    zip_low16,
)

GRADIENT_LIMIT: Final = 2047  # H24: 11 bits and a sign, so 126 products of gradients stay below 2**29
LINE_ROOM: Final = 2 * SB_SIZE + 16  # with a vector to spare
SIDE_ROOM: Final = 32  # a side's features, in whole vectors


class Side(Struct):
    near: Annotated[Ptr[i16], LINE_ROOM]  # the near line, and then the beyond line
    far: Annotated[Ptr[i16], LINE_ROOM]


@cfunc
@inline
@nogil
def load_lines(on_top: bint, inside: Ptr[i16], stride: isize, lines: Ptr[Vector]) -> void:
    """Sixteen samples of the near and of the far line, from beside `inside` on."""
    columns = declare(array(Vector, 4))
    if on_top:
        lines[0], lines[1] = load_vector(inside - stride), load_vector(inside - 2 * stride)
    else:
        load_columns(inside - 8, inside - 8 + 8 * stride, stride, True, columns)
        lines[0], lines[1] = columns[3], columns[2]


@cfunc
@inline
@nogil
def less_prediction(ccp: Ccp, own: Vector, first: Vector, previous: Vector) -> Vector:
    """H22. Where the prediction saturates, the difference is past its limit anyway."""
    share = pack16(ccp_prediction(ccp, zip_low16(first, previous)), ccp_prediction(ccp, zip_high16(first, previous)))
    return within16(subtract_saturated16(own, share), splat16(PEAK))


@cfunc
@inline
@nogil
def read_side(on_top: bint, ccp: Ccp, inside: Ptr[i16], stride: isize, known: i32, side: Ref[Side]) -> void:
    """H22: the first `known` samples of each line, and anything after them."""
    own = declare(array(Vector, 2))
    first = declare(array(Vector, 2))
    previous = declare(array(Vector, 2))
    for at in range(0, known, 16):
        start = inside + at * (1 if on_top else stride)
        load_lines(on_top, start, stride, own)
        if ccp.factors:
            load_lines(on_top, start + ccp.to_first, stride, first)
            load_lines(on_top, start + ccp.to_previous, stride, previous)
            own[0] = less_prediction(ccp, own[0], first[0], previous[0])
            own[1] = less_prediction(ccp, own[1], first[1], previous[1])
        store_vector(side.near + at, own[0])
        store_vector(side.far + at, own[1])


@cfunc
@inline
@nogil
def extend_side(side: Ref[Side], known: i32, length: i32, corner: i32) -> void:
    """H22: repeat the last known samples, or else the corner."""
    if known < length:
        near = splat16(side.near[known - 1] if known else corner)
        far = splat16(side.far[known - 1] if known else corner)
        for at in range(known, length, 16):
            store_vector(side.near + at, near)
            store_vector(side.far + at, far)


@cfunc
@inline
@nogil
def read_corner(tile: Ref[Tile], block: Ref[Block], ccp: Ccp) -> i32:
    """H22. Where a side is missing, the first sample of the other stands for it."""
    if not (block.x or block.y):
        return 0
    own = tile.plane + max(block.y - 1, 0) * tile.stride + max(block.x - 1, 0)
    if not ccp.factors:
        return own[0]
    share: i32 = own[ccp.to_first] * block.factors[0] + own[ccp.to_previous] * block.factors[1]
    return clamp(own[0] - ((share + (1 << (CCP_BITS - 1))) >> CCP_BITS), -PEAK, PEAK)


@cfunc
@inline
@nogil
def side_gradients(sums: Vector, inside: Vector) -> Vector:
    """H24. A sum that has saturated is past the limit anyway."""
    return and_bits(within16(shift_right16(add_saturated16(sums, splat16(4)), 3), splat16(GRADIENT_LIMIT)), inside)


@cfunc
@inline
@nogil
def measure_side(on_top: bint, side: Ref[Side], log_side: i32, tensor: Ptr[Vector]) -> i32:
    """H23, H24: returns the near line's mean, and adds to the lanes of `tensor` the products xx, yy and xy.

    far[i]   far[i + 1]      `falling` is the difference along one diagonal of such a square,
    near[i]  near[i + 1]     and `rising` along the other
    """
    size: i32 = 1 << log_side
    totals = splat32(0)
    for at in range(0, size, 16):
        near = load_vector(side.near + at)
        falling = subtract16(load_vector(side.near + at + 1), load_vector(side.far + at))
        rising = subtract16(load_vector(side.far + at + 1), near)
        inside = first_lanes16(size - 1 - at)
        along = side_gradients(add_saturated16(falling, rising), inside)
        across = side_gradients(subtract_saturated16(falling, rising), inside)
        tensor[1 - on_top] = add32(tensor[1 - on_top], multiply_pairs(along, along))
        tensor[on_top] = add32(tensor[on_top], multiply_pairs(across, across))
        tensor[2] = add32(tensor[2], multiply_pairs(along, across))
        totals = subtract32(totals, multiply_pairs(near, first_lanes16(size - at)))
    return total32(totals) >> log_side


@cfunc
@inline
@nogil
def find_features(tile: Ref[Tile], side: Ref[Side], log_side: i32, log_beyond: i32, mean: i32, out: Ptr[i32]) -> Vector:
    """H23, in H28's order and with excess after them. The lanes that it returns add up to their roughness.

    No sum of products passes 32,766 * 65,536. A short line's missing frequencies have cosines of 0.
    """
    size: i32 = 1 << log_side
    means = splat16(mean)
    near = higher = slope = beyond = splat32(0)
    cosines = line_cosines_of(tile.tables, log_side)
    for at in range(0, size, 2):
        samples = splat_pair(side.near + at)
        centred = subtract16(samples, means)
        near = add32(near, multiply_pairs(centred, load_vector(cosines)))
        higher = add32(higher, multiply_pairs(centred, load_vector(cosines + 8)))
        slope = add32(slope, multiply_pairs(subtract16(samples, splat_pair(side.far + at)), load_vector(cosines)))
        cosines += LINE_FREQUENCIES
    cosines = line_cosines_of(tile.tables, log_beyond)
    for at in range(size, size + (1 << log_beyond), 2):
        beyond = add32(beyond, multiply_pairs(subtract16(splat_pair(side.near + at), means), load_vector(cosines)))
        cosines += LINE_FREQUENCIES
    shift: i32 = 10 + (log_side & 6)  # the cosines' scale, and the root of the length rounded down to a power of two
    near, slope = rounded32(near, shift), rounded32(slope, shift)
    higher = low_halves(rounded32(higher, shift), splat32(0))  # NEAR_FEATURES is a vector and a half
    beyond = and_bits(rounded32(beyond, 10 + (log_beyond & 6)), first_lanes16(2 * BEYOND_FEATURES))
    store_vector(out, near)
    store_low(out + 8, higher)
    out += min(size, NEAR_FEATURES)
    store_vector(out, slope)
    store_vector(out + min(size, SLOPE_FEATURES), beyond)
    return add32(add32(magnitudes32(near), magnitudes32(higher)), add32(magnitudes32(slope), magnitudes32(beyond)))


@cfunc
@inline
@nogil
def direction_of(xx: i64, yy: i64, xy: i64) -> i32:
    """H24: from the structure tensor of the gradients. 0 for no clear direction, else a sector at one of two strengths.

    `cosine` and `sine` are those of twice the gradients' angle. A sector spans 45 degrees of that,
    as tan(22.5) is near 2/5:

        6 2 4      sine
        1 . 0       |
        7 3 5       +-- cosine
    """
    cosine: i64 = xx - yy
    sine: i64 = 2 * xy
    coherent: i64 = cosine * cosine + sine * sine
    total: i64 = (xx + yy) * (xx + yy)
    flat: i64 = max(cosine, -cosine)
    steep: i64 = max(sine, -sine)
    # Directions are too evenly spread to predict, so they are told apart without a branch.
    is_flat: i32 = 5 * steep < 2 * flat
    is_steep: i32 = 5 * flat < 2 * steep
    sector: i32 = is_flat * (cosine < 0) + is_steep * (2 + (sine < 0))
    sector += (4 + 2 * (cosine < 0) + (sine < 0)) & (is_flat + is_steep - 1)
    return (1 + sector + 8 * (coherent > total - (total >> 2))) * (coherent > total >> 2)


@cfunc
@nogil
def read_border(tile: Ref[Tile], block: Ref[Block], border: Ref[Border]) -> void:
    """H22 to H24: fill `border`, and the block's roughness and direction."""
    sides = declare(array(Side, 2))
    tensor = declare(array(Vector, 3))
    top: Ref[Side] = address(sides[0])
    left: Ref[Side] = address(sides[1])
    x, y, log_width, log_height = block.x, block.y, block.log_width, block.log_height
    width: i32 = 1 << log_width
    height: i32 = 1 << log_height
    log_extra = min(log_width, log_height)
    extra: i32 = 1 << log_extra
    ccp = ccp_of(tile, block)
    inside = tile.plane + y * tile.stride + x
    corner = read_corner(tile, block, ccp)
    known: i32 = min(tile.decoded_right[(y >> CELL_LOG) - 1], tile.width, x + width + extra) - x if y else 0
    read_side(True, ccp, inside, tile.stride, known, top)
    extend_side(top, known, width + extra, corner)
    known = min(tile.decoded_bottom[(x >> CELL_LOG) - 1], tile.height, y + height + extra) - y if x else 0
    read_side(False, ccp, inside, tile.stride, known, left)
    extend_side(left, known, height + extra, corner)

    tensor[0] = tensor[1] = tensor[2] = splat32(0)
    mean: i32 = (measure_side(True, top, log_width, tensor) + measure_side(False, left, log_height, tensor)) >> 1
    border.mean = mean
    xx, yy = total32(tensor[0]), total32(tensor[1])
    block.direction = direction_of(yy if width < height else xx, xx if width < height else yy, total32(tensor[2]))

    features: Ptr[i32] = border.features
    of_top, of_left = side_features(width, extra), side_features(height, extra)
    roughness = find_features(tile, top, log_width, log_extra, mean, features)
    roughness = add32(roughness, find_features(tile, left, log_height, log_extra, mean, features + FEATURE_ROOM))
    block.roughness = total32(roughness)
    # Each side's features follow the other's too. The copies have a fixed size, so the corner comes last.
    memcpy(features + of_top, features + FEATURE_ROOM, SIDE_ROOM * sizeof(i32))
    memcpy(features + FEATURE_ROOM + of_left, features, SIDE_ROOM * sizeof(i32))
    features[of_top + of_left] = features[FEATURE_ROOM + of_top + of_left] = corner - mean
