"""Vectors for spec/hpca.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from conformance.generator.bound_sections import Bands, groups
from conformance.generator.files import Frame, Span, build
from conformance.generator.hpca_sections import COLUMNS, EVEN_WEIGHTS, ROWS, WHOLE, Framed, Model, Style
from conformance.generator.streams import Choose, Steered, likely, pack_integers, uniform
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import bound, container

file = partial(build, "hpca")
U8, U16, I16 = range(3)
LARGEST = (1 << 30) - 1  # in a sequence
LARGEST_STEP = 1 << 19
UNEVEN_WEIGHTS = (9, 16, 11, 30, 14, 21, 5, 40, 17, 26, 13, 33)
PLAIN = Style()
DENSE = Style(count_symbols=(8, 11, 14, 17, 20, 31))
SATURATING = Style(count_symbols=(1, 4, 31), index_symbols=(15,), factor_symbols=(14, 15), offset_changes=(15,))


def tile(choose: Choose, seed: object = 0) -> Span:
    return [("C", Steered(choose, seed=seed))]


def planes(
    width: int,
    height: int,
    sizes: Sequence[int],
    choose: Choose = PLAIN,
    *,
    weights: Sequence[int] = EVEN_WEIGHTS,
) -> bytes:
    """One plane for each step in `sizes`, each shown as it is in a signed band, so that no error is rounded away."""
    count = len(sizes)
    identity = [[int(row == column) for column in range(count)] for row in range(count)]
    head = [Model(identity, [0] * count, [-32768, 32767] + [0] * count, sizes, weights).section()]
    return file(Frame(width, height, container.BANDS, head, [tile(choose, (width, sizes))], I16, count))


def photo(width: int, height: int, colour: int = container.RGB) -> Frame:
    """8-bit colour with a model like an encoder's."""
    vectors = [[74, 73, 75], [91, -2, -89], [-52, 105, -51]]
    model = Model(vectors, [11] * 3, [0, 255, 140, 120, 90], [3000, 2000, 1500], UNEVEN_WEIGHTS)
    return Frame(width, height, colour, [model.section()], [tile(PLAIN, width)])


def tree_vectors() -> Iterator[Vector]:
    for width, height in ((1, 1), (1, 70), (70, 1), (5, 6), (2, 2), (9, 13)):
        data = planes(width, height, [900, 500])
        yield valid(f"size-{width}x{height}", "Most of every block lies outside the tile", "H14 H22 H32", data)
    yield valid("tree", "Every split, over four superblocks", "H18 H19 H14", planes(100, 83, [700]))
    yield valid(
        "tree-behind", "Contexts from the plane before", "H18 H19", planes(70, 45, [700, 300], Style(largest_log=5))
    )
    for log in range(2, 7):
        side, only = 1 << log, Style(smallest_log=log, largest_log=log)
        data = planes(min(2 * side + 9, 130), side + 6, [2000, 900][: 1 + (log < 6)], replace(only, splits=[WHOLE]))
        yield valid(f"squares-{side}", "Square blocks of one size, with and without transposing", "H10 H28 H23", data)
        for name, split in (("wide", ROWS), ("tall", COLUMNS)) if log > 2 else ():
            size = (side + 7, side + 2) if split == ROWS else (side + 2, side + 7)
            data = planes(
                *size, [2000], replace(only, splits=[split], count_symbols=(2, 13, 22, 26)), weights=UNEVEN_WEIGHTS
            )
            yield valid(f"{name}-{side}", "Halves of squares of one size", "H10 H29 H30", data)
    yield valid(
        "no-coefficients", "Only the predictors", "H28 H22", planes(40, 40, [9000], Style(count_symbols=(0, 0, 0, 6)))
    )
    edges = Style(largest_log=3, count_symbols=(1, 2, 3), index_symbols=(0, 2, 9))
    yield valid("directions", "Many small blocks with sloping borders", "H24 H19", planes(72, 56, [2500], edges))
    steep = Framed([((2400, 2400), (0, 0)), ((2400, 650), (650, 2400))])
    data = planes(128, 128, [24_000] * 2, steep)
    yield valid("directions-64-bits", "Five times the sine passes 2**31, and then five times the cosine", "H24", data)


