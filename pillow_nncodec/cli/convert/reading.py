"""Opening any input so that nothing in it goes unnoticed."""

import io
from typing import IO

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from pillow_nncodec import arrays, limits
from pillow_nncodec.cli.convert.cost import check_cost
from pillow_nncodec.cli.convert.depth import is_read_narrowed, read_all_bits
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, Settings, refusal
from pillow_nncodec.cli.convert.stills import Array, Still
from pillow_nncodec.cli.convert.tiff_checks import has_unlisted_frames, is_read_as_negative, refuse_misread_samples
from pillow_nncodec.container.metadata import parse_metadata
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.errors import UnsupportedError
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.frames import copy_of
from pillow_nncodec.plugin.image_file import NncodecImageFile
from pillow_nncodec.plugin.info import frame_info
from pillow_nncodec.signatures import SIGNATURES

_SAMPLES_PER_PIXEL = 277  # a TIFF tag


def read(file: IO[bytes], settings: Settings, threads: int | None, notes: set[str]) -> Still:
    """An image comes with all its frames, unless they are dropped, and needs `file` to stay open."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    still = _read(file, size, settings, threads, notes)
    if isinstance(still, Array):
        check_cost(still, size, settings)
    return still


def _read(file: IO[bytes], size: int, settings: Settings, threads: int | None, notes: set[str]) -> Still:
    start = file.read(len(np.lib.format.MAGIC_PREFIX))
    file.seek(0)
    if not start:
        raise ValueError("the file is empty")
    if start == np.lib.format.MAGIC_PREFIX:
        return _read_npy(file)
    if settings.format == ARRAY_FORMAT and start.startswith(tuple(SIGNATURES.values())):
        reader = Reader(file)
        if reader.frame(0).header.colour == Colour.BANDS or reader.frame(0).header.dtype != np.uint8:
            return _read_ours(file, settings, threads, notes)  # keeps the shape and type that `encode` was given
    Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS // 2  # Pillow refuses at twice this
    try:
        image = Image.open(file)
    except UnidentifiedImageError:
        raise ValueError("not an image that Pillow can read") from None
    except UnsupportedError as error:
        if error.rule:
            raise
        return _read_ours(file, settings, threads, notes)
    if isinstance(image, NncodecImageFile):
        image.threads, image.max_memory = threads, settings.max_memory
    check_cost(image, size, settings)
    return _checked(image, file, settings, notes)


def _read_npy(file: IO[bytes]) -> Still:
    samples = np.load(file, allow_pickle=False)
    if samples.ndim not in (2, 3) or not samples.size or samples.dtype.kind not in "biuf":
        raise ValueError(f"an array of {samples.dtype} with shape {samples.shape} is no (height, width[, bands]) image")
    if samples.dtype == np.bool_:
        return Image.fromarray(samples) if samples.ndim == 2 else Array(samples.astype(np.uint8), {})
    return Array(samples.astype(samples.dtype.newbyteorder("="), copy=False), {})


def _read_ours(file: IO[bytes], settings: Settings, threads: int | None, notes: set[str]) -> Array:
    reader = Reader(file)
    frame = reader.frame(0)
    if frame.header.more:
        _drop_frames(settings, notes, "has several frames, and arrays are converted one frame to a file")
    info = frame_info(frame.header, parse_metadata(reader.head(frame)))
    colour = None if frame.header.colour == Colour.BANDS else frame.header.colour
    return Array(arrays.decode(file, threads=threads, max_memory=settings.max_memory), info, colour)


def _checked(image: ImageFile.ImageFile, file: IO[bytes], settings: Settings, notes: set[str]) -> Still:
    if image.format == "PSD" or len(image.info.get("sizes", ())) > 1:  # these are layers or sizes, and no frames
        notes.add(f"only the {'flattened picture' if image.format == 'PSD' else 'largest icon'} was read")
        return image.copy()
    if is_read_as_negative(image):
        notes.add("zero means white in this TIFF; its numbers were kept, so the result shows as a negative")
    animated = getattr(image, "is_animated", False)
    if animated and "frames" not in settings.drop:
        for page in reversed(range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1)):
            image.seek(page)
            _check_extra_bands(image, settings, notes)
            if is_read_narrowed(image, file):
                _drop_depth(settings, notes)
            refuse_misread_samples(image)
        return image
    if animated:
        _drop_frames(settings, notes)
    elif has_unlisted_frames(image):
        _drop_frames(settings, notes, "is an ImageJ stack of which Pillow reads one frame")
    _check_extra_bands(image, settings, notes)
    refuse_misread_samples(image)
    if is_read_narrowed(image, file):
        if array := read_all_bits(image, file):
            return array
        _drop_depth(settings, notes)
    image.load()
    return copy_of(image) if animated else image


def _check_extra_bands(image: Image.Image, settings: Settings, notes: set[str]) -> None:
    stored, read = getattr(image, "tag_v2", {}).get(_SAMPLES_PER_PIXEL, 1), len(image.getbands())
    if stored > read:
        if "alpha" not in settings.drop:
            raise ValueError(f"has {stored} bands, of which Pillow reads {read}; --drop alpha leaves out the others")
        notes.add("extra bands were dropped")


def _drop_frames(settings: Settings, notes: set[str], cause: str = "") -> None:
    if "frames" not in settings.drop:
        raise refusal(cause, "frames")
    notes.add("only the first frame was kept")


def _drop_depth(settings: Settings, notes: set[str]) -> None:
    if "depth" not in settings.drop:
        raise refusal("has more than 8 bits a sample, and Pillow reads only 8 from this kind of file", "depth")
    notes.add("samples were reduced to 8 bits")
