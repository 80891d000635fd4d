"""Slow peers' files and slow scores, kept on disk between runs. Times are never kept."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image

_LIBRARIES = ("pillow", "imagecodecs", "imagequant", "pyoxipng", "ssimulacra2")


@dataclass(frozen=True)
class Cache:
    folder: Path | None

    def recall(self, compute: Callable[[], bytes], *inputs: object) -> bytes:
        """What `compute` gave for the same images, arrays and settings under the same library versions."""
        if self.folder is None:
            return compute()
        key = hashlib.sha256(_versions())
        for value in inputs:
            key.update(_identity(value))
        path = self.folder / key.hexdigest()
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(f".{os.getpid()}")
            unfinished.write_bytes(compute())
            unfinished.replace(path)
        return path.read_bytes()


@cache
def _versions() -> bytes:
    return " ".join(map(version, _LIBRARIES)).encode()


def _identity(value: object) -> bytes:
    if isinstance(value, Image.Image):
        return repr((value.mode, value.size, value.getpalette(), value.info)).encode() + value.tobytes()
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    return repr(value).encode()
