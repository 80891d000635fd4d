"""The directories of tags that make up TIFF files, EXIF blocks and JPEG's index of images."""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
EXIF, GPS, INTEROPERABILITY = 34665, 34853, 40965
# By type: the code of one number, and how many make a value.
_TYPES = dict(enumerate(zip("BBHIIbBhiifdI", (1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1), strict=True), 1))
_TYPES |= {16: ("Q", 1), 17: ("q", 1), 18: ("Q", 1), 129: ("B", 1)}
_CHILDREN = {0: (EXIF, GPS), EXIF: (INTEROPERABILITY,)}
_POINTERS = (330, 400, EXIF, GPS, INTEROPERABILITY)  # tags whose values are the offsets of directories
DIRECTORY_TYPES = (13, 18)  # and the types that say so of any tag
_BYTE_COUNTS = {273: 279, 288: 289, 324: 325, 513: 514}  # by the tag of offsets: strips, free space, tiles, a JPEG
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # either byte order, with offsets of 4 or 8 bytes
EMPTY = b"II*\0\x08\0\0\0\0\0\0\0\0\0"


class Field(NamedTuple):
    type: int
    data: bytes  # little-endian

    @classmethod
    def of(cls, type: int, *numbers: float) -> "Field":
        if type == RATIONAL:
            fractions = (Fraction(number).limit_denominator(int(0xFFFFFFFF / max(number, 1))) for number in numbers)
            numbers = tuple(term for fraction in fractions for term in fraction.as_integer_ratio())
        return cls(type, np.array(numbers, "<" + _TYPES[type][0]).tobytes())

    @classmethod
    def text(cls, text: bytes) -> "Field":
        return cls(ASCII, text + b"\0")

    @classmethod
    def unpacked(cls, item: bytes) -> "Field":
        return cls(item[0], item[1:])

    def packed(self) -> bytes:
        return bytes([self.type]) + self.data

    @property
    def number(self) -> float:
        """The first, or 0."""
        code, terms = _TYPES[self.type]
        first = np.frombuffer(self.data, "<" + code)[:terms].tolist() or [0]
        return float(first[0] if len(first) == 1 else first[1] and first[0] / first[1])


Directory: TypeAlias = dict[int, "Field | Directory"]
Changes: TypeAlias = Mapping[int, Field | Directory | None]  # None removes a tag


def number(directory: Directory, tag: int, default: float = 0) -> float:
    field = directory.get(tag)
    return field.number if isinstance(field, Field) else default


