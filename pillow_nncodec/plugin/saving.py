"""`Image.save`: images and keywords to a whole file."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any

from PIL import Image, ImageSequence

from pillow_nncodec.codec.encoding import Page, encode_pages
from pillow_nncodec.container.metadata import build_metadata
from pillow_nncodec.options import Options, parse_options
from pillow_nncodec.plugin.conversion import make_storable, to_picture
from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata


def encode_image(image: Image.Image, format: str, keywords: Mapping[str, Any], *, all_frames: bool) -> bytes:
    if keywords.get("append"):
        raise ValueError("append is not supported: pass every frame at once, with append_images")
    options = parse_options(format, keywords)
    if not all_frames:
        return encode_pages([_page(image, 0, format, options, keywords)], format, options)
    with closing(_frames(chain([image], keywords.get("append_images") or ()))) as frames:
        return encode_pages(_timed_pages(frames, format, options, keywords), format, options)


def _frames(images: Iterable[Image.Image]) -> Generator[Image.Image, None, None]:
    """Every frame, loaded. Each image is left at the frame where it was found."""
    for image in images:
        position = image.tell()
        try:
            # Pillow gives a GIF's first frame a palette and the rest none, and only like frames can share context.
            common_mode = None
            if image.format == "GIF" and getattr(image, "is_animated", False):
                image.seek(1)
                common_mode = image.mode
                image.seek(position)
            for frame in ImageSequence.Iterator(image):
                frame.load()
                yield frame.convert(common_mode) if frame.mode == "P" and common_mode in ("RGB", "RGBA") else frame
        finally:
            image.seek(position)


def _timed_pages(
    frames: Iterable[Image.Image], format: str, options: Options, keywords: Mapping[str, Any]
) -> Iterator[Page]:
    for number, frame in enumerate(frames):
        if number == 0:
            keywords = {"loop": frame.info.get("loop"), **keywords}
        timing = {"duration": frame.info.get("duration")} if keywords.get("duration") is None else {}
        yield _page(frame, number, format, options, {**keywords, **timing})


def _page(image: Image.Image, number: int, format: str, options: Options, keywords: Mapping[str, Any]) -> Page:
    storable = make_storable(image, keywords.get("transparency", image.info.get("transparency")), format, options)
    picture = to_picture(storable, options.threads)
    metadata = choose_metadata(image, picture.colour, keywords)._replace(colour_key=storable.colour_key)
    return Page(picture, build_metadata(metadata), choose_duration(keywords.get("duration"), number))
