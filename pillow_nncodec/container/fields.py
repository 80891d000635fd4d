"""Parsing with construct, made strict: bounded integers, no bytes left over, and our own errors."""

import io
import struct
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from construct import Construct, ConstructError, IntegerError, StreamError

from pillow_nncodec.errors import MalformedError

if TYPE_CHECKING:
    Layout: TypeAlias = Construct[Any, Any]
else:
    Layout = Construct

UVAR_BYTES = 5


class _Uvar(Layout):
    """LEB128 in its shortest form, of at most five bytes. construct's VarInt reads without bound."""

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> int:
        value = 0
        for position in range(UVAR_BYTES):
            byte = stream.read(1)
            if not byte:
                raise StreamError("an integer is cut short")
            value |= (byte[0] & 127) << 7 * position
            if byte[0] < 128:
                if position and not byte[0]:
                    raise IntegerError("an integer is not in its shortest form")
                return value
        raise IntegerError(f"an integer is longer than {UVAR_BYTES} bytes")

    def _build(self, value: int, stream: IO[bytes], context: Any, path: str) -> int:
        if not 0 <= value < 1 << 7 * UVAR_BYTES:
            raise ValueError(f"{value} is outside the range that a file can hold, 0 to {(1 << 7 * UVAR_BYTES) - 1:,}")
        last = 7 * (uvar_size(value) - 1)
        stream.write(bytes([*(value >> shift & 127 | 128 for shift in range(0, last, 7)), value >> last]))
        return value


Uvar: Layout = _Uvar()


def uvar_size(value: int) -> int:
    return (value.bit_length() + 6) // 7 or 1


def compiled(layout: Layout) -> Layout:
    """Several times quicker, for a millisecond at import. Not for a layout with `Bytes`: it could read short."""
    return layout.compile()


def parse_exactly(layout: Layout, data: bytes, what: str, *, rule: str, offset: int, **context: Any) -> Any:
    """Parse all of `data`, or raise MalformedError naming `what`."""
    stream = io.BytesIO(data)
    try:
        parsed = layout.parse_stream(stream, **context)
    except (ConstructError, struct.error) as error:  # a compiled layout raises the second
        cause = "it is too short" if isinstance(error, StreamError | struct.error) else str(error).splitlines()[-1]
        raise MalformedError(f"bad {what}: {cause}", rule=rule, offset=offset) from None
    if stream.tell() != len(data):
        raise MalformedError(f"bad {what}: it is too long", rule=rule, offset=offset)
    return parsed
