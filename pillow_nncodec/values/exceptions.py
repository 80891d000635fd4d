"""The samples of a tile that its stored frame does not hold."""

from typing import Final

from cython import cfunc, nogil

from pillow_nncodec.entropy.numbers import Counter, NumberModel, code_counted, code_number
from pillow_nncodec.entropy.range_coder import RangeCoder, start_coder
from pillow_nncodec.entropy.sequences import INTEGER_WORK
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, i32, i64, isize, memset, sizeof, u8, void
from pillow_nncodec.values.lines import FROM_PATTERN, FROM_RESIDUAL, Line
from pillow_nncodec.values.words import WORD_WORK, WordModel, code_field, code_word

EXCEPTION_WORK: Final = INTEGER_WORK // 2 + WORD_WORK  # long gaps are few


class Exceptions(Struct):
    coder: RangeCoder
    place: i64  # of the latest, counting the samples line by line
    gaps: NumberModel
    is_pattern: Counter
    residuals: WordModel


@cfunc
@nogil
def start_exceptions(exceptions: Ref[Exceptions], data: Ptr[u8], size: isize, decoding: bint) -> void:
    memset(exceptions, 0, sizeof(Exceptions))
    start_coder(address(exceptions.coder), data, size, decoding)
    exceptions.place = -1


@cfunc
@nogil
def code_place(exceptions: Ref[Exceptions], place: i64) -> void:
    """V13: move on to the next exception."""
    gap: i64 = code_number(address(exceptions.coder), address(exceptions.gaps), place - exceptions.place - 1)
    exceptions.place += gap + 1


@cfunc
@nogil
def code_exception(exceptions: Ref[Exceptions], line: Ref[Line], x: isize, size: i32) -> void:
    """V13: the sample's source, and what is given."""
    coder = address(exceptions.coder)
    if coder.decoding:
        line.given[x] = 0
    if code_counted(coder, address(exceptions.is_pattern), line.sources[x] == FROM_PATTERN):
        line.sources[x], line.given[x] = FROM_PATTERN, code_field(coder, 8 * size, line.given[x])
    else:
        line.sources[x], line.given[x] = FROM_RESIDUAL, code_word(coder, address(exceptions.residuals), line.given[x])
