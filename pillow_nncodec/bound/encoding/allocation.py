"""Memory for an encoder's arena."""

import numpy as np
from cython import cfunc

from pillow_nncodec.core.arena import ALIGNMENT, Arena
from pillow_nncodec.core.describing import describe_arena
from pillow_nncodec.native.c import Ref


@cfunc
def allocate(arena: Ref[Arena]) -> object:
    """Give an arena the memory that it has measured. The caller keeps the result alive."""
    memory = np.empty(arena.used + ALIGNMENT, np.uint8)
    describe_arena(arena, memory, 0)
    return memory
