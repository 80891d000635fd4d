"""Call entry points from Python. `entry_points` is what `export.exported` gave, and `state` holds a `Model`."""

from typing import Any, Final

from cython import cfunc, nogil

from pillow_nncodec.core.arena import ALIGNMENT, Arena
from pillow_nncodec.core.describing import describe_arena, describe_frame, describe_mask, describe_surface
from pillow_nncodec.core.faults import NEEDS_MEMORY
from pillow_nncodec.core.interface import EntryPoints, Model, Payload, TileJob, has_palette, sample_bytes, type_bytes
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    array,
    cast,
    declare,
    i32,
    i64,
    memcpy,
    memset,
    readable,
    sizeof,
    u8,
    writable,
)

MAX_PAYLOADS: Final = 64  # C8


@cfunc
def describe_payloads(payloads: Ptr[Payload], sections: Any) -> i32:
    count: i32 = min(len(sections), MAX_PAYLOADS)
    for at in range(count):
        kind, payload, _ = sections[at]
        payloads[at] = Payload(kind, cast(Ptr[u8], readable(payload, 0)), len(payload))
    return count


def new_model(header: Any, trained: bytes) -> bytearray:
    state = bytearray(sizeof(Model))
    model = cast(Ref[Model], writable(state, sizeof(Model)))
    describe_frame(address(model.frame), header)
    model.trained, model.trained_size = cast(Ptr[u8], readable(trained, 0)), len(trained)
    return state


def read_model(entry_points: bytes, state: bytearray, sections: Any, memory: Any, work: i64) -> tuple[int, int, int]:
    """The fault, the length that `memory` needs, and the work left."""
    core = cast(Ref[EntryPoints], readable(entry_points, sizeof(EntryPoints)))
    model = cast(Ref[Model], writable(state, sizeof(Model)))
    payloads = declare(array(Payload, MAX_PAYLOADS))
    arena = declare(Arena)
    count = describe_payloads(payloads, sections)
    describe_arena(address(arena), memory, work)
    with nogil:
        fault = core.read_model(model, payloads, count, address(arena))
    return fault, arena.used + ALIGNMENT, arena.work


def model_facts(state: bytearray) -> tuple[bytes, bool, int, int]:
    """The kinds of a tile's sections, whether there is a base layer, and the value layer's type and mask bands."""
    model = cast(Ref[Model], readable(state, sizeof(Model)))
    kinds = bytes([model.tile_kinds[at] for at in range(model.tile_sections)])
    return kinds, bool(model.has_base), model.stored_type, model.mask_bands


def model_palette(state: bytearray) -> Any:
    """Its RGBA bytes, or None."""
    model = cast(Ref[Model], readable(state, sizeof(Model)))
    if not has_palette(address(model.frame)) or not model.palette_entries:
        return None
    palette = bytearray(4 * model.palette_entries)
    memcpy(writable(palette, 4 * model.palette_entries), model.palette, 4 * model.palette_entries)
    return palette


def decode_tile(
    entry_points: bytes,
    state: bytearray,
    sections: Any,
    out: Any,
    previous: Any,
    memory: Any,
    work: i64,
    mask: Any = None,
    stored: Any = None,
) -> tuple[int, int, int]:
    """Returns as `read_model` does."""
    core = cast(Ref[EntryPoints], readable(entry_points, sizeof(EntryPoints)))
    model = cast(Ref[Model], readable(state, sizeof(Model)))
    payloads = declare(array(Payload, MAX_PAYLOADS))
    arena = declare(Arena)
    job = declare(TileJob)
    memset(address(job), 0, sizeof(TileJob))
    job.sections, job.count = payloads, describe_payloads(payloads, sections)
    shape = out.shape
    job.height, job.width = shape[0], shape[1]
    fits = 0 < job.width <= model.frame.tile_width and 0 < job.height <= model.frame.tile_height
    if not fits or out.itemsize != sample_bytes(address(model.frame)):
        raise ValueError(f"{out.shape} of {out.dtype} is no tile of this frame")
    describe_surface(address(job.out), out, model.frame.bands, True)
    if model.frame.uses_previous:
        if previous.shape[:2] != out.shape[:2] or previous.dtype != out.dtype:
            raise ValueError("the tile of the frame before has another size or type")
        describe_surface(address(job.previous), previous, model.frame.bands, False)
    if mask is not None:
        describe_mask(address(job.mask), mask, shape[:2], model.frame.bands)
    if stored is not None:
        if stored.shape[:2] != out.shape[:2] or stored.itemsize != type_bytes(model.stored_type):
            raise ValueError("the tile of the stored frame has another size or type")
        describe_surface(address(job.stored), stored, model.frame.bands, False)
    describe_arena(address(arena), memory, work)
    fault: i32 = NEEDS_MEMORY
    with nogil:
        needed = core.tile_memory(model, address(job))
        if needed <= arena.size:
            fault = core.decode_tile(model, address(job), address(arena))
    return fault, needed + ALIGNMENT, arena.work
