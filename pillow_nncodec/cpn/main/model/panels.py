"""Weights for all the forks of a node at once. They learn as those of `decision` do, but in 16 bits.

Each loop over the forks becomes a few vector instructions.
"""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.main.layout import BRANCHES, TRAINED_PANELS
from pillow_nncodec.native.c import Ptr, Ref, Struct, cast, i16, i32, isize, readable, sizeof, u32, void, writable

PANEL_DOUBT: Final = 10000  # of a hashed panel, at the start
CERTAINTY: Final = 8192  # the error of a decision that had no chance


class Panel(Struct):
    means: Annotated[Ptr[i16], BRANCHES]  # in 2**-10 nats
    doubts: Annotated[Ptr[i16], BRANCHES]  # in 2**-14


class Panels(Struct):
    trained: Ptr[Panel]
    hashed: Ptr[Panel]
    hash_bits: i32


@cfunc
def open_panels(panels: Ref[Panels], start: object, bits: i32, memory: object) -> void:
    """Fill `memory` from the trained pairs of a mean and a doubt in `start`."""
    pairs = cast(Ptr[u32], readable(start, 4 * BRANCHES * TRAINED_PANELS))
    count: isize = TRAINED_PANELS + (1 << bits)
    every = cast(Ptr[Panel], writable(memory, sizeof(Panel) * count))
    panels.trained, panels.hashed, panels.hash_bits = every, every + TRAINED_PANELS, bits
    for at in range(TRAINED_PANELS):
        for fork in range(BRANCHES):
            pair = pairs[cast(isize, at) * BRANCHES + fork]
            every[at].means[fork], every[at].doubts[fork] = pair, pair >> 16
    for other in range(TRAINED_PANELS, count):
        for fork in range(BRANCHES):
            every[other].means[fork], every[other].doubts[fork] = 0, PANEL_DOUBT


@cfunc
@inline
@nogil
def high_half(first: i16, second: i16) -> i16:
    product: i32 = cast(i32, first) * second
    return product >> 16


@cfunc
@inline
@nogil
def shrink_for(error: i16) -> i16:
    """Grows with the chance of a 1 times that of a 0."""
    miss: i16 = max(error, cast(i16, -error))
    return high_half(2 * miss, 2 * (CERTAINTY - miss)) * 14


@cfunc
@inline
@nogil
def learn_panel(panel: Ref[Panel], errors: Ptr[i16], shrinks: Ptr[i16]) -> void:
    for fork in range(BRANCHES):
        doubt = panel.doubts[fork]
        panel.means[fork] += cast(i16, high_half(doubt, errors[fork]) + 1) >> 1
        panel.doubts[fork] = doubt - high_half(2 * high_half(doubt, shrinks[fork]), doubt)
