"""The settings of a codec, which a store holds as JSON."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from pillow_nncodec.options import Options, checked, parse_options


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Lossless unless `max_error`, `psnr` or `quality` is given. `image_axes` are the chunk's rows and columns."""

    format: ClassVar[str]

    max_error: float | Sequence[float] | None = None
    psnr: float | None = None
    quality: float | None = None
    nodata: float | None = None
    effort: int | None = None
    image_axes: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        # JSON has no NumPy numbers, no tuples and no NaN, which is kept in any case.
        if self.nodata is not None and not np.isfinite(self.nodata):
            object.__setattr__(self, "nodata", None)
        for name, value in self.given().items():
            object.__setattr__(self, name, _checked_axes(value) if name == "image_axes" else checked(name, value))
        self.options()

    @classmethod
    def name(cls) -> str:
        return f"nncodec.{cls.format.lower()}"

    def given(self) -> dict[str, Any]:
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}

    def options(self) -> Options:
        """One thread, since Zarr and Dask already work on several chunks at once."""
        return replace(parse_options(self.format, self.given()), threads=1, is_stable=True)


def _checked_axes(axes: Any) -> tuple[int, int]:
    try:
        rows, columns = map(operator.index, axes)
    except (TypeError, ValueError):
        raise ValueError(f"image_axes must be two integers, not {axes!r}") from None
    return rows, columns
