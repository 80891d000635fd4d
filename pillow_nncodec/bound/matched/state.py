"""What the matched method learns. A pixel is a set of up to four indices, of 16 bits each, in one word."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.bound.constants import SET_BANDS
from pillow_nncodec.entropy.numbers import Counter, NumberModel, code_counted
from pillow_nncodec.entropy.range_coder import RangeCoder
from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, i32, isize, u8, u64

RUN_CONTEXTS: Final = 17  # B28: the bit length of a span, which is at most 2**15
CANDIDATES: Final = 5  # B30
CANDIDATE_CONTEXTS: Final = 1 << 12  # B30: 8 comparisons of neighbours, 2 bits of hits, 2 of the first candidate
LITERAL_CONTEXTS: Final = 18  # B32: the bit length of a number, which is below 2**17
LONG_HASH_BITS: Final = 14  # B29
SHORT_HASH_BITS: Final = 12
CACHE_BITS: Final = 10  # B31


class Matcher(Struct):
    """About 290 KiB. All zero bytes is the starting state."""

    whole_run: Annotated[Ptr[Counter], 2 * RUN_CONTEXTS]
    run_length: Annotated[Ptr[NumberModel], RUN_CONTEXTS]
    is_candidate: Annotated[Ptr[Counter], CANDIDATES * CANDIDATE_CONTEXTS]
    is_cached: Annotated[Ptr[Counter], 2]
    cache_tree: Annotated[Ptr[Counter], 1 << CACHE_BITS]
    literals: Annotated[Ptr[NumberModel], SET_BANDS * LITERAL_CONTEXTS]
    long_table: Annotated[Ptr[u64], 1 << LONG_HASH_BITS]  # what last followed each hash of seven neighbours
    hits: Annotated[Ptr[u8], 1 << LONG_HASH_BITS]
    short_table: Annotated[Ptr[u64], 1 << SHORT_HASH_BITS]  # likewise, of two
    cache: Annotated[Ptr[u64], 1 << CACHE_BITS]
    last_whole: i32
    last_cached: i32
    bands: isize  # of the current set
    tops: Ptr[i32]
    decisions: i32  # in the current row, for the count of work


@cfunc
@inline
@nogil
def code_flag(coder: Ref[RangeCoder], matcher: Ref[Matcher], counter: Ref[Counter], flag: bint) -> bint:
    matcher.decisions += 1
    return code_counted(coder, counter, flag)
