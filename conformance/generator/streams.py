"""Range-coded streams, written by running the reference decoder and making its decisions for it.

No model needs an encoder of its own this way, and any legal stream can be written, however unlikely.
"""

import inspect
import traceback
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from random import Random
from types import FrameType
from typing import Any
from unittest.mock import patch

from conformance.reference import entropy


class Decision:
    """A question that the reference decoder is asking of its stream."""

    def __init__(self, outcomes: int, random: Random, asker: FrameType) -> None:
        self.outcomes = outcomes
        self.random = random
        self.kind = asker.f_code.co_name  # the method of RangeDecoder: "bit", "raw" and so on
        self._asker = asker

    def inside(self, function: str) -> bool:
        """Whether a function of this name, plain or with its class, is among the callers."""
        return any(function in (frame.f_code.co_name, frame.f_code.co_qualname) for frame in self._callers())

    def variable(self, name: str) -> Any:
        """The value of this local variable in the nearest caller that has one."""
        return next(frame.f_locals[name] for frame in self._callers() if name in frame.f_locals)

    def _callers(self) -> Iterable[FrameType]:
        return (frame for frame, _ in traceback.walk_stack(self._asker))


Choose = Callable[[Decision], int | Sequence[int] | None]


def likely(decision: Decision) -> None:
    """Draw each outcome with the chance that the model gives it."""


def uniform(decision: Decision) -> int:
    """Draw every outcome equally often, which reaches what the model thinks rare."""
    return decision.random.randrange(decision.outcomes)


class Steered:
    """A stream still to be written.

    The outcomes in `script` come first. After them `choose` answers each decision: with an outcome, with a list of
    outcomes for this decision and the next ones, or with None to draw as the model expects.
    """

    def __init__(self, choose: Choose = likely, *, seed: object = 0, script: Iterable[int] = ()) -> None:
        self._choose = choose
        self._random = Random(str(seed))
        self._queue = deque(script)
        self._low, self._width, self._length = 0, (1 << 64) - 1, 8
        self.written = False
        self.stream = b"steered %16x" % id(self)  # a stand-in by which to know it, until it is written

    def select(self, starts: Sequence[int], asker: FrameType) -> tuple[int, int]:
        """The encoder's side of RangeDecoder.select. Returns the part and the new width."""
        decision = Decision(len(starts), self._random, asker)
        if not self._queue and (answer := self._choose(decision)) is not None:
            self._queue.extend([answer] if isinstance(answer, int) else answer)
        if self._queue:
            part = self._queue.popleft()
            assert 0 <= part < len(starts), f"{part} is no outcome of this {decision.kind}"
            part = 1 - part if decision.kind == "bit" else part
        else:
            part = bisect_right(starts, self._random.randrange(self._width)) - 1
        self._low += starts[part]
        self._width = (starts[part + 1] if part + 1 < len(starts) else self._width) - starts[part]
        if self._width < 1 << 32:
            self._low, self._width, self._length = self._low << 32, self._width << 32, self._length + 4
        return part, self._width

    def ends(self) -> tuple[bytes, bytes]:
        """The lowest and the highest stream that give the same decisions."""
        return self._low.to_bytes(self._length, "big"), (self._low + self._width - 1).to_bytes(self._length, "big")

    def finish(self) -> None:
        self.written = True
        inside = (self._low + (1 << 32) - 1) >> 32 << 32
        self.stream = inside.to_bytes(self._length, "big").rstrip(b"\0")


def write_streams(steered: Sequence[Steered], decode: Callable[[], object]) -> None:
    """Run `decode`, which reads each one's `stream` with a RangeDecoder. Afterwards `stream` holds the real bytes."""
    by_stand_in = {one.stream: one for one in steered}
    read = entropy.RangeDecoder.select

    def select(decoder: Any, starts: Sequence[int]) -> Any:
        if decoder.stream not in by_stand_in:
            return read(decoder, starts)
        here = inspect.currentframe()
        assert here
        assert here.f_back
        part, decoder.width = by_stand_in[decoder.stream].select(starts, here.f_back)
        return part

    with patch.object(entropy.RangeDecoder, "select", select):
        decode()
    for one in steered:
        one.finish()


def number(value: int) -> list[int]:
    """The outcomes that make NumberModel.read return `value`."""
    length = value.bit_length()
    outcomes = [1] * length + [0] * (length < 30)
    if length >= 2:
        rest = length - 2
        outcomes.append(value >> rest & 1)
        while rest:
            count = min(rest, 16)
            rest -= count
            outcomes.append(value >> rest & (1 << count) - 1)
    return outcomes


def signed(value: int) -> list[int]:
    """The outcomes that make NumberModel.read_signed return `value`."""
    return number(abs(value)) + [int(value < 0)] * (value != 0)


def pack_integers(values: Sequence[int]) -> bytes:
    steered = Steered(script=[outcome for value in values for outcome in signed(value)])
    write_streams([steered], lambda: entropy.unpack_integers(steered.stream, len(values)))
    return steered.stream
