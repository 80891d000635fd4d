"""Vectors for spec/cpn.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from conformance.generator.cpn_steering import Drawing, drawn, listing
from conformance.generator.files import Frame, Piece, Section, build, uvar
from conformance.generator.streams import Decision, Steered, likely, uniform
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

PAGE = "cpn"
METHODS = {"smooth": 0, "sharp": 1, "matching": 2}
SMOOTH, SHARP, MATCHING = METHODS.values()
TWO_TONE, UNIFORM, INHERITING = 3, 4, 8
GREY, RGB = container.GREY, container.RGB
Entries = Sequence[Sequence[int]]


def table(entries: Entries, settings: int) -> Section:
    return "T", [bytes([settings]) + uvar(len(entries)), listing(entries)]


def scattered(count: int, bands: int, depth: int = 8) -> Entries:
    random = Random(f"{count} {bands} {depth}")
    return [[random.getrandbits(depth) for _ in range(bands)] for _ in range(count)]


def blend(count: int) -> Entries:
    """Colours on a few lines, as smoothed edges have."""
    return [[n * 3 % 256, n * (1 + n // 90) % 256, 255 - n % 256] for n in range(count)]


def lopsided() -> Entries:
    """Steps along each axis, found by a search for the deepest tree."""
    steps = {
        (2, 2, 2, 0): [8, -6982, 155, -101, 4960, -4651, 25, -1785, 60, 50, *[0] * 21],
        (2, 0, -2, 0): [-5326, 123, -1565, -3253, -128, 7651, -1565, -1881],
        (1, -2, 1, 0): [4265, -8126, -1920, -136, -166, -8126, -35, 7578, 226],
        (0, 0, 0, 3): [-16, -13, 172, -12, 7516, -6, 7, -704],
    }
    return [[32768 + step * part for part in axis] for axis in steps for step in steps[axis]]


def frame(width: int, height: int, entries: Entries, settings: int, stream: Piece, colour: int = RGB) -> Frame:
    return Frame(width, height, colour, [table(entries, settings)], [[("I", stream)]])


def following(later: Frame) -> Frame:
    return replace(later, flags=container.USES_PREVIOUS)


def text(shades: int, seed: int = 0, shift: int = 0) -> Drawing:
    """Lines of a few made-up letters, some of which differ in one pixel only."""
    random = Random(seed)
    letters = [[random.randrange(shades) * (random.randrange(4) > 0) for _ in range(30)] for _ in range(4)]
    letters += [[*letter[:22], shades - 1, *letter[23:]] for letter in letters[:2]] + [[0] * 30] * 2
    page = [random.choice(letters) for _ in range(61)]

    def index(x: int, y: int) -> int:
        (column, across), (line, down) = divmod(x + shift, 9), divmod(y, 10)
        return page[(column + 17 * line) % 61][5 * down + across] if across < 5 and down < 6 else 0

    return index


def waves(x: int, y: int) -> int:
    return (x * x + 3 * y * y) // 41 + (x * y % 7 == 0) + 128 * (x % 23 == 22)


def discs(x: int, y: int) -> int:
    return sum((x - 31 * n) ** 2 + 3 * (y - 9 * n) ** 2 < 300 * n for n in range(1, 5))


def unlikely(decision: Decision) -> int:
    return int(decision.variable("chance_of_one") < 32768)


def example() -> bytes:
    rows = [[1, 1, 0], [1, 1, 0]]
    return build(PAGE, frame(3, 2, [[255, 255, 255], [255, 0, 0]], SHARP, drawn(lambda x, y: rows[y][x])))


def method_vectors() -> Iterator[Vector]:
    for name, method in METHODS.items():
        for kind, purpose, rules, one in [
            ("text", "Repeated letters", "N22 N26 N27 N30", frame(90, 30, blend(140), method, drawn(text(140)))),
            (
                "waves",
                "Gradients, with tags that agree",
                "N35 N34 N32 N19",
                frame(47, 30, blend(300), method, drawn(waves)),
            ),
            ("discs", "Large flat shapes", "N21 N22 N23", frame(130, 40, blend(5), method, drawn(discs))),
            ("whims", "Letters with errors", "N25 N29 N31", frame(70, 30, blend(9), method, drawn(text(9), whim=60))),
            ("likely", "What the contexts expect", "N9 N11 N12", frame(40, 30, blend(40), method, Steered(likely))),
            ("uniform", "All outcomes equally often", "N33 N20", frame(24, 24, blend(7), method, Steered(uniform))),
        ]:
            yield valid(f"{name}-{kind}", f"{purpose}, in method {name.upper()}", rules, build(PAGE, one))
    for kind, purpose, stream in [
        ("text", "Letters with errors", drawn(text(2), whim=300)),
        ("discs", "Large flat shapes", drawn(discs)),
        ("likely", "What the contexts expect", Steered(likely)),
    ]:
        data = build(PAGE, frame(110, 40, blend(2), TWO_TONE, stream))
        yield valid(f"two-tone-{kind}", f"{purpose}, in method TWO_TONE", "N28 N21", data)
    for seed in range(2):
        one = frame(90, 30, blend(2), MATCHING, drawn(text(2, seed), whim=300))
        yield valid(f"matching-two-entries-{seed}", "Matches among two entries", "N29 N24 N30", build(PAGE, one))
    for name, count, stream in (("even", 37, Steered(uniform)), ("last-part", 3, b"\xff" * 9)):
        data = build(PAGE, frame(12, 9, blend(count), UNIFORM, stream))
        yield valid(f"uniform-{name}", f"{count} entries in method UNIFORM", "N38", data)
    for name, stream in (("empty", b""), ("ones", b"\xff" * 4000)):
        one = Frame(16, 12, RGB, [("T", bytes([MATCHING, 50]) + stream)], [[("I", stream)]])
        purpose = f"Streams that are {name}, which drive the weights to an extreme"
        yield valid(f"streams-{name}", purpose, "N11 N12 N13", build(PAGE, one))
    contrary = Steered(lambda asked: unlikely(asked) if asked.kind == "bit" else 0)
    purpose = "The less likely outcome of every decision"
    yield valid("contrary", purpose, "N12 N11", build(PAGE, frame(30, 40, blend(20), MATCHING, contrary)))
    one = frame(30, 20, blend(3), SMOOTH, Steered(lambda asked: unlikely(asked) if asked.inside("read_fork") else 0))
    yield valid("forks-wrap", "The less likely side of every fork, until the sum wraps", "N35", build(PAGE, one))
    one = frame(90, 40, blend(3), MATCHING, drawn(lambda x, y: x + y, whim=40))
    yield valid("barely-sure", "A gate of just 64,000", "N26 N29", build(PAGE, one))


def size_vectors() -> Iterator[Vector]:
    letters = text(200)
    for width, height in ((1, 1), (1, 60), (2, 30), (300, 1), (64, 64), (65, 63), (128, 128), (200, 170), (300, 220)):
        stream = drawn(lambda x, y: letters(x, y) if y < 6 and x < 70 else 1)
        data = build(PAGE, frame(width, height, blend(min(4 * width * height, 200)), MATCHING, stream))
        yield valid(f"size-{width}x{height}", f"A tile of {width} by {height}", "N10 N18", data)
    ends = [69990, 32767]
    stream = drawn(lambda x, y: int(y % 2 and x == ends[y // 2]))
    yield valid("long-runs", "Runs of up to 17 bits", "N13 N22", build(PAGE, frame(70001, 4, blend(2), SHARP, stream)))
    one = frame(900, 9, blend(2), MATCHING, drawn(lambda x, y: int(y % 2 and x % 290 == 289)))
    yield valid("long-foretold", "Predicted runs of more than 255 pixels", "N22", build(PAGE, one))
    tiles = [[("I", drawn(text(30, tile)))] for tile in range(6)]
    one = Frame(50, 25, RGB, [table(blend(30), MATCHING)], tiles, tile_size=(20, 16))
    yield valid("tiles", "Each tile starts afresh", "N9 N10", build(PAGE, one))
    one = Frame(9, 7, RGB, [table([[1, 2, 3]], SMOOTH)], [[]] * 4, tile_size=(5, 4))
    yield valid("one-entry", "One entry, so tiles have no sections", "N39", build(PAGE, one))
    one = Frame(3, 2, GREY, [table([[40000]], SHARP)], [[]], sample_type=2)
    yield valid("one-signed-entry", "One entry of a signed type", "N39", build(PAGE, one))
    tallest = Frame(1, 986890, GREY, [("T", bytes([SHARP, 1]))], [[]])
    yield valid("tallest", "The tallest tile", "N2", build(PAGE, tallest))
    yield invalid("too-tall", "A tile one row too tall", "N2", build(PAGE, replace(tallest, height=986891)))


def table_vectors() -> Iterator[Vector]:
    layouts = {"grey": GREY, "grey-alpha": container.GREY_ALPHA, "rgb": RGB, "rgba": container.RGB_ALPHA}
    for bands, (name, colour) in enumerate(layouts.items(), 1):
        for sample_type, depth in enumerate((8, 16, 16)):
            top = (1 << depth) - 1
            corners = [[top * (corner >> band & 1) for band in range(bands)] for corner in range(1 << bands)]
            entries = [*corners, [top // 2 + 1] * bands, [0] * bands, *scattered(20, bands, depth)]
            one = frame(14, 12, entries, (bands + sample_type) % 3, Steered(uniform, seed=name), colour)
            purpose = f"Entries at the ends of sample type {sample_type}, one of them twice"
            data = build(PAGE, replace(one, sample_type=sample_type))
            yield valid(f"{name}-type-{sample_type}", purpose, "N14 N15 N39", data)
    for name, colour, count in (("cmyk", container.CMYK, 4), ("bands", container.BANDS, 2)):
        one = frame(12, 9, scattered(30, count), SMOOTH, drawn(waves), colour)
        data = build(PAGE, replace(one, bands=count if name == "bands" else None))
        yield valid(name, f"The layout {name.upper()}", "N15 N1", data)
    one = frame(60, 20, [[1], [0], [1]], SHARP, drawn(text(3)), container.BILEVEL)
    yield valid("bilevel", "Values of one bit, with a repeat", "N14 N15", build(PAGE, one))
    for name, colour, bands, size in (
        ("palette", container.PALETTE, 1, 256),
        ("palette-short", container.PALETTE, 1, 1),
        ("palette-alpha", container.PALETTE_ALPHA, 2, 100),
    ):
        colours = [[*entry[:3], entry[3] | 128] for entry in scattered(size // 2 + 1, 4)] * 2
        one = frame(20, 14, scattered(50, bands), MATCHING, drawn(waves), colour)
        one = replace(one, head=[("P", [bytes([size - 1]), listing(colours)]), *one.head])
        purpose = f"A palette of {size}, with duplicates, and samples all over their range"
        yield valid(name, purpose, "N15 N3 N16", build(PAGE, one))
    one = replace(
        frame(16, 13, lopsided()[::-1], MATCHING, drawn(lambda x, y: x + 16 * y), container.CMYK), sample_type=1
    )
    yield valid("deep-tree", "A node with eight above it", "N16 N17", build(PAGE, one))
    for count in (255, 256):
        data = build(PAGE, frame(16, 16, scattered(count, 1), SHARP, drawn(lambda x, y: x + 16 * y), GREY))
        yield valid(f"list-of-{count}", f"The hashed weights of a list of {count} values", "N10 N14", data)
    yield valid("four-a-pixel", "Four entries for one pixel", "N7", build(PAGE, frame(1, 1, blend(4), SHARP, b"\xc0")))


def animation_vectors() -> Iterator[Vector]:
    letters = text(20)
    for name, method in METHODS.items():
        frames = [
            frame(50, 24, blend(20), SHARP, drawn(letters)),
            following(frame(50, 24, blend(20)[::-1], method, drawn(lambda x, y: letters(x + 2 * (y > 12), y)))),
            following(frame(50, 24, scattered(5, 3), method + INHERITING, drawn(text(25, shift=1), whim=50))),
            following(frame(50, 24, [], method + INHERITING, Steered(likely))),
            following(frame(50, 24, [*blend(12)] * 2, method, Steered(likely, seed=1))),
            following(frame(50, 24, [[9, 9, 9]], method, Steered(uniform))),
        ]
        purpose = f"Frames that inherit colours, lack them or have them twice, in method {name.upper()}"
        yield valid(f"{name}-frames", purpose, "N36 N37 N18 N20", build(PAGE, *frames))
    first = replace(frame(24, 9, scattered(30, 1, 16), SMOOTH, drawn(waves), GREY), sample_type=2)
    tiles = [[("I", Steered(uniform, seed=tile))] for tile in range(4)]
    second = replace(first, head=[table([[5]], MATCHING + INHERITING)], tiles=tiles, tile_size=(13, 8))
    yield valid("tiles-inherit", "Each tile inherits its own colours", "N36", build(PAGE, first, following(second)))
    patch = following(replace(second, width=15, height=6, tile_size=(8, 4), place=(7, 2, 24, 9)))
    yield valid("patch-inherits", "Tiles inherit from under the patch", "N36 C27 C30", build(PAGE, first, patch))

    before = frame(50, 24, blend(20), SHARP, drawn(letters))
    row = following(replace(frame(45, 1, blend(4), MATCHING, drawn(lambda x, y: x * x // 3)), place=(2, 12, 50, 24)))
    yield valid("one-row-follows", "No row lies below the one in the frame before", "N32", build(PAGE, before, row))
    greys = frame(24, 6, [[level] for level in range(24)], SHARP, drawn(lambda x, y: x + y), GREY)
    fewer = following(frame(24, 6, [[level] for level in range(0, 24, 4)], MATCHING, Steered(likely), GREY))
    yield valid("on-thresholds", "Earlier pixels midway between two entries", "N37", build(PAGE, greys, fewer))
    first, second = (
        frame(24, 12, scattered(30, 4, 2), MATCHING, drawn(each), container.RGB_ALPHA) for each in (letters, waves)
    )
    data = build(PAGE, first, following(second))
    yield valid("close-levels", "Levels a few steps from those of the frame before", "N32", data)
    frames = [
        before,
        following(frame(50, 24, scattered(3, 3), UNIFORM + INHERITING, Steered(uniform))),
        following(frame(50, 24, blend(20)[::19], TWO_TONE, Steered(uniform))),
    ]
    yield valid("other-frames", "UNIFORM and TWO_TONE after a frame", "N36 N37 N20", build(PAGE, *frames))
    data = build(PAGE, before, following(frame(50, 24, blend(2), TWO_TONE + INHERITING, b"")))
    yield invalid("two-tones-inherit", "Inheriting in method TWO_TONE", "N7", data)

    plain = Frame(128, 128, GREY, [table([[0]], SHARP)], [[]], sample_type=1)
    every = Steered(script=[1, 0, 0] * 65535)
    stream = drawn(lambda x, y: 65535 - x * y * 131 if y < 4 and x < 50 else 65535)
    full = replace(plain, head=[("T", [bytes([MATCHING + INHERITING]) + uvar(65535), every])], tiles=[[("I", stream)]])
    yield valid("most-entries", "65,536 entries, one inherited", "N8 N17", build(PAGE, plain, following(full)))
    over = replace(full, head=[("T", [bytes([INHERITING]) + uvar(65536), Steered(script=[0] * 65536)])])
    data = build(PAGE, plain, following(replace(over, tiles=[[("I", b"")]])))
    yield invalid("inherits-too-many", "65,536 entries and one inherited", "N8 N7", data)


def invalid_vectors() -> Iterator[Vector]:
    def with_table(payload: bytes, side: int = 4) -> Frame:
        return Frame(side, side, GREY, [("T", payload)], [[("I", b"")]])

    good = with_table(b"\0\2")
    paletted = replace(good, colour=container.PALETTE)
    for name, purpose, rule, one in [
        ("five-bands", "Five bands", "N1", replace(good, colour=container.BANDS, bands=5)),
        ("palette-empty", "An empty palette section", "N3", replace(paletted, head=[("P", b""), *good.head])),
        ("table-empty", "An empty table section", "N4", with_table(b"")),
        ("count-cut", "A count that is cut short", "N4", with_table(b"\0\x82")),
        ("count-padded", "A count that is not in its shortest form", "N4", with_table(b"\0\x82\0")),
        ("model-6", "Method 6", "N5", with_table(b"\6\2")),
        ("settings-16", "A reserved bit of the settings", "N5", with_table(b"\x10\2")),
        ("nothing-to-inherit", "Inheriting in the first frame", "N6", with_table(b"\x08\2")),
        ("no-entries", "No entries", "N7", replace(with_table(b"\0\0"), tiles=[[]])),
        ("three-tones", "Three entries in method TWO_TONE", "N7", with_table(b"\3\3")),
        ("five-a-pixel", "Five entries for one pixel", "N7", with_table(b"\0\5", 1)),
        ("too-many-entries", "65,537 entries", "N7", with_table(b"\0" + uvar(65537), 200)),
        ("palette-missing", "A palette frame with no palette", "C10", paletted),
        ("palette-extra", "A grey frame with a palette", "C10", replace(good, head=[("P", b"\0"), *good.head])),
        ("indices-missing", "Two entries and no indices", "C10", replace(good, tiles=[[]])),
        ("indices-extra", "One entry, and indices", "C10", with_table(b"\0\1")),
    ]:
        yield invalid(name, purpose, rule, build(PAGE, one))


def vectors() -> Iterator[Vector]:
    yield valid("example", "The file that the specification walks through", "N14 N17 N20 N30", example())
    for family in (method_vectors, size_vectors, table_vectors, animation_vectors, invalid_vectors):
        yield from family()
