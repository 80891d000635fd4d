"""What `Image.open` returns for a CPN or HPCA file."""

import io
import math
import os
from functools import cached_property
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImagePalette

from pillow_nncodec.container.preview import find_preview
from pillow_nncodec.container.reader import Frame
from pillow_nncodec.container.sections import expect
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.plugin.info import INFO_KEYS, frame_info, palette_transparency
from pillow_nncodec.plugin.source import DECODER_NAME, Source, forgiving_truncation
from pillow_nncodec.plugin.storage import large_memory, mode_of

_SMALL_FILE_BYTES = 32 << 20


class NncodecImageFile(ImageFile.ImageFile):
    threads: int | None = None
    """Threads that `load` may use. None: the CPUs this process may use."""

    # Pickle and deepcopy restore only the pixels, so these defaults describe a still image with no file.
    is_animated = False
    _source: Source | None = None
    _number = 0
    _has_large_memory = False
    _failure: FormatError | None = None

    def _open(self) -> None:
        assert self.fp is not None
        self._source = Source(self.fp)
        first = self._source.reader.frame(0)
        self.is_animated = first.header.more
        if self.is_animated:
            self._fp = self.fp
            self._close_exclusive_fp_after_loading = False
        self._select(self._source, first)

    @cached_property
    def n_frames(self) -> int:
        if self._source is None:
            return 1
        reader, count = self._source.reader, 0
        with forgiving_truncation():
            for frame in reader.frames():
                if frame.bounds[1] > reader.size:  # without its head, not one tile can be shown
                    reader.check_extent(frame)
                count += 1
        return count

    def tell(self) -> int:
        return self._number

    def seek(self, frame: int) -> None:
        if frame == self._number:
            return
        if self._source is None or not self.is_animated:
            raise EOFError("the image has only one frame")
        try:
            found = self._source.reader.frame(frame)
            Image._decompression_bomb_check(found.header.size)
            self._select(self._source, found)
        except IndexError as error:
            raise EOFError(error) from None
        except TruncatedError as error:
            if ImageFile.LOAD_TRUNCATED_IMAGES:
                raise EOFError(error) from None
            raise
        self.fp = self._source.reader.file

    def _select(self, source: Source, frame: Frame) -> None:
        """Become this frame, not yet loaded. Whatever can fail comes before the first change."""
        mode = mode_of(frame.header)
        info = frame_info(frame.header, source.metadata(frame.number))
        entries = source.decoder(frame.number).layers.palette if frame.header.colour.has_palette else None
        self._mode, self._number = mode, frame.number
        self._im = self._exif = self._failure = self.palette = None
        self.info = {key: value for key, value in self.info.items() if key not in INFO_KEYS} | info
        if entries is not None:
            self._set_palette(entries)
        self._plan_decoding(source, frame)

    def _plan_decoding(self, source: Source, frame: Frame) -> None:
        self._size = frame.header.size
        self.tile = [ImageFile._Tile(DECODER_NAME, (0, 0, *self.size), frame.bounds[1], (source, frame.number))]

    def _set_palette(self, entries: NDArray[np.uint8]) -> None:
        """Alpha is given twice: pickle keeps only `info["transparency"]`, and imageio reads only the palette."""
        transparency = palette_transparency(entries) if self.mode == "P" else None
        mode = "RGB" if transparency is None else "RGBA"
        self.palette = ImagePalette.raw(mode, entries[:, : len(mode)].tobytes())
        self.palette.mode = mode
        if transparency is not None:
            self.info["transparency"] = transparency

    def load_seek(self, pos: int) -> None:
        """The source seeks for itself. Having this method makes `ImageFile.Parser` wait for the whole file."""

    def load(self) -> Any:
        if not self.tile:
            return super().load()
        if self._failure:
            raise self._failure
        if self.threads is not None:
            from pillow_nncodec.options import checked

            checked("threads", self.threads)
        if self.fp is None:
            raise ValueError("Operation on closed image")
        self.decoderconfig = (self.threads,)
        try:
            return super().load()
        except FormatError as error:
            self._failure, self._im = error, None
            if self._exclusive_fp and not self.is_animated:
                self.fp.close()
            raise

    def load_prepare(self) -> None:
        if self._im is None and (memory := large_memory(self.mode, self.size)) is not None:
            self.im, self._has_large_memory = memory, True
        super().load_prepare()

    def __arrow_c_array__(self, requested_schema: object | None = None) -> tuple[object, object]:
        """Pillow 11.3 crashes if it exports memory that is not its own."""
        self.load()
        if self._has_large_memory:
            self.im, self._has_large_memory = self.im.copy(), False
        return super().__arrow_c_array__(requested_schema)

    def load_end(self) -> None:
        if not self.is_animated:
            self._source = None

    def verify(self) -> None:
        """Check the structure and every checksum of every frame, without decoding pixels."""
        if self._source is None or self.fp is None:
            raise RuntimeError("verify must be called directly after open")
        reader = self._source.reader
        try:
            for frame in reader.frames():
                reader.check_extent(frame)
                layers = self._source.decoder(frame.number).layers
                for tile in range(frame.header.grid.tiles):
                    expect(reader.tile(frame, tile), layers.tile_kinds, frame.bounds[tile + 1])
        finally:
            super().verify()

    def draft(self, mode: str | None, size: tuple[int, int] | None) -> tuple[str, tuple[int, int, float, float]] | None:
        """Switch to the file's preview, if it has one of at least `size`."""
        if not size or not self.tile or self._source is None or self.is_animated:
            return None
        frame = self._source.reader.frame(0)
        if self.size != frame.header.size or not (preview := find_preview(self._source.decoder(0).head, frame.header)):
            return None
        width, height = self.width / preview.factor, self.height / preview.factor
        if math.ceil(width) < size[0] or math.ceil(height) < size[1]:
            return None
        source = Source(io.BytesIO(preview.file))
        self._plan_decoding(source, source.reader.frame(0))
        self.info["lossless"] = False
        return self.mode, (0, 0, width, height)

    def thumbnail(self, size: tuple[float, float], *args: Any, **kwargs: Any) -> None:
        """Pillow asks `draft` for the whole bounding box. Give it the part that the picture will fill."""
        width, height = map(math.floor, size)
        filled = min(width, -(-height * self.width // self.height)), min(height, -(-width * self.height // self.width))
        super().thumbnail(filled, *args, **kwargs)

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        """Pillow empties the target before it reads the later frames, so rescue them if the target is this file."""
        if self._source and self.is_animated and self._exclusive_fp and _is_same_file(self._source.reader.file, fp):
            reader = self._source.reader
            with reader.file as file:
                file.seek(0)
                self.fp = self._fp = reader.file = io.BytesIO(file.read())
        super().save(fp, format, **params)


def _is_same_file(file: IO[bytes], target: Any) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), os.stat(target))
    except (OSError, TypeError, ValueError):  # one of them is no file on a disk
        return False


class CpnImageFile(NncodecImageFile):
    format = "CPN"
    format_description = "Counter-propagation network image"


class HpcaImageFile(NncodecImageFile):
    format = "HPCA"
    format_description = "Hybrid PCA image"

    coded_file: bytes | None = None
    """The file that a loaded still image came from, kept so that saving it unchanged loses nothing more."""

    def load_end(self) -> None:
        if self._source and not self.is_animated:
            reader = self._source.reader
            _, profile, width, height = reader.header
            is_cheap = reader.size <= max(_SMALL_FILE_BYTES, width * height // 2)
            if profile == "main" and self.size == (width, height) and is_cheap:
                reader.file.seek(0)
                self.coded_file = reader.file.read(reader.size)
        super().load_end()

    def close(self) -> None:
        self.coded_file = None
        super().close()
