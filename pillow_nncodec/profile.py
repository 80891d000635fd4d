"""What the codec asks of a profile: an `Encoder` in `<format>.<profile>.encoder`, and a `Decoder` likewise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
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


class Encoder(Protocol):
    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        """`previous` is the decoded frame before this one, if it has the same size and layout.

        Raises ValueError for a picture that the profile cannot hold.
        """

    def encode(self) -> Coded:
        """As `quality` and the profile's own options ask."""


class TunableEncoder(Encoder, Protocol):
    """A main profile's encoder, which the fidelity promises steer."""

    def encode_near(self, mean_squared_error: float) -> Coded:
        """Aim at this error per sample. Size falls smoothly as it rises; later calls reuse the first's analysis.

        The tiles are ones that the error-bound layer can share.
        """


class TableEncoder(TunableEncoder, Protocol):
    """An encoder that is exact by itself when the picture has few enough colours."""

    def holds_exactly(self) -> bool:
        """Whether `encode` is exact once `max_error` is set."""


class Decoder(Protocol):
    tile_kinds: Sequence[Kind]
    palette: NDArray[np.uint8] | None  # as in Picture

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        """`model` holds the head's critical sections, unchecked; `offset` is where the head starts."""

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        """Fill `out` from sections of `tile_kinds`. Both arrays are C-contiguous and the tile's size. Thread-safe."""
