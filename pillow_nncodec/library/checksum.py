"""CRC-32, sixteen bytes a step."""

from itertools import accumulate, chain
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, address, declare, isize, memcpy, table, u8, u32

POLYNOMIAL: Final[u32] = 0xEDB88320
STEP_BYTES: Final = 16
# What a byte leaves in the register, once it and then 0 to 15 bytes of zeros have gone in: [byte][zeros].
REMAINDERS: Final[Ptr[u32]] = table(
    chain.from_iterable(
        list(accumulate(range(8 * STEP_BYTES), lambda crc, _: crc >> 1 ^ POLYNOMIAL * (crc & 1), initial=byte))[8::8]
        for byte in range(256)
    )
)


@cfunc
@inline
@nogil
def word_remainder(data: Ptr[u8], crc: u32, zeros: isize) -> u32:
    word = declare(u32)
    memcpy(address(word), data, 4)
    word ^= crc
    return (
        REMAINDERS[(word & 255) * STEP_BYTES + zeros + 3]
        ^ REMAINDERS[(word >> 8 & 255) * STEP_BYTES + zeros + 2]
        ^ REMAINDERS[(word >> 16 & 255) * STEP_BYTES + zeros + 1]
        ^ REMAINDERS[(word >> 24) * STEP_BYTES + zeros]
    )


@cfunc
@nogil
def crc32(data: Ptr[u8], size: isize) -> u32:
    crc: u32 = 0
    crc = ~crc
    while size >= STEP_BYTES:
        rest = word_remainder(data + 4, 0, 8) ^ word_remainder(data + 8, 0, 4) ^ word_remainder(data + 12, 0, 0)
        crc = rest ^ word_remainder(data, crc, 12)
        data += STEP_BYTES
        size -= STEP_BYTES
    for at in range(size):
        crc = crc >> 8 ^ REMAINDERS[((crc ^ data[at]) & 255) * STEP_BYTES]
    return ~crc
