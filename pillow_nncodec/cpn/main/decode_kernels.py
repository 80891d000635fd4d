"""The entry points, as a library."""

from typing import Any

from pillow_nncodec.core.export import exported
from pillow_nncodec.cpn.main.entry_points import cpn_decode_tile, cpn_read_model, cpn_tile_memory


def entry_points() -> Any:
    return exported(cpn_read_model, cpn_tile_memory, cpn_decode_tile)
