"""What coding a tile keeps track of."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.hpca.main.blocks.cdfs import Cdfs
from pillow_nncodec.hpca.main.constants import CELL_LOG, FREQUENCIES, KLT_SIZE, SB_LOG, SB_SIZE, SHAPES, SIZE_GROUPS
from pillow_nncodec.hpca.main.parameters import Parameters
from pillow_nncodec.hpca.main.tables import SCAN_STRIDE, Shape, Tables
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    i8,
    i16,
    i32,
    i64,
    isize,
    memcpy,
    sizeof,
    u8,
    u16,
    void,
)
from pillow_nncodec.native.simd import splat32, store_low

FEATURE_ROOM: Final = 64  # MAX_FEATURES, and the excess that `read_border` writes after them
MARGIN: Final = 16  # samples around a plane, so that whole vectors can be read across its edges


class FrameState(Struct):
    """What `Model.state` points at."""

    tables: Tables
    parameters: Parameters


class Cell(Struct):
    """What a block leaves in each of its 4x4 cells, for the contexts of later blocks and for deblocking."""

    sides: u8  # log width in the high four bits, log height in the low four
    density: u8  # H19: coded coefficients per sample, in quarter octaves
    factors: Annotated[Ptr[i8], 2]


class Block(Struct):
    """A block's syntax. In memory its `count` levels follow it."""

    x: i32
    y: i32
    log_width: i32
    log_height: i32
    ccp_mode: i32
    factors: Annotated[Ptr[i32], 2]  # of CCP: for the first plane, and for the one before this
    roughness: i32  # of its border
    direction: i32
    count: i32
    class_index: i32


class Border(Struct):
    """What the intra reference samples, above and to the left of a block, say about it."""

    mean: i32
    features: Annotated[Ptr[i32], 2 * FEATURE_ROOM]  # top side first, then the same with the left side first


class Tile(Struct):
    """Planes, cells and offsets cover whole superblocks, and have one component after another."""

    width: i32
    height: i32
    components: i32
    stride: isize
    plane_size: isize
    plane_memory: Ptr[i16]  # a spare plane for deblocking, then the components'
    first_plane: Ptr[i16]  # at the first component's first sample
    cell_stride: isize
    cell_count: isize
    all_cells: Ptr[Cell]
    qg_stride: isize
    qg_count: isize
    all_offsets: Ptr[i8]
    trained: Ptr[u8]  # the table file
    tables: Ref[Tables]
    parameters: Ref[Parameters]
    cdfs: Ref[Cdfs]
    work: i64  # done, and not yet taken from the arena's

    # The component being coded.
    component: i32
    secondary: bint  # it is not the first
    step: i32
    weights: Ptr[i32]  # one for each subband
    plane: Ptr[i16]
    cells: Ptr[Cell]
    offsets: Ptr[i8]
    decoded_right: Ptr[i32]  # for each row of cells, the x up to which it is decoded
    decoded_bottom: Ptr[i32]  # for each column of cells, likewise the y
    klt_weights: Annotated[Ptr[i32], SHAPES * KLT_SIZE]  # the weight of each coefficient of each KLT
    # H26's, by scan entry, with two spare rows for the template. All zero between blocks.
    magnitudes: Annotated[Ptr[u8], (FREQUENCIES + 2) * SCAN_STRIDE]


@cfunc
@inline
@nogil
def superblocks_in(side: i64) -> i64:
    return (side + SB_SIZE - 1) >> SB_LOG


@cfunc
@inline
@nogil
def levels_of(block: Ref[Block]) -> Ptr[i32]:
    levels: Ptr[i32] = cast(Ptr[i32], cast(Ptr[Block], block) + 1)
    return levels


@cfunc
@inline
@nogil
def words_of(block: Ref[Block]) -> i32:
    """Its size with its levels, in 32-bit words."""
    return sizeof(Block) // sizeof(i32) + block.count


@cfunc
@inline
@nogil
def shape_of(tile: Ref[Tile], block: Ref[Block]) -> Ref[Shape]:
    shape: Ref[Shape] = address(tile.tables.shapes[block.log_width + block.log_height - 2 * CELL_LOG])
    return shape


@cfunc
@inline
@nogil
def size_group(block: Ref[Block]) -> i32:
    """H14: by the shorter side, which is 4, 8, 16, or more."""
    return min((block.log_width + block.log_height - 2 * CELL_LOG) >> 1, SIZE_GROUPS - 1)


@cfunc
@inline
@nogil
def scan_of(tile: Ref[Tile], shape: Ref[Shape]) -> Ptr[u16]:
    scan: Ptr[u16] = cast(Ptr[u16], tile.trained + shape.scan_at)
    return scan


@cfunc
@inline
@nogil
def cell_at(tile: Ref[Tile], x: i32, y: i32) -> Ptr[Cell]:
    """Coordinates past the tile's edge mean the last cell inside."""
    return tile.cells + (min(y, tile.height - 1) >> CELL_LOG) * tile.cell_stride + (min(x, tile.width - 1) >> CELL_LOG)


@cfunc
@inline
@nogil
def fill_words(target: Ptr[u8], count: i32, word: i32) -> void:
    """`count` is a power of two."""
    if count < 4:
        memcpy(target, address(word), 4)
        memcpy(target + 4 * (count - 1), address(word), 4)
    else:
        for at in range(0, 4 * count, 16):
            store_low(target + at, splat32(word))


@cfunc
@inline
@nogil
def mark_decoded(tile: Ref[Tile], x: i32, y: i32, width: i32, height: i32, right: i32, bottom: i32) -> void:
    """Record that the block's rows are decoded as far as `right`, and its columns as far as `bottom`."""
    fill_words(cast(Ptr[u8], tile.decoded_right + (y >> CELL_LOG)), height >> CELL_LOG, right)
    fill_words(cast(Ptr[u8], tile.decoded_bottom + (x >> CELL_LOG)), width >> CELL_LOG, bottom)