class Structure:
    """Raises ValueError or struct.error where the bytes are no such structure."""

    def __init__(self, data: bytes) -> None:
        if data[:4] not in SIGNATURES:
            raise ValueError("its tags have no TIFF header")
        self._data, self._order = data, "<" if data[:2] == b"II" else ">"
        count, self._word = "QQ" if b"+" in data[:4] else "HI"
        self._count, self._offset = struct.Struct(self._order + count), struct.Struct(self._order + self._word)
        self._entry = struct.Struct(f"{self._order}HH{self._word}{self._offset.size}s")
        self.first: int = self._offset.unpack_from(data, self._offset.size)[0]

    def read(self, at: int, skipped: Collection[int] = (), parent: int = 0) -> Directory:
        """Tags that point outside the bytes are passed over, and so are values that would add up to more than them."""
        directory: Directory = {}
        room = len(self._data)
        for tag, kind, count, value in self._entries(at):
            if kind not in _TYPES or tag in skipped or tag in directory:
                continue
            code, terms = _TYPES[kind]
            size, start = count * terms * struct.calcsize("<" + code), self._offset.unpack(value)[0]
            if size > len(value):
                if size > room or start + size > len(self._data):
                    continue
                value, room = self._data[start : start + size], room - size
            directory[tag] = field = Field(kind, self._swapped(value[:size], code))
            if tag in _CHILDREN.get(parent, ()):
                is_inside = 0 < field.number < len(self._data)
                directory[tag] = self.read(int(field.number), parent=tag) if is_inside else {}
        return directory

    def following(self, at: int) -> int:
        """Where the chain goes on, or 0."""
        return int(self._offset.unpack_from(self._data, self._end(at, self._count.unpack_from(self._data, at)[0]))[0])

    def extent(self) -> int:
        """Where the last directory, value, strip or tile ends. Parts that overlap too much claim all the bytes."""
        end, room, waiting, seen = 0, 2 * len(self._data), [self.first], {0}
        while waiting:
            if (at := waiting.pop()) in seen or at + self._count.size > len(self._data):
                continue
            seen.add(at)
            entries, lists = list(self._entries(at)), dict[int, list[int]]()
            link, room = self._end(at, len(entries)), room - len(entries) * self._entry.size
            end = max(end, link + self._offset.size)
            waiting += self._offset.unpack_from(self._data, link) if link + self._offset.size <= len(self._data) else ()
            for tag, kind, count, value in entries:
                code, terms = _TYPES.get(kind, ("B", 0))
                size, start = count * terms * struct.calcsize("<" + code), self._offset.unpack(value)[0]
                if size > len(value) and start + size > len(self._data):
                    continue
                end = max(end, start + size) if size > len(value) else end
                is_pointer = tag in _POINTERS or kind in DIRECTORY_TYPES
                if code in "HIQ" and room > 0 and (is_pointer or tag in (*_BYTE_COUNTS, *_BYTE_COUNTS.values())):
                    value, room = self._data[start : start + size] if size > len(value) else value[:size], room - size
                    lists[tag] = np.frombuffer(value, self._order + code).tolist()
                    waiting += lists[tag] if is_pointer else ()
            if room <= 0:
                return len(self._data)
            for offsets, counts in _BYTE_COUNTS.items():
                end = max([end, *map(sum, zip(lists.get(offsets, ()), lists.get(counts, ()), strict=False))])
        return end

    def edited(self, changes: Sequence[Changes]) -> bytes:
        """With changes to each directory of the chain. No value moves, as maker notes hold offsets of their own."""
        out, link, at = bytearray(self._data), self._offset.size, self.first
        for change in changes:
            old, following = list(self._entries(at)), self.following(at)
            entries = [entry for entry in old if entry[0] not in change] + self._appended(out, change)
            place = at if len(entries) <= len(old) else len(out)
            table = self._table(entries, following)
            out[place : place + len(table)] = table
            self._offset.pack_into(out, link, place)
            link, at = self._end(place, len(entries)), following
        return bytes(out)

    def _entries(self, at: int) -> Iterator[tuple[int, int, int, bytes]]:
        start = at + self._count.size
        if start > len(self._data):
            return iter(())
        count = min(self._count.unpack_from(self._data, at)[0], (len(self._data) - start) // self._entry.size)
        return self._entry.iter_unpack(self._data[start : self._end(at, count)])

    def _end(self, at: int, count: int) -> int:
        return at + self._count.size + count * self._entry.size

    def _table(self, entries: list[tuple[int, int, int, bytes]], following: int) -> bytes:
        rows = b"".join(self._entry.pack(*entry) for entry in sorted(entries))
        return self._count.pack(len(entries)) + rows + self._offset.pack(following)

    def _appended(self, out: bytearray, fields: Changes) -> list[tuple[int, int, int, bytes]]:
        """Entries for the fields, whose longer values go to the end of `out`."""
        entries = []
        out += bytes(len(out) % 2)
        for tag, field in fields.items():
            if isinstance(field, dict):
                value = self._table(self._appended(out, field), 0)
                kind, count = LONG if self._word == "I" else 16, 1
            elif field is not None and field.type in _TYPES:
                kind, (code, terms) = field.type, _TYPES[field.type]
                value, count = self._swapped(field.data, code), len(field.data) // struct.calcsize("<" + code) // terms
            else:
                continue
            entries.append(
                (tag, kind, count, value if len(value) <= self._offset.size else self._offset.pack(len(out)))
            )
            out += value + bytes(len(value) % 2) if len(value) > self._offset.size else b""
        return entries

    def _swapped(self, data: bytes, code: str) -> bytes:
        return data if self._order == "<" else np.frombuffer(data, "<" + code).byteswap().tobytes()
