"""What the encoder's kernels are given."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pillow_nncodec.picture import TYPE_NUMBERS, Samples

Words = NDArray[np.uint64]
NO_WORDS: Words = np.empty(0, np.uint64)

# As `maps.BandMap` and `checking.Tolerance`.
_MAP = np.dtype(
    [
        (name, np.int64)
        for name in ["kind", "order", "shift", "offset", "origin", "step", "factor", "exponent", "precision"]
    ]
)
TOLERANCE = np.dtype([("integer", np.uint64), ("fraction", np.float64)])


class Part(NamedTuple):
    """Samples, with their mask and the patterns of its classes."""

    samples: Samples
    mask: NDArray[np.uint8] | None = None
    classes: Words = NO_WORDS

    @property
    def sample_type(self) -> int:
        return TYPE_NUMBERS[self.samples.dtype]

    def at(self, pixels: Any) -> "Part":
        """`pixels` indexes the rows and columns."""
        return Part(self.samples[pixels], None if self.mask is None else self.mask[pixels], self.classes)

    @property
    def is_present(self) -> NDArray[np.bool_]:
        return np.broadcast_to(True if self.mask is None else self.mask == 0, self.samples.shape)


@dataclass(frozen=True)
class Numbering:
    """A map for each band, and the table."""

    maps: NDArray[Any]
    entries: Words = field(default_factory=lambda: NO_WORDS)
    slots: NDArray[np.int32] | bytes = b""

    @classmethod
    def of(cls, bands: int, **fields: ArrayLike) -> "Numbering":
        return cls(np.zeros(bands, _MAP)).changed(**{"step": 1, **fields})

    def changed(self, **fields: ArrayLike) -> "Numbering":
        """Each value is one for all bands, or one for each, and is taken modulo 2**64."""
        maps = self.maps.copy()
        for name, value in fields.items():
            maps[name] = np.asarray(value, np.uint64 if isinstance(value, int) and value > 0 else None).astype(np.int64)
        return replace(self, maps=maps)


class Checks(NamedTuple):
    """What must hold of the decoded samples."""

    tolerances: NDArray[Any]  # by band
    substitutions: Words  # (markers, 2)

    @classmethod
    def exact(cls, bands: int) -> "Checks":
        return cls(np.zeros(bands, TOLERANCE), NO_WORDS.reshape(0, 2))


def patterns_of(values: NDArray[Any]) -> Words:
    return values.view(f"u{values.itemsize}").astype(np.uint64)


def values_of(patterns: Words, dtype: np.dtype[Any]) -> NDArray[Any]:
    return patterns.astype(f"u{dtype.itemsize}").view(dtype)


def aligned(samples: Samples) -> Samples:
    return samples if samples.flags.aligned else samples.copy()
