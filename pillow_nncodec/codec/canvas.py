"""Where decoded tiles go."""

import numpy as np

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.picture import Box, Samples


class Canvas:
    """A tile sink: memory with any strides for one box of a frame. RGB may have a spare fourth band."""

    def __init__(self, samples: Samples, box: Box) -> None:
        self.samples, self.box = samples, box

    @classmethod
    def blank(cls, frame: FrameHeader, box: Box) -> "Canvas":
        return cls(np.zeros((*box.shape, frame.bands), frame.dtype), box)

    def window(self, box: Box) -> Samples:
        """The memory of a box that lies inside this one."""
        return self.samples if box == self.box else self.samples[box.within(self.box).slices]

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
