"""Both formats as Zarr 3 codecs. Needs the extra: pip install "pillow-nncodec[zarr]"."""

from pillow_nncodec.zarr.codecs import CPNCodec, HPCACodec

__all__ = ["CPNCodec", "HPCACodec"]
