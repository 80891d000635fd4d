"""Vectors for spec/hpca-paper.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from conformance.generator.files import Frame, Span, build, uvar
from conformance.generator.paper_frames import frame_vectors
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

PAGE = "hpca-paper"
Values = range | list[int]  # drawn from at random, or repeated in order
ANY = range(-128, 128)


@dataclass(frozen=True)
class Tile:
    """The default values keep most pixels clear of 0 and 255, where a clamp would hide a mistake."""

    width: int = 7
    height: int = 5
    ranks: Sequence[int] = (2,)
    bands: int = 3
    block_size: int = 4
    colour_block_size: int = 3
    steps: Sequence[int] = (5, 3, 2)
    colour_eigenvectors: Values = range(-90, 91)
    elements: Values = ANY  # of the block eigenvectors
    colour_means: Values = range(-30, 31)
    block_means: Values = range(-60, 61)
    scales: Values = range(300, 3000)
    coefficients: Values = ANY

    def payloads(self) -> dict[str, bytes]:
        random = Random(f"{self.width} {self.height} {list(self.ranks)} {self.bands}")

        def draw(values: Values, count: int, size: int = 1) -> bytes:
            drawn = [random.choice(values) for _ in range(count)] if isinstance(values, range) else cycle(values)
            return b"".join(value.to_bytes(size, "big", signed=size == 1) for value in islice(drawn, count))

        components, total = len(self.ranks), sum(self.ranks)
        blocks = self._count(self.block_size)
        colours = 3 * self._count(self.colour_block_size) * (components < self.bands)
        area = min(self.block_size, self.width) * min(self.block_size, self.height)
        samples = sum(rank * area if rank else self.width * self.height for rank in self.ranks)
        sizes = uvar(self.block_size, self.colour_block_size)
        return {
            "H": sizes + bytes([components, *self.steps[:components]]) + uvar(*self.ranks),
            "V": draw(self.colour_eigenvectors, colours * components) + draw(self.elements, blocks * total),
            "M": draw(self.colour_means, colours) + draw(self.block_means, blocks * sum(map(bool, self.ranks))),
            "C": draw(self.scales, total, 2) + draw(self.coefficients, samples),
        }

    def sections(self, **changed: bytes) -> Span:
        return list((self.payloads() | changed).items())

    def frame(self, **changed: bytes) -> Frame:
        colour = container.RGB if self.bands == 3 else container.GREY
        return Frame(self.width, self.height, colour, [], [self.sections(**changed)])

    def file(self, **changed: bytes) -> bytes:
        return build(PAGE, self.frame(**changed))

    def _count(self, size: int) -> int:
        return -(-self.width // size) * -(-self.height // size)


def example() -> bytes:
    tile = Tile(3, 2, [1], 3, 2, 3, [16], [120, -25, 30], [127, -60], [10, -20, 30], [5, -10], [8000])
    return replace(tile, coefficients=[100, -100, 50, -50]).file()


def stage_vectors() -> Iterator[Vector]:
    yield valid("example", "The file that the specification walks through", "HP11 HP12 HP14 HP16", example())
    for name, purpose, rules, tile in [
        ("cascade-one", "Both stages, with one component", "HP12 HP14", Tile(70, 19, [5], 3, 8, 16)),
        ("cascade-two", "Both stages, with two components of unlike rank", "HP12 HP14", Tile(70, 19, [7, 2], 3, 16, 8)),
        ("inter-one", "InterPCA alone, with one component", "HP10 HP14", Tile(67, 7, [0])),
        ("inter-two", "InterPCA alone, with two components", "HP10 HP14", Tile(67, 7, [0, 0])),
        ("intra-grey", "IntraPCA alone, on grey", "HP11 HP12 HP15", Tile(67, 11, [4], 1, 9)),
        ("intra-rgb", "IntraPCA alone, on Y, Cb and Cr", "HP13 HP12 HP16", Tile(67, 7, [3, 1, 2])),
        ("plain-grey", "Neither stage, on grey", "HP10 HP15", Tile(67, 3, [0], 1, steps=[17])),
        ("plain-rgb", "Neither stage, on Y, Cb and Cr", "HP13 HP16", Tile(67, 40, [0, 0, 0], steps=[9, 7, 5])),
        ("mixed-three", "A plane of rank 0 between two others", "HP7 HP8 HP10", Tile(ranks=[2, 0, 1])),
        ("mixed-two", "InterPCA, and IntraPCA on the second plane only", "HP7 HP8 HP10", Tile(ranks=[0, 3])),
        ("one-pixel", "One pixel, with more eigenvectors than samples", "HP9 HP5", Tile(1, 1, [3, 2])),
        ("size-1", "Blocks of one pixel", "HP9 HP3", Tile(9, 5, [2, 1], 3, 1, 1)),
        ("size-4096", "The largest block sizes, which shrink to the tile", "HP9 HP3", Tile(13, 6, [2], 3, 4096, 4096)),
        ("low-blocks", "Blocks that shrink in height only", "HP9", Tile(20, 5, [3], 3, 8, 6)),
        ("narrow-blocks", "Blocks that shrink in width only", "HP9", Tile(3, 70, [3], 3, 32, 50)),
        ("wide", "Long rows, with colour blocks of an odd size", "HP9 HP14", Tile(530, 2, [2, 2], 3, 65, 7)),
        ("wide-blocks", "Colour blocks of 300 pixels a row", "HP9 HP14", Tile(700, 1, [1], 3, 129, 300)),
        ("zeros", "Steps and scales of 0", "HP10 HP11", Tile(ranks=[0, 2], steps=[0, 0], scales=[0])),
        ("rank-512", "The highest rank", "HP5 HP12", Tile(3, 3, [512], 1, 2, scales=range(50, 500))),
    ]:
        yield valid(name, purpose, rules, tile.file())
    tiles = [Tile(7, 5), Tile(2, 5, [0, 0]), Tile(7, 3, [1, 2, 3], block_size=2), Tile(2, 3, [4, 0], block_size=9)]
    tiled = Frame(9, 8, container.RGB, [], [tile.sections() for tile in tiles], tile_size=(7, 5))
    yield valid("tiles", "Four tiles, each with its own parameters and blocks", "HP9 HP2", build(PAGE, tiled))


def arithmetic_vectors() -> Iterator[Vector]:
    grey = Tile(bands=1, steps=[1], block_means=[0])
    extreme = replace(grey, width=4, height=1, block_size=2, ranks=[512], scales=[65535], coefficients=[-128, 127])
    largest = Tile(8, 1, [2, 2], 3, 8, 2, [0, 0], elements=[127], scales=[65535], coefficients=[127, -128])
    saturated = replace(largest, ranks=[5, 5])
    for name, purpose, rules, tile in [
        (
            "scale-rounding",
            "Scaled coefficients that end in a half, of both signs, magnified by 64 equal rows",
            "HP11",
            replace(
                grey,
                width=16,
                height=1,
                block_size=16,
                ranks=[64],
                elements=[-128],
                scales=[128],
                coefficients=[*range(-15, 16, 2)],
            ),
        ),
        (
            "sum-rounding",
            "Sums that end in a half, of both signs, each on the edge between two greys",
            "HP12 HP15",
            replace(
                grey,
                width=8,
                height=1,
                block_size=8,
                ranks=[1],
                elements=[64],
                scales=[1024],
                coefficients=[*range(-113, 112, 32)],
            ),
        ),
        (
            "axis-rounding",
            "Products with a colour eigenvector that end in a half, of both signs, each on the edge between two greys",
            "HP14 HP16",
            Tile(
                8,
                1,
                [0],
                steps=[1],
                colour_eigenvectors=[64, 0, 0],
                colour_means=[0],
                coefficients=[*range(-113, 112, 32)],
            ),
        ),
        (
            "sum-extremes",
            "The highest and lowest sums of 512 products",
            "HP12",
            replace(extreme, elements=[-128] * 512 + [127] * 512, steps=[255], block_means=[127, -128]),
        ),
        (
            "sum-cancels",
            "A sum that passes 2^29 and comes back, so that clamping it on the way would show",
            "HP12",
            replace(extreme, elements=[127] * 256 + [-127] * 256, block_means=[100, -100], steps=[9]),
        ),
        (
            "mean-cancels",
            "Sums past 16 bits that the largest means bring back into view",
            "HP12",
            replace(
                extreme,
                ranks=[4],
                elements=[127, 127, 127, 127, -128, -128, -128, -128],
                coefficients=[-128],
                steps=[255],
                block_means=[127, -128],
            ),
        ),
        (
            "plane-clamp",
            "Planes clamped at both ends, and short colour eigenvectors that keep the result in view",
            "HP12 HP14",
            replace(saturated, colour_eigenvectors=range(-2, 3)),
        ),
        (
            "plane-clamps-cancel",
            "Two planes clamped at opposite ends, whose sum of -1 shows where the ends lie",
            "HP12 HP14",
            replace(
                saturated,
                width=64,
                block_size=64,
                colour_block_size=1,
                elements=[127] * 5 + [-127] * 5,
                colour_eigenvectors=[127],
            ),
        ),
        (
            "channel-extremes",
            "The highest and lowest channels, and sums of the colour matrix",
            "HP14 HP16",
            replace(
                saturated,
                colour_eigenvectors=[-128] * 6 + [127] * 6 + [-128, 127, 127] * 2 + [127, -128, -128] * 2,
                colour_means=[127] * 3 + [-128] * 3,
            ),
        ),
        (
            "channels-cancel",
            "Channels past 16 bits that cancel in the colour matrix, so that clamping them would show",
            "HP14 HP16",
            replace(saturated, colour_eigenvectors=[127, -72, -90], colour_means=[0]),
        ),
        (
            "largest-step",
            "Samples at the largest step",
            "HP10 HP15",
            Tile(64, 4, [0], 1, steps=[255], coefficients=[*ANY]),
        ),
    ]:
        yield valid(name, purpose, rules, tile.file())


def invalid_vectors() -> Iterator[Vector]:
    base = Tile(ranks=[2, 0])
    payloads = base.payloads()
    for kind, rule, name in (
        ("H", "HP2", "parameters"),
        ("V", "HP6", "vectors"),
        ("M", "HP7", "means"),
        ("C", "HP8", "coefficients"),
    ):
        yield invalid(f"{name}-short", f"The {name} are one byte short", rule, base.file(**{kind: payloads[kind][:-1]}))
        yield invalid(
            f"{name}-long", f"The {name} are one byte long", rule, base.file(**{kind: payloads[kind] + b"\0"})
        )
    plain = Tile(ranks=[0], bands=1)
    for name, purpose, rule, data in [
        ("rank-padded", "A rank that is not in its shortest form", "HP2", plain.file(H=b"\4\3\1\5\x80\0")),
        ("size-0", "A block size of 0, with IntraPCA off", "HP3", plain.file(H=b"\0\3\1\5\0")),
        ("colour-size-0", "A colour block size of 0, with InterPCA off", "HP3", plain.file(H=b"\4\0\1\5\0")),
        ("size-4097", "A block size of 4,097", "HP3", Tile(block_size=4097).file()),
        ("colour-size-4097", "A colour block size of 4,097", "HP3", Tile(colour_block_size=4097).file()),
        ("size-wraps", "A block size that is 8 in 32 bits", "HP3", Tile(block_size=(1 << 32) + 8).file()),
        ("no-components", "No components", "HP4", Tile(ranks=[]).file()),
        ("grey-two-components", "Two components of grey", "HP4", Tile(ranks=[1, 1], bands=1).file()),
        ("four-components", "Four components of RGB", "HP4", Tile(ranks=[1] * 4, steps=[1] * 4).file()),
        ("rank-513", "A rank of 513 in the second plane", "HP5", Tile(1, 1, [1, 513]).file()),
        ("rank-wraps", "A rank that is 0 in 32 bits", "HP5", plain.file(H=b"\4\3\1\5" + uvar(1 << 32))),
        ("unneeded-means", "Block means for a plane of rank 0", "HP7", plain.file(M=bytes(4))),
    ]:
        yield invalid(name, purpose, rule, data)
    claim = Tile(1, 1, [512], 1, 1).frame(V=b"", M=b"")
    data = build(PAGE, replace(claim, width=4096, height=2048))
    yield invalid(
        "huge-claim", "No eigenvectors for 2^23 blocks of rank 512, whose product is 0 in 32 bits", "HP6", data
    )


def vectors() -> Iterator[Vector]:
    yield from stage_vectors()
    yield from arithmetic_vectors()
    yield from frame_vectors(PAGE, "HP1", Tile(bands=1).frame(), Tile().frame())
    yield from invalid_vectors()
