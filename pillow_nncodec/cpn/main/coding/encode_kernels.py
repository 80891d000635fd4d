"""Tiles and lists of entries to streams. `holding` says how Python keeps their memory.

Each `write_` function returns the stream's length, or -1 if it does not fit.
"""

from typing import Any

from cython import nogil

from pillow_nncodec.core.arena import empty_arena, take
from pillow_nncodec.core.holding import allocate, held_in, part_of
from pillow_nncodec.cpn.main.coding.groups import GATE_BITS, TRAINED_BYTES, TRAINED_VECTORS
from pillow_nncodec.cpn.main.coding.lists import EntryList, carve_list, code_list
from pillow_nncodec.cpn.main.coding.node_weights import NodeWeights
from pillow_nncodec.cpn.main.coding.plane import plane_row
from pillow_nncodec.cpn.main.coding.state import Tile, carve_tile, start_tile
from pillow_nncodec.cpn.main.coding.stream import Stream
from pillow_nncodec.cpn.main.coding.tiles import code_tile
from pillow_nncodec.cpn.main.coding.uniform import code_uniform
from pillow_nncodec.cpn.main.copying.memory import Planned
from pillow_nncodec.cpn.main.layout import COPYING, MATCHING, TWO_TONE
from pillow_nncodec.cpn.main.tables.describing import describe_space
from pillow_nncodec.cpn.main.tables.tree import Table
from pillow_nncodec.cpn.main.writing.copy_search import CopySearch, carve_search, find_copies
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    bint,
    cast,
    declare,
    i32,
    isize,
    memcpy,
    readable,
    sizeof,
    u8,
    u16,
    u64,
    writable,
)


def new_tile(table_memory: Any, method: i32, width: i32, height: i32, previous: Any, trained: bytes) -> Any:
    """A tile at its start. `previous` holds the indices of the frame before, or is None. The caller keeps the table."""
    table = cast(Ref[Table], held_in(table_memory))
    weights = cast(Ptr[u8], readable(trained, TRAINED_BYTES))
    uses_previous: bint = previous is not None
    measured = declare(Tile)
    arena = empty_arena()
    take(address(arena), sizeof(Tile))
    carve_tile(address(measured), address(arena), method, width, height, table.count, uses_previous)
    memory = allocate(address(arena))
    tile = cast(Ref[Tile], take(address(arena), sizeof(Tile)))
    carve_tile(tile, address(arena), method, width, height, table.count, uses_previous)
    if uses_previous:
        indices = cast(Ptr[u16], readable(previous, sizeof(u16) * width * height))
        for y in range(height):
            memcpy(plane_row(tile.plane, tile.stride, y), indices + y * width, sizeof(u16) * width)
    with nogil:
        start_tile(tile, table, weights)
    return memory


def plan_copies(indices: Any, depth: i32) -> Any:
    """For `write_indices`: a row for each copy, and one more. Each search may try `depth` earlier places."""
    height, width = indices.shape
    search = declare(CopySearch)
    search.width, search.height, search.depth = width, height, depth
    search.indices = cast(Ptr[u16], readable(indices, sizeof(u16) * search.width * search.height))
    arena = empty_arena()
    carve_search(address(search), address(arena))
    memory = allocate(address(arena))
    carve_search(address(search), address(arena))
    with nogil:
        find_copies(address(search))
    return (
        part_of(memory, cast(Ptr[u8], search.plan), sizeof(Planned) * (search.count + 1))
        .copy()
        .reshape(-1, sizeof(Planned))
    )


def write_indices(tile_memory: Any, indices: object, plan: object, room: Any) -> int:
    tile: Tile = cast(Ptr[Tile], held_in(tile_memory))[0]
    stream = declare(Stream)
    row = bytearray(sizeof(u16) * tile.stride)
    stream.data, stream.size = cast(Ptr[u8], writable(room, 0)), len(room)
    stream.indices = cast(Ptr[u16], readable(indices, sizeof(u16) * tile.width * tile.height))
    stream.row = cast(Ptr[u16], writable(row, 0))
    if tile.method == COPYING:
        stream.plan = cast(Ptr[Planned], readable(plan, sizeof(Planned)))
    with nogil:
        length = code_tile(tile, False, address(stream))
    return length


def write_uniform(entries: i32, indices: object, count: isize, room: Any) -> int:
    coder = declare(RangeCoder)
    start_coder(address(coder), cast(Ptr[u8], writable(room, 0)), len(room), False)
    wanted = cast(Ptr[u16], readable(indices, sizeof(u16) * count))
    with nogil:
        for at in range(count):
            code_uniform(address(coder), entries, wanted[at])
    return finish_encoding(address(coder))


def write_list(space: Any, entries: Any, trained: bytes, room: Any) -> tuple[int, Any]:
    """Also returns the bytes of the trained weights as they end."""
    coder = declare(RangeCoder)
    listed = declare(EntryList)
    describe_space(address(listed.space), space, entries)
    listed.count, listed.step = len(entries), listed.space.pixel_bytes
    listed.entries = cast(Ptr[u8], readable(entries, listed.count * listed.step))
    weights = cast(Ptr[u8], readable(trained, TRAINED_BYTES))
    arena = empty_arena()
    carve_list(address(listed), address(arena))
    memory = allocate(address(arena))
    carve_list(address(listed), address(arena))
    start_coder(address(coder), cast(Ptr[u8], writable(room, 0)), len(room), False)
    with nogil:
        code_list(address(coder), address(listed), weights)
    learned = part_of(memory, cast(Ptr[u8], listed.weights.trained), sizeof(u64) * listed.weights.trained_count)
    return finish_encoding(address(coder)), learned


def learned_by(memory: Any) -> dict[str, Any]:
    """For training: the bytes of what a tile's method starts from the file with, as they are now."""
    tile = cast(Ref[Tile], held_in(memory))
    parts = {"weights": part_of(memory, cast(Ptr[u8], tile.weights.trained), sizeof(u64) * tile.weights.trained_count)}
    if tile.method != TWO_TONE:
        parts["forks"] = part_of(memory, cast(Ptr[u8], tile.node_groups.trained), sizeof(NodeWeights) * TRAINED_VECTORS)
    if tile.method == MATCHING:
        parts["gates"] = part_of(memory, cast(Ptr[u8], tile.gates), sizeof(u16) << GATE_BITS)
    return parts
