"""The space in which lossy coding measures error: the bands as they are, but premultiplied by any alpha."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import ALPHA_GAP
from pillow_nncodec.cpn.main.quantising.lossy_kernels import place_pixels
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries
from pillow_nncodec.picture import Picture


@dataclass(frozen=True)
class ErrorSpace:
    """Points have four axes. Alpha is the last, whichever band it is."""

    bands: int
    dtype: np.dtype[Any]
    has_alpha: bool
    premultiplied: bool

    @classmethod
    def of(cls, picture: Picture) -> "ErrorSpace":
        has_alpha = picture.colour.has_alpha
        return cls(picture.bands, picture.samples.dtype, has_alpha, has_alpha and not picture.keep_hidden)

    @property
    def peak(self) -> int:
        return (1 << 8 * self.dtype.itemsize) - 1

    def points(self, entries: Entries) -> NDArray[np.int32]:
        points = np.empty((len(entries), 4), np.int32)
        place_pixels(self, np.ascontiguousarray(entries), len(entries), points)
        return points

    def alpha_kinds(self, entries: Entries) -> NDArray[np.int32]:
        """0 for clear, 1 for translucent and 2 for opaque."""
        return self.points(entries)[:, 3] // (ALPHA_GAP * self.peak)

    def entries(self, points: NDArray[Any]) -> Entries:
        """The pixels nearest to `points`, each with alpha of its point's kind."""
        values = points[:, : self.bands].astype(np.float64)
        if self.has_alpha:
            gap = ALPHA_GAP * self.peak
            alpha = np.clip(np.rint(points[:, 3] - gap), 1, self.peak - 1)
            alpha[points[:, 3] < gap / 2] = 0
            alpha[points[:, 3] > 1.5 * gap + self.peak] = self.peak
            if self.premultiplied:
                values *= self.peak / np.maximum(alpha, 1)[:, None]
            values[:, -1] = alpha
        return np.asarray(np.clip(np.rint(values), 0, self.peak) + np.iinfo(self.dtype).min, self.dtype)
