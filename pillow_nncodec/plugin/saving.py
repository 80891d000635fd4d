"""`Image.save`: images and keywords to a whole file."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import IO, Any

from PIL import Image

from pillow_nncodec.codec.encoding import encode_pages
from pillow_nncodec.codec.pages import Page, nodata_sections, single_frame, with_own_nodata
from pillow_nncodec.codec.preview_encoding import with_preview
from pillow_nncodec.codec.resaving import reused
from pillow_nncodec.codec.splicing import encode_or_keep
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.container.metadata import build_metadata
from pillow_nncodec.options import OPTION_NAMES, Options, parse_options
from pillow_nncodec.picture import Picture
from pillow_nncodec.plugin.conversion import Storable, make_storable, options_for, to_picture
from pillow_nncodec.plugin.defaults import is_precious, own_nodata
from pillow_nncodec.plugin.frames import as_saved, frames_of, may_have_frames
from pillow_nncodec.plugin.image_file import NncodecImageFile
from pillow_nncodec.plugin.keywords import choose_duration, choose_metadata, choose_transparency
from pillow_nncodec.plugin.origin import looks_of
from pillow_nncodec.plugin.previews import check_preview, wants_preview
from pillow_nncodec.plugin.saved_modes import joined

_NEUTRAL = frozenset(("threads", "nodata"))  # options that ask for no particular coding
# Options that an image's own sections can meet, if it has not changed.
_MET_BY_ORIGIN = _NEUTRAL | {"max_error", "max_bytes", "kmax"}
_WORTH_MORE_LOSS = 1.25  # a lossy CPN picture stays as it is, unless that takes so many times the bytes


def encode_image(image: Image.Image, format: str, keywords: Mapping[str, Any], *, all_frames: bool) -> bytes:
    if keywords.get("append"):
        raise ValueError("append is not supported: pass every frame at once, with append_images")
    options = _options_of(image, format, keywords)
    preview = check_preview(keywords.get("preview"), format, options)
    appended = keywords.get("append_images") or ()
    if not isinstance(appended, Iterable):
        raise ValueError(f"append_images must be a list of images, not one {type(appended).__name__}")
    if all_frames and (appended or may_have_frames(image)):
        if preview:
            raise ValueError("preview applies only to files of one frame")
        with closing(frames_of(chain([image], appended))) as frames:
            return encode_or_keep(_pages(frames, format, options, keywords), format, options)
    image.load()
    file = _encode_still(image, format, options, keywords, preview)
    if format == image.format == "CPN" and getattr(image, "coded_file", None) and _asks_only_for_loss(keywords):
        keywords = {**keywords, "psnr": None, "quality": None}
        as_it_is = _encode_still(image, format, _options_of(image, format, keywords), keywords, preview)
        return as_it_is if len(as_it_is) <= _WORTH_MORE_LOSS * len(file) else file
    return file


def _options_of(image: Image.Image, format: str, keywords: Mapping[str, Any]) -> Options:
    options = parse_options(format, {"nodata": own_nodata(image, keywords), **keywords})
    return options_for(image, choose_transparency(image, keywords), options)


def _asks_only_for_loss(keywords: Mapping[str, Any]) -> bool:
    return _given(keywords) - _NEUTRAL in ({"psnr"}, {"quality"})


def _encode_still(
    image: Image.Image, format: str, options: Options, keywords: Mapping[str, Any], preview: bool | None
) -> bytes:
    kept = _from_origin(image, format, options, keywords)
    storable, page = kept[:2] if kept else prepare(image, 0, format, options, keywords)
    options = options if kept else page.options(options)

    def reduce(factor: int) -> Picture:
        return to_picture(Storable(storable.image.reduce(factor)), threads=1)

    coded = kept[2] if kept else None
    # A preview's colours are not the key, so it would show the background.
    if not storable.colour_key and wants_preview(storable.image, page.picture, format, preview, options):
        return with_preview(page, format, options, reduce, coded, at_any_cost=bool(preview))
    return single_frame(page, format, coded) if coded else encode_pages([page], format, options)


def _from_origin(
    image: Image.Image, format: str, options: Options, keywords: Mapping[str, Any]
) -> tuple[Storable, Page, Stack] | None:
    """The coded frame that the image was loaded from, if it is unchanged and the options ask for nothing else."""
    origin = getattr(image, "coded_file", None)
    if not origin or image.format != format or not _given(keywords) <= _MET_BY_ORIGIN or options.max_error == 0:
        return None
    # Reused sections give these very pixels, so a transparent colour need not become alpha.
    storable, page = prepare(image, 0, format, options.made_exact(), keywords)
    if not (stack := reused(origin, page.picture, options.max_error, options.threads)):
        return None
    fits = options.max_bytes is None or len(single_frame(page, format, stack)) <= options.max_bytes
    return (storable, page, stack) if fits else None


def _pages(
    frames: Iterable[Image.Image], format: str, options: Options, keywords: Mapping[str, Any]
) -> Iterator[tuple[Page, IO[bytes] | None]]:
    """Frames keep their own durations, and the first its loop count, unless others are passed."""
    for number, frame in enumerate(frames):
        if number == 0:
            keywords = {"loop": looks_of(frame).get("loop", frame.info.get("loop")), **keywords}
        timing = {"duration": frame.info.get("duration")} if keywords.get("duration") is None else {}
        origin = origin_of(frame) if may_keep_frames(keywords) else None
        own = _own_options(frame, options, keywords) if number else None
        page = prepare(frame, number, format, own or options, {**keywords, **timing})[1]
        yield replace(page, own_options=own) if own else page, origin


def _own_options(frame: Image.Image, options: Options, keywords: Mapping[str, Any]) -> Options | None:
    """A page with another nodata value than the first, or with a key that loss would harm, is exact."""
    if "nodata" in keywords or (nodata := own_nodata(frame, keywords)) == options.nodata:
        keyed = options_for(frame, choose_transparency(frame, keywords), options)
        return None if keyed is options else keyed
    return with_own_nodata(options, nodata)


def origin_of(image: Image.Image) -> IO[bytes] | None:
    """The file of ours whose first frame this was."""
    if not isinstance(image, NncodecImageFile) or image.tell():
        return None
    return image._fp if image.is_animated else io.BytesIO(image.coded_file) if image.coded_file else None  # type: ignore[return-value]


def may_keep_frames(keywords: Mapping[str, Any]) -> bool:
    """Whether no option asks for another coding than the frames have."""
    return _given(keywords) <= _NEUTRAL


def _given(keywords: Mapping[str, Any]) -> set[str]:
    return {name for name in OPTION_NAMES if keywords.get(name) is not None}


def _as_saved(image: Image.Image, format: str) -> Image.Image:
    """It must reopen in the mode that it has now, which from CPN a palette image would not."""
    saved = as_saved(image)
    return image if format == "CPN" and saved.mode in ("P", "PA") else saved


def prepare(
    image: Image.Image, number: int, format: str, options: Options, keywords: Mapping[str, Any]
) -> tuple[Storable, Page]:
    transparency, is_open = choose_transparency(image, keywords), options.leaves_fidelity_open
    first_try = options.made_exact() if is_open else options
    source = _as_saved(image, format) if first_try.max_error == 0 and transparency is None else image
    storable = make_storable(source, transparency, format, first_try)
    picture = replace(
        to_picture(storable, options.threads, options.nodata), was_quantised=image.info.get("lossless") is False
    )
    is_exact = is_open and (is_precious(image, format, keywords) or picture.survey.is_label_mask)
    if is_open and not is_exact and (storable.colour_key or storable.properties):
        storable = make_storable(image, transparency, format, options)
        picture = to_picture(storable, options.threads, options.nodata)
    metadata = choose_metadata(image, picture.colour, keywords)._replace(colour_key=storable.colour_key)
    if storable.properties:
        metadata = metadata._replace(properties=joined(metadata.properties or {}, storable.properties))
    return storable, Page(
        picture,
        [*nodata_sections(options, picture.samples.dtype), *build_metadata(metadata)],
        choose_duration(keywords.get("duration"), number),
        is_exact,
    )
