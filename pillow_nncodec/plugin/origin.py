"""What Pillow's readers leave in an opened file although it changes how the picture looks or plays."""

import io
import os
import struct
from contextlib import suppress
from typing import Any

from PIL import Image

from pillow_nncodec.foreign import boxes, jpeg, png
from pillow_nncodec.foreign.gif import plays
from pillow_nncodec.plugin.info import GAIN_MAP
from pillow_nncodec.signatures import SIGNATURES

_HEAD_BYTES = 1 << 16


def looks_of(image: Image.Image) -> dict[str, Any]:
    """Keys to add to its `info`, or to correct there. A copy has no file, and so none."""
    found: dict[str, Any] = {}
    if image.format == "PNG":
        found |= _of_png(image)
    elif image.format == "AVIF":
        items = boxes.split(_bytes_of(image, _HEAD_BYTES))[0]
        found |= {name: items[name] for name in ("cicp", "aspect", "loop") if name in items}
        found |= {"cicp": None} if image.info.get("icc_profile") else {}  # in AVIF, that overrides it
    elif "own_profile" in vars(image) and image.info.get("icc_profile") not in (None, vars(image)["own_profile"]):
        found["cicp"] = None  # it would override the new profile
    elif image.format == "GIF" and isinstance(image.info.get("loop"), int):
        found["loop"] = plays(image.info["loop"])
    elif image.format == "TIFF" and image.info.get("dpi") == (1, 1):  # how Pillow says that there is none
        found["dpi"] = None
    elif image.format == "TIFF" and "dpi" not in image.info:
        found["aspect"] = image.info.get("resolution")
    elif image.format in ("JPEG", "MPO") and image.info.get("jfif_unit") == 0:
        found["aspect"] = image.info.get("jfif_density")
    return found


def gain_map_of(image: Image.Image) -> dict[str, bytes] | None:
    """As properties. It fits only the picture that it came with, and would show what has been painted out of that."""
    gain_map, data = None, b""
    if image.format in ("JPEG", "MPO") and not image.tell() and (data := _indexed_jpeg(image)):
        gain_map = jpeg.split(data)[0][1].get(GAIN_MAP)
    elif image.format in SIGNATURES and (gain_map := image.info.get("properties", {}).get(GAIN_MAP)):
        data = getattr(image, "gain_map_file", None) or _bytes_of(image, -1)
    return {GAIN_MAP: jpeg.only_looks(gain_map)} if gain_map and _is_unchanged(image, data) else None


def _is_unchanged(image: Image.Image, file: bytes) -> bool:
    """Pillow does not report edits, so the file is decoded again."""
    with suppress(OSError, EOFError), Image.open(io.BytesIO(file)) as original:
        vars(original)["max_memory"] = getattr(image, "max_memory", None)
        original.seek(image.tell())
        return (original.mode, original.size) == (image.mode, image.size) and original.tobytes() == image.tobytes()
    return False


def extra_frames(image: Image.Image) -> set[int]:
    """Those that Pillow counts and nothing plays: a JPEG's previews and gain map, and an APNG's hidden picture."""
    if image.format == "MPO":
        return {number for number, role in enumerate(jpeg.roles(_indexed_jpeg(image)), 1) if role != "view"}
    return {0} if image.format == "PNG" and getattr(image, "default_image", False) else set()


def _of_png(image: Image.Image) -> dict[str, Any]:
    head, found = _bytes_of(image, _HEAD_BYTES).partition(b"IDAT")[0], dict[str, Any]()
    if not head.startswith(png.SIGNATURE) or max(struct.unpack(">II", head[16:24].ljust(8))) < max(image.size):
        return found
    if len(cicp := head.partition(b"\0\0\0\4cICP")[2][:4]) == 4 and not _has_new_profile(image):
        found["cicp"] = tuple(cicp)
    if image.mode == "L" and head[24:25] in (b"\2", b"\4"):
        found["transparency"] = png.widened_key(image.info.get("transparency"), head[24])
    return found


def _has_new_profile(image: Image.Image) -> bool:
    """As after a conversion in place. The file's cICP would override it."""
    if (profile := image.info.get("icc_profile")) is not None:
        with suppress(OSError), Image.open(io.BytesIO(_bytes_of(image, -1))) as original:
            return bool(profile != original.info.get("icc_profile"))
    return False


def _indexed_jpeg(image: Image.Image) -> bytes:
    """The whole file, if it lists further images and is still the one that was opened."""
    index = image.info.get("mp")
    return data if isinstance(index, bytes) and index in (data := _bytes_of(image, -1)) else b""


def _bytes_of(image: Image.Image, count: int) -> bytes:
    """Empty if Pillow has let go of the file, and it has no name."""
    with suppress(AttributeError, OSError, ValueError):
        file = image._fp  # type: ignore[attr-defined]
        position = file.tell()
        file.seek(0)
        data = bytes(file.read(count))
        file.seek(position)
        return data
    with suppress(OSError):
        if os.path.isfile(name := getattr(image, "filename", "")):
            with open(name, "rb") as file:
                return file.read(count)
    return b""
