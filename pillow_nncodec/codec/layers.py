"""A frame's layers, decoded one tile at a time: the profile's base, and the error-bound layer over it."""

from collections.abc import Sequence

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
        model = model_of(head)
        self._frame, self._budget = frame, Budget()
        self._base = self._bound = None
        if any(section.kind == Kind.BOUND for section in model):
            from pillow_nncodec.bound.decoder import BoundDecoder  # most files have no use for its kernels

            expect(model[-1:], [Kind.BOUND], offset)
            if issubclass(BoundDecoder, Layer):
                self._bound = BoundDecoder(frame, [model.pop()], offset)
            else:
                self._bound = BoundDecoder(frame, model.pop())
        if self._bound is None or self._bound.has_base:
            self._base = decoder_class(file.format, file.profile)(frame, model, offset)
        else:
            expect(model, [], offset)
        for layer in (self._base, self._bound):
            if isinstance(layer, Layer):
                layer.read_model(self._budget)
        self.palette = self._base.palette if self._base else None
        self.can_pad = frame.bands == 3 and frame.colour == 5 and frame.dtype.itemsize == 1
        for layer in (self._base, self._bound):
            self.can_pad &= not layer or isinstance(layer, Layer) or getattr(layer, "can_pad", False)
        self._base_kinds = self._base.tile_kinds if self._base else ()
        self.tile_kinds = [*self._base_kinds, *(self._bound.tile_kinds if self._bound else ())]

    def decode_tile(
        self, tile: int, sections: Sequence[Section], out: Samples, previous: Samples | None, offset: int = 0
    ) -> None:
        """`out` is C-contiguous and the tile's size. `previous` is the whole frame before, if this one uses it."""
        expect(sections, self.tile_kinds, offset)
        if self._base:
            reference = None
            if self._frame.uses_previous and previous is not None:
                reference = previous[self._frame.tile_box(tile).slices].copy()  # `out` may be the same memory
            more = (offset, self._budget) if isinstance(self._base, Layer) else ()
            self._base.decode_tile(sections[: len(self._base_kinds)], out, reference, *more)
        if self._bound:
            more = (out, offset, self._budget) if isinstance(self._bound, Layer) else ()
            self._bound.decode_tile(sections[len(self._base_kinds) :], out, *more)
