"""A frame's layers, decoded one tile at a time: mask, the profile's base, error-bound layer and value layer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.budget import Budget
from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.sections import Kind, Section, expect, kind_of
from pillow_nncodec.core.binding import Layer
from pillow_nncodec.picture import SAMPLE_TYPES, Samples

_VALUES, _BOUND = int(Kind.VALUES), int(Kind.BOUND)  # an enum's members are slow to reach


class Layers:
    _mask: Layer | None = None
    _values: Layer | None = None
    _is_read = False

    def __init__(self, file: Header, frame: FrameHeader, model: Sequence[Section], offset: int = 0) -> None:
        """V5, B5 and C10, in time proportional to the model's bytes. A layer's kernels load only if it is used."""
        kinds = [*map(kind_of, model)]
        if _VALUES not in kinds and _BOUND not in kinds:
            only = decoder_class(file.format, file.profile)(frame, model, offset)
            self._layers = self._stored = [only]
            self.tile_kinds = only.tile_kinds
            return
        model = list(model)
        if _VALUES in kinds:
            from pillow_nncodec.values.decoder import ValueDecoder

            self._values = values = ValueDecoder(frame, expect([model.pop()], [Kind.VALUES], offset), offset)
            frame = frame._replace(dtype=SAMPLE_TYPES[values.stored_type])
            if values.mask_bands:
                from pillow_nncodec.bound.decoder import mask_decoder

                self._mask = mask_decoder(frame.grid, values.mask_bands)
        self._stored = _stored_layers(file, frame, model, offset)
        self._layers = [layer for layer in (self._mask, *self._stored, self._values) if layer]
        self.tile_kinds = b"".join([layer.tile_kinds for layer in self._layers])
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
        expect(sections, self.tile_kinds, offset)
        if len(self._layers) == 1:
            self._layers[0].decode_tile(sections, out, previous, offset, budget, known_mask)
            return
        waiting, borrowed = list(sections), []

        def scratch(layer: Layer) -> Samples:
            """A tile of this layer's frame. A row of one band is contiguous, as the value layer reads those."""
            borrowed.append((layer, memory := self._idle_tile(layer, budget)))
            return memory[: out.shape[0], :, : out.shape[1]].transpose(0, 2, 1)

        def run(layer: Layer, target: Samples, mask: Samples | None = None, stored: Samples | None = None) -> None:
            own = [waiting.pop(0) for _ in layer.tile_kinds]
            layer.decode_tile(own, target, previous, offset, budget, mask, stored)

        mask = None
        if self._mask:
            run(self._mask, mask := scratch(self._mask))
        stored = scratch(self._stored[0]) if self._values else out
        for layer in self._stored:
            run(layer, stored, known_mask if mask is None else mask)
        if self._values:
            run(self._values, out, mask, stored)
        for layer, memory in borrowed:
            self._idle[layer].append(memory)

    def _idle_tile(self, layer: Layer, budget: Budget) -> Samples:
        try:
            return self._idle[layer].pop()
        except IndexError:
            frame = layer.frame
            budget.hold(frame.bytes_in(frame.grid.box(0)))
            return np.empty((frame.grid.tile_height, frame.bands, frame.grid.tile_width), frame.dtype)


def _stored_layers(file: Header, frame: FrameHeader, model: list[Section], offset: int) -> list[Layer]:
    layers: list[Layer] = []
    if _BOUND in map(kind_of, model):
        from pillow_nncodec.bound.decoder import BoundDecoder

        layers.append(BoundDecoder(frame, expect([model.pop()], [Kind.BOUND], offset), offset))
    if not layers or layers[0].has_base:
        return [decoder_class(file.format, file.profile)(frame, model, offset), *layers]
    expect(model, [], offset)
    return layers
