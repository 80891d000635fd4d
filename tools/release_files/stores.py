"""Zarr 2 and 3 stores in one zip file. Each array's attributes hold the hash of what it read back as."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import zarr
from numpy.typing import NDArray

from conformance.run import sha256
from pillow_nncodec import numcodecs
from pillow_nncodec.zarr import CPNCodec, HPCACodec
from tools.release_files.pictures import field, labels


def hash_of(array: zarr.Array[Any]) -> str:
    return sha256(np.asarray(array[...]).astype(array.dtype.newbyteorder("<")).tobytes())


def _arrays() -> Iterator[tuple[str, NDArray[Any], dict[str, Any]]]:
    floats, cells = field("float32"), labels("uint64")[:3, :27]
    holes = np.where(floats > 20, np.nan, floats)
    yield "3/floats", holes, {"serializer": HPCACodec()}
    yield "3/bounded", holes, {"serializer": HPCACodec(max_error=0.05)}
    yield "3/nodata", field("uint16") >> 9, {"serializer": HPCACodec(psnr=40, nodata=30)}
    yield "3/shards", field("int32"), {"serializer": HPCACodec(image_axes=(0, 2)), "shards": (4, 32, 32)}
    yield "3/line", floats[0].ravel(), {"serializer": HPCACodec(), "chunks": (700,)}
    yield "3/labels", cells, {"serializer": CPNCodec()}
    yield "3/mask", floats > 10, {"serializer": CPNCodec()}
    yield "2/bounded", holes, {"compressors": numcodecs.HPCACodec(max_error=0.05)}
    yield "2/big-endian", field("uint16").astype(">u2"), {"compressors": numcodecs.HPCACodec()}
    yield "2/columns-first", floats, {"compressors": numcodecs.HPCACodec(), "order": "F"}
    yield "2/labels", cells, {"compressors": numcodecs.CPNCodec()}


def write_stores(path: Path) -> None:
    store: dict[str, Any] = {}
    for name, values, settings in _arrays():
        settings = {"chunks": (2, 16, 32), "compressors": None, "zarr_format": int(name[0])} | settings
        array = zarr.create_array(store, name=name, data=values, **settings)
        array.attrs["sha256"] = hash_of(array)
    with ZipFile(path, "x", ZIP_DEFLATED) as archive:
        for key, buffer in sorted(store.items()):
            archive.writestr(key, buffer.to_bytes())
