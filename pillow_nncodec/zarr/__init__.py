"""Both formats as Zarr 3 codecs. Needs the `zarr` extra."""

from pillow_nncodec.zarr.codecs import CPNCodec, HPCACodec

__all__ = ["CPNCodec", "HPCACodec"]
