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
    range_and_means: Sequence[int]  # the lowest, the highest, then each band's mean
    steps: Sequence[int]
    weights: Sequence[int] = EVEN_WEIGHTS  # each component has those of the one before, moved along by one subband
    drops: Sequence[int] = ()

    def section(self) -> Section:
        values = [len(self.vectors)]
        for series in (self.shifts, self.drops or [0] * len(self.vectors), self.range_and_means):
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
    index_symbols: Sequence[int] = (0, 0, 0, 1, 1, 1, 2, 3, 5)
    ccp_modes: Sequence[int] = (0, 1, 2, 3)
    factor_symbols: Sequence[int] = (0, 0, 1, 4, 8, 9, 10)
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
        if slot >= hpca.INDEX_SLOTS:
            return random.choice(self.index_symbols)
        if slot >= hpca.CLASS_SLOTS:
            return random.choice(self.classes) % decision.outcomes
        if slot >= hpca.COUNT_SLOTS:
            return min(random.choice(self.count_symbols), decision.outcomes - 1)
        if slot >= hpca.CCP_MODE_SLOTS:
            return random.choice(self.factor_symbols if slot >= hpca.CCP_FACTOR_SLOTS else self.ccp_modes)
        split, log = random.choice(self.splits), decision.variable("log")
        return QUARTERS if log > self.largest_log else split % QUARTERS if log <= self.smallest_log else split


@dataclass(frozen=True)
class Framed:
    """Steers planes of 128x128 whose last superblock is one block, with a border of chosen gradients (H24).

    Each plane has the gradients along and across the top, then those of the left side. Both change sign every second
    square, so that their product keeps its own. 8x8 blocks of the plain DCT class draw the border.
    """

    gradients: Sequence[tuple[tuple[int, int], tuple[int, int]]]

    def __call__(self, decision: Decision) -> int | list[int]:
        if decision.inside("read_offsets") or decision.inside("read_factors"):
            return 0
        is_split = not decision.inside("read_block")
        block = decision.variable("node" if is_split else "block")
        if block.x == block.y == 64:
            return Style(splits=[WHOLE], count_symbols=[12])(decision)
        is_above, is_beside = block.x >= 64 == block.y + block.height, block.y >= 64 == block.x + block.width
        if is_split:
            return QUARTERS if (is_above or is_beside) and block.width > 8 else WHOLE
        if not decision.inside("read_levels"):
            return decision.outcomes - 1 if (is_above or is_beside) and decision.inside("read_count") else 0
        if decision.kind == "raw":
            return sum((self._level(decision, at) < 0) << bit for bit, at in enumerate(decision.variable("group")))
        size = abs(self._level(decision, decision.variable("position")))
        return min((size + (decision.variable("state") & 1)) >> 1, 7)

    def _level(self, decision: Decision, position: int) -> int:
        """Of a block that is 0 but for its last two rows, or its last two columns."""
        plane, is_beside = decision.variable("plane"), decision.variable("block").y >= 64
        along, across = self.gradients[len(plane.earlier)][is_beside]
        near, far = ([-4 * along, 4 * sign * across, 4 * along, -4 * sign * across] * 2 for sign in (1, -1))
        lengthwise, crosswise = hpca.SHAPES[2].scan[position][:: 1 if is_beside else -1]
        wave, (*_, at_far, at_near) = hpca.cosines(3, lengthwise), hpca.cosines(3, crosswise)[:8]
        coefficient = (hpca.dot(near, wave) * at_near + hpca.dot(far, wave) * at_far) >> 22
        return (32 * coefficient + plane.step) // (2 * plane.step)
