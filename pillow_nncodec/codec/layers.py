"""A frame's layers, decoded one tile at a time."""

from collections.abc import Sequence

from pillow_nncodec.codec.profiles import decoder_class
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.picture import Samples


class Layers:
    def __init__(self, file: Header, frame: FrameHeader, head: Sequence[Section], offset: int = 0) -> None:
        model = [section for section in head if not section.skippable and section.kind != Kind.COLOUR_KEY]
        self._base = decoder_class(file.format, file.profile)(frame, model, offset)
        self.palette = self._base.palette

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None, offset: int = 0) -> None:
        self._base.decode_tile(expect(sections, self._base.tile_kinds, offset), out, previous)
