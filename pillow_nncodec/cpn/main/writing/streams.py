"""Running a kernel that writes a stream of unknown length."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section


def indices_section(write: Callable[[NDArray[np.uint8]], int], pixels: int) -> Section:
    """`write` starts afresh each time, and returns the length used or -1 if it ran out of room."""
    stream = np.empty(3 * pixels + 64, np.uint8)
    while (length := write(stream)) < 0:
        stream = np.empty(4 * stream.size, np.uint8)
    return Section(Kind.INDICES, stream[:length].tobytes())
