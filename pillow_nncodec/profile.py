"""What the codec asks of a profile: an `Encoder` in `<format>.<profile>.encoder`, and a `Decoder` likewise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.limits import MAX_BANDS
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Grid, Picture, Samples


@dataclass(frozen=True)
class Coded:
    """One frame as a profile coded it."""

    grid: Grid
    model: Sequence[Section]  # what every tile needs
    tiles: Sequence[Sequence[Section]]
    exact: bool = False
    uses_previous: bool = False
    squared_error: float | None = None  # of the decoded samples, plainly summed, if the encoder knows it exactly


class Traits(NamedTuple):
    """What a profile's encoder can do. The defaults are those of a paper profile."""

    max_bands: int = MAX_BANDS
    has_exact_mode: bool = False  # it suits graphics, and is exact by itself on those with few enough colours
    leaves_alpha: bool = False  # it codes only colour: alpha is opaque unless the error-bound layer holds it
    uses_previous: bool = False  # it can make use of the frame before
    # On photographs, where its lossy layer stops being smaller than the error-bound layer alone, as measured:
    finest_error: float = 0  # mean squared
    densest: float = 0  # bits per sample


class Encoder(Protocol):
    traits: ClassVar[Traits]

    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        """`previous` is the decoded frame before this one, if it has the same size and layout.

        Raises ValueError for a picture that the profile cannot hold.
        """

    def encode(self) -> Coded:
        """As `quality` and the profile's own options ask."""


class MainEncoder(Encoder, Protocol):
    """A main profile's encoder, which the fidelity promises steer."""

    def encode_near(self, mean_squared_error: float) -> Coded:
        """Aim at this error per sample. Size falls smoothly as it rises; later calls reuse the first's analysis.

        The tiles are ones that the error-bound layer can share.
        """

    def encode_coarse(self, largest_error: float, rung: int) -> Coded:
        """The smallest coding at rung 0, and slightly larger ones above it. `largest_error` is a sample's, squared."""

    def holds_exactly(self) -> bool:
        """Whether `encode` is exact when neither `quality` nor `colors` is given."""


class Decoder(Protocol):
    tile_kinds: Sequence[Kind]
    palette: NDArray[np.uint8] | None  # as in Picture
    can_pad: bool  # `decode_tile` can write RGB with a spare fourth byte, which is how Pillow holds it

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        """`model` holds the head's critical sections, unchecked; `offset` is where the head starts."""

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        """Fill `out` from sections of `tile_kinds`. Both arrays are C-contiguous and the tile's size. Thread-safe."""
