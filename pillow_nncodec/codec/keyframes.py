"""When a frame must stand alone, so that seeking need not start from far back."""

from typing import NamedTuple

from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.sections import Kind

# Decoding times in nanoseconds, as measured. Only their ratios matter.
_OPENING = 80_000
_PASSING = 5_000  # each frame before the one that is sought
_PART = 40_000  # a frame's own tiles, a region's or a sheet's
_PIXEL, _CONTEXT_PIXEL, _SHOWN_PIXEL = 1.5, 4, 1  # coded; also looked up in the frame before; handed to Pillow
_MOVED_PIXEL = 0.2
_BYTES: dict[int, int] = {Kind.INDICES: 330, Kind.TABLE: 330, Kind.COEFFICIENTS: 80, Kind.RESIDUALS: 30}  # by section

_LONGEST = 16  # times the first frame. The promise is 30, and these estimates can be off by half
_SHORTEST = 5  # times the last key frame, where that or passing the frames alone takes most of the time


class Chain(NamedTuple):
    """The frames since the last that stands alone, and what they take to decode."""

    kmax: int | None
    number: int = -1
    length: int = 0
    time: float = 0
    key_time: float = 0
    first_time: float = 0
    sheet_share: float = 0  # of a frame: what is on the sheet that is still to be coded

    @property
    def is_full(self) -> bool:
        return bool(self.kmax) and self.length == self.kmax

    @property
    def is_slow(self) -> bool:
        longest = max(_LONGEST * self.first_time - _PASSING * self.number, _SHORTEST * self.key_time)
        return self.kmax is None and self.time + self.sheet_share * self.key_time > longest

    def followed_by(self, stack: Stack, sheet_share: float) -> "Chain":
        counts = {"number": self.number + 1, "length": self.length + 1}
        return self._replace(time=self.time + _time_of(stack), sheet_share=self.sheet_share + sheet_share, **counts)

    def with_sheet(self, sheet: Stack) -> "Chain":
        return self._replace(time=self.time + _time_of(sheet), sheet_share=0)

    def restarted_by(self, key: Stack) -> "Chain":
        time = _time_of(key) + _OPENING + _SHOWN_PIXEL * key.grid.width * key.grid.height
        return Chain(self.kmax, self.number + 1, 1, time, time, self.first_time or time)


def _time_of(stack: Stack) -> float:
    time = _MOVED_PIXEL * sum(move.target.area for move in stack.moves)
    for part in (stack, *(region.stack for region in stack.regions)):
        time += _PART + part.grid.width * part.grid.height * (_CONTEXT_PIXEL if part.uses_previous else _PIXEL)
        time += sum(
            _BYTES.get(kind, 0) * len(payload) for span in (part.model, *part.tiles) for kind, payload, _ in span
        )
    return time
