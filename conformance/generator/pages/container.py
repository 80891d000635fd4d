"""Vectors for spec/container.md."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from conformance.generator.bound_sections import Bands, groups
from conformance.generator.files import Frame, Section, build, checksummed, frame_parts, header, section, uvar
from conformance.generator.plain import PAGE, flat, noise
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container

file = partial(build, PAGE)
SMALL = noise(3, 2)
TILED = noise(5, 3, (2, 2))
HEADER = header(PAGE, 3, 2)
FIELDS, BODY = frame_parts(SMALL)
LARGEST_UVAR = (1 << 35) - 1


def with_header(start: bytes) -> bytes:
    return section("F", FIELDS, start) + BODY


def with_fields(fields: bytes) -> bytes:
    return section("F", fields, HEADER) + BODY


def with_head(*parts: Section | bytes) -> bytes:
    return file(replace(SMALL, head=[*SMALL.head, *parts]))


def with_tile(*parts: Section | bytes) -> bytes:
    return file(replace(SMALL, tiles=[[*SMALL.tiles[0], *parts]]))


def flipped(data: bytes, offset: int) -> bytes:
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset:][1:]


def announced(frame: Frame) -> bytes:
    """The file cut off after its frame section. A decoder whose limit is too low gives the wrong error."""
    return section("F", frame_parts(frame)[0], header(PAGE, frame.width, frame.height))


def many_frames(count: int) -> bytes:
    (more, body), (last, _) = frame_parts(flat(1, 1), more=True), frame_parts(flat(1, 1))
    middle = (section("F", more) + body) * (count - 2)
    return section("F", more, header(PAGE, 1, 1)) + body + middle + section("F", last) + body


def cube(height: int, bands: int) -> Frame:
    """Zeros in the error-bound layer, as the paper profile holds three bands at most."""
    tile = [Bands(128, 128, [0] * bands, [0] * bands).section(0, b"")]
    tiles = [tile] * -(-height // 128)
    return Frame(128, height, container.BANDS, [groups((1, bands, 0))], tiles, 0, bands, (128, min(height, 128)))


def headers() -> Iterator[Vector]:
    yield valid("smallest", "One pixel", "C1 C3 C4 C7", file(flat(1, 1)))
    yield valid("wide", "A width and lengths of more than one byte", "C5 C22", file(noise(300, 1)))
    yield invalid("signature", "The last letter is wrong", "C1", with_header(b"\x8fCPM" + HEADER[4:]))
    yield invalid("seven-bit", "The first byte has lost its top bit", "C1", with_header(b"\x0f" + HEADER[1:]))
    yield invalid("short-signature", "Two bytes that start no signature", "C1", b"\x8fD")
    for version in (0, 2):
        data = with_header(HEADER[:4] + bytes([version]) + HEADER[5:])
        yield invalid(f"version-{version}", "An unknown version", "C3", data)
    yield invalid("profile-2", "An unknown profile", "C4", with_header(HEADER[:5] + b"\2" + HEADER[6:]))


def truncations() -> Iterator[Vector]:
    whole = file(SMALL)
    cuts = {"signature": 2, "header": 13, "frame-kind": 14, "frame-length": 15, "frame-fields": 18, "head": 28}
    for place, length in cuts.items():
        yield invalid(f"cut-in-{place}", f"The file ends after {length} bytes", "C2", whole[:length])
    yield invalid("empty", "No bytes at all", "C2", b"")
    yield invalid("cut-last-byte", "The last checksum is a byte short", "C2", whole[:-1])
    yield invalid("cut-long-length", "The file ends inside a length of two bytes", "C2", HEADER + b"F\x85")
    yield invalid("cut-after-header", "The file ends in a length whose last byte is 0x80", "C2", HEADER + b"F\x80")
    yield invalid("missing-frame", "MORE is set on the last frame", "C2", file(replace(SMALL, flags=container.MORE)))
    huge = with_fields(FIELDS[:-1] + uvar((1 << 32) + FIELDS[-1]))
    yield invalid("tile-of-4-gib", "A tile length that is right only in its low 32 bits", "C2 C22", huge)
    yield invalid("trailing-byte", "A zero follows the last frame", "C24", whole + b"\0")
    yield invalid("trailing-frame", "A frame that was not announced", "C24", whole + section("F", FIELDS) + BODY)


def sections() -> Iterator[Vector]:
    unknown = [("z", b"later"), ("\xe5", b""), ("7", bytes(200))]
    mixed = replace(
        SMALL,
        head=[unknown[0], *SMALL.head, *unknown],
        tiles=[[unknown[1], SMALL.tiles[0][0], unknown[2], SMALL.tiles[0][1], unknown[0]]],
    )
    yield valid("skippable", "Unknown skippable sections before, between and after the others", "C25", file(mixed))
    yield valid("metadata-in-tile", "A kind of metadata means nothing in a tile", "C25", with_tile(("d", b"")))
    filler = [("z", b"")] * 64
    yield valid("64-in-head", "As many sections as a head may hold", "C8", with_head(*filler[1:]))
    yield valid("64-in-tile", "As many sections as a tile may hold", "C8", with_tile(*filler[2:]))
    yield invalid("65-in-head", "One section too many in a head", "C8", with_head(*filler))
    yield invalid("65-in-tile", "One section too many in a tile", "C8", with_tile(*filler[1:]))
    yield invalid(
        "padded-length", "A length that is not in its shortest form", "C5", with_head(checksummed(b"z\x80\0"))
    )
    yield invalid("six-byte-length", "A length of six bytes", "C5", with_head(checksummed(b"z" + b"\x80" * 5 + b"\1")))
    yield invalid("kind-alone", "A head ends after a section's kind", "C5", with_head(b"z"))
    padded = checksummed(HEADER + b"F" + bytes([len(FIELDS) | 128, 0]) + FIELDS) + BODY
    yield invalid("padded-frame-length", "The same in a frame section", "C5", padded)
    endless = HEADER + b"F" + b"\x80" * 5
    yield invalid("endless-frame-length", "The file ends after five bytes that each announce another", "C5", endless)
    yield invalid("overrun", "A checksum reaches a byte past its head", "C6", with_head(section("z", b"abc")[:-1]))
    yield invalid("overrun-32-bits", "A length of 2**32", "C6", with_tile(checksummed(b"z" + uvar(1 << 32))))
    whole = file(SMALL)
    for place, offset in {"height": 13, "flags": 17, "model": 28, "tile": len(whole) - 5, "checksum": -1}.items():
        yield invalid(f"flipped-{place}", f"One bit has changed in the {place}", "C7", flipped(whole, offset))
    yield invalid("flipped-skippable", "Damage to a skippable section", "C7", with_head(flipped(section("z", b"a"), 2)))
    yield invalid(
        "header-not-covered", "The first checksum omits the header", "C7", HEADER + section("F", FIELDS) + BODY
    )
    yield invalid("critical-in-head", "An unknown critical section", "C9", with_head(("Z", b"")))
    yield invalid("critical-in-tile", "A private critical section", "C9", with_tile(("\x80", b"")))
    yield invalid("no-model", "The head is empty", "C10", file(replace(SMALL, head=[])))
    yield invalid("model-twice", "The model's section is repeated", "C10", with_head(*SMALL.head))
    yield invalid("frame-in-head", "A frame section inside a head", "C10", with_head(("F", FIELDS)))
    yield invalid("empty-tile", "A tile of no bytes", "C10", file(replace(SMALL, tiles=[[]])))
    yield invalid("key-in-tile", "A colour key inside a tile", "C10", with_tile(("K", b"\0\0")))
    swapped = replace(SMALL, tiles=[SMALL.tiles[0][::-1]])
    yield invalid("swapped", "A tile's sections are in the wrong order", "C10", file(swapped))


def colour_keys() -> Iterator[Vector]:
    """The one kind of metadata that is critical, so a decoder that skips the `metadata` group still meets it."""
    rgb = noise(3, 2, bands=3)
    keyed = replace(rgb, head=[("K", b"\0\1\0\2\0\3"), *rgb.head])
    yield valid("key-before-model", "An RGB colour key, which is no part of the model", "M6 C10", file(keyed))
    yield valid("key-after-model", "A grey colour key", "M6 C10", with_head(("K", b"\0\7")))
    yield valid("key-of-other-layout", "An RGB key in a grey frame", "M6", with_head(("K", b"\xff" * 6)))
    yield invalid("two-keys", "Two colour keys", "M1", with_head(("K", b"\0\0"), ("K", b"\0\1")))
    for length in (0, 4, 7):
        yield invalid(f"key-of-{length}", f"A colour key of {length} bytes", "M6", with_head(("K", bytes(length))))


def frame_sections() -> Iterator[Vector]:
    longest = HEADER + b"F" + uvar(1 << 19)
    yield invalid("cut-longest-frame-section", "A frame section of 2**19 bytes that is cut off", "C2 C11", longest)
    yield invalid("frame-kind", "The first section is not a frame section", "C11", section("f", FIELDS, HEADER) + BODY)
    yield invalid(
        "frame-too-long", "A frame section of 2**19 + 1 bytes", "C11", with_fields(FIELDS.ljust(524289, b"\0"))
    )
    yield invalid("no-fields", "An empty frame section", "C12", with_fields(b""))
    yield invalid("no-head-length", "The fields end after the flags", "C12", with_fields(FIELDS[:2]))
    yield valid(
        "durations", "The least and greatest", "C12", file(*(replace(SMALL, duration=d) for d in (0, LARGEST_UVAR)))
    )
    yield invalid("long-duration", "A duration of 2**35", "C12", file(replace(SMALL, duration=LARGEST_UVAR + 1)))
    yield invalid("sample-type-3", "An unknown sample type", "C13", file(replace(SMALL, sample_type=3)))
    yield invalid("sample-type-12", "The first type past the last", "C13", file(replace(SMALL, sample_type=12)))
    yield invalid("float-rgb", "RGB with floats", "C13", file(replace(SMALL, colour=container.RGB, sample_type=10)))
    floats = Frame(1, 1, container.GREY, [groups((1, 1, 0))], [[Bands(1, 1, [0], [0]).section(0, b"")]], 10)
    yield invalid("floats-in-bound", "Floats given to the error-bound layer", "C31", file(floats))
    for page in ("cpn", "hpca"):
        yield invalid(f"floats-in-{page}", "Floats given to a profile", "C31", build(page, replace(floats, head=[])))
    yield invalid("layout-9", "An unknown colour layout", "C13", file(replace(SMALL, colour=9)))
    yield invalid("layout-alone", "An unknown layout, and no other field", "C13", with_fields(b"\xff"))
    for name in ("BILEVEL", "PALETTE", "PALETTE_ALPHA"):
        deep = replace(SMALL, colour=getattr(container, name), sample_type=1)
        yield invalid(f"deep-{name.lower().replace('_', '-')}", f"{name} with 16-bit samples", "C14", file(deep))
    for name in ("USES_PREVIOUS", "SAME_METADATA", "RESIZED"):
        first = replace(SMALL, flags=getattr(container, name))
        yield invalid(f"first-{name.lower().replace('_', '-')}", f"{name} on the first frame", "C15", file(first))
    yield invalid("no-width", "A width of 0", "C16", file(replace(SMALL, width=0)))
    yield invalid("no-height", "A later frame has a height of 0", "C16", file(SMALL, replace(SMALL, height=0)))
    yield invalid("no-bands", "0 bands", "C16", file(replace(SMALL, colour=container.BANDS, bands=0)))


def tilings() -> Iterator[Vector]:
    yield valid("tiles", "Tiles cut at both edges", "C26 C22", file(TILED))
    yield valid("tiles-of-one-pixel", "Every pixel is a tile", "C26 C18", file(noise(4, 3, (1, 1), bands=3)))
    yield valid("tile-columns", "Tiles as tall as the frame", "C26 C18", file(noise(7, 4, (3, 4))))
    yield valid("one-stated-tile", "A stated tile size that is the frame's", "C18", file(noise(3, 2, (3, 2))))
    for width, height in ((0, 2), (3, 0), (4, 2), (3, 3)):
        data = file(replace(SMALL, tile_size=(width, height)))
        yield invalid(f"tile-{width}x{height}", "Such a tile size, in a frame of 3x2", "C18", data)
    yield invalid("index-short", "The index lacks a tile", "C22", file(replace(TILED, tiles=TILED.tiles[:-1])))
    yield invalid("index-long", "The index has a tile too many", "C22", file(replace(TILED, tiles=[*TILED.tiles, []])))
    padded = with_fields(FIELDS[:-1] + bytes([FIELDS[-1] | 128, 0]))
    yield invalid("index-padded", "A tile length that is not in its shortest form", "C22", padded)


def frames() -> Iterator[Vector]:
    pages = SMALL, noise(2, 5, bands=3), TILED, replace(SMALL, flags=container.RESIZED | container.EXACT)
    yield valid("pages", "Frames of differing size, layout and tiling", "C28 C24", file(*pages))
    follower = replace(flat(5, 3), flags=container.USES_PREVIOUS)
    yield valid("previous-unused", "A profile that ignores the frame before", "C27 C21", file(TILED, follower))
    for name, before in {"size": noise(3, 5), "layout": noise(5, 3, bands=3)}.items():
        yield invalid(f"previous-{name}", f"The frame before has another {name}", "C21", file(before, follower))


def layouts() -> Iterator[Vector]:
    """Constant bands in the error-bound layer, at the two ends of each range."""

    def ends(colour: int, bands: int, low: int, high: int, sample_type: int = 0) -> Frame:
        tile = [Bands(2, 1, ([low, high] * 2)[:bands], [0] * bands).section(0, b"")]
        return Frame(2, 1, colour, [groups((1, bands, 0))], [tile], sample_type)

    counts = {container.GREY_ALPHA: 2, container.RGB: 3, container.RGB_ALPHA: 4, container.CMYK: 4}
    ranges = (0, 255), (0, 65535), (-32768, 32767)
    frames = [ends(*layout, *span, number) for layout in counts.items() for number, span in enumerate(ranges)]
    data = file(*frames, ends(container.BILEVEL, 1, 1, 1))
    yield valid("layouts", "Each sample type in each layout that has no palette", "C28 C13 C14", data)


def patches() -> Iterator[Vector]:
    whole = noise(7, 6, (4, 4))

    def patch(left: int, top: int, frame: Frame = SMALL) -> Frame:
        return replace(frame, place=(left, top, 7, 6))

    chain = patch(1, 2), patch(4, 4), patch(6, 0, noise(1, 1)), patch(0, 0, noise(7, 6))
    yield valid("patches", "Inside, in two corners, and over the whole frame", "C30 C29", file(whole, *chain))
    data = file(whole, patch(1, 2, replace(TILED, duration=5)))
    yield valid("patch-tiles", "Tiles are counted from the patch's corner", "C30 C18 C12", data)
    yield valid("patch-resized", "A patch on a page of its own size", "C30 C21", file(SMALL, whole, patch(2, 1)))
    yield invalid("first-patch", "PATCH on the first frame", "C15", file(patch(0, 0)))
    yield invalid("patch-other-size", "The frame before has another size", "C21", file(noise(7, 5), patch(0, 0)))
    faults = {
        "too-wide": ("A column past the frame", patch(5, 0)),
        "too-tall": ("A row past the frame", patch(0, 5)),
        "no-width": ("A width of 0", patch(1, 1, replace(SMALL, width=0))),
        "no-height": ("A height of 0", patch(1, 1, replace(SMALL, height=0))),
        "wraps": ("A left that is right only in its low 32 bits", patch(1 << 32, 0)),
    }
    for name, (purpose, frame) in faults.items():
        yield invalid(f"patch-{name}", purpose, "C29", file(whole, frame))
    for name in ("PALETTE", "PALETTE_ALPHA"):
        indexed = [replace(frame, colour=getattr(container, name)) for frame in (whole, patch(0, 0))]
        yield invalid(f"patch-{name.lower().replace('_', '-')}", f"A patch of {name}", "C29", file(*indexed))
    data = file(whole, patch(0, 0, replace(SMALL, tile_size=(4, 2))))
    yield invalid("patch-tile-too-wide", "A tile that fits the frame but not the patch", "C18", data)


def limits() -> Iterator[Vector]:
    side, strip = 1 << 24, (16384, 4096)
    at_limit = {
        "widest": ("C17", flat(side, 1)),
        "tallest": ("C17", flat(1, side)),
        "most-pixels": ("C17 C19", flat(16384, 16384, strip)),
        "most-tiles": ("C19", flat(256, 256, (1, 1))),
    }
    for name, (rules, frame) in at_limit.items():
        yield invalid(
            f"cut-{name}", "A frame at the limit, whose only fault is to be cut off", f"C2 {rules}", announced(frame)
        )
    yield invalid("too-wide", "A width of 2**24 + 1", "C17", file(flat(side + 1, 1)))
    yield invalid("too-tall", "A height of 2**24 + 1", "C17", file(flat(1, side + 1)))
    yield invalid("too-many-pixels", "2**28 + 1 pixels", "C17", file(flat(15790321, 17, (15790321, 4))))
    yield invalid(
        "cut-most-samples", "2**31 samples, whose only fault is to be cut off", "C2 C17", announced(cube(4096, 4096))
    )
    yield invalid("too-many-samples", "A row more than 2**31 samples", "C17", file(cube(4097, 4096)))
    yield invalid("too-many-bands", "4,097 bands", "C17", file(cube(1, 4097)))
    wrapping = replace(SMALL, width=(1 << 32) + 3)
    yield invalid("width-wraps", "A width that is right only in its low 32 bits", "C17", file(SMALL, wrapping))
    yield invalid("area-wraps", "An area of 2**32", "C17", file(replace(SMALL, width=1 << 16, height=1 << 16)))
    yield invalid("too-many-tiles", "65,537 tiles", "C19", file(flat(65537, 1, (1, 1))))
    yield invalid("tile-too-large", "A tile of 2**26 + 1 samples", "C19", file(flat(13421773, 5)))
    longest_head = section("F", FIELDS[:2] + uvar(1 << 27) + FIELDS[3:], HEADER)
    yield invalid(
        "cut-longest-head", "A head of 2**27 bytes, whose only fault is to be cut off", "C2 C20", longest_head
    )
    padding = bytes((1 << 27) + 1 - FIELDS[2] - 9)
    yield invalid("head-too-long", "A head of 2**27 + 1 bytes", "C20", with_head(("z", padding)))
    yield invalid("cut-most-frames", "65,536 frames, the last a byte short", "C2 C23", many_frames(65536)[:-1])
    yield invalid("too-many-frames", "65,537 frames", "C23", many_frames(65537))


def vectors() -> Iterator[Vector]:
    for part in (
        headers,
        truncations,
        sections,
        colour_keys,
        frame_sections,
        tilings,
        frames,
        layouts,
        patches,
        limits,
    ):
        yield from part()
