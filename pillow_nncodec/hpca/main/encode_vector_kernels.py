"""The stages of encoding one tile. `job` is a TileEncoder."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.hpca.main.blocks.setup import open_tile
from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.blocks.steps import code_offsets
from pillow_nncodec.hpca.main.blocks.symbols import reset_distributions
from pillow_nncodec.hpca.main.blocks.tree import code_node
from pillow_nncodec.hpca.main.constants import EXAMPLE_WORDS, LESSON_WORDS, ROOT, ROOT_LOG
from pillow_nncodec.hpca.main.search.colour import Input, fill_sources
from pillow_nncodec.hpca.main.search.examples import add_examples
from pillow_nncodec.hpca.main.search.masking import measure_cells
from pillow_nncodec.hpca.main.search.partition import PLAN_WORDS, plan_node
from pillow_nncodec.hpca.main.search.setup import open_notebook, open_search, select_source, source_planes
from pillow_nncodec.hpca.main.search.state import Search
from pillow_nncodec.hpca.main.search.texture import measure_texture
from pillow_nncodec.native.c import (
    NULL,
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    f32,
    i32,
    readable,
    u8,
    void,
    writable,
)


def load_samples(job: Any, samples: Any, axes: Any, matrix: Any, overshoot: f32, scratch: Any) -> None:
    """Fill the job's source planes from C-contiguous samples."""
    tile = declare(Tile)
    picture = declare(Input)
    open_tile(address(tile), job.space)
    picture.bands = len(axes.means)
    picture.pitch = max(samples.shape[2], picture.bands)
    picture.sample_bytes = samples.itemsize
    picture.is_signed = samples.dtype.kind == "i"
    picture.lowest, picture.highest, picture.overshoot = axes.lowest, axes.highest, overshoot
    picture.matrix = cast(Ptr[f32], readable(matrix, 4 * picture.bands * tile.components))
    picture.means = cast(Ptr[i32], readable(axes.means, 4 * picture.bands))
    picture.samples = cast(Ptr[u8], readable(samples, picture.pitch * tile.width * tile.height * picture.sample_bytes))
    picture.values = cast(Ptr[f32], writable(scratch, 4 * picture.bands * ROOT))
    sources = source_planes(address(tile), job)
    with nogil:
        fill_sources(address(tile), address(picture), sources)


def cell_variances(job: Any, variances: Any) -> None:
    """Of the first source plane."""
    tile = declare(Tile)
    open_tile(address(tile), job.space)
    source = source_planes(address(tile), job)
    target = cast(Ptr[f32], writable(variances, 4 * tile.cell_count))
    with nogil:
        measure_cells(address(tile), source, target)


@cfunc
@nogil
def encode_plane(coder: Ref[RangeCoder], search: Ref[Search]) -> void:
    plan = declare(array(i32, PLAN_WORDS))
    tile = search.tile
    for y in range(0, tile.height, ROOT):
        for x in range(0, tile.width, ROOT):
            words: i32 = 0
            if search.guide == NULL:
                measure_texture(search, x, y)
            plan_node(search, x, y, ROOT_LOG, plan, address(words))
            code_node(coder, tile, x, y, ROOT_LOG, plan)
            if search.examples.room:
                add_examples(search, plan, words)


def encode_planes(job: Any, stream: Any, examples: Any, lessons: Any) -> tuple[int, int]:
    """Code the source planes, leaving them decoded in the workspace. Returns the bytes and training rows written."""
    coder = declare(RangeCoder)
    tile = declare(Tile)
    search = declare(Search)
    open_tile(address(tile), job.space)
    open_search(address(search), address(tile), job)
    sources = source_planes(address(tile), job)
    offset_modes = cast(Ptr[i32], readable(job.offset_modes, 4 * tile.components))
    open_notebook(address(search.examples), examples, EXAMPLE_WORDS)
    open_notebook(address(search.lessons), lessons, LESSON_WORDS)
    start_coder(address(coder), cast(Ptr[u8], writable(stream, len(stream))), len(stream), False)
    with nogil:
        reset_distributions(tile.models)
        for component in range(tile.components):
            select_source(address(search), sources, component)
            code_offsets(address(coder), address(tile), offset_modes[component])
            encode_plane(address(coder), address(search))
    return finish_encoding(address(coder)), search.examples.count + search.lessons.count
