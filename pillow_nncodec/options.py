"""The coding options of `save` and `encode`, checked in one place."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

Bounds: TypeAlias = float | tuple[float, ...]  # a whole number is an `int`; a tuple has one for each band

_CHOICES = {"profile": ("main", "paper"), "tune": ("visual", "psnr"), "winner": ("angle", "distance")}
_RANGES: dict[str, tuple[type, float, float]] = {
    "quality": (Real, 0, 100),
    "psnr": (Real, 1, 200),
    "max_bytes": (Integral, 1, math.inf),
    "effort": (Integral, 1, 9),
    "threads": (Integral, 1, math.inf),
    "max_memory": (Real, 1, math.inf),
    "frame": (Integral, 0, math.inf),
    "kmax": (Integral, 0, math.inf),
    "colors": (Integral, 1, 65536),
    "block_size": (Integral, 1, 4096),
    "color_block_size": (Integral, 1, 4096),
    "components": (Integral, 1, 3),
    "eigenvectors": (Integral, 0, 512),
}
_FIDELITY = ("quality", "psnr", "max_error", "lossless", "max_bytes")
_HPCA_PAPER = ("block_size", "color_block_size", "components", "eigenvectors")


@dataclass(frozen=True)
class Options:
    """Checked options. None means "not given"; `lossless=True` arrives as `max_error=0`."""

    profile: str = "main"
    quality: float | None = None
    psnr: float | None = None
    max_error: Bounds | None = None
    max_bytes: int | None = None
    nodata: float | None = None
    # No keyword sets this. Under `max_error`, values are rounded to a fixed grid, so coding them again changes nothing.
    is_stable: bool = False
    tune: str = "visual"
    effort: int = 5
    threads: int | None = None
    kmax: int | None = None
    colors: int | None = None
    winner: str = "angle"
    block_size: int | None = None
    color_block_size: int | None = None
    components: int | None = None
    eigenvectors: int | None = None

    @property
    def leaves_fidelity_open(self) -> bool:
        """Nothing asks for loss, or forbids it."""
        asking = self.quality, self.psnr, self.max_error, self.max_bytes, self.colors
        return self.profile == "main" and all(value is None for value in asking)

    def made_exact(self) -> "Options":
        return Options(
            max_error=0, tune="psnr", nodata=self.nodata, effort=self.effort, threads=self.threads, kmax=self.kmax
        )

    def suited(self, dtype: np.dtype[Any], bands: int) -> "Options":
        """Checked against a picture's samples, with one `max_error` for all bands if theirs are equal."""
        bounds = self.max_error
        if bounds is None:
            return self
        if not isinstance(bounds, tuple):
            bounds = (bounds,)
        elif len(bounds) != bands:
            raise ValueError(f"max_error has {len(bounds)} values, but there must be one for each of {bands} bands")
        if dtype.kind != "f" and any(bound % 1 for bound in bounds):
            raise ValueError(f"max_error must be an integer for {dtype.name} samples, not {self.max_error!r}")
        return replace(self, max_error=bounds[0]) if bounds is self.max_error and len(set(bounds)) == 1 else self


OPTION_NAMES = frozenset(field.name for field in fields(Options)) - {"is_stable"} | {"lossless"}


def parse_options(format: str, keywords: Mapping[str, Any]) -> Options:
    """Pick the coding options for "CPN" or "HPCA" out of `keywords`, ignoring all other names."""
    given = {
        name: checked(name, value) for name, value in keywords.items() if name in OPTION_NAMES and value is not None
    }
    if given.get("lossless") is False:
        del given["lossless"]
    if given.get("max_error") == 0:
        given.pop("lossless", None)
    _refuse_contradictions(format, given)
    if given.pop("lossless", False):
        given["max_error"] = 0
    if "psnr" in given or "max_error" in given:
        given["tune"] = "psnr"
    return Options(**given)


def checked(name: str, value: Any) -> Any:
    """The value as a plain Python object, or a ValueError naming the option."""
    if name in _CHOICES:
        if not isinstance(value, str) or value not in _CHOICES[name]:
            raise ValueError(f"{name} must be {' or '.join(map(repr, _CHOICES[name]))}, not {value!r}")
        return value
    if name == "max_error":
        is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
        return tuple(map(_checked_bound, value)) if is_list and len(value) else _checked_bound(value)
    if name == "nodata":
        if not _is_number(value):
            raise ValueError(f"nodata must be a number, not {value!r}")
        return int(value) if isinstance(value, Integral) else float(value)
    if name not in _RANGES:
        if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
            raise ValueError(f"{name} must be True or False, not {value!r}")
        return bool(value)
    kind, low, high = _RANGES[name]
    if not _is_number(value, kind) or not low <= value <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {'an integer' if kind is Integral else 'a number'} {span}, not {value!r}")
    return int(value) if kind is Integral else float(value)


def nodata_in(dtype: np.dtype[Any], nodata: float) -> float:
    """The value that samples of this type have where they are `nodata`, or a ValueError if they cannot."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"), suppress(OverflowError):
            if math.isinf(rounded := float(dtype.type(nodata))) == math.isinf(nodata):
                return rounded
    else:
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if low <= nodata <= high and not nodata % 1:
            return int(nodata)
    raise ValueError(f"nodata={nodata!r} is not a value that {dtype.name} samples can have")


def _is_number(value: Any, kind: type = Real) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _checked_bound(value: Any) -> float:
    if not _is_number(value) or not 0 <= value < math.inf:
        raise ValueError(f"max_error must be a number of at least 0, or a list with one for each band, not {value!r}")
    return float(value) if value % 1 else int(value)


def _refuse_contradictions(format: str, given: Mapping[str, Any]) -> None:
    profile = given.get("profile", "main")
    applies = {
        "colors": (format == "CPN", "CPN"),
        "winner": ((format, profile) == ("CPN", "paper"), "CPN with profile='paper'"),
        **dict.fromkeys(_HPCA_PAPER, ((format, profile) == ("HPCA", "paper"), "HPCA with profile='paper'")),
        **dict.fromkeys((*_FIDELITY[1:], "nodata"), (profile == "main", "profile='main'")),
    }
    for name, (allowed, place) in applies.items():
        if name in given and not allowed:
            raise ValueError(f"{name} applies only to {place}")
    fidelity = [name for name in _FIDELITY if name in given]
    if len(fidelity) > 1:
        raise ValueError(f"{fidelity[0]} and {fidelity[1]} contradict each other: give one of them")
    for name in _FIDELITY[1:]:
        if name in given and "colors" in given:
            raise ValueError(f"colors and {name} contradict each other: give one of them")
    for name in ("psnr", "max_error"):
        if name in given and given.get("tune") == "visual":
            raise ValueError(f"{name} implies tune='psnr', which contradicts tune='visual'")
