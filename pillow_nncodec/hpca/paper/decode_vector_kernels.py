"""The library that holds `entry_points`."""

from typing import Any

from pillow_nncodec.core.export import exported
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.hpca.paper.entry_points import hpca_paper_decode_tile, hpca_paper_read_model, hpca_paper_tile_memory
from pillow_nncodec.hpca.paper.tile import PARAMETER_FIELDS, TILE_FIELDS, StoredTile, read_parameters
from pillow_nncodec.native.c import Ptr, address, array, cast, declare, i32, readable, u8


def entry_points() -> Any:
    return exported(hpca_paper_read_model, hpca_paper_tile_memory, hpca_paper_decode_tile)


def field_sizes(parameters: Any, height: i32, width: i32, bands: i32) -> tuple[int, list[int]]:
    """From the fields of a tile's first section: their fault, or the size of each field that follows."""
    fields = declare(array(Payload, PARAMETER_FIELDS))
    tile = declare(StoredTile)
    for at in range(PARAMETER_FIELDS):
        kind, payload, _ = parameters[at]
        fields[at] = Payload(kind, cast(Ptr[u8], readable(payload, 0)), len(payload))
    fault = read_parameters(address(tile), fields, height, width, bands)
    return fault, [] if fault else [tile.sizes[at] for at in range(PARAMETER_FIELDS, TILE_FIELDS)]
