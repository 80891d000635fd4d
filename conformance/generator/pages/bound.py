"""Vectors for spec/bound.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from conformance.generator.bound_sections import Bands, Filters, groups
from conformance.generator.files import Frame, Section, build, uvar
from conformance.generator.pages import cpn_paper
from conformance.generator.streams import Choose, Decision, likely, number, signed
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import bound, container

BASE, ALONE, CORRECTED = bound.BASE, bound.ALONE, bound.CORRECTED
U8, U16, I16 = range(3)
LARGEST = (1 << 30) - 1  # in a sequence
SMOOTH = Filters({(0, bound.NORTH): 600, (0, bound.WEST): 700, (0, bound.NORTH_WEST): -340}, bias=130)


def full(width: int, height: int, bands: int = 1, sample_type: int = U8) -> Bands:
    low, high = container.SAMPLE_RANGES[sample_type]
    return Bands(width, height, [low] * bands, [high - low] * bands)


def alone(bands: Bands, section: Section, sample_type: int = U8, max_error: int = 0) -> Frame:
    count = len(bands.tops)
    head = [groups((ALONE, count, max_error))]
    return Frame(bands.width, bands.height, container.BANDS, head, [[section]], sample_type, count)


def predicted(bands: Bands, filters: Filters, choose: Choose, sample_type: int = U8, max_error: int = 0) -> bytes:
    return build("hpca", alone(bands, bands.predicted(filters, choose, max_error), sample_type, max_error))


def matched(bands: Bands, choose: Choose, sample_type: int = U8) -> bytes:
    return build("cpn", alone(bands, bands.matched(choose), sample_type))


def every_tap(history: int, largest: int) -> Filters:
    """Weights of any sign that add up to about one."""
    random = Random(f"taps {history} {largest}")
    weights = {tap: random.choice((-1, 1)) * random.randint(1, largest) for tap in bound.taps_of(history, history)}
    weights[0, bound.WEST] += 900 - sum(weights.values())
    return Filters(weights, 200, history)


def residuals(*sizes: int) -> Choose:
    """Each folded residual is drawn from below one of these sizes."""

    def choose(decision: Decision) -> int | list[int]:
        if decision.inside("NumberModel.read"):
            return number(decision.random.randrange(max(sizes) >> decision.variable("cdf").raw_bits or 1))
        folded, raw_bits = decision.random.randrange(decision.random.choice(sizes)), decision.variable("cdf").raw_bits
        part: int = 32 * (folded % (1 << raw_bits)) + min(folded >> raw_bits, 31)
        return part

    return choose


def largest_residuals(decision: Decision) -> int | list[int]:
    if decision.inside("NumberModel.read"):
        return number(LARGEST - decision.random.randrange(2))
    return decision.outcomes - 1 - 32 * decision.random.randrange(min(decision.outcomes // 32, 2))


def toward(planes: Sequence[Sequence[Sequence[int]]]) -> Choose:
    """The residuals that give exactly these indices."""

    def choose(decision: Decision) -> int | list[int]:
        lane = decision.variable("streams").decoders.index(decision.variable("decoder"))
        (x, y), prediction = decision.variable("batch")[lane], decision.variable("pending")[lane].prediction
        residual = planes[decision.variable("band")][y][x] - (prediction + 8 >> 4)
        folded = max(2 * abs(residual) - ((residual < 0) == prediction >> 3 & 1), 0)
        symbol, raw = divmod(folded, 1 << decision.variable("cdf").raw_bits)
        part: int = 32 * raw + min(symbol, 31)
        return number(symbol - 31) if decision.inside("NumberModel.read") else part

    return choose


def graphics(percent: int, literal: int = 3) -> Choose:
    """Runs are whole, candidates right and pixels cached this often. Literals are up to this far off."""

    def choose(decision: Decision) -> int | list[int]:
        random, matcher = decision.random, decision.variable("matcher")
        if isinstance(matcher.cache, list):  # it is still empty, and a dictionary shows which slots come into use
            matcher.cache = defaultdict(int)
        if decision.inside("read_literal"):
            return signed(random.choice((0, literal, -literal, random.randint(-literal, literal))))
        if decision.inside("NumberModel.read"):
            return number(random.choice((0, random.randrange(decision.variable("span")), LARGEST)))
        if decision.inside("read_slot"):  # head for a slot that is in use
            node = decision.variable("node")
            depth = node.bit_length()
            slots = [1024 + slot for slot in matcher.cache if 1024 + slot >> 11 - depth == node]
            bit: int = random.choice(slots or [0]) >> 10 - depth & 1
            return bit
        return int(random.randrange(100) < percent)

    return choose


def predicted_vectors() -> Iterator[Vector]:
    gentle = residuals(3, 3, 9, 40)
    for width, height in ((1, 1), (1, 70), (70, 1), (2, 40), (3, 3)):
        data = predicted(full(width, height, 2), every_tap(1, 150), gentle)
        yield valid(f"predicted-{width}x{height}", "Most taps lie outside the tile", "B16 B15", data)
    data = predicted(full(70, 35), every_tap(0, 100), gentle)
    yield valid("predicted-long-diagonals", "Diagonals of up to 35 samples, in several batches", "B24 B15 B19", data)
    for rate in (0, 1, 7):
        data = predicted(full(21, 11, 3), replace(every_tap(2, 150), rate=rate), gentle)
        yield valid(f"predicted-rate-{rate}", f"Three bands and a rate of {rate}", "B20 B19 B21", data)
    data = predicted(full(5, 4, 35, U16), replace(every_tap(32, 40), bias=90000), residuals(900), U16)
    yield valid("predicted-longest-history", "Every tap of a history of 32", "B17 B18", data)
    data = predicted(full(6, 5, 2), every_tap(32, 40), gentle)
    yield valid("predicted-spare-history", "A history longer than the group", "B17", data)
    data = predicted(full(80, 60), Filters(bias=800, rate=0), residuals(*[1] * 200, 3))
    yield valid("predicted-nearly-flat", "One CDF counts enough symbols to forget", "B22", data)
    data = predicted(full(20, 14, 2, I16), SMOOTH, likely, I16)
    yield valid("predicted-likely", "Signed samples, with residuals as the CDFs expect them", "B23 B22", data)
    for size in (300, 5000, 1 << 17, 1 << 19):
        data = predicted(full(20, 12, 2, U16), replace(SMOOTH, rate=7, bias=30000), residuals(size), U16)
        yield valid(f"predicted-residuals-{size}", "Raw bits, escapes and large features", "B23 B24 B20", data)
    data = predicted(full(18, 10, 2, U16), replace(SMOOTH, rate=7), largest_residuals, U16, 8191)
    yield valid(
        "predicted-largest-residuals", "The last part, the largest escape, the largest step", "B24 B25 B23", data
    )
    for name, bias in (("high", LARGEST), ("low", -LARGEST), ("no", 0)):
        filters = replace(every_tap(2, LARGEST >> 5), bias=bias, rate=7)
        filters.weights[1, bound.HERE], filters.weights[2, bound.HERE] = LARGEST, -LARGEST
        data = predicted(full(12, 8, 3, U16), filters, residuals(1 << 16), U16)
        yield valid(f"predicted-wrapping-{name}-bias", "The fixed filter's sums wrap", "B18 B19", data)
    growing = Filters({(0, bound.WEST): -1024, (0, bound.NORTH): 40}, bias=16 * 32768, rate=7)
    data = predicted(full(200, 3, 1, U16), growing, residuals(1, 1, 1, 2000), U16)
    yield valid("predicted-oscillating", "Features at their limit, with alternating signs", "B19 B20", data)
    random = Random("following")
    spikes = [random.choice((-12, 9, 12)) * (x % 7 == 6) for x in range(150)]
    planes = [[[128 + factor * spike for spike in spikes]] for factor in (1, 3, -9)]
    data = predicted(full(150, 1, 3), Filters(bias=16 * 128, rate=7), toward(planes))
    yield valid("predicted-largest-weights", "Each band is a multiple of the one before", "B20 B19", data)
    for max_error, finer in ((0, 9), (1, 20), (6, 17), (2, (1 << 35) - 1)):
        data = predicted(full(17, 9, 2), replace(SMOOTH, finer_diagonals=finer), residuals(2, 5), U8, max_error)
        yield valid(f"predicted-bound-{max_error}", f"The step is finer on {finer:,} diagonals", "B25 B21", data)
    narrow = Bands(14, 9, [7, 0, 254], [0, 3, 1])
    yield valid("predicted-narrow-ranges", "Tops of 0, 3 and 1", "B25 B18", predicted(narrow, SMOOTH, residuals(4)))
    empty = full(9, 7, 2).section(bound.PREDICTED, SMOOTH.start(2) + bytes(7))
    yield valid("predicted-empty-streams", "No stream has a byte", "B24", build("hpca", alone(full(9, 7, 2), empty)))
    ones = full(9, 7, 2).section(bound.PREDICTED, SMOOTH.start(2) + bytes([9] * 7) + b"\xff" * 72)
    yield valid(
        "predicted-all-ones", "Values in what rounding leaves over", "B23", build("hpca", alone(full(9, 7, 2), ones))
    )


def matched_vectors() -> Iterator[Vector]:
    for width, height in ((1, 1), (1, 40), (2, 20), (90, 1)):
        data = matched(full(width, height, 2), graphics(40))
        yield valid(f"matched-{width}x{height}", "Most neighbours are in the margins", "B27 B28", data)
    for bands in (1, 3, 4):
        data = matched(full(70, 24, bands), graphics(55))
        yield valid(f"matched-{bands}-bands", "Runs, candidates and literals", "B30 B29 B31 B32", data)
    yield valid("matched-flat", "Long runs, whole and broken", "B28", matched(full(300, 40), graphics(85, 1)))
    data = matched(full(16, 12, 4, I16), graphics(20, LARGEST), I16)
    yield valid("matched-largest-literals", "Literals far outside the range", "B32", data)
    data = matched(full(16, 12, 4, U16), graphics(20, 30000), U16)
    yield valid("matched-wide-pixels", "Pixels that use all 64 bits", "B29 B32", data)
    falling = Bands(14, 10, [0] * 9, [255, 255, 255, 255, 9, 2, 0, 30, 5])
    yield valid(
        "matched-sets",
        "Pixels remembered from one set exceed the next one's tops",
        "B26 B31",
        matched(falling, graphics(35, 90)),
    )
    yield valid("widest-tile", "A tile of 32,768 by 2", "B4 B28", matched(full(32768, 2), lambda decision: 1))
    most = Bands(1, 1, [band % 251 for band in range(4096)], [0] * 4096)
    yield valid(
        "most-bands",
        "4,096 constant bands",
        "B11 B26",
        build("hpca", alone(most, most.section(bound.MATCHED, b"\x55"))),
    )


def layer_vectors() -> Iterator[Vector]:
    gaps = [0, 20000, 1, 45530, *[2] * 47]
    skipping = Bands(8, 6, [-32768, 100, -5, 9], [4, 50, 47, 0], [1, 0, -7, 1], gaps)
    data = matched(skipping, graphics(10, 9), I16)
    yield valid("levels-matched", "Levels that span the range, and as many as there are pixels", "B11 B9 B10", data)
    yield valid(
        "levels-predicted", "Mapped and plain bands in one group", "B11", predicted(skipping, SMOOTH, residuals(9), I16)
    )
    bits = Bands(40, 20, [0], [1])
    bilevel = Frame(40, 20, container.BILEVEL, [groups((ALONE, 1, 0))], [[bits.matched(graphics(70, 1))]])
    yield valid("bilevel", "A bilevel frame with no base", "B6 B5", build("hpca", bilevel))
    sixteen = [Bands(3, 2, [band], [band]).matched(graphics(10)) for band in range(16)]
    frame = Frame(3, 2, container.BANDS, [groups(*[(ALONE, 1, 0)] * 16)], [sixteen], bands=16)
    yield valid("most-groups", "Sixteen groups", "B5 B2", build("cpn", frame))
    tiles = [
        [full(width, height, 3).predicted(SMOOTH, residuals(6), 2), full(width, height).matched(graphics(50, 200))]
        for height in (6, 1)
        for width in (9, 4)
    ]
    frame = Frame(13, 7, container.RGB_ALPHA, [groups((ALONE, 3, 2), (ALONE, 1, 0))], tiles, tile_size=(9, 6))
    yield valid("tiles", "Four tiles, with a bound on colour and none on alpha", "B5 B6", build("hpca", frame))

    small, extreme = Bands(12, 7, [-3], [6]), full(12, 7, 3, I16)
    sections = [small.predicted(SMOOTH, residuals(5)), full(12, 7).matched(graphics(50))]
    data = over_base([(CORRECTED, 1, 4), (BASE, 1, 77), (ALONE, 1, 0)], sections)
    yield valid("three-roles", "One band is corrected, one kept and one replaced", "B6 B5", data)
    data = over_base([(CORRECTED, 3, 8191)], [extreme.matched(graphics(20, LARGEST))])
    yield valid("largest-corrections", "The largest corrections at the largest step", "B6", data)
    mapped = Bands(12, 7, [-9, -2], [3, 4], [1, 0], [7, 0, 5]).predicted(SMOOTH, residuals(5))
    data = over_base([(BASE, 1, 0), (CORRECTED, 2, 1)], [mapped])
    yield valid("mapped-corrections", "Corrections that skip values", "B6 B11", data)
    data = over_base([(CORRECTED, 3, 2)], [Bands(12, 7, [-9, 0, 30], [0, 0, 0]).section(bound.MATCHED, b"")])
    yield valid("constant-corrections", "Corrections that are the same everywhere", "B6 B26", data)
    yield valid("base-only", "The layer leaves every band to the base", "B5", over_base([(BASE, 3, 0)], []))


def over_base(listed: Sequence[tuple[int, int, int]], sections: Sequence[Section]) -> bytes:
    base = cpn_paper.frame(12, 7, container.RGB)
    return build("cpn-paper", replace(base, head=[*base.head, groups(*listed)], tiles=[[*base.tiles[0], *sections]]))


def invalid_vectors() -> Iterator[Vector]:
    bands = Bands(3, 2, [5], [4])
    section = bands.section(bound.MATCHED, b"\x80")
    good = alone(bands, section)

    def with_head(*head: Section) -> Frame:
        return replace(good, head=head)

    def with_bands(**changes: Sequence[int]) -> Frame:
        changed = Bands(3, 2, **{"lows": [5], "tops": [4], **changes})
        return alone(bands, changed.section(bound.MATCHED, b""))

    def with_body(body: bytes) -> Frame:
        return alone(bands, bands.section(bound.PREDICTED, body))

    one = groups((ALONE, 1, 0))
    seventeen = Frame(3, 2, container.BANDS, [groups(*[(ALONE, 1, 0)] * 17)], [[section] * 17], bands=17)
    faults = [
        ("groups-cut-short", "B1", "The last group has no bound", with_head(("B", b"\1\1\1"))),
        ("groups-too-long", "B1", "A byte follows the groups", with_head(("B", b"\1\1\1\0\0"))),
        ("no-groups", "B2", "There is no group", with_head(groups())),
        ("too-many-groups", "B2", "Seventeen groups", seventeen),
        ("unknown-role", "B33", "A role of 3", with_head(groups((3, 1, 0)))),
        ("empty-group", "B2", "A group of no bands", with_head(groups((ALONE, 1, 0), (BASE, 0, 0)))),
        ("bound-too-large", "B2", "A bound of 8,192", with_head(groups((ALONE, 1, 8192)))),
        ("too-many-bands", "B2", "The groups have more bands than the frame", with_head(groups((ALONE, 2, 0)))),
        ("palette", "B3", "A palette frame", replace(good, colour=container.PALETTE, bands=None)),
        ("tile-too-wide", "B4", "A tile of 32,769 by 1", replace(good, width=32769, height=1)),
        ("tile-too-tall", "B4", "A tile of 1 by 32,769", replace(good, width=1, height=32769)),
        ("tile-too-large", "B4", "A tile of 2,049 by 2,048", replace(good, width=2049, height=2048)),
        (
            "largest-tile",
            "C10 B4",
            "A tile of 2,048 by 2,048, whose only fault is to be empty",
            replace(good, width=2048, height=2048, tiles=[[]]),
        ),
        ("not-last", "C10 B5", "A section follows the bound section", with_head(one, ("T", b""))),
        ("model-without-base", "C10 B5", "A model for a base that no group uses", with_head(("T", b""), one)),
        ("no-residuals", "C10 B5", "A tile lacks its residuals", replace(good, tiles=[[]])),
        ("spare-residuals", "C10 B5", "A tile has residuals twice", replace(good, tiles=[[section] * 2])),
        ("ranges-overrun", "B7", "The ranges overrun the payload", alone(bands, ("R", b"\0" + uvar(1 << 34)))),
        ("no-gaps-length", "B7", "The payload ends after the ranges", alone(bands, ("R", b"\0\0"))),
        ("unknown-method", "B34", "A method of 2, and no other field", alone(bands, ("R", b"\2"))),
        ("empty-residuals", "B7", "An empty payload", alone(bands, ("R", b""))),
        ("negative-low", "B8", "A low of -1 for unsigned samples", with_bands(lows=[-1])),
        ("negative-top", "B8", "A top of -1", with_bands(tops=[-1])),
        ("top-too-high", "B8", "A range that ends at 256", with_bands(tops=[251])),
        ("top-too-high-16", "B8", "A range that ends at 65,536", replace(with_bands(tops=[65531]), sample_type=U16)),
        ("largest-range", "B8", "The largest low and top", with_bands(lows=[LARGEST], tops=[LARGEST])),
        (
            "bilevel-two",
            "B8",
            "A bilevel range that ends at 2",
            replace(with_bands(lows=[1], tops=[1]), colour=container.BILEVEL, bands=None),
        ),
        ("too-many-levels", "B9", "Seven levels for six pixels", with_bands(tops=[6], mapped=[1], gaps=[0] * 6)),
        ("negative-gap", "B10", "A gap of -1", with_bands(mapped=[1], gaps=[3, -1, 0, 0])),
        ("level-too-high", "B10", "A level of 256", with_bands(mapped=[1], gaps=[0, 0, 0, 247])),
        ("largest-gaps", "B10", "Gaps whose sum wraps 32 bits", with_bands(mapped=[1], gaps=[LARGEST] * 4)),
        ("lengths-cut-short", "B12", "Six stream lengths", with_body(SMOOTH.start(1) + bytes(6))),
        ("history-too-long", "B13", "A history of 33", with_body(Filters(history=33).start(1) + bytes(7))),
        ("rate-too-high", "B13", "A rate of 8", with_body(Filters(rate=8).start(1) + bytes(7))),
        ("streams-overrun", "B14", "Seven bytes of streams in six", with_body(SMOOTH.start(1) + b"\1" * 13)),
    ]
    for name, low, top in (("low", -32769, 0), ("high", 32767, 1)):
        data = over_base([(CORRECTED, 1, 0), (BASE, 2, 0)], [Bands(12, 7, [low], [top]).section(bound.MATCHED, b"")])
        yield invalid(f"correction-too-{name}", "A correction one past its range", "B8 B6", data)
    for name, requirements, purpose, frame in faults:
        yield invalid(name, purpose, requirements, build("hpca", frame))


def vectors() -> Iterator[Vector]:
    yield from predicted_vectors()
    yield from matched_vectors()
    yield from layer_vectors()
    yield from invalid_vectors()
