"""Vectors for spec/regions.md."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from conformance.generator.bound_sections import Bands, groups
from conformance.generator.files import Frame, Section, build, frame_parts, section, uvar
from conformance.generator.plain import PAGE, flat, noise
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

file = partial(build, PAGE)
UNIFORM, INHERITING = 4, 2 | 8  # settings of a CPN table, the second with the method MATCHING
WHOLE = noise(9, 7, (4, 4))


def placed(left: int, top: int, frame: Frame, flags: int = 0) -> Frame:
    return replace(frame, place=(left, top, 9, 7), flags=flags)


DOT = placed(8, 6, flat(1, 1))
SMALL = placed(2, 1, noise(3, 2))


def moves(*numbers: tuple[int, ...]) -> Section:
    return "Y", uvar(len(numbers), *(number for move in numbers for number in move))


def nested(*frames: Frame) -> bytes:
    return b"".join(section("F", fields) + rest for fields, rest in map(frame_parts, frames))


def regions(*frames: Frame) -> Section:
    return "G", nested(*frames)


def holding(frame: Frame, *sections: Section) -> Frame:
    return replace(frame, head=[*sections, *frame.head])


def constant(width: int, height: int, values: list[int], colour: int, sample_type: int) -> Frame:
    tile = [Bands(width, height, values, [0] * len(values)).section(0, b"")]
    return Frame(width, height, colour, [groups((1, len(values), 0))], [tile], sample_type)


def moving() -> Iterator[Vector]:
    steps = [(across, down) for across in (0, 1, 2) for down in (0, 1, 2)]
    for name, before, dot in (("grey", WHOLE, DOT), ("rgb", noise(9, 7, bands=3), placed(0, 0, noise(1, 1, bands=3)))):
        frames = [frame for step in steps for frame in (before, holding(dot, moves((1, 1, 7, 5, *step))))]
        yield valid(
            f"overlap-{name}", "A rectangle moves by a pixel in each direction, or by none", "G6", file(*frames)
        )
    chain = moves((0, 0, 9, 4, 0, 3), (5, 4, 4, 3, 0, 0), (0, 6, 1, 1, 8, 4))
    yield valid("in-order", "Each move copies what the one before left", "G6 G5", file(WHOLE, holding(DOT, chain)))
    yield valid("moves-then-tiles", "The patch covers a source", "G2", file(WHOLE, holding(SMALL, chain)))
    data = file(WHOLE, holding(replace(flat(9, 7), flags=container.USES_PREVIOUS), chain))
    yield valid("moves-without-patch", "USES_PREVIOUS alone allows moves", "G4", data)
    many = [(number % 9, number % 7, 1, 1, number // 7 % 9, number // 9 % 7) for number in range(1025)]
    yield valid("most-moves", "1,024 moves", "G3", file(WHOLE, holding(DOT, moves(*many[1:]))))
    one = (0, 0, 2, 2, 1, 1)
    for name, purpose, faulty in [
        ("too-many-moves", "1,025 moves", moves(*many)),
        ("no-moves", "A count of 0", moves()),
        ("move-short", "A move lacks a number", moves(one[:5])),
        ("move-long", "A number follows the last move", moves((*one, 0))),
    ]:
        yield invalid(name, purpose, "G3", file(WHOLE, holding(DOT, faulty)))
    yield invalid("moves-in-first", "Moves in the first frame", "G4", file(holding(WHOLE, moves(one))))
    yield invalid("moves-alone", "Moves in a frame that stands alone", "G4", file(WHOLE, holding(WHOLE, moves(one))))
    for name, move in {
        "no-width": (0, 0, 0, 2, 1, 1),
        "no-height": (0, 0, 2, 0, 1, 1),
        "target-right": (8, 0, 2, 2, 1, 1),
        "target-below": (0, 6, 2, 2, 1, 1),
        "source-right": (0, 0, 2, 2, 8, 1),
        "source-below": (0, 0, 2, 2, 1, 6),
        "wraps": (0, 0, 2, 2, 1 << 32, 1),
    }.items():
        data = file(WHOLE, holding(DOT, moves(one, move)))
        yield invalid(f"move-{name}", "A rectangle that is empty, or not inside the frame", "G5", data)


def placing() -> Iterator[Vector]:
    overlapping = regions(SMALL, placed(4, 2, noise(5, 5, (2, 3)), container.EXACT), placed(0, 0, noise(3, 2)))
    yield valid("still", "Overlapping regions, one of them tiled", "G11 G8 G2", file(holding(WHOLE, overlapping)))
    scroll = moves((0, 0, 9, 5, 0, 2))
    both = holding(placed(0, 5, noise(9, 2)), ("z", b""), scroll, ("K", b"\0\7"), regions(SMALL, DOT))
    yield valid("all-three", "Moves, a patch and regions, twice over", "G1 G2", file(WHOLE, both, both))
    yield valid("resized", "In a page of its own size", "G8", file(flat(2, 2), holding(WHOLE, regions(DOT))))
    deep = [constant(*size, [size[0], -300, 7, size[1]], container.RGB_ALPHA, 2) for size in ((9, 7), (4, 3), (1, 1))]
    shifted = holding(placed(0, 0, deep[2]), moves((3, 3, 6, 4, 0, 0)))
    data = file(holding(deep[0], regions(placed(1, 1, deep[1]))), shifted)
    yield valid("deep", "Signed samples with alpha, in the error-bound layer", "G8 G6", data)
    noted = holding(SMALL, ("z", b"later"), ("l", b""), ("p", b""), ("p", b""))
    yield valid("skippable", "Faulty metadata means nothing in a region", "G10", file(holding(WHOLE, regions(noted))))
    dots = [placed(number % 9, number % 7, flat(1, 1)) for number in range(0, 7 * 1025, 7)]
    yield valid("most-regions", "1,024 regions", "G7", file(holding(WHOLE, regions(*dots[1:]))))
    whole = nested(SMALL)
    for name, purpose, rule, payload in [
        ("too-many-regions", "1,025 regions", "G7", nested(*dots)),
        ("no-regions", "An empty payload", "G7", b""),
        ("cut-length", "The payload ends inside a region's first length", "G7", whole + b"F\x80"),
        ("cut-frame-section", "The payload ends inside a frame section", "G7", whole[:9]),
        ("cut-tile", "A region's last checksum is a byte short", "G7", whole[:-1]),
        ("region-kind", "A region starts with another section", "C11 G8", section("z", b"") + whole),
        ("region-checksum", "A region's own checksum is wrong", "C7 G8", whole[:-1] + bytes([whole[-1] ^ 1])),
        ("region-layout", "An RGB region in a grey frame", "C21 G8", nested(placed(0, 0, noise(3, 2, bands=3)))),
        ("region-outside", "A region reaches past the frame", "C29 G8", nested(placed(7, 0, SMALL))),
        ("region-whole", "A region without PATCH", "G9", nested(WHOLE)),
        ("region-timed", "A region with a duration", "G9", nested(replace(SMALL, duration=0))),
        ("key-in-region", "A colour key in a region", "C10 G10", nested(holding(SMALL, ("K", b"\0\7")))),
        ("moves-in-region", "Moves in a region", "C10 G10", nested(holding(SMALL, scroll))),
        ("region-in-region", "A region in a region", "C10 G10", nested(holding(SMALL, regions(DOT)))),
    ]:
        yield invalid(name, purpose, rule, file(holding(WHOLE, ("G", payload))))
    for name in ("MORE", "SAME_METADATA", "RESIZED", "USES_PREVIOUS"):
        data = file(holding(WHOLE, regions(replace(SMALL, flags=getattr(container, name)))))
        yield invalid(f"region-{name.lower().replace('_', '-')}", f"{name} on a region of a still", "G9", data)
    for name, purpose, frame in [
        ("swapped", "Regions before moves", holding(DOT, regions(SMALL), scroll)),
        ("moves-twice", "Two sections of moves", holding(DOT, scroll, scroll)),
        ("regions-last", "Regions after the profile's model", replace(DOT, head=[*DOT.head, regions(SMALL)])),
    ]:
        yield invalid(name, purpose, "C10 G1", file(WHOLE, frame))


def sheets() -> Iterator[Vector]:
    def sheet(first: Frame, *others: Frame) -> Section:
        return "S", nested(replace(first, flags=first.flags | container.RESIZED), *others)

    wide, tall = noise(12, 3, (5, 2)), noise(2, 126)
    corners = moves((0, 0, 4, 2, 8, 8), (5, 4, 3, 3, 0, 7), (1, 1, 5, 5, 0, 0))
    data = file(WHOLE, holding(SMALL, sheet(wide), corners, regions(DOT)))
    yield valid("sheet", "Moves from two corners of a sheet that is wider than its frame", "G15 G14 G2 G1", data)
    later = (
        holding(DOT, sheet(wide)),
        SMALL,
        holding(DOT, corners),
        holding(DOT, sheet(tall), moves((3, 0, 2, 7, 0, 126))),
    )
    yield valid(
        "sheet-kept", "A sheet serves later frames, until the largest replaces it", "G14 G13", file(WHOLE, *later)
    )
    held = replace(noise(4, 2), place=(7, 1, 12, 3))
    data = file(WHOLE, holding(DOT, sheet(wide, held), corners))
    yield valid("sheet-with-region", "A region lies on the sheet, and has the sheet's size", "G12 G11", data)
    data = file(WHOLE, holding(DOT, ("S", nested(noise(9, 7))), moves((0, 0, 9, 7, 0, 7))))
    yield valid("sheet-of-frame-size", "A sheet without RESIZED", "G12", data)
    yield invalid("sheet-in-still", "A sheet in a frame that stands alone", "G4", file(holding(WHOLE, sheet(wide))))
    data = file(WHOLE, later[0], WHOLE, later[2])
    yield invalid("sheet-gone", "A frame that stands alone has ended the sheet", "G5 G14", data)
    for name, move in {"right": (0, 0, 2, 2, 11, 7), "below": (0, 0, 2, 2, 0, 9), "across": (0, 0, 2, 2, 0, 6)}.items():
        data = file(WHOLE, holding(DOT, sheet(wide), moves(move)))
        yield invalid(f"sheet-source-{name}", "A source that is not inside the sheet", "G5 G15", data)
    faults = {
        "too-large": ("A pixel more than four frames", "G13", sheet(noise(11, 23))),
        "layout": ("An RGB sheet in a grey frame", "G12", sheet(noise(2, 2, bands=3))),
        "patch": ("PATCH on a sheet", "G12", sheet(SMALL)),
        "timed": ("A sheet with a duration", "G12", sheet(replace(wide, duration=1))),
        "region-previous": (
            "Its region sets USES_PREVIOUS",
            "G9",
            sheet(wide, replace(held, flags=container.USES_PREVIOUS)),
        ),
        "empty": ("An empty payload", "G7", ("S", b"")),
    }
    for name in ("MORE", "USES_PREVIOUS", "SAME_METADATA"):
        faulty = sheet(replace(WHOLE, flags=getattr(container, name)))
        faults[name.lower().replace("_", "-")] = f"{name} on a sheet", "G12", faulty
    for name, (purpose, rule, faulty) in faults.items():
        yield invalid(f"sheet-{name}", purpose, rule, file(WHOLE, holding(DOT, faulty)))
    yield invalid(
        "sheet-late", "A sheet after moves", "C10 G1", file(WHOLE, holding(DOT, moves((0, 0, 1, 1, 1, 1)), sheet(wide)))
    )


def in_context() -> Iterator[Vector]:
    """In CPN's main profile, where any bytes are a stream, and what they decode to depends on the frame before."""
    random = Random("regions")

    def drawn(width: int, height: int, settings: int, colour: int = container.RGB) -> Frame:
        head = [("P", b"\x08" + random.randbytes(30))] * (colour == container.PALETTE)
        head.append(("T", bytes([settings, 9]) + random.randbytes(30)))
        flags = container.USES_PREVIOUS * (settings == INHERITING)
        return Frame(width, height, colour, head, [[("I", random.randbytes(40))]], flags=flags)

    scroll = moves((1, 0, 8, 5, 0, 2))
    left, right = (placed(x, 1, drawn(6, 5, INHERITING), container.USES_PREVIOUS) for x in (0, 3))
    data = build("cpn", drawn(9, 7, UNIFORM), holding(left, scroll, regions(right, left)))
    yield valid("context", "A patch and regions are given the canvas as it is by then", "G2 G9 G11", data)
    first, second = (drawn(9, 7, settings, container.PALETTE) for settings in (UNIFORM, INHERITING))
    yield valid("palette", "Indices move", "G6 G4", build("cpn", first, holding(second, scroll)))
    data = build("cpn", holding(first, regions(placed(0, 0, first))))
    yield invalid("region-with-palette", "A region in a palette frame", "C29 G8", data)
    data = build("cpn", first, holding(second, ("S", nested(first))))
    yield invalid("sheet-with-palette", "A sheet in a palette frame", "G12", data)


def vectors() -> Iterator[Vector]:
    yield from moving()
    yield from placing()
    yield from sheets()
    yield from in_context()
