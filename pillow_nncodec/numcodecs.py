"""Both formats as numcodecs codecs, the compressors of Zarr 2 stores. They work with either major version of zarr."""

from dataclasses import dataclass, replace
from typing import Any

from numcodecs.abc import Codec
from numcodecs.compat import ensure_bytes, ensure_ndarray, ndarray_copy
from numcodecs.registry import register_codec

from pillow_nncodec.chunks.coding import decode_chunk, encode_chunk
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
        axes = self.image_axes and (~self.image_axes[1], ~self.image_axes[0])
        return encode_chunk(replace(self, image_axes=axes), chunk.T, describes_itself=True)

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
