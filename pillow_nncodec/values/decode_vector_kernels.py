"""The value layer's decoder, as a library."""

from typing import Any

from pillow_nncodec.core.export import exported
from pillow_nncodec.values.entry_points import values_decode_tile, values_read_model, values_tile_memory


def entry_points() -> Any:
    return exported(values_read_model, values_tile_memory, values_decode_tile)