def stream_vectors() -> Iterator[Vector]:
    yield valid("likely", "Decisions as the priors expect them", "H11 H12", planes(66, 30, [1500, 800, 800], likely))
    yield valid("unlikely", "Every outcome as often as any other", "H11 H13 H20", planes(40, 20, [3, 1], uniform))
    small = photo(20, 9)
    for name, stream in (("empty", b""), ("all-ones", b"\xff" * 200), ("random", Random("bytes").randbytes(300))):
        data = file(replace(small, tiles=[[("C", stream)]]))
        yield valid(f"{name}-streams", "Any payload is valid", "H14 H12", data)
    zeros = Style(smallest_log=5, largest_log=5, splits=[WHOLE], count_symbols=[29], index_symbols=[0] * 150 + [1])
    yield valid("forgetting", "One CDF counts enough symbols to forget", "H12", planes(96, 64, [900], zeros))
    for name, symbols in (("short", range(8, 20)), ("long", range(20, 30)), ("full", [31])):
        style = Style(count_symbols=symbols, smallest_log=2 if name == "full" else 4, largest_log=4 + (name != "short"))
        data = planes(64, 50, [150], style, weights=UNEVEN_WEIGHTS)
        yield valid(f"counts-{name}", "Counts with raw bits, or the shape's highest", "H20 H26 H27", data)
    for name, symbols in (("middling", range(12)), ("large", range(16)), ("rare", [0] * 9 + [1, 14])):
        data = planes(24, 20, [8, 8], replace(DENSE, index_symbols=symbols))
        yield valid(f"ranks-{name}", "Indices of many sizes, through every state", "H13 H25 H26", data)


def step_vectors() -> Iterator[Vector]:
    sparse = Style(count_symbols=(1, 3), smallest_log=3)
    for modes in ((1, 0), (2, 3)):
        data = planes(90, 70, [600, 600], replace(sparse, offset_modes=modes))
        yield valid(f"offsets-{modes[0]}-{modes[1]}", f"Offsets in modes {modes}", "H15 H16 H17", data)
    small = replace(sparse, offset_modes=[1], largest_log=4, count_symbols=[3])
    yield valid(
        "offsets-of-zones",
        "Blocks of one quantisation group, up to the tile's very edge",
        "H17 H15",
        planes(80, 48, [999, 999], small),
    )
    rising = replace(small, offset_changes=[1], index_symbols=[2])
    yield valid("offsets-rising", "Every quarter of an octave", "H17", planes(80, 16, [999], rising))
    swinging = replace(sparse, offset_modes=[1], offset_changes=(LARGEST, -LARGEST, 9, -9, 0), largest_log=5)
    for step in (1, 300):
        data = planes(80, 34, [step], replace(swinging, index_symbols=(3, 14) if step == 1 else (1, 2)))
        yield valid(f"offsets-extreme-{step}", f"Offsets at both limits, on a step of {step}", "H16 H17 H32", data)
    data = planes(33, 17, [20, 20], DENSE, weights=(1, 255) * 6)
    yield valid("weights-extreme", "Weights of 1 and 255", "H7 H29", data)


def ccp_vectors() -> Iterator[Vector]:
    style = Style(largest_log=4, count_symbols=(0, 1, 4), ccp_modes=(0, 1, 1, 2, 2, 3))
    yield valid(
        "gains",
        "Four planes with cross-component prediction in every mode",
        "H21 H22 H31",
        planes(38, 29, [2000, 700, 500, 500], style),
    )
    style = replace(style, factor_symbols=(14, 15), ccp_modes=[3])
    yield valid("gains-largest", "Factors up to the limit of 95", "H21", planes(22, 21, [900, 90, 90], style))
    data = planes(22, 21, [200_000, 9000, 9000], style)
    yield valid(
        "gains-saturating", "Cross-component prediction takes borders and samples past their limits", "H22 H31", data
    )


def extreme_vectors() -> Iterator[Vector]:
    heaviest = (255,) * 12
    most = replace(SATURATING, offset_modes=[1], count_symbols=[31], raw_ones=True, ccp_modes=[3])
    for name, style, side in (
        ("small", replace(most, largest_log=3), 14),
        ("large", replace(most, splits=[WHOLE]), 64),
    ):
        data = planes(side + 4, side, [LARGEST_STEP] * (3 if side < 64 else 1), style, weights=heaviest)
        yield valid(
            f"largest-{name}-blocks", "The highest index, step and weight on every coefficient", "H29 H30 H13", data
        )
    data = planes(70, 40, [LARGEST_STEP, LARGEST_STEP], replace(SATURATING, offset_modes=[1]), weights=heaviest)
    yield valid("saturated-noise", "Samples swing between their limits", "H23 H24 H32 H33", data)
    flat = Style(splits=[WHOLE], count_symbols=[1], index_symbols=[15], classes=[0])
    yield valid(
        "saturated-borders", "Borders of 64 samples at their limits", "H23 H28", planes(132, 68, [LARGEST_STEP], flat)
    )
    for step in (30_000, 120_000):
        style = Style(count_symbols=(2, 9, 18), index_symbols=(0, 0, 1, 2, 3, 12), smallest_log=3)
        data = planes(66, 36, [step], style)
        yield valid(f"overshoot-{step}", "Some values pass each limit, and most do not", "H30 H31 H33", data)
    lone = Style(splits=[WHOLE], count_symbols=[25], index_symbols=[0] * 60 + [1, 14])
    data = planes(64, 64, [300_000], lone)
    yield valid("coefficient-limit", "A few coefficients are at their limit", "H29 H30", data)


