"""One conversion. Each item of a source is carried, converted so that the picture is the same, or named as left out."""

import io
import math
import os
import warnings
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import IO

from PIL import Image

from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.reading import read
from pillow_nncodec.cli.convert.samples import DESCRIPTIONS, in_rgb, outdate, reduced, stretched
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, AUTO, Converted, Job, Log, Settings, refusal
from pillow_nncodec.cli.convert.targets import METADATA, is_readable
from pillow_nncodec.cli.convert.wording import listed
from pillow_nncodec.cli.convert.writing import best_format, write
from pillow_nncodec.cli.files import open_input
from pillow_nncodec.cli.terminal import cause_of, libraries_silenced
from pillow_nncodec.container.metadata import COLOUR_SPACE_FIELDS
from pillow_nncodec.foreign import exif
from pillow_nncodec.foreign.items import STORAGE, UNREADABLE, Items, plain_name
from pillow_nncodec.foreign.privacy import take_personal
from pillow_nncodec.picture import Colour
from pillow_nncodec.plugin.keywords import describes
from pillow_nncodec.signatures import SIGNATURES


def convert_job(settings: Settings, job: Job) -> Converted:
    with libraries_silenced(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        converted = _Conversion(settings, job).run()
    for warning in caught:
        converted.log.note(str(warning.message).strip())
    return converted


class _Conversion:
    def __init__(self, settings: Settings, job: Job) -> None:
        self._settings = replace(settings, keywords={"threads": job.threads, **settings.keywords})
        self._paths, self._current = job.sources, job.sources[0]
        self._piped: dict[str, bytes] = {}  # a pipe can be read only once
        self._sizes: dict[int, int] = {}
        self._inventories: list[Items] = []

    def run(self) -> Converted:
        log, settings = Log(), self._settings
        try:
            with closing(self._frames(log)) as frames:
                first = next(frames)
                if settings.format == AUTO:
                    settings = replace(settings, format=best_format(first))
                data = write(first, frames, settings, log)
        except Exception as error:
            if self._current == self._paths[0]:
                raise
            raise ValueError(f"combining it with {self._current}: {cause_of(error)}") from error
        names = (name for items in self._inventories for name in items if not name.startswith(STORAGE))
        log.left_out |= dict.fromkeys(map(plain_name, names))
        if log.left_out and settings.keep_metadata and "metadata" not in settings.drop:
            raise refusal(f"{settings.format} would lose {listed(log.left_out)}", "metadata")
        if (settings.check or settings.measure) and is_readable(settings.format):
            self._check(data, settings, log)
        return Converted(data, settings.format, sum(self._sizes.values()), log)

    def _check(self, data: bytes, settings: Settings, log: Log) -> None:
        from pillow_nncodec.cli.convert.checking import compare

        plain = Settings(settings.format, settings.extension, max_memory=math.inf)
        with closing(self._frames(Log())) as frames:
            fault = compare(frames, read(io.BytesIO(data), plain, Log(), settings.keywords["threads"]), settings, log)
        if fault and settings.check:
            raise ValueError(f"the output failed its check, and was not written: {fault}")
        if fault:
            log.loss(f"the output differs from its source: {fault}")

    def _frames(self, log: Log) -> Generator[Frame, None, None]:
        """As they are to be written. Each file is open until the next is asked for."""
        settings = self._settings
        for number, path in enumerate(self._paths):
            self._current = path
            with self._opened(path) as file:
                keeps_all = settings.keep_metadata or (_is_recoded(file, settings) and "metadata" not in settings.drop)
                for name in _sidecars(path):
                    log.note(f"{name} lies beside it, and is not carried: keep that file")
                self._sizes[number] = file.seek(0, io.SEEK_END)
                for frame in read(file, settings, log, settings.keywords["threads"]):
                    is_cut = "frames" in settings.drop and (frame.more or frame.is_stack)
                    if is_cut:
                        frame = replace(next(frame.planes()), more=False, duration=None)
                        frame.items.pop("loop", None)
                        log.loss("only the first frame was kept")
                    if is_cut or len(self._paths) > 1:
                        outdate(frame.items, () if frame.is_stack else DESCRIPTIONS)
                    frame.more |= number + 1 < len(self._paths)
                    yield self._prepared(frame, keeps_all, log)
                    if is_cut:
                        break

    def _opened(self, path: str) -> IO[bytes]:
        if path not in self._piped:
            if not isinstance(file := open_input(path), io.BytesIO):
                return file
            self._piped[path] = file.getvalue()
        return io.BytesIO(self._piped[path])

    def _prepared(self, frame: Frame, keeps_all: bool, log: Log) -> Frame:
        settings, items = self._settings, frame.items
        if (
            (profile := items.get("icc_profile"))
            and frame.seen_as != Colour.BANDS
            and not describes(profile, frame.seen_as)
        ):
            items["a profile for other colours"] = UNREADABLE
            del items["icc_profile"]
        frame = reduced(frame, settings.drop, log)
        items = frame.items
        for name in [name for name, value in items.items() if value is UNREADABLE]:
            del items[name]
            log.left_out |= {} if name.startswith(STORAGE) else {plain_name(name): None}
        if not keeps_all:
            log.personal |= dict.fromkeys(take_personal(items))
        holds_bands = settings.format in (*SIGNATURES, AUTO, ARRAY_FORMAT)
        if not holds_bands and (settings.format != "TIFF" or "hsv" in items):
            frame = in_rgb(frame, log)
        if "peak" in items and not _holds_peak(settings.format, frame):
            frame = stretched(frame, log)
        turn = exif.shown_orientation(items) if "exif" in settings.keywords else 1
        for name in COLOUR_SPACE_FIELDS if settings.keywords.get("icc_profile") else ():  # cICP would override it
            items.pop(name, None)
        for name in settings.keywords.keys() & {*METADATA, "loop", "nodata"}:
            value = settings.keywords[name]
            items[name] = value.encode() if isinstance(value, str) else value
            if name == "icc_profile" and value and not describes(value, frame.seen_as):
                raise ValueError("--icc-profile is for another colour space than this picture's")
            if items[name] == b"":
                del items[name]
        if turn > 1 and turn != exif.shown_orientation(items):
            log.note("--exif has replaced the orientation, so the picture is now shown turned")
        self._inventories.append(items)
        return replace(frame, duration=settings.keywords.get("duration", frame.duration))


def _sidecars(path: str) -> list[str]:
    """World files, projections, GDAL's notes and XMP. A world file's extension is made from the picture's."""
    stem, extension = os.path.splitext(path)
    endings = f"{extension[:2]}{extension[-1:]}w", ".wld", ".prj", ".xmp"
    names = [stem + (ending.upper() if extension.isupper() else ending) for ending in endings]
    return [
        os.path.basename(name)
        for name in (*names, f"{path}.aux.xml", f"{path}.xmp")
        if extension and os.path.isfile(name)
    ]


def _is_recoded(file: IO[bytes], settings: Settings) -> bool:
    """Whether both the source and the target are in our formats."""
    file.seek(0)
    return settings.format in (*SIGNATURES, AUTO) and file.read(16).startswith(tuple(SIGNATURES.values()))


def _holds_peak(format: str, frame: Frame) -> bool:
    """Whether the format can say which value is white. For TIFF's grey a tag does, although few viewers heed it."""
    if format == "TIFF":
        return "storage/packed" in frame.items or frame.seen_as in (Colour.GREY, Colour.BANDS)
    return format in (*SIGNATURES, AUTO, ARRAY_FORMAT, "PPM") or (format in ("AVIF", "JPEG2000") and not frame.image)
