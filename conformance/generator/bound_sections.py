"""Sections of the error-bound layer from their parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from conformance.generator.files import Section, uvar
from conformance.generator.streams import Choose, Steered, likely, pack_integers, write_streams
from conformance.reference import bound

Tap = tuple[int, tuple[int, int]]  # bands back, and (dx, dy)


def groups(*listed: tuple[int, int, int]) -> Section:
    """Each group is a role, a number of bands and a bound."""
    return "B", bytes([len(listed)]) + b"".join(bytes([role]) + uvar(*rest) for role, *rest in listed)


@dataclass(frozen=True)
class Bands:
    """What an R section holds besides its method's data."""

    width: int
    height: int
    lows: Sequence[int]
    tops: Sequence[int]
    mapped: Sequence[int] = ()
    gaps: Sequence[int] = ()

    def section(self, method: int, body: bytes) -> Section:
        ranges = pack_integers([*self.lows, *self.tops, *(self.mapped or [0] * len(self.tops))])
        gaps = pack_integers(self.gaps)
        return "R", bytes([method]) + uvar(len(ranges)) + ranges + uvar(len(gaps)) + gaps + body

    def matched(self, choose: Choose = likely) -> Section:
        stream = Steered(choose, seed=self)
        write_streams([stream], lambda: bound.read_matched(stream.stream, self.width, self.height, self.tops))
        return self.section(bound.MATCHED, stream.stream)

    def predicted(
        self, filters: "Filters", choose: Choose = likely, max_error: int = 0, mask: Sequence[object] | None = None
    ) -> Section:
        streams = [Steered(choose, seed=(self, number)) for number in range(8)]
        start = filters.start(len(self.tops))

        def body() -> bytes:
            data = [one.stream for one in streams]
            return start + uvar(*map(len, data[:-1])) + b"".join(data)

        write_streams(
            streams,
            lambda: bound.read_predicted(body(), 0, self.width, self.height, self.tops, 2 * max_error + 1, mask),
        )
        return self.section(bound.PREDICTED if mask is None else bound.MASKED, body())


@dataclass(frozen=True)
class Filters:
    """The predicted method's settings. Every band has the same weights, for the taps that it has."""

    weights: dict[Tap, int] = field(default_factory=dict)
    bias: int = 0
    history: int = 0
    rate: int = 3
    finer_diagonals: int = 0

    def start(self, bands: int) -> bytes:
        numbers = []
        for band in range(bands):
            numbers += [*(self.weights.get(tap, 0) for tap in bound.taps_of(band, self.history)), self.bias]
        packed = pack_integers(numbers)
        return bytes([self.history, self.rate]) + uvar(self.finer_diagonals, len(packed)) + packed
