"""Damage that gets past the checksums: a file is taken apart, changed, and put together again."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random

from conformance.generator import files
from conformance.generator.files import Frame
from conformance.reference import container

EDGE_BYTES = (0, 0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 129, 254, 255, 255)
EDGE_NUMBERS = [(1 << bits) + step for bits in (0, 3, 6, 8, 12, 15, 16, 24, 31, 32, 34) for step in (-1, 0, 1)]
SIDES = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 257)
STATED_FLAGS = container.EXACT | container.USES_PREVIOUS | container.SAME_METADATA

Row = list[tuple[str, bytes]]


@dataclass(frozen=True)
class Parts:
    page: str
    frames: list[Frame]
    rows: list[list[Row]]  # for each frame, the sections of its head and of each tile


def take_apart(data: bytes) -> Parts:
    """`data` has a valid container."""
    frames, rows = [], []
    for frame in container.read_frames(data):
        bounds = accumulate([frame.head_length, *frame.tile_lengths], initial=frame.head_start)
        rows.append([[section[:2] for section in container.read_sections(data, *span)] for span in pairwise(bounds)])
        bands = frame.bands if frame.colour == container.BANDS else None
        tile_size = (frame.tile_width, frame.tile_height) if frame.flags & container.TILED else None
        place = (frame.left, frame.top, *frame.form[:2]) if frame.flags & container.PATCH else None
        described = frame.sample_type, bands, tile_size, frame.duration, place, frame.flags & STATED_FLAGS
        frames.append(Frame(frame.width, frame.height, frame.colour, [], [], *described))
    return Parts(container.read_header(data).page.replace("_", "-"), frames, rows)


def mutant(seed: Parts, donor: Parts, random: Random) -> bytes:
    frames, rows = list(seed.frames), [[list(row) for row in frame] for frame in seed.rows]
    for _ in range(random.choice((1, 1, 1, 2, 2, 4))):
        number, draw = random.randrange(len(frames)), random.random()
        head, *tiles = rows[number]
        row = head if random.random() < (0.4 if head else 0.02) else random.choice(tiles)
        if draw < 0.8 and row:
            place = random.randrange(len(row))
            kind, payload = row[place]
            row[place] = kind, (_changed_regions if kind in "GS" else changed_bytes)(payload, random)
        elif draw < 0.85:
            _change_sections(row, [section for others in donor.rows[0][:2] for section in others], random)
        elif draw < 0.98:
            frames[number] = _changed_frame(frames[number], random)
            _fit_tiles(frames[number], rows[number])
        else:
            frames.append(replace(frames[-1], flags=random.getrandbits(4) & STATED_FLAGS))
            rows.append([list(row) for row in rows[-1]])
    whole = [replace(frame, head=head, tiles=tiles) for frame, (head, *tiles) in zip(frames, rows, strict=True)]
    if random.random() < 0.04:
        fields, rest = files.frame_parts(whole[0])
        start = files.header(seed.page, whole[0].width, whole[0].height)
        return files.section("F", changed_bytes(fields, random), start) + rest
    data = files.build(seed.page, *whole)
    return changed_bytes(data, random) if random.random() < 0.01 else data


def changed_bytes(data: bytes, random: Random) -> bytes:
    # Fields lie at the start of a payload, and a stream's first bytes decide all the rest.
    at = random.randrange(min(len(data), random.choice((4, 16, len(data)))) or 1)
    before, rest = data[:at], data[at:]
    match random.randrange(12):
        case 0 | 1 | 2 if rest:
            return before + bytes([rest[0] ^ 1 << random.randrange(8)]) + rest[1:]
        case 3 | 4:
            return before + bytes([random.choice(EDGE_BYTES)]) + rest[1:]
        case 5 if rest:
            return before + bytes([(rest[0] + random.choice((-1, 1))) % 256]) + rest[1:]
        case 6:
            return before + files.uvar(random.choice(EDGE_NUMBERS)) + rest[random.randrange(3) :]
        case 7:
            return before + rest[random.choice((1, 2, len(rest))) :]
        case 8:
            return before + bytes([random.choice(EDGE_BYTES)]) * len(rest)
        case 9:
            return before + bytes(random.choices((0, 0, 127, 128, 255, 255, random.randrange(256)), k=len(rest)))
        case 10:
            return data + random.randbytes(random.choice((1, 4, 300)))
    return before + random.randbytes(len(rest))


def _changed_regions(payload: bytes, random: Random) -> bytes:
    """Regions are a row of sections with checksums of their own. All but a frame section keep their length."""
    with suppress(container.Invalid, IndexError):
        padded = bytes(15) + payload  # at byte 14 a checksum would cover the header
        sections = container.read_sections(padded, 15, len(padded))
        chosen = random.choice(sections)
        changed, length = changed_bytes(chosen.payload, random), len(chosen.payload)
        changed = changed if chosen.kind == "F" else changed.ljust(length, b"\0")[:length]
        if random.random() < 0.9:
            return b"".join(files.section(one.kind, changed if one is chosen else one.payload) for one in sections)
    return changed_bytes(payload, random)


def _change_sections(row: Row, others: Row, random: Random) -> None:
    place, draw = random.randrange(len(row) or 1), random.random()
    if draw < 0.1:
        del row[place : place + 1]
    elif draw < 0.2 or not row:
        row.insert(place, random.choice(others))
    else:
        row[place] = random.choice([section for section in others if section[0] == row[place][0]] or [row[place]])


def _changed_frame(frame: Frame, random: Random) -> Frame:
    match random.randrange(7):
        case 4:
            left, top = random.randrange(3), random.randrange(3)
            return replace(frame, place=(left, top, *frame.size))
        case 0:
            return replace(frame, sample_type=random.randrange(random.choice((3, 12))))
        case 1:
            colour = random.randrange(9)
            return replace(frame, colour=colour, bands=random.choice(SIDES) if colour == container.BANDS else None)
        case 2:
            across, down = (-(-side // random.randint(1, 3)) for side in (frame.width, frame.height))
            return replace(frame, tile_size=(across, down))
        case 3:
            return replace(frame, width=frame.height, height=frame.width, tile_size=None)
    return replace(frame, width=random.choice(SIDES), height=random.choice(SIDES[:14]), tile_size=None)


def _fit_tiles(frame: Frame, rows: list[Row]) -> None:
    across, down = frame.tile_size or (frame.width, frame.height)
    count = -(-frame.width // across) * -(-frame.height // down)
    rows[1:] = [list(rows[1 + tile % (len(rows) - 1)]) for tile in range(count)]
