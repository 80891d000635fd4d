"""Opening any input so that nothing in it goes unnoticed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

import numpy as np
from PIL import Image

from pillow_nncodec import limits
from pillow_nncodec.arrays.reading import decode_array, locate
from pillow_nncodec.cli.convert.formats import pillow_readers, png, raw, tiff
from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import Log, Settings
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.container.array import checked_axes, find_nodata
from pillow_nncodec.foreign import ifd, jpeg
from pillow_nncodec.foreign.items import from_info
from pillow_nncodec.foreign.png import SIGNATURE as PNG_SIGNATURE
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.info import frame_info
from pillow_nncodec.plugin.saved_modes import INDICES, PALETTE, with_indices
from pillow_nncodec.plugin.storage import MODES
from pillow_nncodec.signatures import SIGNATURES


def read(file: IO[bytes], settings: Settings, log: Log, threads: int | None = None) -> Iterator[Frame]:
    """Each frame is decoded when it is asked for, so `file` must stay open."""
    source = Source(file, settings, log, threads)
    if not source.size:
        raise ValueError("the file is empty")
    Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS // 2  # Pillow refuses at twice this
    reader = next((reader for starts, reader in _READERS if source.start.startswith(starts)), pillow_readers.read)
    for frame in reader(source):
        source.guard.charge(frame)
        yield frame


def _read_npy(source: Source) -> Iterator[Frame]:
    samples = np.load(source.file, allow_pickle=False)
    if samples.ndim < 2 or not samples.size or samples.dtype.kind not in "biuf":
        raise ValueError(f"an array of {samples.dtype} with shape {samples.shape} is no image")
    axes = source.settings.keywords.get("image_axes", (0, 1) if samples.ndim <= 3 else (-2, -1))
    items = {"trailer": trailer} if (trailer := source.file.read()) else {}
    yield Frame.of_samples(samples, Colour.BANDS, items, image_axes=checked_axes(axes, samples.ndim))


def _read_ours(source: Source) -> Iterator[Frame]:
    cursor = Cursor(source.file, source.threads, source.settings.max_memory)
    reader, arrays = cursor.reader, cursor.arrays()
    for stored in arrays or (locate(cursor, frame.number) for frame in reader.frames()):
        number, shape = stored.frames[0], stored.shape
        header = reader.frame(number).header
        info = frame_info(header, cursor.notes(number).metadata)
        items, more = from_info(info), reader.frame(stored.frames[-1]).header.more
        if (nodata := find_nodata(cursor.notes(number).sections, header)) is not None:
            items["nodata"] = nodata
        fields = {"duration": info.get("duration"), "more": more, "is_lossy": not header.exact}
        fields["origin"] = None if number else source.file
        slices = math.prod(shape.others) // header.bands if arrays else 1
        source.guard.admit(math.prod(header.size) * max(slices, 1), header.bands * header.dtype.itemsize)
        if not (number or more or arrays) and header.dtype == np.uint8 and header.colour != Colour.BANDS:
            # Such an image knows its coded sections, and saving it again may reuse them.
            source.file.seek(0)
            image = Image.open(source.file)
            vars(image).update(threads=source.threads, max_memory=source.settings.max_memory)
            image.load()
            yield _with_indices(Frame.of_image(image, items, **fields))
            return
        samples = decode_array(cursor, stored, header.box)
        key = info.get("transparency")
        frame = Frame.of_samples(
            samples.copy() if more else samples,
            header.colour if shape.image_axes == (0, 1) and len(shape.lengths) <= 3 else Colour.BANDS,
            items,
            key=(key,) if isinstance(key, int) else key,
            image_axes=shape.image_axes,
            **fields,
        )
        if isinstance(frame.pixels, Image.Image):
            frame.pixels.info["lossless"] = header.exact
            if (palette := cursor.palette(number)) is not None:
                mode = "RGB" if palette[:, 3].min() == 255 else "RGBA"
                frame.pixels.putpalette(palette[:, : len(mode)].tobytes(), mode)
        yield _with_indices(frame)


def _with_indices(frame: Frame) -> Frame:
    """A palette image, where HPCA holds its colours."""
    if not isinstance(frame.pixels, Image.Image) or not (indexed := with_indices(frame.pixels, frame.items)):
        return frame
    items = {name: value for name, value in frame.items.items() if name not in (PALETTE, INDICES)}
    return replace(frame, pixels=indexed, colour=MODES[indexed.mode].colour, items=items)


_READERS: list[tuple[tuple[bytes, ...], Callable[[Source], Iterator[Frame]]]] = [
    (tuple(SIGNATURES.values()), _read_ours),
    ((np.lib.format.MAGIC_PREFIX,), _read_npy),
    ((PNG_SIGNATURE,), png.read),
    ((jpeg.SIGNATURE,), pillow_readers.read_jpeg),
    (ifd.SIGNATURES, tiff.read),
    ((b"P2", b"P3", b"P5", b"P6"), raw.read_netpbm),
    ((b"SIMPLE  =",), raw.read_fits),
]
