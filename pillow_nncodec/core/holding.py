"""The core's layouts in memory that Python holds, for the encoders.

An array of bytes is a layout's handle. The layout's struct is taken from it first, so any kernel can find that again.
"""

from typing import Any

import numpy as np
from cython import cfunc

from pillow_nncodec.core.arena import ALIGNMENT, Arena
from pillow_nncodec.core.describing import describe_arena
from pillow_nncodec.native.c import Ptr, Ref, address, cast, declare, i64, isize, u8, writable


@cfunc
def allocate(arena: Ref[Arena]) -> Any:
    """Give an arena that has measured a layout the memory to carve it, and work without limit."""
    memory = np.empty(arena.used + ALIGNMENT, np.uint8)
    describe_arena(arena, memory, cast(i64, 1) << 62)
    return memory


@cfunc
def held_in(memory: Any) -> Ptr[u8]:
    """What was taken first."""
    arena = declare(Arena)
    describe_arena(address(arena), memory, 0)
    return arena.memory


@cfunc
def part_of(memory: Any, part: Ptr[u8], size: isize) -> Any:
    """A view of some of its bytes."""
    start = cast(isize, part) - cast(isize, writable(memory, 0))
    return memory[start : start + size]
