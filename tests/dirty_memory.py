"""Sanitizers cannot see a read of memory that was never written, so tests fill such memory with junk."""

from itertools import count

import numpy as np


def soil_fresh_memory(monkeypatch):
    """From now on, `np.empty` gives extreme values that differ from call to call."""
    junk = np.random.default_rng(0).choice([-32768, -32767, -2, 0, 1, 16384, 32766, 32767], 1 << 16).astype(np.int16)
    empty, starts = np.empty, count(0, 997)

    def dirty(*arguments, **keywords):
        memory = empty(*arguments, **keywords)
        words = memory.reshape(-1).view(np.uint8)[: memory.nbytes & -2].view(np.int16)
        words[:] = np.resize(np.roll(junk, next(starts)), len(words))
        return memory

    monkeypatch.setattr(np, "empty", dirty)
