"""The two sections of spec/hpca.md, from the values that they should decode to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from conformance.generator.files import Section
from conformance.generator.streams import Decision, pack_integers, signed
from conformance.reference import hpca

WHOLE, ROWS, COLUMNS, QUARTERS = range(4)
EVEN_WEIGHTS = (16,) * 12


def differences(series: Sequence[int]) -> list[int]:
    return [value - before for before, value in pairwise([0, *series])]


@dataclass(frozen=True)
class Model:
    vectors: Sequence[Sequence[int]]
    shifts: Sequence[int]
    levels: Sequence[int]  # the lowest, the highest, and the means
    steps: Sequence[int]
    weights: Sequence[int] = EVEN_WEIGHTS  # each component has those of the one before, moved along by one band
    drops: Sequence[int] = ()

    def section(self) -> Section:
        values = [len(self.vectors)]
        for series in (self.shifts, self.drops or [0] * len(self.vectors), self.levels):
            values += differences(series)
        rows = [[step, *self.weights[n % 12 :], *self.weights[: n % 12]] for n, step in enumerate(self.steps)]
        for before, row in pairwise([[0, *EVEN_WEIGHTS], *rows]):
            values += [new - old for old, new in zip(before, row, strict=True)]
        return "H", pack_integers(values + [value for vector in self.vectors for value in differences(vector)])


@dataclass(frozen=True)
class Style:
    """Steers a stream of blocks. Each decision is drawn from the values listed for its kind."""

    splits: Sequence[int] = (WHOLE, ROWS, COLUMNS, QUARTERS, QUARTERS, QUARTERS)
    smallest_log: int = 2  # no node is cut into quarters that are smaller
    largest_log: int = 6  # every node above this is cut into quarters
    count_symbols: Sequence[int] = (0, 1, 2, 3, 5, 7, 9, 10, 12)  # beyond the last means the last
    rank_symbols: Sequence[int] = (0, 0, 0, 1, 1, 1, 2, 3, 5)
    gain_modes: Sequence[int] = (0, 1, 2, 3)
    gain_symbols: Sequence[int] = (0, 0, 1, 4, 8, 9, 10)
    offset_modes: Sequence[int] = (0,)  # not drawn: the planes take them in turn
    offset_changes: Sequence[int] = (0, 0, 1, -1, 2, -3)
    classes: Sequence[int] = range(64)  # modulo the number that there are
    raw_ones: bool = False  # every other raw value is its highest

    def __call__(self, decision: Decision) -> int | list[int]:
        random = decision.random
        if decision.kind == "bit":
            return signed(random.choice(self.offset_changes))
        if decision.kind == "raw":
            if decision.inside("read_offsets"):
                return self.offset_modes[len(decision.variable("plane").earlier) % len(self.offset_modes)]
            return decision.outcomes - 1 if self.raw_ones else random.randrange(decision.outcomes)
        slot = decision.variable("slot")
        if slot >= hpca.RANK_SLOTS:
            return random.choice(self.rank_symbols)
        if slot >= hpca.CLASS_SLOTS:
            return random.choice(self.classes) % decision.outcomes
        if slot >= hpca.COUNT_SLOTS:
            return min(random.choice(self.count_symbols), decision.outcomes - 1)
        if slot >= hpca.GAIN_MODE_SLOTS:
            return random.choice(self.gain_symbols if slot >= hpca.GAIN_SLOTS else self.gain_modes)
        split, log = random.choice(self.splits), decision.variable("log")
        return QUARTERS if log > self.largest_log else split % QUARTERS if log <= self.smallest_log else split
