"""Decode the HPCA main profile."""

from collections.abc import Sequence

import numpy as np

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.errors import LimitError, MalformedError, UnsupportedError
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main import decode_vector_kernels
from pillow_nncodec.hpca.main.model import parse_model
from pillow_nncodec.hpca.main.tables import trained_tables
from pillow_nncodec.hpca.main.workspace import Workspace
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Colour, Samples

_decode_tile = fastest(decode_vector_kernels.decode_tile)


class Decoder:
    tile_kinds: Sequence[Kind] = (Kind.COEFFICIENTS,)
    palette = None

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        if frame.colour.has_palette or frame.colour == Colour.BILEVEL:
            raise MalformedError("an HPCA layer cannot hold a palette or bilevel frame", rule="H1", offset=offset)
        if frame.uses_previous:
            raise UnsupportedError.unknown("an HPCA layer that uses the frame before", "H2", offset)
        self.can_pad = frame.colour == Colour.RGB and frame.dtype == np.uint8
        self._has_alpha = frame.colour.has_alpha
        grid = frame.grid
        if (grid.tile_width < grid.width and grid.tile_width % k.ROOT) or (
            grid.tile_height < grid.height and grid.tile_height % k.ROOT
        ):
            raise MalformedError(f"tiles must be cut at multiples of {k.ROOT}", rule="H3", offset=offset)
        self._axes, self._steps = parse_model(frame, *expect(model, [Kind.PARAMETERS], offset))
        roots = -(-grid.tile_width // k.ROOT) * -(-grid.tile_height // k.ROOT)
        if roots * len(self._steps) > k.MAX_TILE_ROOTS:
            raise LimitError(f"a tile has more than {k.MAX_TILE_ROOTS:,} roots", rule="H9", offset=offset)
        self._tile_size = grid.tile_width, grid.tile_height
        # Fresh memory for every tile would cost page faults, which stall other threads.
        self._idle: list[Workspace] = []

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        try:
            space = self._idle.pop()
        except IndexError:
            space = Workspace(trained_tables(), *self._tile_size, self._steps)
        space.height, space.width = out.shape[:2]
        _decode_tile(sections[0].payload, space, self._axes, out)
        self._idle.append(space)
        if self._has_alpha:
            out[:, :, -1] = np.iinfo(out.dtype).max
