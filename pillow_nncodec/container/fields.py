"""Parsing with construct, made strict: integers are bounded, and have one spelling."""

import io
import struct
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from construct import Construct, ConstructError, IntegerError, StreamError

if TYPE_CHECKING:
    Layout: TypeAlias = Construct[Any, Any]
else:
    Layout = Construct

UVAR_BYTES = 5
_UVAR_BITS = 7 * UVAR_BYTES


class _Uvar(Layout):
    """LEB128 in its shortest form, of at most five bytes. construct's VarInt reads without bound."""

    def _parse(self, stream: IO[bytes], context: Any = None, path: str = "", value: int = 0, shift: int = 0) -> int:
        """`value` holds the `shift` bits that have been read already."""
        while byte := stream.read(1):
            if (bits := byte[0]) < 128:
                if shift and not bits:
                    raise IntegerError("an integer is not in its shortest form")
                return value | bits << shift
            value |= bits - 128 << shift
            shift += 7
            if shift == _UVAR_BITS:
                raise IntegerError(f"an integer is longer than {UVAR_BYTES} bytes")
        raise StreamError("an integer is cut short")

    def _emitparse(self, code: Any) -> str:
        """Most are one byte, which needs no call."""
        self._compileinstance(code)  # type: ignore[attr-defined]
        rest = f"linkedparsers[{id(self)}](io, this, '', byte - 128, 7)"
        return f"(byte if (byte := io.read(1)[0]) < 128 else {rest})"

    def _build(self, value: int, stream: IO[bytes], context: Any = None, path: str = "") -> int:
        if not 0 <= value < 1 << _UVAR_BITS:
            raise ValueError(f"{value} is outside the range that a file can hold, 0 to {(1 << _UVAR_BITS) - 1:,}")
        rest, coded = value, bytearray()
        while rest > 127:
            coded.append(rest & 127 | 128)
            rest >>= 7
        coded.append(rest)
        stream.write(coded)
        return value


class _Uvars(Layout):
    """As many as fill the data. construct's GreedyRange would pass over a faulty one."""

    def parse(self, data: Any, **context: Any) -> list[int]:
        if data.isascii():  # each is one byte
            return [*data]
        values, stream = [], io.BytesIO(data)
        while byte := stream.read(1):
            values.append(byte[0] if byte[0] < 128 else _UVAR._parse(stream, None, "", byte[0] - 128, 7))
        return values

    def build(self, obj: Iterable[int], **context: Any) -> bytes:
        stream = io.BytesIO()
        for value in obj:
            _UVAR._build(value, stream)
        return stream.getvalue()


_UVAR = _Uvar()
Uvar: Layout = _UVAR
Uvars: Layout = _Uvars()


def uvar_size(value: int) -> int:
    return (value.bit_length() + 6) // 7 or 1


PARSING_ERRORS = ConstructError, struct.error, IndexError  # a compiled layout raises the last two at the data's end


def complaint_of(error: Exception) -> str:
    return (
        "it is too short" if isinstance(error, StreamError | struct.error | IndexError) else str(error).splitlines()[-1]
    )
