"""What the codec asks of a profile's `Encoder`, in `<format>.<profile>.encoder`. Its `Decoder` is a `core` layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from pillow_nncodec.container.sections import Section
from pillow_nncodec.limits import MAX_BANDS
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Grid, Picture, Samples
from pillow_nncodec.survey import Content


@dataclass(frozen=True)
class Coded:
    """One frame as a profile coded it."""

    grid: Grid
    model: Sequence[Section]  # what every tile needs
    tiles: Sequence[Sequence[Section]]
    exact: bool = False
    uses_previous: bool = False
    squared_error: float | None = None  # of the decoded samples, plainly summed, if the encoder knows it exactly
    table_entries: int = 0


def psnr_at(quality: float) -> float:
    """What `quality` asks of a coding that has no measure of its own."""
    return 25 + 0.28 * quality


class Response(NamedTuple):
    """How the error of `encode_near` follows the one that it is asked for, as measured."""

    lead: float = 1  # ask for this many times the wanted error
    slope: float = 1  # the error goes as this power of the one asked for


class Traits(NamedTuple):
    """What a main profile's lossy layer can do."""

    suits: frozenset[Content]  # on other pictures, it is no base for corrections
    responses: Mapping[Content, Response]
    # On photographs, where it stops being smaller than the error-bound layer alone, as measured:
    finest_error: float  # mean squared
    densest: float  # bits per sample
    max_bands: int = MAX_BANDS
    can_be_exact: bool = True  # otherwise `encode_exactly` never gives anything
    leaves_alpha: bool = False  # it codes only colour: alpha is opaque unless the error-bound layer holds it
    uses_previous: bool = False  # it can make use of the frame before
    ringing: int = 0  # how many pixels from an edge its errors reach


class PaperEncoder(Protocol):
    def __init__(self, picture: Picture, options: Options) -> None:
        """Raises ValueError for a picture that the profile cannot hold."""

    def encode(self) -> Coded:
        """As `quality` and the profile's own options ask."""


class MainEncoder(Protocol):
    """The codings that a main profile offers for one picture. The promises choose among them."""

    traits: ClassVar[Traits]

    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        """`previous` is the decoded frame before this one, if it has the same size and layout. No work is done yet."""

    def encode_exactly(self, most_entries: int | None = None) -> Coded | None:
        """With every sample as it is, or None if the profile cannot do that, or needs a larger table for it."""

    def encode(self) -> Coded:
        """As `quality` and `colors` ask."""

    def encode_near(self, mean_squared_error: float) -> Coded:
        """Aim at this error per sample. Size falls smoothly as it rises; later calls reuse the first's analysis.

        The tiles are ones that the error-bound layer can share.
        """

    def encode_refined(self, mean_squared_error: float, share: float) -> Coded:
        """Aim at this share of the error, but leave as they are for all of it any choices that make the size jump."""

    def encode_coarse(self, largest_error: float, rung: int) -> Coded:
        """The smallest coding at rung 0, and slightly larger ones above it. `largest_error` is a sample's, squared."""
