"""Whether the matched method would find a tile's detail cheap, judged from a few short stretches of its pixels."""

from typing import Any, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.matched.state import LONG_HASH_BITS
from pillow_nncodec.native.arithmetic import magnitude
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    declare,
    i8,
    i32,
    isize,
    memcmp,
    readable,
    sizeof,
    u8,
)

# Pixels back to search. A slot of the long hash table outlasts so many others about one time in four.
SEARCH_WINDOW: Final = 3 << LONG_HASH_BITS >> 1
STRETCH_PIXELS: Final = 6  # in each of two rows: too many for a photograph to repeat by chance
LEAST_ROUGHNESS: Final = 4  # unless the stretch is smoother than this
SEARCH_CHUNK: Final = 128  # pixels that are screened without a branch
WIDEST_SCREENED: Final = 16  # bytes in a pixel. The screen reads every byte, so wider pixels are quicker one by one


class Probe(Struct):
    data: Ptr[u8]
    pixel_bytes: isize
    row_bytes: isize
    at: isize  # the first byte of the stretch's lower row


@cfunc
@inline
@nogil
def recurs_at(probe: Ref[Probe], start: isize) -> bint:
    here, there, size = probe.data + probe.at, probe.data + start, STRETCH_PIXELS * probe.pixel_bytes
    return memcmp(here, there, size) == 0 and memcmp(here - probe.row_bytes, there - probe.row_bytes, size) == 0


@cfunc
@nogil
def roughness(probe: Ref[Probe]) -> i32:
    """How far the bytes are from `west + north - north_west`. At 0 it is a ramp, whose literals are next to free."""
    here, above, west = probe.data + probe.at, probe.data + probe.at - probe.row_bytes, probe.pixel_bytes
    total: i32 = 0
    for at in range(west, STRETCH_PIXELS * west):
        total += magnitude(cast(i8, here[at] - above[at] - here[at - west] + above[at - west]))
    return total


@cfunc
@nogil
def may_recur(probe: Ref[Probe], start: isize, end: isize) -> bint:
    """Whether four bytes of the stretch, from different pixels, are found together in this range of bytes."""
    data, at, pixel_bytes = probe.data, probe.at, probe.pixel_bytes
    second, third, fourth = 3 * pixel_bytes - 1, 5 * pixel_bytes, pixel_bytes - probe.row_bytes
    one, two, three, four = data[at], data[at + second], data[at + third], data[at + fourth]
    least: u8 = 255
    for place in range(start, end):
        unlike: u8 = data[place] ^ one | data[place + second] ^ two
        unlike |= data[place + third] ^ three | data[place + fourth] ^ four
        least = min(least, unlike)
    return least == 0


@cfunc
@nogil
def recurs_before(probe: Ref[Probe]) -> bint:
    data, at, pixel_bytes = probe.data, probe.at, probe.pixel_bytes
    first: isize = max(at - min(at // pixel_bytes, SEARCH_WINDOW) * pixel_bytes, probe.row_bytes)
    end: isize = at
    while end > first:
        start: isize = max(end - SEARCH_CHUNK * pixel_bytes, first)
        if pixel_bytes > WIDEST_SCREENED or may_recur(probe, start, end):
            for pixel in range((end - start) // pixel_bytes):
                place = start + pixel * pixel_bytes
                if data[place] == data[at] and recurs_at(probe, place):
                    return True
        end = start
    return False


def probe_stretches(samples: Any, places: Any) -> tuple[int, int, int]:
    """Of the stretches at these pixel numbers that are not flat, how many: in all, ramps, repeats."""
    probe = declare(Probe)
    size: isize = samples.nbytes
    count: isize = len(places)
    probe.data = cast(Ptr[u8], readable(samples, size))
    probe.pixel_bytes = samples.shape[2] * samples.itemsize
    probe.row_bytes = samples.shape[1] * probe.pixel_bytes
    if samples.shape[0] == 1:
        probe.row_bytes = probe.pixel_bytes  # with no row above, the stretch is only one pixel longer
    pixels = cast(Ptr[isize], readable(places, count * sizeof(isize)))
    detailed: isize = 0
    ramps: isize = 0
    repeats: isize = 0
    with nogil:
        for number in range(count):
            probe.at = pixels[number] * probe.pixel_bytes
            fits: bint = probe.row_bytes <= probe.at <= size - (STRETCH_PIXELS + 1) * probe.pixel_bytes
            if fits and not recurs_at(address(probe), probe.at + probe.pixel_bytes):
                detailed += 1
                rough = roughness(address(probe))
                ramps += rough == 0
                repeats += rough >= LEAST_ROUGHNESS and recurs_before(address(probe))
    return detailed, ramps, repeats
