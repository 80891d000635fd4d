"""What `Image.open` returns for a CPN or HPCA file."""

import io
import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImagePalette

from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.container.array import find_nodata
from pillow_nncodec.container.reader import Frame, Reader
from pillow_nncodec.container.sections import new_tuple
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.plugin.info import GAIN_MAP, INFO_KEYS, frame_info, palette_transparency
from pillow_nncodec.plugin.saved_modes import hide_saved_mode, saved_mode_of, with_indices
from pillow_nncodec.plugin.storage import ImageCanvas, memory_size, mode_of
from pillow_nncodec.signatures import SIGNATURES

_SMALL_FILE_BYTES = 32 << 20
_CONVERTING_COPIES = 3  # the samples as decoded, in their own mode and as RGB
_USUAL_GAP = 2.0  # Pillow's default `reducing_gap`


class NncodecImageFile(ImageFile.ImageFile):
    threads: int | None = None
    """Threads that `load` may use. None: the CPUs this process may use."""

    max_memory: float | None = None
    """The most bytes that `load` may give. None: a limit that grows with the file's size."""

    coded_file: bytes | None = None
    """The file that a loaded, lossy still image came from, kept so that saving it unchanged loses nothing more."""

    gain_map_file: bytes | None = None
    """The file of a loaded still image with a gain map, which is passed on only with that very picture."""

    own_profile: bytes | None = None
    """What `info["icc_profile"]` was when this frame was selected."""

    was_exact = False
    """What `info["lossless"]` said when this frame was selected."""

    # Pickle and deepcopy restore only the pixels, so these defaults describe a still image with no file.
    is_animated = False
    _cursor: Cursor | None = None
    _number = 0
    _origin: os.stat_result | None = None
    _preview: ImageCanvas | None = None  # in the frame's place, after `draft`
    _thumbnail_size: tuple[int, int] | None = None  # while `thumbnail` would be content with a preview of this size
    _has_our_memory = False
    _failure: FormatError | None = None
    _properties: Mapping[str, bytes] | None = None
    _saved_mode: str | None = None  # of samples that are shown as RGB
    _saved: Image.Image | None = None  # in that mode, once loaded

    def _open(self) -> None:
        assert self.fp is not None
        self._cursor = cursor = Cursor(self.fp)
        if not isinstance(self.fp, io.BytesIO):
            with suppress(AttributeError, OSError, ValueError):  # it is no file on a disk
                self._origin = os.fstat(self.fp.fileno())
        first = cursor.reader.first
        if first.header.more:
            self.is_animated, self._fp, self._close_exclusive_fp_after_loading = True, self.fp, False
        self._select(cursor, first)

    @cached_property
    def n_frames(self) -> int:
        return self._cursor.reader.count(ImageFile.LOAD_TRUNCATED_IMAGES) if self._cursor else 1

    def tell(self) -> int:
        return self._number

    def seek(self, frame: int) -> None:
        if frame == self._number:
            return
        if self._cursor is None or not self.is_animated:
            raise EOFError("the image has only one frame")
        try:
            found = self._cursor.reader.frame(frame)
            Image._decompression_bomb_check(found.header.size)
            self._select(self._configured(), found)
        except IndexError as error:
            raise EOFError(error) from None
        except TruncatedError as error:
            if ImageFile.LOAD_TRUNCATED_IMAGES:
                raise EOFError(error) from None
            raise
        self.fp = self._cursor.reader.file

    def _select(self, cursor: Cursor, frame: Frame) -> None:
        """Become this frame, not yet loaded. Whatever can fail comes before the first change."""
        number, header, _, bounds = frame
        notes = cursor.notes(number)
        properties = notes.metadata.properties
        saved_mode = saved_mode_of(header, properties) if properties else None
        mode = "RGB" if saved_mode else mode_of(header)
        info = frame_info(header, notes.metadata)
        if (nodata := find_nodata(notes.sections, header)) is not None:
            info["nodata"] = nodata
        if properties:
            hide_saved_mode(info, saved_mode)
        if bounds[-1] > cursor.reader.size:
            info["lossless"] = False
        entries = cursor.palette(number) if mode in ("P", "PA") else None
        self._mode, self._size, self._number = mode, header.size, number
        self._im = self._exif = self._failure = self._saved = self.palette = None
        self._properties, self._saved_mode = properties, saved_mode
        if self.info:
            info = {key: value for key, value in self.info.items() if key not in INFO_KEYS and key != "nodata"} | info
        self.info, self.was_exact, self.own_profile = info, header.exact, info.get("icc_profile")
        if entries is not None:
            self._set_palette(entries)
        self.tile = [new_tuple(ImageFile._Tile, ("nncodec", header.box, bounds[1], None))]  # a sign of "not loaded"

    def _set_palette(self, entries: NDArray[np.uint8]) -> None:
        """Alpha is given twice: pickle keeps only `info["transparency"]`, and imageio reads only the palette."""
        transparency = palette_transparency(entries) if self.mode == "P" else None
        mode = "RGB" if transparency is None else "RGBA"
        self.palette = ImagePalette.ImagePalette(mode, entries[:, : len(mode)].tobytes())
        self.palette.dirty = 1
        if transparency is not None:
            self.info["transparency"] = transparency

    @property
    def _has_alpha_twice(self) -> bool:
        if self.mode != "P" or "transparency" not in self.info or not self.palette or self.palette.mode != "RGBA":
            return False
        entries = np.array(self.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        return bool(palette_transparency(entries) == self.info["transparency"])

    def _new(self, im: Any) -> Image.Image:
        """A copy or a crop has alpha only in `info`, as a PNG's has. Pillow's GIF writer misreads an RGBA palette."""
        new = super()._new(im)
        if im.mode == "P" and im is not self._im and self._has_alpha_twice:
            new.putpalette(new.getpalette() or ())
        return new

    def _configured(self) -> Cursor:
        """The cursor, with the settings that may have changed since the file was opened."""
        cursor, threads, max_memory = self._cursor, self.threads, self.max_memory
        assert cursor is not None
        if threads is not None or max_memory is not None:
            from pillow_nncodec.options import checked

            threads = None if threads is None else checked("threads", threads)
            max_memory = None if max_memory is None else checked("max_memory", max_memory)
        cursor.threads, cursor.forgives_truncation = threads, ImageFile.LOAD_TRUNCATED_IMAGES
        cursor.limit(max_memory)
        return cursor

    def load_seek(self, pos: int) -> None:
        """The cursor seeks for itself. Having this method makes `ImageFile.Parser` wait for the whole file."""

    def load(self) -> Any:
        if not self.tile:
            return super().load()
        if self._failure:
            raise self._failure
        if self.fp is None:
            raise ValueError("Operation on closed image")
        try:
            self._decode(self._configured())
        except FormatError as error:
            if error.rule:  # otherwise a higher `max_memory` may yet load it
                self._failure = error
                self._release_file()
            raise
        self.tile, self.readonly = [], 0
        self._release_file()
        self.fp = None
        return Image.Image.load(self)

    def _decode(self, cursor: Cursor) -> None:
        if (canvas := self._preview) is None:
            size = memory_size(self._mode, self._size) * (_CONVERTING_COPIES if self._saved_mode else 1)
            canvas = cursor.decode_into(self._number, size, self._backdrop(cursor))
            self._keep_coded_file(cursor.reader)
        self._im, self._has_our_memory = canvas.core_image(), True
        if self._saved_mode:
            self._saved = Image.frombytes(self._saved_mode, self._size, canvas.samples[:, :, :3].tobytes())
            self._im, self._has_our_memory = self._saved.convert("RGB").im, False

    def as_saved(self) -> Image.Image:
        """The P, PA, YCbCr, HSV or LAB image that this RGB or RGBA one was saved from exactly.

        It is this image itself if there was none, or if an edit has made that one differ.
        """
        self.load()
        if (
            self._saved
            and self.mode == "RGB"
            and self.size == self._saved.size
            and self._saved.convert("RGB").tobytes() == self.tobytes()
        ):
            saved = self._saved.copy()
            saved.info = self.info.copy()
            return saved
        return with_indices(self, self._properties or {}) or self

    def _backdrop(self, cursor: Cursor) -> Callable[[], ImageCanvas]:
        """What allocates the canvas. Where tiles have yet to arrive, it shows the preview."""
        frame = cursor.reader.frame(self._number)
        blank = partial(ImageCanvas, self._mode, self._size, frame.header.dtype)
        is_arriving = cursor.forgives_truncation and frame.bounds[-1] > cursor.reader.size and not self.is_animated
        if is_arriving and (found := self._trusted_preview((1, 1))):
            return lambda: blank().showing(found[1], found[0])
        return blank

    def _trusted_preview(self, least: tuple[int, int]) -> tuple[int, ImageCanvas] | None:
        from pillow_nncodec.codec.preview_checks import trusted_preview

        if "transparency" in self.info:  # a lossy copy has other colours than the key
            return None
        dtype = (cursor := self._configured()).reader.frame(0).header.dtype
        return trusted_preview(cursor, least, lambda size: ImageCanvas(self.mode, size, dtype))

    def _keep_coded_file(self, reader: Reader) -> None:
        is_cheap = reader.size <= _SMALL_FILE_BYTES or reader.size <= self.width * self.height // 2
        is_reusable = is_cheap and not self.was_exact and reader.header.profile == "main"
        has_gain_map = GAIN_MAP in (self._properties or ())
        if (is_reusable or has_gain_map) and not self.is_animated:
            reader.file.seek(0)
            data = reader.file.read(reader.size)
            self.coded_file, self.gain_map_file = data if is_reusable else None, data if has_gain_map else None

    def _release_file(self) -> None:
        if not self.is_animated:
            self._cursor = self._preview = None
            if self._exclusive_fp and self.fp:
                self.fp.close()

    def close(self) -> None:
        self.coded_file = self.gain_map_file = self._preview = self._saved = None
        if self._cursor:
            self._cursor.forget()
        super().close()

    def __arrow_c_array__(self, requested_schema: object | None = None) -> tuple[object, object]:
        """Pillow 11.3 crashes if it exports memory that is not its own."""
        self.load()
        if self._has_our_memory:
            self.im, self._has_our_memory = self.im.copy(), False
        return super().__arrow_c_array__(requested_schema)

    def _getexif(self) -> dict[int, Any] | None:
        """As for JPEG, PNG and WebP. Thumbnail libraries look for the orientation here."""
        return self.getexif()._get_merged_dict() if "exif" in self.info else None

    def verify(self) -> None:
        """Check the structure and every checksum of every frame, without decoding."""
        if self._cursor is None or self.fp is None:
            raise RuntimeError("verify must be called directly after open")
        try:
            self._cursor.verify()
        finally:
            super().verify()

    def draft(self, mode: str | None, size: tuple[int, int] | None) -> tuple[str, tuple[int, int, float, float]] | None:
        """Switch to the file's preview, if it has one of at least `size` that shows the same picture."""
        if not size or not self.tile or self._cursor is None or self.is_animated or self._preview is not None:
            return None
        if not (found := self._trusted_preview(self._thumbnail_size or size)):
            return None
        factor, self._preview = found
        box = 0, 0, self.width / factor, self.height / factor
        self._size = self._preview.box[2:]
        self.info["lossless"] = self.was_exact = False
        return self.mode, box

    def thumbnail(
        self,
        size: tuple[float, float],
        resample: Image.Resampling = Image.Resampling.BICUBIC,
        reducing_gap: float | None = _USUAL_GAP,
    ) -> None:
        """Pillow asks `draft` for twice the whole bounding box, but a preview is made to be shown at its own size."""
        width, height = map(math.floor, size)
        filled = min(width, -(-height * self.width // self.height)), min(height, -(-width * self.height // self.width))
        self._thumbnail_size = filled if reducing_gap is not None and reducing_gap <= _USUAL_GAP else None
        try:
            super().thumbnail(filled, resample, reducing_gap)
        finally:
            self._thumbnail_size = None

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        """Pillow empties its target before anything can refuse or fail, so this image's own file is replaced."""
        target = _named_format(fp, format)
        if isinstance(plays := self.info.get("loop"), int) and target == "GIF":
            from pillow_nncodec.foreign.gif import repeats

            params.setdefault("loop", repeats(plays))
        is_still = not (self.is_animated and (params.get("save_all") or params.get("append_images")))
        save = self.copy().save if target not in SIGNATURES and is_still and self._has_alpha_twice else super().save
        if not self._is_origin(fp):
            return save(fp, format, **params)
        from pillow_nncodec.files import replacing

        path = os.fsdecode(fp)
        open(path, "r+b").close()  # a read-only file stays so
        save(encoded := _NamedBytes(path), format, **params)
        if self._cursor and self.is_animated and self._exclusive_fp:  # Windows replaces no open file
            with self._cursor.reader.file as file:
                file.seek(0)
                self.fp = self._fp = self._cursor.reader.file = io.BytesIO(file.read())
        with replacing(path) as file:
            file.write(encoded.getbuffer())
        self._origin = os.stat(path)

    def _is_origin(self, target: Any) -> bool:
        """The file that was opened, or one that has since taken its name."""
        if not isinstance(target, str | bytes | os.PathLike) or not os.path.isfile(target):
            return False
        if self._origin and os.path.samestat(self._origin, os.stat(target)):
            return True
        return bool(self.filename) and os.path.isfile(self.filename) and os.path.samefile(self.filename, target)


def _named_format(target: Any, format: str | None) -> str:
    """Or else the extension, in capitals."""
    name = target if isinstance(target, str | bytes | os.PathLike) else str(getattr(target, "name", ""))
    return (format or os.path.splitext(os.fsdecode(name))[1][1:]).upper()


class _NamedBytes(io.BytesIO):
    """Pillow picks the format by the name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


class CpnImageFile(NncodecImageFile):
    format = "CPN"
    format_description = "Counter-propagation network image"


class HpcaImageFile(NncodecImageFile):
    format = "HPCA"
    format_description = "Hybrid PCA image"
