"""Vectors for spec/values.md, and for the masked method of spec/bound.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from conformance.generator.bound_sections import Bands, groups
from conformance.generator.files import Frame, Section, build, uvar
from conformance.generator.pages.bound import ALONE, CORRECTED, SMOOTH, every_tap, full, residuals
from conformance.generator.plain import PAGE, noise
from conformance.generator.streams import Steered, number, uniform, write_streams
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import bound, container, values

U8, U16, I16, I8, U32, I32, U64, I64, F16, F32, F64 = container.SAMPLE_BYTES
INTEGER, TABLE, COMPANDED, SCALED, TWO_ZEROS = range(5)
FIRST_MAP = dict.fromkeys(values.Map._fields, 0) | {"step": 1}
Map = dict[str, int]


def field_outcomes(value: int, count: int) -> list[int]:
    outcomes = []
    while count:
        piece = min(count, 16)
        count -= piece
        outcomes.append(value >> count & (1 << piece) - 1)
    return outcomes


def word(value: int) -> list[int]:
    """The outcomes that make WordModel.read return `value`, modulo 2**64."""
    value = values.signed_word(value)
    top = abs(value).bit_length() - 1
    return [1, *map(int, f"{top:06b}"), *field_outcomes(abs(value), top), int(value < 0)] if value else [0]


def extras(exceptions: Sequence[tuple[int, bool, int]], bits: int, raw_bits: bytes = b"", count: int = 0) -> Section:
    """Each exception is a gap, whether it is a pattern, and that or its word."""
    script = []
    for gap, is_pattern, given in exceptions:
        script += [*number(gap), int(is_pattern), *(field_outcomes(given, bits) if is_pattern else word(given))]
    stream, form = Steered(script=script), values.Format({8: U8, 16: U16, 32: U32, 64: U64}[bits])

    def payload(count: int) -> bytes:
        return uvar(count, len(stream.stream)) + stream.stream + raw_bits

    write_streams([stream], lambda: values.Extras(container.Section("X", payload(len(exceptions)), 0), form, 1 << 40))
    return "X", payload(count or len(exceptions))


@dataclass(frozen=True)
class Model:
    sample_type: int
    maps: Sequence[Map] = field(default_factory=lambda: [{}])
    table: Sequence[int] = ()  # the words of the stream
    classes: Sequence[int] = ()
    markers: Sequence[int] = ()  # each followed by its substitute
    flags: int = values.STORES_16_BITS

    def section(self) -> Section:
        script, before = [], FIRST_MAP
        for given in self.maps:
            for name in FIRST_MAP:
                script += word((FIRST_MAP | given)[name] - before[name])
            before = FIRST_MAP | given
        stream = Steered(script=script + [outcome for each in self.table for outcome in word(each)])

        def read() -> None:
            decoder = values.RangeDecoder(stream.stream)
            values.read_maps(decoder, len(self.maps))
            values.read_table(decoder, len(self.table))

        write_streams([stream], read)
        size = container.SAMPLE_BYTES[self.sample_type]
        flags = self.flags | values.MAP_PER_BAND * (len(self.maps) > 1)
        patterns = b"".join(pattern.to_bytes(size, "big") for pattern in (*self.classes, *self.markers))
        counts = bytes([flags, len(self.classes), len(self.markers) // 2]) + uvar(len(self.table))
        return "U", counts + patterns + stream.stream

    def frame(self, width: int = 8, height: int = 4, top: int = 65535, extra: Section | None = None) -> Frame:
        """With stored samples from 0 to `top`, and a band for each map."""
        count = len(self.maps)
        stored = Bands(width, height, [0] * count, [top] * count).predicted(SMOOTH, residuals(3, top // 2 + 1))
        model = replace(self, flags=self.flags | values.HAS_EXTRAS * (extra is not None))
        head, tile = [groups((ALONE, count, 0)), model.section()], [stored, *([extra] if extra else [])]
        return Frame(width, height, container.BANDS, head, [tile], self.sample_type, count)


def raw(length: int) -> Section:
    return "X", bytes(2) + Random(length).randbytes(length)


def file(*frames: Frame) -> bytes:
    return build("hpca", *frames)


def integers() -> Iterator[Vector]:
    frames = []
    for sample_type in (U8, U16, I16, I8, U32, I32, U64, I64):
        low, high = container.SAMPLE_RANGES[sample_type]
        maps = [{"origin": low - 90, "step": 3}, {"offset": -30, "origin": high, "step": 7}, {"step": (1 << 63) + 5}]
        frames.append(Model(sample_type, maps, flags=0).frame(top=70))
    yield valid("integers", "Each integer type, past both ends of its range", "V17 V5 V7 V6", file(*frames))
    maps = [{"shift": shift, "offset": -1 << shift} for shift in (1, 7, 47, 56, 57, 63)]
    yield valid(
        "shifts", "Raw bits of many widths, which run out", "V15 V14", file(Model(I64, maps).frame(extra=raw(851)))
    )
    maps = [{"order": order, "offset": -100, "shift": order % 3} for order in range(8)]
    sizes = (12, 17), (3, 16), (9, 1)
    data = file(*(Model(I64, maps).frame(*size, 200, raw(300)) for size in sizes))
    yield valid("orders", "Each order, in tiles wider and narrower than it", "V16", data)
    words = [5, 3, 0, 4, -4, -11, 0, -2, 4, 1 << 63, -1 << 40, (1 << 63) - 1, 77, 0, 1 << 17]
    maps = [{"kind": TABLE, "offset": -2}, {"kind": TABLE, "origin": 16, "step": -1, "exponent": 1 << 50}]
    data = file(*(Model(sample_type, maps, words).frame(9, 7, 19) for sample_type in (I8, F32, U64)))
    yield valid("table", "A table, and arguments past both its ends", "V18 V10", data)
    stored = noise(5, 3, (2, 2), bands=3)
    model = Model(I16, [{"offset": -128, "step": 200}], flags=0).section()
    data = build(PAGE, replace(stored, head=[*stored.head, model], sample_type=I16))
    yield valid("over-a-profile", "One map for the bands of a profile's tiles", "V5 V7", data)


def floats() -> Iterator[Vector]:
    for name, sample_type in (("16", F16), ("32", F32), ("64", F64)):
        form = values.Format(sample_type)
        fraction, least = form.fraction_bits, 1 - form.bias - form.fraction_bits
        third = (1 << 64) // 3
        maps: list[Map] = [
            {"factor": 1, "origin": 4 << fraction},  # ties
            {"factor": 1, "origin": -4 << fraction},  # a carry into the exponent
            {"factor": 1, "exponent": least - 2},  # subnormal ties
            {"factor": 3, "exponent": least - 6},
            {"factor": 1, "origin": 4 << fraction, "exponent": least - 2},  # from subnormal to normal
            {"factor": 1, "origin": 8 << fraction, "exponent": form.bias - fraction - 2},  # overflow
            {"factor": third, "exponent": -64},
            {"factor": 3 * third, "exponent": -125, "step": third // 11},
            {"factor": (1 << 62) + 1, "exponent": -70, "origin": 4 << fraction},  # a far bit breaks the ties
            {"factor": 3 * third, "exponent": -120, "origin": 1 << 63},
            {"factor": 3 * third, "exponent": least - 66},
            {"factor": 0},
            {"factor": 1, "exponent": 2047},
            {"factor": 3 * third, "exponent": -2047},
            {"factor": 5, "exponent": -3, "kind": TWO_ZEROS},
        ]
        maps = [{"kind": SCALED, "offset": -10} | each for each in maps]
        yield valid(f"scaled-{name}", "Every way to round", "V19", file(Model(sample_type, maps).frame(10, 5, 20)))
        maps = [
            {"exponent": form.bias, "precision": fraction},
            {"exponent": 1, "precision": fraction, "step": 99},
            {"exponent": 3, "precision": 6},
            {"exponent": 9, "precision": 2, "shift": 1},
            {"exponent": 2 * form.bias, "precision": 1},
            {"exponent": 2 * form.bias, "precision": fraction, "step": 1 << 59},
            {"exponent": 5, "precision": 0},
        ]
        model = Model(sample_type, [{"kind": COMPANDED, "offset": -10} | each for each in maps])
        data = file(model.frame(10, 5, 20, raw(700)))
        yield valid(f"companded-{name}", "From both zeros and subnormals to NaNs", "V20 V14", data)


def masked(model: Model, width: int, height: int, bands: int, extra: Section | None = None, role: int = ALONE) -> Frame:
    """Two groups in the masked method, with a hole or scattered classes in each band of the mask."""
    count = bands if model.flags & values.MASK_PER_BAND else 1
    classes = Bands(width, height, [0] * count, [3] * count)
    mask = classes.predicted(replace(SMOOTH, bias=-9), residuals(1, 1, 1, 1, 1, 1, 1, 2, 6))
    planes = bound.read_residuals(container.Section("R", mask[1], 0), width, height, count, 1, 0, 255) * (
        bands // count
    )
    top = 65535 if model.flags & values.STORES_16_BITS else 255
    tile = [mask]
    for own in (planes[:1], planes[1:]):
        ranges = Bands(
            width, height, [0 if role == ALONE else -9] * len(own), [top if role == ALONE else 18] * len(own)
        )
        tile.append(ranges.predicted(every_tap(1, 300), residuals(3, 40, top // 9), 1 if role == ALONE else 0, own))
    head = [groups((role, 1, 1), (role, bands - 1, 1)), model.section()]
    return Frame(width, height, container.BANDS, head, [[*tile, *([extra] if extra else [])]], model.sample_type, bands)


def missing() -> Iterator[Vector]:
    nans = [0x7FC00000, 0xFF800001]
    scaled = Model(F32, [{"kind": SCALED, "factor": 5, "exponent": -4}], classes=nans)
    yield valid("shared-mask", "One mask for all bands", "V12 B35 B36", file(masked(scaled, 80, 36, 2)))
    each = replace(scaled, flags=values.MASK_PER_BAND)
    data = file(masked(each, 24, 12, 4), masked(each, 1, 40, 3))
    yield valid("mask-per-band", "A mask for each band, also in a single column", "V12 B35 B36", data)
    base = noise(12, 9, bands=3)
    over = masked(Model(U8, classes=[0, 200, 9], markers=[0, 1], flags=values.MASK_PER_BAND), 12, 9, 3, role=CORRECTED)
    mask, *corrections = over.tiles[0]
    data = build(PAGE, replace(base, head=[*base.head, *over.head], tiles=[[mask, *base.tiles[0], *corrections]]))
    yield valid("masked-corrections", "Corrections to an RGB profile's samples", "V5 B35", data)
    head = [*base.head, Model(U8, classes=[7], flags=0).section()]
    data = build(PAGE, replace(base, head=head, tiles=[[Bands(12, 9, [0], [1]).matched(uniform), *base.tiles[0]]]))
    yield valid("masked-profile", "A mask over a profile alone", "V12 V5", data)
    model = Model(I16, [{"offset": -3}], markers=[0xFFFF, 0xFFFE, 0, 1, 1, 500, 2, 0])
    data = file(model.frame(8, 6, 6, extras([(3, True, 0)], 16)))
    yield valid("markers", "Substitutes in turn, but not for an exception", "V21", data)

    random = Random("exceptions")
    listed = [(random.randrange(4), random.random() < 0.5, random.getrandbits(random.randrange(33))) for _ in range(70)]
    listed = [(gap, is_pattern, given if is_pattern else given - 9999) for gap, is_pattern, given in listed]
    companded = {"kind": COMPANDED, "exponent": 130, "precision": 23, "shift": 3, "order": 1, "offset": -1 << 10}
    model = Model(F32, [companded], classes=nans, flags=values.HAS_EXTRAS)
    frames = [
        masked(model, 10, 9, 2, extras(listed, 32, random.randbytes(400))),
        Model(I64).frame(extra=extras([(0, True, 1 << 63), (30, False, 1 << 63), (0, True, 5)], 64, count=1 << 34)),
        Model(I8).frame(extra=("X", uvar(3, 0))),
    ]
    yield valid("exceptions", "Of both sorts, over a mask, and past the tile", "V13 V15 V20", file(*frames))


def faults() -> Iterator[Vector]:
    plain = Model(I32).frame(2, 2)
    bands, (stored,) = plain.head[0], plain.tiles[0]

    def with_model(payload: bytes) -> Frame:
        return replace(plain, head=[bands, ("U", payload)])

    def with_map(sample_type: int, **fields: int) -> Frame:
        return replace(plain, head=[bands, Model(sample_type, [fields]).section()], sample_type=sample_type)

    paper = noise(2, 2)
    indexed = replace(plain, bands=None, sample_type=U8)
    for name, rule, purpose, frame in (
        ("empty", "V1", "An empty values section", with_model(b"")),
        ("patterns-cut", "V1", "A pattern is cut short", with_model(b"\0\1\1\0" + bytes(11))),
        ("flag-4", "V2", "An unknown flag, and no other field", with_model(b"\x10")),
        ("bilevel", "V3", "A bilevel frame", replace(indexed, colour=container.BILEVEL)),
        ("palette", "V3", "A palette frame", replace(indexed, colour=container.PALETTE)),
        ("long-table", "V4", "One entry too many", with_model(bytes(3) + uvar((1 << 20) + 1))),
        ("kind-5", "V8", "An unknown kind, with an order out of range", with_map(I32, kind=5, order=8)),
        ("order-8", "V9", "An order of 8", with_map(I32, order=8)),
        ("shift-64", "V9", "A shift of 64", with_map(I32, shift=64)),
        ("negative-shift", "V9", "A shift of 2**64 - 1", with_map(I32, shift=-1)),
        ("no-table", "V9", "A table map with no table", with_map(I32, kind=TABLE)),
        ("integer-floats", "V9", "An integer map for floats", with_map(F32)),
        ("scaled-integers", "V9", "A scaled map for integers", with_map(I32, kind=SCALED)),
        ("companded-integers", "V9", "A companded map for integers", with_map(I32, kind=COMPANDED, exponent=1)),
        ("exponent-0", "V9", "A companded exponent of 0", with_map(F32, kind=COMPANDED)),
        ("exponent-255", "V9", "That of infinity", with_map(F32, kind=COMPANDED, exponent=255)),
        ("precision-24", "V9", "More than the type has", with_map(F32, kind=COMPANDED, exponent=1, precision=24)),
        ("exponent-2048", "V9", "A scale too large", with_map(F64, kind=SCALED, exponent=2048)),
        ("exponent-minus-2048", "V9", "A scale too small", with_map(F64, kind=SCALED, exponent=-2048)),
        ("extras-cut", "V11", "The exceptions overrun their section", Model(I32).frame(extra=("X", b"\1\2\0"))),
        ("wide-tile", "V23", "A tile 32,769 wide", replace(plain, width=32769)),
        ("large-tile", "V23", "A tile of over 2**22 pixels", replace(plain, width=2048, height=2049)),
        ("not-last", "C10 V5", "The values section is not the last", replace(plain, head=plain.head[::-1])),
        ("twice", "C10 V5", "Two values sections", replace(plain, head=[*plain.head, plain.head[1]])),
        ("stray-extras", "C10 V5", "Extras that the model does not announce", replace(plain, tiles=[[stored, raw(1)]])),
    ):
        yield invalid(name, purpose, rule, file(frame))
    after = replace(paper, head=[*paper.head, Model(U8, flags=0).section()], flags=container.USES_PREVIOUS)
    yield invalid("uses-previous", "The frame before is used", "V22", build(PAGE, paper, after))
    head, mask = [bands, Model(I32, classes=[0]).section()], full(2, 2).section(0, b"")
    data = file(replace(plain, head=head, tiles=[[mask, full(2, 2).section(3, b"")]]))
    yield invalid("method-3", "An unknown method under a mask", "B34", data)
    data = file(replace(plain, head=head, tiles=[[full(2, 2).section(2, b""), stored]]))
    yield invalid("masked-mask", "The masked method for the mask itself", "B34 V12", data)


def vectors() -> Iterator[Vector]:
    for group in (integers, floats, missing, faults):
        yield from group()
