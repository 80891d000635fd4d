"""The decoding core of the HPCA main profile, as a library."""

from typing import Any

from pillow_nncodec.core.export import exported
from pillow_nncodec.hpca.main.entry_points import hpca_decode_tile, hpca_read_model, hpca_tile_memory


def entry_points() -> Any:
    return exported(hpca_read_model, hpca_tile_memory, hpca_decode_tile)