def deblocking_vectors() -> Iterator[Vector]:
    for step in (20, 1200):
        style = Style(count_symbols=(0, 0, 1, 2, 9), index_symbols=(0, 1, 1, 2, 8), largest_log=5)
        yield valid(f"seams-{step}", "Smooth and busy blocks", "H32 H33", planes(67, 35, [step, step], style))
    faint = Style(largest_log=3, count_symbols=(1, 2, 3, 6, 12), index_symbols=(0, 1, 1, 2, 4))
    for step in (10, 70):
        yield valid(
            f"seams-faint-{step}", "Gaps that often equal their threshold", "H32 H33", planes(48, 40, [step], faint)
        )


def colour_vectors() -> Iterator[Vector]:
    yield valid("rgb", "8-bit colour", "H34", file(photo(70, 21)))
    yield valid("opaque", "Alpha that the profile leaves out", "H34", file(photo(9, 7, container.RGB_ALPHA)))
    head = [Model([[3]], [2], [1000, 4095, 2500], [6000]).section()]
    data = file(Frame(19, 11, container.GREY_ALPHA, head, [tile(PLAIN)], U16))
    yield valid("grey-16", "Samples kept to a narrow range, and 16-bit alpha", "H34 H6", data)
    random = Random("colour")
    for name, purpose, colour, bands, count, kind, size in (
        ("cmyk", "Fewer components than bands, with shifts and drops", container.CMYK, 4, 2, U8, (13, 6)),
        ("bands", "The same for 37 signed bands", container.BANDS, 37, 9, I16, (13, 6)),
        ("one-pixel", "Four components of one pixel", container.CMYK, 4, 4, U8, (1, 1)),
        ("most-components", "As many components as pixels", container.BANDS, 7, 6, I16, (3, 2)),
    ):
        low, high = container.SAMPLE_RANGES[kind]
        model = Model(
            [[random.randint(-60, 60) for _ in range(bands)] for _ in range(count)],
            [random.randint(3, 6) + 6 * (kind == U8) for _ in range(bands)],
            [low, high, *(random.randint(low, high) for _ in range(bands))],
            [1500] * count,
            drops=[number % 3 for number in range(count)],
        )
        frame = Frame(
            *size, colour, [model.section()], [tile(PLAIN)], kind, bands if colour == container.BANDS else None
        )
        yield valid(name, purpose, "H34 H4 H5", file(frame))
    model = Model(
        [[2, 1, -1, 0, 1], [0, 32768, -32768, 65536, -32768]],
        [15, 24, 0, 16, 14],
        [-32768, 32767, 0, 32767, -32768, -32768, 5],
        [LARGEST_STEP, 100_000],
        drops=[15, 0],
    )
    frame = Frame(18, 9, container.BANDS, [model.section()], [tile(PLAIN)], I16, 5)
    yield valid("colour-extremes", "The largest entries, shift and drop", "H8 H5 H34 H7", file(frame))
    model = Model([[band % 7 - 3 for band in range(4096)]], [4] * 4096, [0, 255] + [99] * 4096, [999])
    frame = Frame(2, 1, container.BANDS, [model.section()], [tile(DENSE)], U8, 4096)
    yield valid("most-bands", "4,096 bands", "H4 C17", file(frame))
    tiles = [tile(Style(count_symbols=(1, 4)), seed=number) for number in range(4)]
    yield valid(
        "tiles", "Each tile starts afresh", "H3 H14 C26", file(replace(photo(67, 66), tile_size=(64, 64), tiles=tiles))
    )


def bounded_vectors() -> Iterator[Vector]:
    for name, first, sections in (
        ("alpha", (bound.BASE, 3, 0), []),
        ("corrected", (bound.CORRECTED, 3, 2), [Bands(11, 6, [-4] * 3, [8] * 3).matched(likely)]),
    ):
        base, alpha = photo(11, 6, container.RGB_ALPHA), Bands(11, 6, [0], [255]).matched(uniform)
        head = [*base.head, groups(first, (bound.ALONE, 1, 0))]
        data = file(replace(base, head=head, tiles=[[*base.tiles[0], *sections, alpha]]))
        yield valid(f"bound-{name}", "This profile as the base of the error-bound layer", "B5 B6", data)


