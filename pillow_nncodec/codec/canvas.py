"""Where decoded tiles go."""

import numpy as np

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.picture import Box, Samples

_STRIP_BYTES = 1 << 16  # stays in the processor's cache


class Canvas:
    """A tile sink: memory with any strides for one box of a frame. RGB may have a spare fourth band."""

    sheet: "Canvas | None" = None  # G15: its box lies below this one. It is never changed

    def __init__(self, samples: Samples, box: Box) -> None:
        self.samples, self.box = samples, box

    @classmethod
    def blank(cls, frame: FrameHeader, box: Box) -> "Canvas":
        return cls(np.zeros((*box.shape, frame.bands), frame.dtype), box)

    def copy(self) -> "Canvas":
        other = Canvas(self.samples.copy(), self.box)
        other.sheet = self.sheet
        return other

    def window(self, box: Box) -> Samples:
        """The memory of a box that lies inside this one."""
        return self.samples if box == self.box else self.samples[box.within(self.box).slices]

    def move(self, target: Box, source: Box) -> None:
        """G6. NumPy sets aside a source that overlaps its target, so this goes by strips."""
        if self.sheet and source.top >= self.box.bottom:
            self.window(target)[...] = self.sheet.window(source)
            return
        into, out_of = self.window(target), self.window(source)
        rows = max(_STRIP_BYTES // into[0].nbytes, abs(target.top - source.top), 1)
        tops = range(0, len(into), rows)
        for top in reversed(tops) if target.top > source.top else tops:
            into[top : top + rows] = out_of[top : top + rows]

    def fill(self, samples: Samples) -> None:
        bands = samples.shape[2]
        if bands == self.samples.shape[2]:
            self.samples[...] = samples
        else:
            for band in range(bands + 1):  # NumPy is slow to copy three bytes at a time
                self.samples[:, :, band] = samples[:, :, band] if band < bands else 255
        self.written(self.box)

    def written(self, box: Box) -> None:
        """Told of each box once its window holds the final samples."""
