"""One conversion, from its source files to the output's bytes."""

import io
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any

from PIL import Image

from pillow_nncodec import arrays
from pillow_nncodec.cli.convert.dropping import reduced
from pillow_nncodec.cli.convert.metadata import chosen_keywords
from pillow_nncodec.cli.convert.other_formats import write_array, write_frames, write_npy
from pillow_nncodec.cli.convert.reading import read
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, Converted, Job, Settings, refusal
from pillow_nncodec.cli.convert.stills import Array, Still, as_image, frames_of, metadata_holder
from pillow_nncodec.cli.convert.targets import target_of
from pillow_nncodec.cli.files import open_input
from pillow_nncodec.cli.terminal import cause_of, libraries_silenced
from pillow_nncodec.codec.encoding import encode_pages
from pillow_nncodec.codec.pages import Page
from pillow_nncodec.container.metadata import build_metadata
from pillow_nncodec.options import parse_options
from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata
from pillow_nncodec.plugin.saving import encode_image
from pillow_nncodec.signatures import SIGNATURES


def convert_job(settings: Settings, job: Job) -> Converted:
    with libraries_silenced():
        return _Conversion(settings, job).run()


class _Conversion:
    def __init__(self, settings: Settings, job: Job) -> None:
        self._settings, self._job = settings, job
        self._threads = settings.keywords.get("threads", job.threads)
        self._notes: set[str] = set()
        self._source_size = 0
        self._current = job.sources[0]
        self._keywords: dict[str, Any] | None = None
        self._several_frames = len(job.sources) > 1

    def run(self) -> Converted:
        with warnings.catch_warnings(record=True) as caught, closing(self._stills()) as stills:
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            try:
                data = self._write(next(stills), stills)
            except Exception as error:
                if self._current == self._job.sources[0]:
                    raise
                raise ValueError(f"combining it with {self._current}: {cause_of(error)}") from error
        return Converted(data, self._source_size, self._notes | {str(warning.message).strip() for warning in caught})

    def _stills(self) -> Generator[Still, None, None]:
        """Arrays, and images that may have frames. Each file is open until the next is asked for."""
        for path in self._job.sources:
            self._current = path
            with open_input(path) as file:
                self._source_size += file.seek(0, io.SEEK_END)
                file.seek(0)
                still = read(file, self._settings, self._threads, self._notes)
                self._several_frames |= getattr(still, "is_animated", False)
                if self._keywords is None:
                    self._keywords = chosen_keywords(metadata_holder(still), self._settings, self._notes)
                if self._settings.drop <= {"frames"}:
                    yield still
                else:
                    frames = [still] if isinstance(still, Array) else frames_of(still)
                    yield from (reduced(frame, self._settings.drop, self._notes) for frame in frames)

    def _write(self, first: Still, others: Iterator[Still]) -> bytes:
        settings, keywords, notes = self._settings, self._keywords or {}, self._notes
        if settings.format in SIGNATURES:
            return self._write_ours(first, others, {**keywords, "threads": self._threads})
        if self._several_frames and not target_of(settings.format).frames:
            raise refusal(f"has several frames, and {settings.format} holds one", "frames")
        if settings.format == ARRAY_FORMAT:
            return write_npy(first, notes)
        if isinstance(first, Array) and not self._several_frames and as_image(first) is None:
            return write_array(first, settings, keywords, notes)
        frames = [frame for still in chain([first], others) for frame in frames_of(_image(still))]
        return write_frames(frames, settings, keywords, notes)

    def _write_ours(self, first: Still, others: Iterator[Still], keywords: dict[str, Any]) -> bytes:
        format = self._settings.format
        if isinstance(first, Array) and not self._several_frames and not keywords.get("preview"):
            data = _encode_array(first, format, keywords)
            if as_image(first) is None:
                self._notes.add("Pillow has no mode for the result: read it with pillow_nncodec.decode or nncodec")
        else:
            keywords["append_images"] = map(_image, others)
            data = encode_image(_image(first), format, keywords, all_frames=self._several_frames)
        return data


def _image(still: Still) -> Image.Image:
    if isinstance(still, Image.Image):
        return still
    if (image := as_image(still)) is None:
        raise ValueError(
            f"only a picture that Pillow has a mode for can be a frame or have a preview, not {still.describe()}"
        )
    image.info.setdefault("lossless", True)  # an array is data
    return image


def _encode_array(array: Array, format: str, keywords: dict[str, Any]) -> bytes:
    picture = arrays.picture_of(array.samples)
    if array.colour is not None:
        picture = replace(picture, colour=array.colour)
    metadata = choose_metadata(metadata_holder(array), picture.colour, keywords)
    page = Page(picture, build_metadata(metadata), choose_duration(keywords.get("duration"), 0))
    return encode_pages([page], format, parse_options(format, keywords))
