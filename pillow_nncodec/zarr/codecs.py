"""Each chunk is stored as one complete file."""

import asyncio
import io
import operator
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.registry import register_codec

from pillow_nncodec import limits
from pillow_nncodec.arrays import picture_of, sample_type
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.options import Options, checked, parse_options
from pillow_nncodec.picture import Colour
from pillow_nncodec.zarr.folding import Folding, plan_folding

_FIDELITY = ("max_error", "psnr", "quality")


@dataclass(frozen=True, kw_only=True)
class _Codec(ArrayBytesCodec):
    """Lossless unless `max_error`, `psnr` or `quality` is given. `image_axes` are the chunk's rows and columns."""

    format: ClassVar[str]
    max_bands: ClassVar[int]
    is_fixed_size = False

    max_error: int | None = None
    psnr: float | None = None
    quality: float | None = None
    effort: int | None = None
    image_axes: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        # The configuration is stored as JSON, which has no NumPy numbers and no tuples.
        for name in (*_FIDELITY, "effort"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, checked(name, getattr(self, name)))
        if self.image_axes is not None:
            try:
                rows, columns = map(operator.index, self.image_axes)
            except (TypeError, ValueError):
                raise ValueError(f"image_axes must be two integers, not {self.image_axes!r}") from None
            object.__setattr__(self, "image_axes", (rows, columns))
        self._options()

    @classmethod
    def name(cls) -> str:
        return f"nncodec.{cls.format.lower()}"

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return {"name": self.name(), "configuration": given}

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        """Refuse an array when it is created, and not when its first chunk is written."""
        sample_type(array_spec.dtype.to_native_dtype())
        self._folding(array_spec)
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size of a compressed chunk is not known beforehand")

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        from pillow_nncodec.codec.encoding import encode_pages
        from pillow_nncodec.codec.pages import Page

        def encode() -> bytes:
            picture = picture_of(self._folding(chunk_spec).fold(chunk_data.as_numpy_array()))
            if picture.colour.has_alpha:  # nothing says that a chunk's last band is special
                picture = replace(picture, colour=Colour.BANDS)
            return encode_pages([Page(picture)], self.format, self._options())

        return chunk_spec.prototype.buffer.from_bytes(await asyncio.to_thread(encode))

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        folding, dtype = self._folding(chunk_spec), chunk_spec.dtype.to_native_dtype()
        cursor = Cursor(io.BytesIO(chunk_data.to_bytes()), threads=1)
        found = cursor.reader.frame(0).header
        if (found.shape, found.dtype) != (folding.picture_shape, sample_type(dtype)):
            raise MalformedError(
                f"a chunk holds {found.shape} of {found.dtype}, and the array needs {folding.picture_shape} of {dtype}"
            )
        samples = await asyncio.to_thread(cursor.decode, 0)
        chunk = folding.unfold(samples).reshape(chunk_spec.shape).astype(dtype, copy=False)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(chunk)

    def _folding(self, chunk_spec: ArraySpec) -> Folding:
        return plan_folding(chunk_spec.shape, self.image_axes, self.max_bands)

    def _options(self) -> Options:
        """One thread, since Zarr and Dask already work on several chunks at once."""
        return parse_options(self.format, {**asdict(self), "threads": 1})


class CPNCodec(_Codec):
    """For label masks and other data with few distinct values."""

    format = "CPN"
    max_bands = 4


class HPCACodec(_Codec):
    """For photographs and measurements."""

    format = "HPCA"
    max_bands = limits.MAX_BANDS


for _codec in (CPNCodec, HPCACodec):
    register_codec(_codec.name(), _codec)
