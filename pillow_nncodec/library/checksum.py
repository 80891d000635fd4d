"""CRC-32. Long payloads go sixteen bytes a step, by tables that are quicker to build each time than to download."""

from itertools import accumulate
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, address, array, declare, isize, memcpy, sizeof, table, u8, u32

POLYNOMIAL: Final[u32] = 0xEDB88320
STEP_BYTES: Final = 16
LONG_PAYLOAD: Final = 2048  # as many bytes, one at a time, take as long as building the tables
REMAINDERS: Final[Ptr[u32]] = table(
    list(accumulate(range(8), lambda crc, _: crc >> 1 ^ POLYNOMIAL * (crc & 1), initial=byte))[8] for byte in range(256)
)


@cfunc
@inline
@nogil
def word_remainder(tables: Ptr[u32], data: Ptr[u8], crc: u32) -> u32:
    word = declare(u32)
    memcpy(address(word), data, 4)
    word ^= crc
    low: u32 = tables[768 + (word & 255)] ^ tables[512 + (word >> 8 & 255)]
    return low ^ tables[256 + (word >> 16 & 255)] ^ tables[word >> 24]


@cfunc
@nogil
def crc_in_steps(crc: u32, data: Ptr[u8], size: isize) -> u32:
    """`size` is a multiple of STEP_BYTES. Table n has what a byte leaves in the register after n bytes of zeros."""
    tables = declare(array(u32, 256 * STEP_BYTES))
    memcpy(tables, REMAINDERS, 256 * sizeof(u32))
    for at in range(256 * (STEP_BYTES - 1)):
        tables[at + 256] = tables[at] >> 8 ^ REMAINDERS[tables[at] & 255]
    for start in range(0, size, STEP_BYTES):
        step = data + start
        rest = word_remainder(tables + 2048, step + 4, 0) ^ word_remainder(tables + 1024, step + 8, 0)
        crc = rest ^ word_remainder(tables, step + 12, 0) ^ word_remainder(tables + 3072, step, crc)
    return crc


@cfunc
@nogil
def crc32(data: Ptr[u8], size: isize) -> u32:
    crc: u32 = 0
    stepped: isize = size - size % STEP_BYTES if size >= LONG_PAYLOAD else 0
    crc = crc_in_steps(~crc, data, stepped) if stepped else ~crc
    for at in range(stepped, size):
        crc = crc >> 8 ^ REMAINDERS[(crc ^ data[at]) & 255]
    return ~crc
