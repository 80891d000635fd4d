"""One tile through a stack's layers. On an arena of no bytes, the same functions measure the memory for it."""

from cython import cfunc, nogil

from pillow_nncodec.core.arena import ALIGNMENT, Arena, take
from pillow_nncodec.core.faults import OK, WRONG_SECTIONS
from pillow_nncodec.core.interface import Surface, TileJob, type_bytes
from pillow_nncodec.library.faults import located
from pillow_nncodec.library.host import HPCA_PAPER_LAYER
from pillow_nncodec.library.paper import PaperFields, split_hpca_tile
from pillow_nncodec.library.sections import Span, keep_critical, layer_fault
from pillow_nncodec.library.stack import MASK, STACK_HEIGHT, VALUES, Layer, Stack
from pillow_nncodec.native.c import Ptr, Ref, address, bint, cast, declare, i32, i64, isize, memset, sizeof, u8


@cfunc
@nogil
def take_samples(arena: Ref[Arena], size: i64) -> Ptr[u8]:
    """Never NULL, which a layer that measures would take for no mask."""
    samples = take(arena, size)
    if not samples:
        samples = cast(Ptr[u8], arena)
    return samples


@cfunc
@nogil
def take_planar(arena: Ref[Arena], job: Ref[TileJob], bands: i32, sample_size: i32) -> Surface:
    """A row of one band is contiguous, as the value layer reads those."""
    line: isize = job.width * sample_size
    return Surface(take_samples(arena, cast(i64, line) * bands * job.height), line * bands, sample_size, line, False)


@cfunc
@nogil
def has_tile_kinds(stack: Ref[Stack], tile: Ref[Span]) -> bint:
    """C10."""
    count: i32 = 0
    for place in range(STACK_HEIGHT):
        layer = address(stack.layers[place])
        for at in range(layer.model.tile_sections if layer.core else 0):
            if count == tile.count or tile.sections[count].kind != layer.model.tile_kinds[at]:
                return False
            count += 1
    return count == tile.count


@cfunc
@nogil
def run_layer(layer: Ref[Layer], job: Ref[TileJob], tile: Ref[Span], first: i32, arena: Ref[Arena]) -> i64:
    """Its sections are the tile's from `first` on."""
    split = declare(PaperFields)
    job.sections, job.count = tile.sections + first, layer.model.tile_sections
    if layer.kind == HPCA_PAPER_LAYER:
        if fault := split_hpca_tile(address(split), tile, first, job, layer.model.frame.bands):
            return fault
        tile, first = address(split.span), 0
        job.sections, job.count = tile.sections, tile.count
    if arena.memory:
        return layer_fault(layer.core.decode_tile(address(layer.model), job, arena), tile, first)
    arena.used += layer.core.tile_memory(address(layer.model), job)
    return OK


@cfunc
@nogil
def run_stack(stack: Ref[Stack], tile: Ref[Span], width: i32, height: i32, out: Surface, arena: Ref[Arena]) -> i64:
    """If the frame uses the one before, `out` holds that."""
    keep_critical(tile, 0)
    if not has_tile_kinds(stack, tile):
        return located(WRONG_SECTIONS, tile.start)
    job = declare(TileJob)
    memset(address(job), 0, sizeof(TileJob))
    job.width, job.height, job.previous = width, height, out
    values, stored, mask = address(stack.layers[VALUES]), out, job.mask
    if values.core:
        stored = take_planar(arena, address(job), values.model.frame.bands, type_bytes(values.model.stored_type))
        if values.model.mask_bands:
            mask = take_planar(arena, address(job), values.model.mask_bands, 1)
    start: i64 = (arena.used + ALIGNMENT - 1) & -ALIGNMENT
    most_used = start
    first: i32 = 0
    fault: i64 = OK
    for place in range(STACK_HEIGHT):
        layer = address(stack.layers[place])
        if not layer.core or fault:
            continue
        job.out = mask if place == MASK else out if place == VALUES else stored
        if place == VALUES:
            job.stored = stored
        arena.used = start  # each in turn has the same memory
        fault = run_layer(layer, address(job), tile, first, arena)
        most_used = max(most_used, arena.used)
        first += layer.model.tile_sections
        if place == MASK:
            job.mask = mask
            job.mask.band_stride *= values.model.mask_bands > 1
    arena.used = most_used
    return fault
