"""The frames of the images that are saved together."""

from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any

from PIL import Image, ImageSequence

from pillow_nncodec.plugin.defaults import has_exact_source
from pillow_nncodec.plugin.image_file import NncodecImageFile
from pillow_nncodec.plugin.origin import extra_frames, looks_of

_AS_SAVED = "nncodec_as_saved"  # the key in a detached frame's `info`


def may_have_frames(image: Image.Image) -> bool:
    """A GIF finds out by seeking, which would undo any edits to its first frame."""
    if extra := extra_frames(image):
        return 0 in extra or getattr(image, "n_frames", 1) > len(extra) + 1
    return image.format == "GIF" or bool(getattr(image, "is_animated", False))


def frames_of(images: Iterable[Image.Image]) -> Generator[Image.Image, None, None]:
    """Every frame, loaded. Each image is left as it was found."""
    for image in images:
        if not isinstance(image, Image.Image):
            raise ValueError(f"append_images must hold Pillow images, not {type(image).__name__}")
        if not may_have_frames(image):
            image.load()
            yield image
            continue
        position = image.tell()
        current = _detached(image) if position else None  # seeking would undo any edits to it
        edited, core = image.copy(), None if image.readonly else image.im
        extra = extra_frames(image)
        try:
            for frame in ImageSequence.Iterator(image):
                if frame.tell() in extra:
                    continue
                frame.load()
                if current and frame.tell() == position:
                    yield current
                else:
                    yield _like_its_successors(frame) if frame.format == "GIF" and frame.tell() == 0 else frame
        finally:
            image.seek(position)
            _restore(image, edited, core)


def _restore(image: Image.Image, edited: Image.Image, core: Any) -> None:
    """Otherwise the next save would hold what had been painted out. An `ImageDraw` may still draw on `core`."""
    image.load()
    if core is not None:
        core.paste(edited.im, (0, 0, *edited.size))
    image.im, image._mode, image._size = edited.im if core is None else core, edited.mode, edited.size
    image.palette, image.info, image.readonly = edited.palette, edited.info, 0


def as_saved(frame: Image.Image) -> Image.Image:
    saved: Image.Image = frame.as_saved() if isinstance(frame, NncodecImageFile) else frame.info.get(_AS_SAVED, frame)
    return saved


def _detached(frame: Image.Image) -> Image.Image:
    copy = _copy_of(frame)
    if (saved := as_saved(frame)) is not frame:
        copy.info[_AS_SAVED] = saved
    return copy


def _like_its_successors(gif: Image.Image) -> Image.Image:
    """Pillow gives a GIF's first frame a palette and the rest none, and only like frames can share context."""
    first = _copy_of(gif)
    with suppress(EOFError):
        gif.seek(1)
    return first.convert(gif.mode) if first.mode == "P" and gif.mode in ("RGB", "RGBA") else first


def _copy_of(image: Image.Image) -> Image.Image:
    copy = image.copy()
    copy.info.update(looks_of(image).items())
    if has_exact_source(image):
        copy.info["lossless"] = True
    return copy
