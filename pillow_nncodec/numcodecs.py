"""Both formats as numcodecs codecs, the compressors of Zarr 2 stores. They work with either major version of zarr."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numcodecs.abc import Codec
from numcodecs.compat import ensure_bytes, ensure_ndarray, ndarray_copy
from numcodecs.registry import register_codec

from pillow_nncodec.chunks.coding import decode_chunk, encode_chunk
from pillow_nncodec.chunks.folding import image_axes_of
from pillow_nncodec.chunks.settings import Settings


@dataclass(frozen=True, kw_only=True)
class _Codec(Settings, Codec):  # type: ignore[misc]  # numcodecs has no annotations
    def get_config(self) -> dict[str, Any]:
        return {"id": self.name(), **self.given()}

    def encode(self, buf: Any) -> bytes:
        """As for any numcodecs codec, decoding gives the same memory back: a column-major chunk comes transposed."""
        chunk = ensure_ndarray(buf)
        if not chunk.flags.f_contiguous or chunk.flags.c_contiguous:
            return encode_chunk(self, chunk, describes_itself=True)
        return encode_chunk(self._transposed(chunk.shape), chunk.T, describes_itself=True)

    def _transposed(self, shape: tuple[int, ...]) -> Settings:
        """The slices change their order too, and so must a bound for each."""
        axes, bounds = self.image_axes, self.max_error
        if isinstance(bounds, tuple):
            axes = image_axes_of(shape, axes)
            others = np.delete(shape, axes)
            if len(bounds) == others.prod():
                bounds = [bounds[at] for at in np.arange(len(bounds)).reshape(others).T.flat]
        return replace(self, image_axes=axes and (~axes[1], ~axes[0]), max_error=bounds)

    def decode(self, buf: Any, out: Any = None) -> Any:
        return ndarray_copy(decode_chunk(self, ensure_bytes(buf)), out)


class CPNCodec(_Codec):
    """For label masks and other data with few distinct values."""

    format = "CPN"
    codec_id = "nncodec.cpn"


class HPCACodec(_Codec):
    """For photographs and measurements."""

    format = "HPCA"
    codec_id = "nncodec.hpca"


for _codec in (CPNCodec, HPCACodec):
    register_codec(_codec)
