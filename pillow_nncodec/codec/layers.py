"""A frame's layers, decoded one tile at a time: the profile's base, and the error-bound layer over it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.picture import Samples


class Layers:
    def __init__(self, file: Header, frame: FrameHeader, head: Sequence[Section], offset: int = 0) -> None:
        """B5 and C10, in time proportional to the head's bytes."""
        model = model_of(head)
        self._layers: list[Layer] = []
        if any(section.kind == Kind.BOUND for section in model):
            from pillow_nncodec.bound.decoder import BoundDecoder  # most files have no use for its kernels

            self._layers.append(BoundDecoder(frame, expect([model.pop()], [Kind.BOUND], offset), offset))
        if not self._layers or self._layers[0].has_base:
            self._layers.insert(0, decoder_class(file.format, file.profile)(frame, model, offset))
        else:
            expect(model, [], offset)
        self.tile_kinds = b"".join(layer.tile_kinds for layer in self._layers)
        self._is_read = False

    def read_models(self, budget: Budget) -> None:
        """Comes before the palette and the tiles."""
        if not self._is_read:
            for layer in self._layers:
                layer.read_model(budget)
            self._is_read = True

    @property
    def palette(self) -> NDArray[np.uint8] | None:
        return self._layers[0].palette

    def decode_tile(
        self, sections: Sequence[Section], out: Samples, previous: Samples | None, offset: int, budget: Budget
    ) -> None:
        """`previous` is the tile's rectangle of the frame before, if this one uses it. Thread-safe."""
        expect(sections, self.tile_kinds, offset)
        first = 0
        for layer in self._layers:
            end = first + len(layer.tile_kinds)
            layer.decode_tile(sections[first:end], out, previous, offset, budget)
            first = end
