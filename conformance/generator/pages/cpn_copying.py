"""Vectors for spec/cpn-copying.md."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from conformance.generator.cpn_steering import Drawing, golomb
from conformance.generator.files import Frame, build
from conformance.generator.pages.cpn import PAGE, RGB, blend, discs, following, frame, scattered, table, text, waves
from conformance.generator.streams import Decision, Steered, likely, uniform
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

COPYING = 5
REMEMBERED = 16384


class Copy(NamedTuple):
    back: int = 0
    source: tuple[int, int] = (0, 0)  # rows up, and column
    reach: tuple[int, int, int] | None = None  # None for that of the copy `back`


def drawn(drawing: Drawing, copy_at: Callable[[Any], Copy | None] = lambda tile: None) -> Steered:
    """A tile with these indices, where no copy covers it. `copy_at` gives the copy that starts at a tile's pixel."""

    def choose(decision: Decision) -> int | list[int]:
        tile = decision.variable("tile")
        copy = copy_at(tile)

        def wanted(x: int) -> int:
            index: int = drawing(x, tile.y) % len(tile.table.entries)
            return index

        if decision.inside("read_flat_run"):
            span, west = decision.variable("span"), tile.plane[-1]
            length = next((x for x in range(span) if wanted(tile.x + x) != west), span)
            return [1] if length == span else [0, *golomb(length, span - 1)]
        if decision.inside("read_fork"):
            return int(wanted(tile.x) >= decision.variable("right").start)
        if decision.inside("read_stranger"):
            return [1, *fields(copy, tile)] if copy else 0
        if decision.inside("read_pixel"):
            return int(not copy and wanted(tile.x) == decision.variable("index"))
        return int(all(tile.plane[x - tile.stride] == wanted(x) for x in range(tile.width)))

    return Steered(choose)


def fields(copy: Copy, tile: Any) -> list[int]:
    """The outcomes that make read_copy read this."""
    rise, column = copy.source
    outcomes = golomb(copy.back, min(len(tile.copies), REMEMBERED))
    outcomes += [int(copy.reach is None)] if copy.back else [*golomb(rise, tile.y), column]
    return outcomes + [outcome for part in copy.reach or () for outcome in golomb(part, 255)]


def placed(copies: Mapping[tuple[int, int], Copy]) -> Callable[[Any], Copy | None]:
    """By column and row."""
    return lambda tile: copies.get((tile.x, tile.y))


def rough(x: int, y: int) -> int:
    """No run starts in it, so any pixel can be an anchor."""
    return 3 * x + 7 * y + x * y // 5 + 1


def crowded(tile: Any) -> Copy | None:
    """Three copies, then one at each pixel, and the longest ways back as their number passes REMEMBERED."""
    count = len(tile.copies)
    if count < 3:
        return Copy(source=(0, count), reach=(0, int(count == 1), 0)) if tile.x > 4 else None
    if count < REMEMBERED - 1:
        return Copy(back=1)
    backs = dict(enumerate([REMEMBERED - 1, REMEMBERED, REMEMBERED, REMEMBERED - 1, REMEMBERED], REMEMBERED - 1))
    return Copy(back=backs[count]) if count in backs else None


def valid_vectors() -> Iterator[Vector]:
    def file(width: int, height: int, entries: int, stream: Steered | bytes) -> bytes:
        return build(PAGE, frame(width, height, blend(entries), COPYING, stream))

    yield valid("text", "Repeated letters", "NC10 NC9 NC2 NC3", file(90, 40, 140, drawn(text(140))))
    yield valid("waves", "Gradients", "NC8 NC7 NC11 NC1", file(47, 30, 300, drawn(waves)))
    yield valid("discs", "Large flat shapes", "NC5 NC6", file(300, 40, 5, drawn(discs)))
    yield valid("likely", "What the contexts expect", "NC1 NC9", file(60, 40, 40, Steered(likely)))
    data = file(24, 16, 5, drawn(lambda x, y: (7 * x * x + y**3 + x * y) % 11))  # found by a search
    yield valid("chosen-twice", "Both hashed contexts of a flag pick one weight", "NC9 N12", data)
    for seed, size in enumerate([(300, 9), (5, 200), (1, 90), (1, 1)]):
        data = file(*size, 4, Steered(uniform, seed=seed))
        yield valid(f"uniform-{seed}", f"All outcomes equally often, in {size[0]} by {size[1]}", "NC12 NC14 NC4", data)
    for name, data in (("empty", b""), ("ones", b"\xff" * 2000)):
        yield valid(f"stream-{name}", f"A stream that is {name}", "NC1", file(16, 12, 50, data))
    one = frame(20, 14, scattered(40, 4, 16), COPYING, drawn(waves), container.RGB_ALPHA)
    yield valid("far-levels", "The largest steps", "NC8", build(PAGE, replace(one, sample_type=1)))

    copies = {
        (0, 0): Copy(reach=(0, 2, 0)),  # from the margin
        (9, 0): Copy(source=(0, 30), reach=(20, 1, 1)),  # from a later column
        (40, 1): Copy(source=(0, 25), reach=(3, 40, 2)),  # from 15 back, in the same box
        (40, 5): Copy(source=(0, 24), reach=(0, 255, 0)),  # from 16 back, and past the row's end
        (20, 7): Copy(source=(6, 0), reach=(5, 6, 8)),  # its source lies partly in the margins
        (30, 8): Copy(source=(8, 89), reach=(12, 4, 3)),  # it ends before the copy that it overlaps
        (35, 9): Copy(back=2, reach=(14, 2, 6)),  # with it
        (38, 10): Copy(back=3, reach=(19, 9, 9)),  # and after it
        (70, 11): Copy(back=4),
        (4, 12): Copy(back=9, reach=(255, 0, 255)),
    }
    stream = drawn(lambda x, y: rough(x, y - (y == 14)), placed(copies))
    yield valid(
        "copies", "Copies that overlap, and that meet each edge", "NC14 NC15 NC13 NC12", file(90, 24, 97, stream)
    )
    stream = drawn(rough, placed({(260, 1): Copy(source=(1, 257), reach=(255, 255, 1))}))
    yield valid("longest", "The longest reach to each side", "NC13 NC14", file(518, 3, 7, stream))
    stream = drawn(rough, placed({(2, 2): Copy(source=(2, 1), reach=(1, 0, 255))}))
    yield valid("deepest", "The longest reach down", "NC13 NC14", file(4, 259, 7, stream))
    stream = drawn(lambda x, y: int(x == 32766 - y), placed({(32767, 0): Copy(source=(0, 32766), reach=(9, 9, 9))}))
    yield valid("widest", "The widest tile", "N2 NC6 NC14", file(32768, 2, 3, stream))
    data = file(32, 520, 97, drawn(rough, crowded))
    yield valid("most-copies", "The furthest way back, before and after there are more copies than that", "NC12", data)
    tiles = [[("I", Steered(uniform, seed=tile))] for tile in range(6)]
    one = Frame(50, 25, RGB, [table(blend(30), COPYING)], tiles, tile_size=(20, 16))
    yield valid("tiles", "Each tile starts afresh", "NC1", build(PAGE, one))


def vectors() -> Iterator[Vector]:
    yield from valid_vectors()
    good = frame(4, 3, blend(3), COPYING, b"")
    yield invalid("too-wide", "A tile of 32,769 columns", "N2", build(PAGE, replace(good, width=32769)))
    yield invalid(
        "uses-previous", "Copies in a frame that uses the one before", "N5", build(PAGE, good, following(good))
    )
