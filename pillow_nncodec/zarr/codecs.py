"""Zarr 3's interface to `chunks`."""

import asyncio
from dataclasses import dataclass
from typing import Any, Self

from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.registry import register_codec

from pillow_nncodec.chunks.coding import check_chunk_shape, decode_chunk, encode_chunk
from pillow_nncodec.chunks.folding import image_axes_of
from pillow_nncodec.chunks.settings import Settings
from pillow_nncodec.picture import sample_type


@dataclass(frozen=True, kw_only=True)
class _Codec(Settings, ArrayBytesCodec):
    is_fixed_size = False

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name(), "configuration": self.given()}

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        """Refuse an array when it is created, and not when its first chunk is written."""
        sample_type(array_spec.dtype.to_native_dtype())
        image_axes_of(array_spec.shape, self.image_axes)
        return self

    def validate(self, *, shape: tuple[int, ...], dtype: Any, chunk_grid: Any) -> None:
        check_chunk_shape(self, getattr(chunk_grid, "chunk_shape", (1,) * len(shape)))

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size of a compressed chunk is not known beforehand")

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        chunk = chunk_data.as_numpy_array().reshape(chunk_spec.shape)  # some filters flatten it
        stated = chunk_spec.dtype.to_native_dtype()
        if chunk.dtype.name != stated.name:  # BitRound gives its floats as integers
            if chunk.itemsize != stated.itemsize:
                raise ValueError(f"a filter gives {chunk.dtype.name}, and says that it gives {stated.name}")
            chunk = chunk.view(stated.newbyteorder(chunk.dtype.byteorder))
        file = await asyncio.to_thread(encode_chunk, self, chunk, describes_itself=False)
        return chunk_spec.prototype.buffer.from_bytes(file)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        expected = chunk_spec.shape, chunk_spec.dtype.to_native_dtype()
        chunk = await asyncio.to_thread(decode_chunk, self, chunk_data.to_bytes(), expected)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(chunk)


class CPNCodec(_Codec):
    """For label masks and other data with few distinct values."""

    format = "CPN"


class HPCACodec(_Codec):
    """For photographs and measurements."""

    format = "HPCA"


for _codec in (CPNCodec, HPCACodec):
    register_codec(_codec.name(), _codec)
