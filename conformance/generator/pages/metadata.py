"""Vectors for spec/metadata.md. Those of the colour key, which no decoder may skip, are with the container's."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.generator.files import Frame, Section, build, uvar
from conformance.generator.plain import PAGE, noise
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

FRAME = noise(5, 3)
LONGEST = 1 << 24


def holding(*sections: Section, frame: Frame = FRAME) -> Frame:
    return replace(frame, head=[*sections[::2], *frame.head, *sections[1::2]])


def file(*sections: Section) -> bytes:
    return build(PAGE, holding(*sections))


def deflated_zeros(count: int) -> bytes:
    """One block with deflate's fixed codes. Written here because zlib's output differs between its builds."""
    copies, literals = divmod(count - 1, 258)
    bits = "110" + "00110000" * (1 + literals) + "1100010100000" * copies + "0000000"
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")


def blobs() -> Iterator[Vector]:
    zeros = deflated_zeros(600)
    yield valid("empty-blob", "A comment of no bytes", "M2", file(("c", b"\0")))
    yield valid("deflated", "A deflated comment", "M2", file(("c", uvar(600) + zeros)))
    yield valid("longest-blob", "Content of 2**24 bytes", "M3", file(("x", uvar(LONGEST) + deflated_zeros(LONGEST))))
    faults = {
        "no-length": ("An empty payload", b""),
        "not-deflate": ("A block of the reserved type", b"\1\x07"),
        "zlib-header": ("A zlib header before the stream", uvar(600) + b"\x78\x9c" + zeros),
        "inflates-short": ("A byte less than stated", uvar(601) + zeros),
        "inflates-long": ("A byte more than stated", uvar(599) + zeros),
        "unfinished": ("All of the content, but no final block", uvar(1) + b"\0\1\0\xfe\xffa"),
        "after-stream": ("A byte follows the stream", uvar(600) + zeros + b"\0"),
    }
    for name, (purpose, payload) in faults.items():
        yield invalid(name, purpose, "M2", file(("c", payload)))
    too_long = uvar(LONGEST + 1) + deflated_zeros(LONGEST + 1)
    yield invalid("deflated-too-long", "Deflated content of 2**24 + 1 bytes", "M3", file(("i", too_long)))
    yield invalid("stored-too-long", "Stored content of 2**24 + 1 bytes", "M3", file(("e", bytes(LONGEST + 2))))


def small_sections() -> Iterator[Vector]:
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0"
    every: list[Section] = [("l", b"\0"), ("K", b"\0\7"), ("c", b"\0hello"), ("d", uvar(72, 1, 0)), ("e", b"\0" + exif)]
    every += [("x", b"\0<x/>"), ("i", b"\0not looked into")]
    yield valid("every-kind", "One of each, around the model", "M1 M4 M5 M6", file(*every))
    heir = replace(holding(("c", b"\0ignored")), flags=container.SAME_METADATA)
    yield valid("inherited", "A frame with SAME_METADATA and its own", "M1", build(PAGE, holding(*every), heir))
    faulty_heir = replace(holding(("l", b"")), flags=container.SAME_METADATA)
    yield invalid("ignored-but-faulty", "Ignored metadata is still checked", "M5", build(PAGE, FRAME, faulty_heir))
    yield invalid("two-comments", "Two comments", "M1", file(("c", b"\0a"), ("c", b"\0a")))
    yield valid(
        "two-resolutions", "The extremes of a resolution", "M4", file(("d", uvar((1 << 35) - 1, 1, 1, (1 << 35) - 1)))
    )
    for terms in ((0, 1, 0), (1, 0, 0), (1, 1, 1, 0), (1, 1), (1, 1, 0, 1)):
        name = "-".join(map(str, terms))
        yield invalid(f"resolution-{name}", f"A resolution with the terms {terms}", "M4", file(("d", uvar(*terms))))
    yield invalid("loop-long", "Two loop counts in one section", "M5", file(("l", b"\1\1")))


def colour_spaces() -> Iterator[Vector]:
    whole = b"\x0f" + uvar(45455, 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000) + bytes([0, 9, 16, 0, 1])
    yield valid("colour-space", "Every field, and an aspect", "M4 M9", file(("s", whole), ("r", uvar(2, 1, 1, 1))))
    yield valid("colour-space-empty", "No field", "M9", file(("s", b"\0")))
    faults = {"flag": b"\x10", "gamma-0": b"\1\0", "short": whole[:-1], "long": whole + b"\0"}
    for name, payload in faults.items():
        yield valid(f"ignored-colour-space-{name}", f"A faulty colour space: {name}", "M11 M9", file(("s", payload)))
    yield valid("two-colour-spaces", "Two colour spaces", "M11", file(("s", b"\0"), ("s", b"\0")))
    yield valid("ignored-aspect-0", "An aspect with a term of 0", "M11", file(("r", uvar(0, 1, 0))))


def properties() -> Iterator[Vector]:
    def section(*strings: bytes) -> Section:
        return "t", b"\0" + b"".join(uvar(len(string)) + string for string in strings)

    def numbered(count: int) -> Section:
        return section(*(string for n in range(count) for string in (bytes(divmod(n, 128)), b"")))

    yield valid("properties", "Two properties", "M10", file(section(b"axes", b"YX", "text/é".encode(), b"")))
    yield valid("properties-most", "4,096 properties", "M10", file(numbered(4096)))
    faults = {
        "too-many": ("4,097 properties", numbered(4097)),
        "twice": ("One name twice", section(b"a", b"1", b"a", b"2")),
        "not-utf8": ("A name that is not UTF-8", section(b"\xff", b"")),
        "no-value": ("A name without a value", section(b"a")),
        "cut": ("A value that is a byte short", ("t", b"\0\1a\2b")),
    }
    for name, (purpose, faulty) in faults.items():
        yield valid(f"ignored-properties-{name}", purpose, "M11 M10", file(faulty))


def previews() -> Iterator[Vector]:
    def preview(factor: int, *frames: Frame) -> Section:
        return "p", bytes([factor]) + build(PAGE, *frames)

    half = noise(3, 2)
    yield valid("preview-largest", "The least factor", "M7", file(preview(2, half)))
    yield valid("preview-smallest", "The greatest factor", "M7", file(preview(255, noise(1, 1))))
    patch = replace(holding(preview(2, half), frame=noise(1, 1)), place=(2, 1, 5, 3))
    yield valid("preview-of-patch", "The preview shows the whole frame", "M7", build(PAGE, FRAME, patch))
    yield invalid("two-previews", "Two previews", "M1", file(preview(2, half), preview(255, noise(1, 1))))
    later = replace(half, head=[*half.head, ("Z", b"")])
    yield invalid("preview-unsupported", "The nested file has an unknown section", "M8", file(preview(2, later)))
    faults = {
        "empty": ("An empty payload", ("p", b"")),
        "factor-1": ("A factor of 1", preview(1, FRAME)),
        "rounded-down": ("Sides that were rounded down", preview(2, noise(2, 1))),
        "layout": ("An RGB preview of a grey frame", preview(2, noise(3, 2, bands=3))),
        "two-frames": ("A preview of two frames", preview(2, half, half)),
        "nested": ("A preview with a preview", preview(2, holding(preview(3, noise(1, 1)), frame=half))),
        "cut": ("The nested file is a byte short", ("p", b"\2" + build(PAGE, half)[:-1])),
        "bad-tile": ("The nested file has an empty tile", preview(2, replace(half, tiles=[[]]))),
    }
    for name, (purpose, section) in faults.items():
        yield invalid(f"preview-{name}", purpose, "M7", file(section))


def vectors() -> Iterator[Vector]:
    for part in (blobs, small_sections, colour_spaces, properties, previews):
        yield from part()
