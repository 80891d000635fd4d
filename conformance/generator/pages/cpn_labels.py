"""Vectors for spec/cpn-labels.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import isqrt
from random import Random

from conformance.generator.cpn_steering import golomb
from conformance.generator.files import Frame, Piece, build, uvar
from conformance.generator.streams import Decision, Steered, likely, uniform
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

PAGE = "cpn"
INTEGER_TYPES = {"uint8": 0, "uint16": 1, "int16": 2, "int8": 4, "uint32": 5, "int32": 6, "uint64": 7, "int64": 8}
UINT64, FLOAT16 = 7, 9
Drawing = Callable[[int, int, int], int]  # from column, row and slice to a label


def frame(width: int, height: int, depth: int, stream: Piece, sample_type: int = UINT64, count: int = -1) -> Frame:
    indices = "I", [uvar(width * height * depth if count < 0 else count), stream]
    return Frame(width, height, container.BANDS, [("L", b"\0")], [[indices]], sample_type=sample_type, bands=depth)


def drawn(drawing: Drawing) -> Steered:
    """A tile with these labels."""

    def choose(decision: Decision) -> int | list[int]:
        volume = decision.variable("volume")
        label = drawing(volume.x, volume.y, volume.z)
        if decision.inside("read_span"):
            span, west = decision.variable("span"), volume.labels[decision.variable("west")]
            length = next((x for x in range(span) if drawing(volume.x + x, volume.y, volume.z) != west), span)
            return [1] if length == span else [0, *golomb(span - 1 - length, span - 1)]
        if decision.inside("read_new_label"):
            return new_label((label - volume.labels[-1] + (1 << 63)) % (1 << 64) - (1 << 63))
        if decision.inside("read_tree"):
            return int(volume.labels.index(label) >= decision.variable("fork"))
        if decision.inside("read_old_label"):
            index = decision.variable("index") if decision.variable("group") == "is far" else volume.latest
            return int(volume.labels[index] == label)
        if decision.inside("read_stranger"):
            return int(label not in volume.labels)
        return int(volume.labels[decision.variable("index" if decision.inside("read_flag") else "rival")] == label)

    return Steered(choose)


def new_label(step: int) -> list[int]:
    """The outcomes that make read_new_label take this step."""
    length = abs(step).bit_length() - 1
    outcomes = [length >> shift & 1 for shift in range(5, -1, -1)] + [int(step < 0)]
    while length:
        count = min(length, 16)
        length -= count
        outcomes.append(abs(step) >> length & (1 << count) - 1)
    return outcomes


def cells(count: int, side: int, *, drift: int, radius: int = 1000, renumbered: bool = False) -> Drawing:
    """The nearest of some centres, which move up to `drift` from slice to slice; or 0, if none is within `radius`."""
    random = Random(f"{count} {side} {drift}")
    paths = [
        [random.randrange(side) for _ in "xy"] + [random.randint(-drift, drift) for _ in "xy"] for _ in range(count)
    ]
    labels = [random.getrandbits(random.choice([8, 30, 64])) for _ in range(count)]

    def label(x: int, y: int, z: int) -> int:
        distance, nearest = min(
            ((x - (left + z * right) % side) ** 2 + (y - (top + z * down) % side) ** 2, number)
            for number, (left, top, right, down) in enumerate(paths)
        )
        return labels[(nearest + z * renumbered) % count] if distance < radius**2 else 0

    return label


def valid_vectors() -> Iterator[Vector]:
    def file(width: int, height: int, depth: int, drawing: Drawing) -> bytes:
        return build(PAGE, frame(width, height, depth, drawn(drawing)))

    yield valid("cells", "Regions that fill the volume", "L7 L9 L10 L12 L13", file(36, 28, 5, cells(9, 32, drift=1)))
    yield valid("moving", "Regions that move far", "L14 L16", file(44, 40, 4, cells(24, 42, drift=14, radius=4)))
    drawing = cells(14, 30, drift=1, radius=4, renumbered=True)
    yield valid("renumbered", "Other labels in each slice", "L17 L18", file(30, 24, 5, drawing))
    data = file(64, 14, 4, cells(5, 60, drift=1, radius=26, renumbered=True))
    yield valid("counterparts", "Wide regions with other labels in each slice", "L8", data)
    data = file(90, 8, 4, lambda x, y, z: 20 * z + isqrt(2 * x + 30 * y // (z + 3) + 40) % 9)
    yield valid("stripes", "Spans of about 8 in regions with other labels in each slice", "L8 L11", data)
    data = build(PAGE, frame(30, 20, 4, Steered(uniform)))
    yield valid("collisions", "Enough contexts for their keys to collide", "L9 L12", data)
    yield valid("wide", "The longest spans", "L11 L3", file(4096, 5, 2, lambda x, y, z: x == 4095 - 1000 * y - z))
    yield valid("tall", "The most rows, in one column", "L7 L3", file(1, 4096, 1, lambda x, y, z: y // 300))
    yield valid("deep", "4,096 slices of one voxel", "L7 L19", file(1, 1, 4096, lambda x, y, z: z // 90 % 7))
    steps = [sign * (1 << bit | 0x5A5A5A5A5A5A5A5A % (1 << bit)) for bit in range(64) for sign in (1, -1)]
    script = [outcome for x, step in enumerate(steps) for outcome in [0, 0, 1, *new_label(step)]]
    data = build(PAGE, frame(len(steps), 1, 1, Steered(script=script)))
    yield valid("steps", "A new label in every voxel, by steps of each length and sign", "L15 L6 L4 L5", data)
    for name, number in INTEGER_TYPES.items():
        data = build(PAGE, frame(9, 6, 3, Steered(uniform, seed=name), number))
        yield valid(name, f"Every outcome equally often, in {name}", "L19 L2", data)
    data = build(PAGE, frame(40, 30, 4, Steered(likely)))
    yield valid("likely", "Outcomes as the model expects them", "L9 L12", data)
    for name, stream in {"empty": b"", "ones": b"\xff" * 200}.items():
        yield valid(f"stream-{name}", f"A stream that is {name}", "L9", build(PAGE, frame(12, 7, 3, stream)))
    tiles = [[("I", [uvar(4), drawn(cells(4, 8, drift=drift))])] for drift in range(4)]
    tiled = replace(frame(13, 11, 1, b"", 6), colour=container.GREY, bands=None, tile_size=(8, 6), tiles=tiles)
    yield valid("tiles", "Four tiles of one grey slice", "L1 L2 L6", build(PAGE, tiled))


def invalid_vectors() -> Iterator[Vector]:
    good = frame(4, 3, 2, b"")
    for name, purpose, rule, one in [
        ("method-1", "Method 1", "L1", replace(good, head=[("L", b"\1")])),
        ("section-empty", "An empty labels section", "L1", replace(good, head=[("L", b"")])),
        ("section-long", "A labels section of two bytes", "L1", replace(good, head=[("L", b"\0\0")])),
        ("floats", "Labels that are floats", "L2", replace(good, sample_type=FLOAT16)),
        ("colours", "Labels in RGB", "L2", replace(good, colour=container.RGB, sample_type=0, bands=None)),
        ("too-wide", "A tile of 4,097 columns", "L3", frame(4097, 1, 1, b"")),
        ("too-tall", "A tile of 4,097 rows", "L3", frame(1, 4097, 1, b"")),
        ("count-missing", "An empty indices section", "L4", replace(good, tiles=[[("I", b"")]])),
        ("count-large", "25 labels for 24 voxels", "L4", frame(4, 3, 2, b"", count=25)),
        ("count-small", "Three labels, and a count of 2", "L5", frame(4, 3, 2, drawn(lambda x, y, z: x), count=2)),
        ("table-too", "A table after the labels section", "C10", replace(good, head=[*good.head, ("T", b"\0\1")])),
        ("indices-missing", "A tile with no section", "C10", replace(good, tiles=[[]])),
    ]:
        yield invalid(name, purpose, rule, build(PAGE, one))
    data = build(PAGE, good, replace(good, flags=container.USES_PREVIOUS))
    yield invalid("uses-previous", "Labels that use the frame before", "L2", data)


def vectors() -> Iterator[Vector]:
    yield from valid_vectors()
    yield from invalid_vectors()
