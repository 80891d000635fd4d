"""The error-bound layer's decoder, as a library."""

from typing import Any

from pillow_nncodec.bound.entry_points import bound_decode_tile, bound_read_model, bound_tile_memory
from pillow_nncodec.core.export import exported


def entry_points() -> Any:
    return exported(bound_read_model, bound_tile_memory, bound_decode_tile)
