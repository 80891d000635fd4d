"""How much of a picture the match model would foresee, where the other models must pay for an escape."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.coding.neighbours import four
from pillow_nncodec.cpn.main.hashing import GOLDEN
from pillow_nncodec.native.arithmetic import log_steps
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, isize, u16, u32, u64, void

SEEN_BITS: Final = 16
GROUP: Final = 16  # pixels compared in one vector


class Tally(Struct):
    seen: Ptr[u32]  # by a hash of an escape and its neighbours, more bits of that hash
    changes: isize  # pixels that are not W
    escapes: isize
    repeats: isize


@cfunc
@inline
@nogil
def escapes_at(at: Ptr[u16], width: isize) -> u16:
    return (at[0] != at[-1]) & (at[0] != at[-width]) & (at[0] != at[1 - width])


@cfunc
@inline
@nogil
def tally_group(tally: Ref[Tally], group: Ptr[u16], width: isize) -> void:
    """GROUP pixels. An escape X counts as a repeat if it has been seen with the same neighbours:

        #
      # # #
    # # X
    """
    changes: u16 = 0
    escapes: u16 = 0
    for x in range(GROUP):
        changes += group[x] != group[x - 1]
        escapes |= escapes_at(group + x, width) * (1 << x)
    tally.changes += changes
    while escapes:
        last = log_steps(escapes, 0)
        at = group + last
        escapes ^= 1 << last
        key: u64 = ((four(at - 3) >> 16 | four(at - 2 * width) << 48) * GOLDEN + (four(at - width - 2) >> 16)) * GOLDEN
        slot, check = key >> 64 - SEEN_BITS, cast(u32, key >> 16)
        tally.escapes += 1
        tally.repeats += tally.seen[slot] == check
        tally.seen[slot] = check
