"""A frame's layers, decoded one tile at a time: the profile's base, and the error-bound layer over it."""

from collections.abc import Sequence

from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.metadata import model_of
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.picture import Samples


class Layers:
    def __init__(self, file: Header, frame: FrameHeader, head: Sequence[Section], offset: int = 0) -> None:
        model = model_of(head)
        self._frame = frame
        self._base = self._bound = None
        if any(section.kind == Kind.BOUND for section in model):
            from pillow_nncodec.bound.decoder import BoundDecoder  # most files have no use for its kernels

            self._bound = BoundDecoder(frame, expect(model[-1:], [Kind.BOUND], offset)[0])
            model.pop()
        if self._bound is None or self._bound.has_base:
            self._base = decoder_class(file.format, file.profile)(frame, model, offset)
        else:
            expect(model, [], offset)
        self.palette = self._base.palette if self._base else None
        self.can_pad = bool(self._base and self._base.can_pad and not self._bound)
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
            self._base.decode_tile(sections[: len(self._base_kinds)], out, reference)
        if self._bound:
            self._bound.decode_tile(sections[len(self._base_kinds) :], out)
