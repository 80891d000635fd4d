"""Vectors for spec/cpn-paper.md."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from conformance.generator.files import Frame, Span, build
from conformance.generator.paper_frames import frame_vectors
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

PAGE = "cpn-paper"
GREY, RGB = container.GREY, container.RGB
BANDS = {GREY: 1, RGB: 3}


def table(random: Random, bands: int, index_bits: int) -> bytes:
    return bytes([index_bits]) + random.randbytes(bands << bands << index_bits)


def runs(random: Random, bands: int, pixels: int, shortest: int, longest: int) -> bytes:
    data = bytearray()
    while pixels:
        length = min(random.randint(shortest, longest), pixels)
        data.append(random.getrandbits(bands) << 8 - bands | length - 1)
        pixels -= length
    return bytes(data)


def tile(random: Random, bands: int, index_bits: int, pixels: int, lengths: tuple[int, int] = (1, 6)) -> Span:
    return [("O", runs(random, bands, pixels, *lengths)), ("I", random.randbytes((pixels * index_bits + 7) // 8))]


def frame(width: int, height: int, colour: int, index_bits: int = 2, lengths: tuple[int, int] = (1, 6)) -> Frame:
    random, bands = Random(f"{width} {height} {colour} {index_bits}"), BANDS[colour]
    head = [("T", table(random, bands, index_bits))]
    return Frame(width, height, colour, head, [tile(random, bands, index_bits, width * height, lengths)])


def example() -> bytes:
    colours = bytes.fromhex("FFFFFF C0C0C0 00FFFF 40C0C0 FF00FF C040C0 0000FF 4040C0")
    colours += bytes.fromhex("FFFF00 C0C040 00FF00 40C040 FF0000 C04040 000000 404040")
    return build(PAGE, Frame(3, 2, RGB, [("T", b"\1" + colours)], [[("O", b"\x01\xc2\xe0"), ("I", b"\x4c")]]))


def valid_vectors() -> Iterator[Vector]:
    yield valid("example", "The file that the specification walks through", "NP2 NP5 NP7 NP9", example())
    for bits in range(10):
        purpose = f"Indices of {bits} bits, with random bits left over"
        yield valid(f"rgb-{bits}-bits", purpose, "NP7 NP2", build(PAGE, frame(67, 5, RGB, bits)))
    for bits in (0, 3, 8, 9):
        purpose = f"Two octants, and indices of {bits} bits"
        yield valid(f"grey-{bits}-bits", purpose, "NP5 NP7 NP2", build(PAGE, frame(67, 5, GREY, bits)))
    for name, colour, longest in (("rgb", RGB, 32), ("grey", GREY, 128)):
        data = build(PAGE, frame(longest - 1, 2 * longest // 16, colour, 1, (longest, longest)))
        yield valid(f"{name}-longest-runs", f"Runs of {longest} pixels that cross rows", "NP5", data)
        data = build(PAGE, frame(9, 7, colour, 1, (1, 1)))
        yield valid(f"{name}-shortest-runs", "Runs of one pixel, some of the same octant as the last", "NP5", data)
        yield valid(f"{name}-one-pixel", "One pixel", "NP9", build(PAGE, frame(1, 1, colour)))
    last = replace(frame(8, 4, RGB, 9), tiles=[[("O", b"\xff"), ("I", b"\xff" * 36)]])
    yield valid("last-entry", "Every pixel takes entry 4,095, and no bit is left over", "NP2 NP3", build(PAGE, last))
    yield valid("one-column", "A picture one pixel wide", "NP5 NP9", build(PAGE, frame(1, 300, RGB, 3, (1, 32))))
    random = Random("tiles")
    tiles = [tile(random, 3, 3, width * height) for height in (3, 2) for width in (5, 5, 1)]
    tiled = replace(frame(11, 5, RGB, 3), tiles=tiles, tile_size=(5, 3))
    yield valid("tiles", "Six tiles share a table, and each starts on a new byte", "NP9 NP7", build(PAGE, tiled))


def invalid_vectors() -> Iterator[Vector]:
    base = frame(5, 3, RGB, 1)

    def with_table(payload: bytes, index_bytes: int = 2) -> bytes:
        return build(PAGE, replace(base, head=[("T", payload)], tiles=[[("O", b"\x0e"), ("I", bytes(index_bytes))]]))

    def with_tile(octants: bytes, indices: bytes, start: Frame = base) -> bytes:
        return build(PAGE, replace(start, tiles=[[("O", octants), ("I", indices)]]))

    yield invalid("10-bits", "Indices of 10 bits", "NP3", with_table(b"\x0a" + bytes(24 << 10), 19))
    yield invalid("255-bits", "An index width that overflows a shift", "NP3", with_table(b"\xff" + bytes(48)))
    yield invalid("table-empty", "A table without even its index width", "NP4", with_table(b""))
    yield invalid("table-short", "A table one byte short", "NP4", with_table(b"\1" + bytes(47)))
    yield invalid("table-long", "A table one byte long", "NP4", with_table(b"\1" + bytes(49)))
    yield invalid("no-runs", "No runs", "NP6", with_tile(b"", bytes(2)))
    yield invalid("runs-short", "Runs one pixel short", "NP6", with_tile(b"\x0d", bytes(2)))
    yield invalid("run-overruns", "The last run is one pixel too long", "NP6", with_tile(b"\x07\x27", bytes(2)))
    yield invalid("run-extra", "A run after the last pixel", "NP6", with_tile(b"\x0e\x00", bytes(2)))
    data = with_tile(b"\x0d" + b"\xff" * 200, bytes(2), frame(5, 3, GREY, 1))
    yield invalid("runs-far-over", "Grey runs that go far past the tile", "NP6", data)
    yield invalid("indices-short", "Indices one byte short", "NP8", with_tile(b"\x0e", bytes(1)))
    yield invalid("indices-long", "Indices one byte long", "NP8", with_tile(b"\x0e", bytes(3)))
    data = with_tile(b"\x0e", bytes(1), frame(5, 3, RGB, 0))
    yield invalid("indices-unneeded", "A byte of indices where they have no bits", "NP8", data)
    data = with_tile(b"\x1f", b"", replace(frame(1, 1, RGB, 0), width=4096, height=4096))
    yield invalid("huge-claim", "One run for a tile of 2^24 pixels", "NP6", data)


def vectors() -> Iterator[Vector]:
    yield from valid_vectors()
    yield from frame_vectors(PAGE, "NP1", frame(5, 3, GREY), frame(5, 3, RGB))
    yield from invalid_vectors()
