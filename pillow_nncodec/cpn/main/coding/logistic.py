"""From a logit to the chance of a 1 (N11)."""

from itertools import accumulate
from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.c import Ptr, i32, isize, table, u16, u32

LOGIT_LIMIT: Final = 768  # in 64ths of a nat. Logits are at least minus this, and below it: chances from 1 to 65,535
NEVER: Final = -LOGIT_LIMIT - 1  # stands for a chance of 0, at a fork with no right side

# A logit stands for the middle of its step. The tables are made in 32-bit fixed point, so every build gets the same.
EXP_MINUS_HALF_STEP: Final[u32] = 4261543595  # exp(-1/128)
EXP_MINUS_STEP: Final[u32] = 4228380000  # exp(-1/64)
# exp(-logit), and 1 / (1 + exp(-logit)) in 65536ths, for the logits from 0 up. They serve only to build CHANCES.
ODDS_AGAINST: Final[Ptr[u32]] = table(
    accumulate(range(1, LOGIT_LIMIT), lambda odds, _: odds * EXP_MINUS_STEP >> 32, initial=EXP_MINUS_HALF_STEP)
)
UPPER_HALF: Final[Ptr[u16]] = table((1 << 48) // ((1 << 32) + ODDS_AGAINST[logit]) for logit in range(LOGIT_LIMIT))

CHANCES: Final[Ptr[u16]] = table(
    0 if logit == NEVER else 65536 - UPPER_HALF[~logit] if logit < 0 else UPPER_HALF[logit]
    for logit in range(NEVER, LOGIT_LIMIT)
)


@cfunc
@inline
@nogil
def chance_of(logit: isize) -> i32:
    return CHANCES[logit - NEVER]
