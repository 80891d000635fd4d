"""The chosen blocks of a root, written out for training."""

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.contexts import leave_traces
from pillow_nncodec.hpca.main.blocks.state import FEATURE_ROOM, Block, Border, set_reach, shape_of
from pillow_nncodec.hpca.main.blocks.steps import block_step
from pillow_nncodec.hpca.main.blocks.synthesis import is_transposed, table_number
from pillow_nncodec.hpca.main.blocks.tree import BLOCK_WORDS
from pillow_nncodec.hpca.main.constants import EIGEN_SIZE, EXAMPLE_WORDS, MAX_FEATURES, ROOT
from pillow_nncodec.hpca.main.search.block import analyse
from pillow_nncodec.hpca.main.search.spectrum import Spectrum
from pillow_nncodec.hpca.main.search.state import Notebook, Search
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, f32, i32, void


@cfunc
@nogil
def add_examples(search: Ref[Search], plan: Ptr[i32], words: i32) -> void:
    """Each block is given as its class's table sees it, transposed or not:

    shape, table, count, component, then features and coefficients in steps.
    """
    border = declare(Border)
    spectrum = declare(Spectrum)
    tile = search.tile
    examples: Ref[Notebook] = address(search.examples)
    first: Ref[Block] = cast(Ref[Block], plan)
    set_reach(tile, first.x, first.y, ROOT, ROOT, first.x, first.y)
    at: i32 = 0
    while at < words and examples.count < examples.room:
        block = cast(Ptr[Block], plan + at)[0]
        at += BLOCK_WORDS + block.count
        shape = shape_of(tile, address(block))
        scale: f32 = cast(f32, 16) / block_step(tile, address(block))
        analyse(search, address(block), scale, address(border), address(spectrum))
        leave_traces(tile, address(block))
        row = examples.rows + examples.count * EXAMPLE_WORDS
        examples.count += 1
        row[0], row[1], row[2], row[3] = (
            shape.index,
            table_number(address(block), block.choice),
            block.count,
            tile.component,
        )
        transposed = is_transposed(address(block), block.choice)
        for index in range(shape.features):
            row[4 + index] = border.features[FEATURE_ROOM * transposed + index] * scale
        mirrored: bint = transposed and block.log_width == block.log_height
        for index in range(shape.eigen_size):
            place = search.mirrors[(block.log_width - 2) * EIGEN_SIZE + index] if mirrored else index
            row[4 + MAX_FEATURES + index] = spectrum.values[place] * scale
