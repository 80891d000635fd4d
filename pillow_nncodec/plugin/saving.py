"""`Image.save`: images and keywords to a whole file."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from PIL import Image, ImageSequence

from pillow_nncodec.codec.encoding import Page, encode_pages
from pillow_nncodec.container.metadata import build_metadata
from pillow_nncodec.options import Options, parse_options
from pillow_nncodec.plugin.conversion import Storable, make_storable, options_for, to_picture
from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata, choose_transparency
from pillow_nncodec.plugin.previews import check_preview, with_preview
from pillow_nncodec.plugin.resaving import asks_for_coding, resaved


def encode_image(image: Image.Image, format: str, keywords: Mapping[str, Any], *, all_frames: bool) -> bytes:
    if keywords.get("append"):
        raise ValueError("append is not supported: pass every frame at once, with append_images")
    transparency = choose_transparency(image, keywords)
    options = options_for(image, transparency, parse_options(format, keywords))
    preview = check_preview(keywords.get("preview"), format, options)
    appended = keywords.get("append_images") or ()
    if not isinstance(appended, Iterable):
        raise ValueError(f"append_images must be a list of images, not one {type(appended).__name__}")
    if all_frames and (appended or _may_have_frames(image)):
        if preview:
            raise ValueError("preview applies only to files of one frame")
        with closing(_frames(chain([image], appended))) as frames:
            return encode_pages(_pages(frames, format, options, keywords), format, options)
    image.load()
    origin = getattr(image, "coded_file", None) if format == "HPCA" and not asks_for_coding(keywords) else None
    if origin:
        # Reused sections give these very pixels, so a transparent colour need not become alpha.
        storable = make_storable(image, transparency, format, replace(options, max_error=0))
        if file := resaved(origin, _page(image, storable, 0, options, keywords), options.threads):
            return with_preview(lambda: file, storable.image, preview, options)
    storable = make_storable(image, transparency, format, options)
    encode = partial(encode_pages, [_page(image, storable, 0, options, keywords)], format, options)
    return with_preview(encode, storable.image, preview, options) if format == "HPCA" else encode()


def _may_have_frames(image: Image.Image) -> bool:
    """A GIF finds out by seeking, which would undo any edits to its first frame."""
    return image.format == "GIF" or bool(getattr(image, "is_animated", False))


def _frames(images: Iterable[Image.Image]) -> Generator[Image.Image, None, None]:
    """Every frame, loaded. Each image is left at the frame where it was found."""
    for image in images:
        if not isinstance(image, Image.Image):
            raise ValueError(f"append_images must hold Pillow images, not {type(image).__name__}")
        if not _may_have_frames(image):
            image.load()
            yield image
            continue
        position = image.tell()
        current = image.copy() if position else None  # seeking would undo any edits to it
        try:
            for frame in ImageSequence.Iterator(image):
                frame.load()
                if current and frame.tell() == position:
                    yield current
                else:
                    yield _like_its_successors(frame) if frame.format == "GIF" and frame.tell() == 0 else frame
        finally:
            image.seek(position)


def _like_its_successors(gif: Image.Image) -> Image.Image:
    """Pillow gives a GIF's first frame a palette and the rest none, and only like frames can share context."""
    first = gif.copy()
    with suppress(EOFError):
        gif.seek(1)
    return first.convert(gif.mode) if first.mode == "P" and gif.mode in ("RGB", "RGBA") else first


def _pages(frames: Iterable[Image.Image], format: str, options: Options, keywords: Mapping[str, Any]) -> Iterator[Page]:
    """Frames keep their own durations, and the first its loop count, unless others are passed."""
    for number, frame in enumerate(frames):
        if number == 0:
            keywords = {"loop": frame.info.get("loop"), **keywords}
        timing = {"duration": frame.info.get("duration")} if keywords.get("duration") is None else {}
        storable = make_storable(frame, choose_transparency(frame, keywords), format, options)
        yield _page(frame, storable, number, options, {**keywords, **timing})


def _page(image: Image.Image, storable: Storable, number: int, options: Options, keywords: Mapping[str, Any]) -> Page:
    picture = to_picture(storable, options.threads)
    metadata = choose_metadata(image, picture.colour, keywords)._replace(colour_key=storable.colour_key)
    return Page(picture, build_metadata(metadata), choose_duration(keywords.get("duration"), number))
