"""The orientation in an EXIF item."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.core.interface import Payload
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, i64, memcmp, table, u8

EXIF_PREFIX: Final[Ptr[u8]] = table(b"Exif\0\0")
LITTLE_ENDIAN_MARK: Final = 0x4949
BIG_ENDIAN_MARK: Final = 0x4D4D
TIFF_MAGIC: Final = 42
ENTRY_BYTES: Final = 12
ORIENTATION_TAG: Final = 0x112
SHORT_TYPE: Final = 3
LONG_TYPE: Final = 4
UPRIGHT: Final = 1


class Tiff(Struct):
    data: Ptr[u8]
    size: i64
    is_big_endian: bint


@cfunc
@nogil
def tiff_integer(tiff: Ref[Tiff], offset: i64, size: i32) -> i64:
    """0 past the end."""
    value: i64 = 0
    for place in range(size if offset + size <= tiff.size else 0):
        value = value << 8 | tiff.data[offset + (place if tiff.is_big_endian else size - 1 - place)]
    return value


@cfunc
@nogil
def orientation_in(exif: Ref[Payload]) -> i32:
    """From 1 to 8. The format does not look inside EXIF, so what cannot be read is upright."""
    state = Tiff(exif.data, exif.size, False)
    tiff: Ref[Tiff] = address(state)
    if tiff.size >= 6 and not memcmp(tiff.data, EXIF_PREFIX, 6):
        tiff.data += 6
        tiff.size -= 6
    mark = tiff_integer(tiff, 0, 2)
    tiff.is_big_endian = mark == BIG_ENDIAN_MARK
    if mark not in (LITTLE_ENDIAN_MARK, BIG_ENDIAN_MARK) or tiff_integer(tiff, 2, 2) != TIFF_MAGIC:
        return UPRIGHT
    directory = tiff_integer(tiff, 4, 4)
    for number in range(min(tiff_integer(tiff, directory, 2), tiff.size // ENTRY_BYTES)):
        entry = directory + 2 + ENTRY_BYTES * number
        kind = tiff_integer(tiff, entry + 2, 2)
        if tiff_integer(tiff, entry, 2) == ORIENTATION_TAG and kind in (SHORT_TYPE, LONG_TYPE):
            orientation = tiff_integer(tiff, entry + 8, 2 if kind == SHORT_TYPE else 4)
            return orientation if 1 <= orientation <= 8 else UPRIGHT
    return UPRIGHT
