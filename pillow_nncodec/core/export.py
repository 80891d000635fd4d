"""Hand a library's entry points to the binding, which is another library."""

from cython import cfunc

from pillow_nncodec.core.interface import DecodeTile, EntryPoints, ReadModel, TileMemory
from pillow_nncodec.native.c import Ptr, address, cast, declare, memcpy, sizeof, u8, writable


@cfunc
def exported(read: ReadModel, measure: TileMemory, decode: DecodeTile) -> object:
    entry_points = declare(EntryPoints)
    entry_points.read_model, entry_points.tile_memory, entry_points.decode_tile = read, measure, decode
    copy = bytearray(sizeof(EntryPoints))
    memcpy(cast(Ptr[u8], writable(copy, sizeof(EntryPoints))), address(entry_points), sizeof(EntryPoints))
    return bytes(copy)
