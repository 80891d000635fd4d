"""What the encoder works out before it codes: the order of a table's entries, and a tally of a picture's escapes."""

from typing import Any

from cython import nogil

from pillow_nncodec.cpn.main.writing.chaining import chain
from pillow_nncodec.cpn.main.writing.repeats import GROUP, SEEN_BITS, Tally, tally_group
from pillow_nncodec.native.c import Ptr, address, cast, declare, i32, isize, readable, u16, u32, writable


def chain_entries(values: object, numbers: object, count: i32, window: i32) -> None:
    bands, order = cast(Ptr[i32], writable(values, 16 * count)), cast(Ptr[i32], writable(numbers, 4 * count))
    with nogil:
        chain(bands, order, count, window)


def tally_escapes(indices: Any) -> tuple[int, int, int]:
    """About how many pixels differ from W, how many from N and NE too, and how many of those repeat an earlier one."""
    height: isize = indices.shape[0]
    width: isize = indices.shape[1]
    pixels = cast(Ptr[u16], readable(indices, 2 * width * height))
    seen = bytearray(4 << SEEN_BITS)
    tally = declare(Tally)
    tally.seen = cast(Ptr[u32], writable(seen, 4 << SEEN_BITS))
    tally.changes = tally.escapes = tally.repeats = 0
    with nogil:
        for at in range(2 * width + 3, width * height - GROUP - 3, GROUP):  # rows run on into each other
            tally_group(address(tally), pixels + at, width)
    return tally.changes, tally.escapes, tally.repeats
