"""Steering for spec/cpn.md: streams that give chosen entries, and chosen indices."""

from collections.abc import Callable, Sequence

from conformance.generator.streams import Decision, Steered

Drawing = Callable[[int, int], int]  # from column and row to an index, modulo the size of the table


def golomb(value: int, most: int) -> list[int]:
    """The outcomes that make read_golomb return `value`."""
    length = value.bit_length()
    outcomes = [1] * length + [0] * (length < most.bit_length())
    return outcomes + [
        value >> shift & 1 for shift in range(length - 2, -1, -1) if (value >> shift | 1) << shift <= most
    ]


def listing(entries: Sequence[Sequence[int]]) -> Steered:
    """Entries with these values. A change of half the range takes either sign."""

    def choose(decision: Decision) -> list[int]:
        half = decision.variable("most")
        value = entries[len(decision.variable("entries"))][decision.variable("band")]
        change = (value - decision.variable("expected") + half) % (2 * half) - half
        sign = decision.random.getrandbits(1) if change == -half else int(change < 0)
        return golomb(abs(change), half) + [sign] * (change != 0)

    return Steered(choose)


def drawn(drawing: Drawing, *, whim: int = 0) -> Steered:
    """A tile with these indices. One time in `whim`, a decision goes its own way instead."""

    def choose(decision: Decision) -> int | list[int]:
        tile = decision.variable("tile")
        y = (tile.at - tile.back) // tile.stride - 4

        def wanted(x: int) -> int:
            index: int = drawing(x, y) % len(tile.table.entries)
            return index

        if decision.inside("read_run_length"):
            span = decision.variable("span")
            length = next((x for x in range(span) if wanted(tile.x + x) != tile.plane[-1]), span)
            if decision.inside("read_golomb"):
                return golomb(min(length, span - 1), span - 1)
            return int(length == (span if decision.variable("step") == 252 else decision.variable("predicted")))
        if whim and not decision.random.randrange(whim):
            return decision.random.getrandbits(1)
        if decision.inside("read_repeat"):
            start = tile.at - (tile.back if decision.variable("kind") == 2 else tile.stride)
            return int(all(tile.plane[start + x] == wanted(x) for x in range(tile.width)))
        if decision.inside("read_fork"):
            return int(wanted(tile.x) >= decision.variable("right").start)
        if decision.inside("read_tone"):
            return wanted(tile.x)
        index = decision.variable("index") if decision.inside("read_flag") else decision.variable("match").index
        return int(wanted(tile.x) == index)

    return Steered(choose)
