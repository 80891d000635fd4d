"""Pick the build of a vector kernel that suits this processor."""

import importlib
import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from pillow_nncodec.native.cpu_kernels import instruction_sets

P = ParamSpec("P")
R = TypeVar("R")


def instruction_set() -> str:
    """The widest supported set, or the one named by PILLOW_NNCODEC_ISA."""
    supported = instruction_sets()
    chosen = os.environ.get("PILLOW_NNCODEC_ISA") or supported[-1]
    if chosen not in supported:
        raise ValueError(f"PILLOW_NNCODEC_ISA is {chosen!r}; this processor runs {', '.join(supported)}")
    return chosen


def fastest(kernel: Callable[P, R]) -> Callable[P, R]:
    """The same function from the best build of its `*_vector_kernels` module."""
    chosen = instruction_set()
    if chosen == "baseline":
        return kernel
    variant: Callable[P, R] = getattr(importlib.import_module(f"{kernel.__module__}_{chosen}"), kernel.__name__)
    return variant
