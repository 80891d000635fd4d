"""The sections of spec/hpca.md, from the values that they should decode to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from conformance.generator.files import Section, uvar
from conformance.generator.streams import Decision, pack_integers, signed
from conformance.reference import hpca

WHOLE, ROWS, COLUMNS, QUARTERS = range(4)
EVEN_WEIGHTS = (16,) * 12


def differences(series: Sequence[int]) -> list[int]:
    return [value - before for before, value in pairwise([0, *series])]


def eigenvectors(vectors: Sequence[Sequence[int]], shifts: Sequence[int], drops: Sequence[int] = ()) -> Section:
    series = [shifts, drops or [0] * len(vectors), *vectors]
    return "V", uvar(len(vectors)) + pack_integers([value for one in series for value in differences(one)])


def means(lowest: int, highest: int, values: Sequence[int]) -> Section:
    return "M", pack_integers(differences([lowest, highest, *values]))


def steps(sizes: Sequence[int], weights: Sequence[int] = EVEN_WEIGHTS) -> Section:
    """Each component has the weights of the one before, moved along by one band."""
    rows = [[0, *EVEN_WEIGHTS], *([size, *weights[n % 12 :], *weights[: n % 12]] for n, size in enumerate(sizes))]
    return "H", pack_integers(
        [new - old for before, row in pairwise(rows) for old, new in zip(before, row, strict=True)]
    )


def filters(components: int, changes: Sequence[int]) -> Section:
    """The Wiener filter, with each change drawn from these; or off, if there are none."""
    random, values = Random(f"filters {changes}"), []
    for _ in range(components):
        values += [
            random.choice((1, -1, 7)) * bool(changes),
            *(random.choice(changes or (0, 0, 0, 3)) for _ in range(64)),
        ]
    return "W", pack_integers(values)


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
