"""The two filters, in the order in which they run."""

from cython import cfunc, nogil

from pillow_nncodec.hpca.main.blocks.state import Tile
from pillow_nncodec.hpca.main.restore.seams import mend_seams
from pillow_nncodec.hpca.main.restore.wiener import Filter, apply_filter, extend_edges
from pillow_nncodec.native.c import Ptr, Ref, i16, memcpy, void


@cfunc
@nogil
def mended_plane(tile: Ref[Tile]) -> Ptr[i16]:
    """The current component with its seams mended, in the spare plane."""
    spare = tile.planes + tile.components * tile.plane_size
    mend_seams(tile, spare)
    extend_edges(tile, spare)
    return spare


@cfunc
@nogil
def finish_plane(tile: Ref[Tile], settings: Ref[Filter], mended: Ptr[i16]) -> void:
    if settings.enabled:
        apply_filter(tile, settings, mended, tile.plane)
    else:
        memcpy(tile.plane, mended, 2 * tile.stride * tile.height)
