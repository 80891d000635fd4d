"""A frame's layers, decoded one tile at a time: mask, the profile's base, error-bound layer and value layer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.picture import SAMPLE_TYPES, Samples


class Layers:
    def __init__(self, file: Header, frame: FrameHeader, head: Sequence[Section], offset: int = 0) -> None:
        """V5, B5 and C10, in time proportional to the head's bytes. A layer's kernels are loaded only if it is used."""
        model = model_of(head)
        self._mask: Layer | None = None
        self._values: Layer | None = None
        if any(section.kind == Kind.VALUES for section in model):
            from pillow_nncodec.values.decoder import ValueDecoder

            self._values = ValueDecoder(frame, expect([model.pop()], [Kind.VALUES], offset), offset)
            frame = frame._replace(dtype=SAMPLE_TYPES[self._values.stored_type])
            if self._values.mask_bands:
                from pillow_nncodec.bound.decoder import mask_decoder

                self._mask = mask_decoder(frame.grid, self._values.mask_bands)
        self._stored = _stored_layers(file, frame, model, offset)
        self._layers = [layer for layer in (self._mask, *self._stored, self._values) if layer]
        self.tile_kinds = b"".join(layer.tile_kinds for layer in self._layers)
        self._is_read = False
        self._idle: dict[Layer, list[Samples]] = {layer: [] for layer in self._layers}

    def read_models(self, budget: Budget) -> None:
        """Comes before the palette and the tiles."""
        if not self._is_read:
            for layer in self._layers:
                layer.read_model(budget)
            self._is_read = True

    @property
    def palette(self) -> NDArray[np.uint8] | None:
        return self._stored[0].palette

    def decode_tile(
        self,
        sections: Sequence[Section],
        out: Samples,
        previous: Samples | None,
        offset: int,
        budget: Budget,
        known_mask: Samples | None = None,
    ) -> None:
        """`previous` is the tile's rectangle of the frame before, if this one uses it. Thread-safe.

        An encoder that decodes a stored frame by itself passes the tile of its mask.
        """
        waiting = list(expect(sections, self.tile_kinds, offset))

        def run(layer: Layer, target: Samples, mask: Samples | None = None, stored: Samples | None = None) -> None:
            own = [waiting.pop(0) for _ in layer.tile_kinds]
            layer.decode_tile(own, target, previous, offset, budget, mask, stored)

        with (
            self._scratch(self._mask, out, budget) as mask,
            self._scratch(self._values and self._stored[0], out, budget) as stored,
        ):
            if self._mask and mask is not None:
                run(self._mask, mask)
            for layer in self._stored:
                run(layer, out if stored is None else stored, known_mask if mask is None else mask)
            if self._values:
                run(self._values, out, mask, stored)

    @contextmanager
    def _scratch(self, layer: Layer | None, like: Samples, budget: Budget) -> Iterator[Samples | None]:
        """A tile of this layer's frame. A row of one band is contiguous, as the value layer reads those."""
        if layer is None:
            yield None
            return
        frame, (height, width) = layer.frame, like.shape[:2]
        try:
            memory = self._idle[layer].pop()
        except IndexError:
            budget.hold(frame.bytes_in(frame.grid.box(0)))
            memory = np.empty((frame.grid.tile_height, frame.bands, frame.grid.tile_width), frame.dtype)
        yield memory[:height, :, :width].transpose(0, 2, 1)
        self._idle[layer].append(memory)


def _stored_layers(file: Header, frame: FrameHeader, model: list[Section], offset: int) -> list[Layer]:
    layers: list[Layer] = []
    if any(section.kind == Kind.BOUND for section in model):
        from pillow_nncodec.bound.decoder import BoundDecoder

        layers.append(BoundDecoder(frame, expect([model.pop()], [Kind.BOUND], offset), offset))
    if not layers or layers[0].has_base:
        return [decoder_class(file.format, file.profile)(frame, model, offset), *layers]
    expect(model, [], offset)
    return layers
