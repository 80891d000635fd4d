"""Pick the build of a vector kernel that suits this processor."""

import importlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, ParamSpec, TypeVar

from pillow_nncodec.native.cpu_kernels import instruction_sets

P = ParamSpec("P")
R = TypeVar("R")


def instruction_set() -> str:
    """The widest supported set, or the one named by PILLOW_NNCODEC_ISA."""
    supported = instruction_sets()
    chosen = os.environ.get("PILLOW_NNCODEC_ISA") or supported[-1]
    if chosen not in supported:
        raise ValueError(f"PILLOW_NNCODEC_ISA is {chosen!r}; this build and processor run {', '.join(supported)}")
    return chosen


def fastest(kernel: Callable[P, R]) -> Callable[P, R]:
    """The same function from the best build of its `*_vector_kernels` module."""
    variant: Callable[P, R] = _variant(kernel, instruction_set())
    return variant


@cache
def _variant(kernel: Any, widest: str) -> Any:
    supported = instruction_sets()
    for name in reversed(supported[1 : supported.index(widest) + 1]):
        with suppress(ModuleNotFoundError):  # not every module has every build
            return getattr(importlib.import_module(f"{kernel.__module__}_{name}"), kernel.__name__)
    return kernel
