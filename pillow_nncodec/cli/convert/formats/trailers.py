"""What follows the pixels in the simple formats, whose readers in Pillow just stop there."""

import io
import struct

from PIL import Image

from pillow_nncodec.cli.convert.settings import refusal
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.foreign.items import Items

_QOI_END = bytes(7) + b"\1"
_TGA_PLAIN_FOOTER = bytes(8) + b"TRUEVISION-XFILE.\0"  # it points to no extension
_PCX_MARK, _PCX_PALETTE = 12, 769  # a palette's first byte, and its length with that
_DDS_MIPMAPS, _DDS_CUBE_OR_VOLUME, _DX10_CUBE = 0x20000, 0x200 | 0x200000, 4


def after_pixels(image: Image.Image, source: Source) -> Items:
    """For an image that has loaded. Nothing, in the other formats."""
    data, name, rest = source.data, "trailer", b""
    if image.format == "QOI":
        rest = data[14:].partition(_QOI_END)[2]
    elif image.format in ("ICO", "CUR"):
        entries = struct.iter_unpack("<8xII", data[6 : 6 + 16 * int.from_bytes(data[4:6], "little")])
        rest = data[max(map(sum, entries)) :]
    elif image.format == "SGI":
        rest = data[_sgi_end(data) :]
    elif image.format in ("TGA", "PCX", "DDS") or (image.format == "PPM" and not data.startswith(b"P1")):
        rest = data[_decoder_end(data) :]
    if image.format == "TGA":
        rest = rest.removesuffix(_TGA_PLAIN_FOOTER)
    elif image.format == "PCX" and image.mode in ("L", "P") and len(rest) >= _PCX_PALETTE:
        rest = _after_pcx_palette(image, rest)
    elif image.format == "DDS":
        name = _dds_rest(data, source)
    return {name: rest} if rest.strip() else {}


def _after_pcx_palette(image: Image.Image, rest: bytes) -> bytes:
    """Pillow looks for the palette at the file's end, so behind a trailer it gets the colours wrong."""
    if rest[0] != _PCX_MARK:
        return rest[:-_PCX_PALETTE] if rest[-_PCX_PALETTE] == _PCX_MARK else rest
    if len(rest) > _PCX_PALETTE:
        image.putpalette(rest[1:_PCX_PALETTE])
    return rest[_PCX_PALETTE:]


def _sgi_end(data: bytes) -> int:
    is_run_coded, sample_bytes, width, height, bands = struct.unpack_from(">2xBB2x3H", data)
    if not is_run_coded:
        return int(512 + sample_bytes * width * height * bands)
    table = struct.unpack_from(f">{2 * height * bands}I", data, 512)  # each row's start, and then each row's length
    return max(map(sum, zip(table, table[height * bands :], strict=False)))


def _dds_rest(data: bytes, source: Source) -> str:
    """The name of what follows the first surface."""
    flags, mipmaps, kind, caps = struct.unpack_from("<8xI16xI52x4s24xI", data)
    more_flags, layers = struct.unpack_from("<II", data, 136) if kind == b"DX10" else (0, 1)
    if caps & _DDS_CUBE_OR_VOLUME or more_flags & _DX10_CUBE or layers > 1:
        if "frames" not in source.settings.drop:
            raise refusal("has several faces or layers, and Pillow reads only the first", "frames")
        source.log.loss("only the first frame was kept")
    return "mipmaps" if flags & _DDS_MIPMAPS and mipmaps > 1 else "trailer"


def _decoder_end(data: bytes) -> int:
    """Pillow does not say how much of its last read a decoder used, so the reads are made to shrink toward that."""
    start, end = _last_read(data, len(data))
    return end if end - start <= 1 else _last_read(data, start)[1]


def _last_read(data: bytes, single_from: int) -> tuple[int, int]:
    """Its start and end. Each read goes half of the way to `single_from`, and takes one byte from there on."""
    image, span = Image.open(file := io.BytesIO(data)), None

    def read(count: int) -> bytes:
        nonlocal span
        start = file.tell()
        block = file.read(max(min(count, (single_from - start) // 2), 1))
        span = start, file.tell()
        return block

    vars(image)["load_read"] = read
    image.load()
    return span or (file.tell(), file.tell())  # some decoders read for themselves, and no more than they need
