"""A pixel outside a run: one of five candidates, an entry of the colour cache, or a literal.

                x-2  x-1   x   x+1  x+2
far    (y-2)               NN  NNE
above  (y-1)         NW    N   NE   NEE
row    (y)      WW   W     ?
"""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.matched.state import (
    CACHE_BITS,
    CANDIDATE_CONTEXTS,
    CANDIDATES,
    LITERAL_CONTEXTS,
    LONG_HASH_BITS,
    SHORT_HASH_BITS,
    Matcher,
    code_flag,
)
from pillow_nncodec.entropy.numbers import code_signed
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.arithmetic import bit_length, clamp, magnitude
from pillow_nncodec.native.c import Ptr, Ref, address, array, bint, cast, declare, i32, isize, u64

HASH_FACTOR: Final[u64] = 0x2545F4914F6CDD1D  # B29: odd, with well-mixed bits
MAX_HITS: Final = 3


@cfunc
@nogil
def code_literal(
    coder: Ref[RangeCoder], matcher: Ref[Matcher], pixel: u64, west: u64, north: u64, north_west: u64
) -> u64:
    """B32: each band's residual from the median edge detector of LOCO-I, less that of the band before."""
    result: u64 = 0
    last_residual: i32 = 0
    context: i32 = 0
    for band in range(matcher.bands):
        shift = 16 * band
        left: i32 = west >> shift & 65535
        up: i32 = north >> shift & 65535
        median = clamp(left + up - cast(i32, north_west >> shift & 65535), min(left, up), max(left, up))
        if not band:
            context = bit_length(magnitude(left - up))
        numbers = address(matcher.literals[LITERAL_CONTEXTS * band + context])
        change = code_signed(coder, numbers, cast(i32, pixel >> shift & 65535) - median - last_residual)
        matcher.decisions += bit_length(magnitude(change)) + 3
        index = clamp(median + last_residual + change, 0, matcher.tops[band])
        context = bit_length(magnitude(index - median - last_residual))
        last_residual = index - median
        result |= cast(u64, index) << shift
    return result


@cfunc
@nogil
def code_unmatched(
    coder: Ref[RangeCoder], matcher: Ref[Matcher], pixel: u64, west: u64, north: u64, north_west: u64
) -> u64:
    """B31: a slot of the colour cache, or else a literal, which then enters the cache."""
    if matcher.bands > 1:
        slot: isize = pixel * HASH_FACTOR >> (64 - CACHE_BITS)
        counter = address(matcher.is_cached[matcher.last_cached])
        matcher.last_cached = code_flag(coder, matcher, counter, matcher.cache[slot] == pixel)
        if matcher.last_cached:
            node: isize = 1
            for bit in range(CACHE_BITS - 1, -1, -1):
                node = 2 * node + code_flag(coder, matcher, address(matcher.cache_tree[node]), slot >> bit & 1)
            return matcher.cache[node - (1 << CACHE_BITS)]
    pixel = code_literal(coder, matcher, pixel, west, north, north_west)
    matcher.cache[pixel * HASH_FACTOR >> (64 - CACHE_BITS)] = pixel
    return pixel


@cfunc
@inline
@nogil
def edge_pattern(row: Ptr[u64], above: Ptr[u64], far: Ptr[u64]) -> isize:
    """B30: which neighbours are equal.

    bit    0      1       2       3       4       5       6         7
           N = W  NW = W  NE = N  NW = N  WW = W  NN = N  NEE = NE  NNE = NE
    """
    west, north, north_west, north_east = row[-1], above[0], above[-1], above[1]
    return (
        (north == west)
        | (north_west == west) << 1
        | (north_east == north) << 2
        | (north_west == north) << 3
        | (row[-2] == west) << 4
        | (far[0] == north) << 5
        | (above[2] == north_east) << 6
        | (far[1] == north_east) << 7
    )


@cfunc
@inline
@nogil
def code_pixel(
    coder: Ref[RangeCoder],
    matcher: Ref[Matcher],
    pixel: u64,
    row: Ptr[u64],
    above: Ptr[u64],
    far: Ptr[u64],
    breaks_run: bint,
) -> u64:
    """B29 and B30. The three rows point at the pixel's column. One that breaks a run is not its west neighbour."""
    west, north, north_west, north_east = row[-1], above[0], above[-1], above[1]
    key: u64 = (west * HASH_FACTOR + north) * HASH_FACTOR
    short_slot: isize = key >> (64 - SHORT_HASH_BITS)
    key = ((key + north_west) * HASH_FACTOR + north_east) * HASH_FACTOR
    key = (((key + row[-2]) * HASH_FACTOR + far[0]) * HASH_FACTOR + above[2]) * HASH_FACTOR
    long_slot: isize = key >> (64 - LONG_HASH_BITS)
    hits = matcher.hits[long_slot]
    first: u64 = matcher.long_table[long_slot] if hits else west
    candidates = declare(array(u64, CANDIDATES))
    candidates[0], candidates[1], candidates[2] = first, west, north
    candidates[3], candidates[4] = matcher.short_table[short_slot], north_east
    context: isize = 16 * edge_pattern(row, above, far) + 4 * hits + 2 * (first == west) + (first == north)
    for rank in range(CANDIDATES):
        candidate = candidates[rank]
        is_excluded: bint = breaks_run and candidate == west
        for earlier in range(rank):
            is_excluded |= candidates[earlier] == candidate
        counter = address(matcher.is_candidate[CANDIDATE_CONTEXTS * rank + context])
        if not is_excluded and code_flag(coder, matcher, counter, pixel == candidate):
            pixel = candidate
            break
    else:
        pixel = code_unmatched(coder, matcher, pixel, west, north, north_west)
    matcher.hits[long_slot] = min(hits + 1, MAX_HITS) if matcher.long_table[long_slot] == pixel else 1
    matcher.long_table[long_slot] = pixel
    matcher.short_table[short_slot] = pixel
    return pixel