def invalid_vectors() -> Iterator[Vector]:
    blank: Span = [("C", b"")]
    model = Model([[1, 2, 3], [3, 0, -1]], [0] * 3, [0, 255, 9, 9, 9], [50, 50])
    good = Frame(3, 2, container.RGB, [model.section()], [blank])
    grey = replace(good, colour=container.GREY, head=[Model([[1]], [0], [0, 1, 0], [50]).section()])
    heavy = Model([[1]], [0], [0] * 3, [50], (256,) + (16,) * 11).section()
    five = Model([[1] * 5] * 5, [0] * 5, [0] * 7, [50] * 5).section()

    def changed(**fields: Any) -> Frame:
        return replace(good, head=[replace(model, **fields).section()])

    faults = [
        ("bilevel", "H1", "A bilevel frame", replace(grey, colour=container.BILEVEL)),
        ("palette", "H1", "A palette frame", replace(grey, colour=container.PALETTE)),
        ("palette-alpha", "H1", "A palette frame with alpha", replace(grey, colour=container.PALETTE_ALPHA)),
        ("tile-width", "H3", "Tiles 32 wide", replace(good, width=33, tile_size=(32, 2), tiles=[blank] * 2)),
        ("tile-height", "H3", "Tiles 65 high", replace(good, height=66, tile_size=(3, 65), tiles=[blank] * 2)),
        ("no-model", "C10", "The head lacks its H section", replace(good, head=[])),
        ("no-components", "H4", "An empty H section, which reads as no components", replace(good, head=[("H", b"")])),
        ("components-negative", "H4", "A count of -1", replace(good, head=[("H", pack_integers([-1]))])),
        ("too-many-components", "H4", "Four components of three bands", changed(vectors=[[1] * 3] * 4, steps=[9] * 4)),
        ("alpha-component", "H4", "A component for alpha", replace(good, colour=container.GREY_ALPHA)),
        (
            "too-few-pixels",
            "H4",
            "Five components of four pixels",
            Frame(2, 2, container.BANDS, [five], [blank], U8, 5),
        ),
        ("shift-25", "H5", "A shift of 25", changed(shifts=[0, 25, 0])),
        ("shift-negative", "H5", "A shift of -1", changed(shifts=[0, 0, -1])),
        ("drop-16", "H5", "A drop of 16", changed(vectors=[[0] * 3] * 2, drops=[0, 16])),
        ("drop-negative", "H5", "A drop of -1", changed(drops=[-1, 0])),
        ("lowest", "H6", "A lowest value of -1", changed(range_and_means=[-1, 255, 9, 9, 9])),
        ("highest", "H6", "A highest value of 256", changed(range_and_means=[0, 256, 9, 9, 9])),
        ("mean-low", "H6", "A mean below the lowest value", changed(range_and_means=[9, 255, 9, 8, 9])),
        ("mean-high", "H6", "A mean above the highest value", changed(range_and_means=[0, 9, 9, 9, 10])),
        ("step-0", "H7", "A step of 0", changed(steps=[50, 0])),
        ("step-too-large", "H7", "A step of 2**19 + 1", changed(steps=[LARGEST_STEP + 1, 50])),
        ("weight-0", "H7", "A weight of 0", changed(weights=(16,) * 11 + (0,))),
        ("weight-256", "H7", "A weight of 256", replace(grey, head=[heavy])),
        ("entries-too-large", "H8", "Magnitudes that add up to 65,537", changed(vectors=[[0, 0, 1], [0, 0, -65536]])),
        ("entries-wrap", "H8", "An entry of 2**32", changed(vectors=[[1 << 17, 0, 0], [1] * 3], drops=[15, 0])),
        ("too-many-roots", "H9", "16,386 superblocks in two planes", replace(good, width=64 * 8192 + 1, height=1)),
        ("one-root-too-many", "H9", "16,385 superblocks", replace(grey, width=64 * 16384 + 1, height=1)),
    ]
    for name, rule, purpose, frame in faults:
        yield invalid(name, purpose, rule, file(frame))
    second = replace(good, flags=container.USES_PREVIOUS)
    yield invalid("uses-previous", "A frame that uses the one before", "H2", file(good, second))
    at_limit = replace(good, width=64 * 8192, height=1, tiles=[[]])
    yield invalid(
        "most-roots-no-stream", "16,384 superblocks, whose only fault is to have no C section", "C10 H9", file(at_limit)
    )


def vectors() -> Iterator[Vector]:
    for part in (tree_vectors, stream_vectors, step_vectors, ccp_vectors, extreme_vectors, deblocking_vectors):
        yield from part()
    yield from colour_vectors()
    yield from bounded_vectors()
    yield from invalid_vectors()
