"""What the search chose, written out for tools/hpca_tables."""

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.contexts import record_block
from pillow_nncodec.hpca.main.blocks.klt import is_transposed, table_number
from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, cell_at, mark_decoded, shape_of, words_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.constants import CELL_LOG, KLT_SIZE, MAX_FEATURES, SB_SIZE, SMOOTH_DENSITY
from pillow_nncodec.hpca.main.output.deblocking import deblock_plane
from pillow_nncodec.hpca.main.search.constants import BLOCK_ROW_WORDS
from pillow_nncodec.hpca.main.search.cross_component import find_residual, transform_earlier
from pillow_nncodec.hpca.main.search.forward_dct import transform
from pillow_nncodec.hpca.main.search.layout import select_source
from pillow_nncodec.hpca.main.search.state import Search, TrainingRows
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, f32, i16, i32, isize, void


@cfunc
@nogil
def add_block_rows(search: Ref[Search], plan: Ptr[i32], words: i32) -> void:
    """Each block is given as its class's table sees it, transposed or not:

    shape, table, count, component, then features and coefficients in steps.
    """
    border = declare(Border)
    tile = search.tile
    block_rows: Ref[TrainingRows] = address(search.block_rows)
    first: Ref[Block] = cast(Ref[Block], plan)
    mark_decoded(tile, first.x, first.y, SB_SIZE, SB_SIZE, first.x, first.y)
    at: i32 = 0
    while at < words and block_rows.count < block_rows.room:
        block = cast(Ptr[Block], plan + at)[0]
        at += words_of(address(block))
        shape = shape_of(tile, address(block))
        scale: f32 = cast(f32, 16) / block_step(tile, address(block))
        transform(search, address(block), search.source, address(search.scratch.spectra[0]))
        if tile.secondary:
            transform_earlier(search, address(block))
        find_residual(search, address(block), address(border))
        record_block(tile, address(block))
        row = block_rows.rows + block_rows.count * BLOCK_ROW_WORDS
        block_rows.count += 1
        row[0], row[1], row[2], row[3] = (
            shape.number,
            table_number(address(block), block.class_index),
            block.count,
            tile.component,
        )
        transposed = is_transposed(address(block), block.class_index)
        for index in range(shape.features):
            row[4 + index] = border.features[FEATURE_ROOM * transposed + index] * scale
        mirrored: bint = transposed and block.log_width == block.log_height
        for index in range(shape.klt_size):
            place = search.mirrors[(block.log_width - CELL_LOG) * KLT_SIZE + index] if mirrored else index
            row[4 + MAX_FEATURES + index] = search.scratch.residual[place] * scale


@cfunc
@nogil
def note_deblocking(search: Ref[Search], component: i32, out: Ptr[i16]) -> void:
    """For each sample: what deblocking adds, what it would ideally add, and whether its block is smooth."""
    tile = search.tile
    deblocked = tile.first_plane - tile.plane_size
    select_source(search, component)
    deblock_plane(tile, deblocked)
    for y in range(tile.height):
        for x in range(tile.width):
            at: isize = y * tile.stride + x
            out[0], out[1] = deblocked[at] - tile.plane[at], search.source[at] - tile.plane[at]
            out[2] = cell_at(tile, x, y)[0].density < SMOOTH_DENSITY
            out += 3
