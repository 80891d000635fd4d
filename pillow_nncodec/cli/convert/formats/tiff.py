"""TIFF. tifffile codes the pixels; the tags are the inventory's."""

import io
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from pillow_nncodec.cli.convert.formats import levels
from pillow_nncodec.cli.convert.formats.tiff_layouts import (
    ALPHA,
    GREY,
    LAYOUTS,
    MASK,
    PALETTE,
    PREMULTIPLIED,
    RGB,
    WHITE_AT_ZERO,
    as_item,
)
from pillow_nncodec.cli.convert.formats.tiff_pixels import JPEG, decoded, is_converted
from pillow_nncodec.cli.convert.formats.tiff_stacks import stack_of
from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import extra
from pillow_nncodec.cli.convert.source import Source
from pillow_nncodec.foreign import tiff_tags
from pillow_nncodec.foreign.ifd import SHORT, Directory, Field, Structure
from pillow_nncodec.foreign.items import UNREADABLE, Items
from pillow_nncodec.picture import Colour

_IS_REDUCED, _IS_MASK = 1, 4  # flags of a subfile
_COLOURS = {layout: colour for colour, layout in LAYOUTS.items()}
_BIG_BYTES = 0xF000_0000


def read(source: Source) -> Iterator[Frame]:
    tifffile, structure = extra("tifffile", "TIFF"), Structure(source.data)
    with tifffile.TiffFile(io.BytesIO(source.data), is_ome=False, is_scanimage=False) as file:
        tops = [page.aspage() for page in file.pages]
        if not tops or structure.following(tops[-1].offset):
            raise ValueError("the file is damaged: its chain of pages is broken")
        found = [(page, top) for top in tops for page in (top, *(inner.aspage() for inner in top.pages or ()))]
        pictures = [pair for pair in found if not pair[0].subfiletype & (_IS_REDUCED | _IS_MASK)] or found[:1]
        others = [
            page for page, _ in found if page.subfiletype & (_IS_REDUCED | _IS_MASK) and page is not pictures[0][0]
        ]

        def inventory(page: Any, top: Any) -> Items:
            """A picture below a thumbnail has the thumbnail's tags too."""
            tags: Directory = {}
            for owner in dict.fromkeys((top, page) if top.subfiletype & _IS_REDUCED else (page,)):
                tags |= structure.read(owner.offset, tiff_tags.OF_CODING)
            return tiff_tags.split(tags, page.dtype if page.photometric != PALETTE else None)

        pages, items = [page for page, _ in pictures], inventory(*pictures[0])
        items |= _of_other_pages(pages, others, "ome" in items, source)
        main, parents = structure.read(pages[0].offset, tiff_tags.OF_CODING), {top.offset for _, top in pictures}
        for at in {page.offset for page in others}:
            tags = structure.read(at, tiff_tags.OF_CODING)
            if tiff_tags.says_more({tag: tags[tag] for tag in tags if at not in parents or tag in main}, main):
                items["the tags of a reduced copy or mask"] = UNREADABLE
        stack, end = stack_of(pages, items, source.size), structure.extent()
        if stack and len(pages) == 1:  # no tag points to the other pages
            end = max(end, pages[0].dataoffsets[0] + math.prod(stack[0]) * pages[0].dtype.itemsize)
        items |= _trailer(source.data, end, [top.offset for top in tops])
        if stack:
            later = [inventory(*pair) for pair in pictures[1:]]
            if all(own.items() <= items.items() for own in later):
                yield _stack(pages, *stack, items, source)
                return
        for number, (page, top) in enumerate(pictures):
            own = inventory(page, top) if number else items
            yield replace(_page(page, own, source), more=number + 1 < len(pictures), is_lossy=page.compression in JPEG)


def _trailer(data: bytes, end: int, directories: Sequence[int]) -> Items:
    """What follows `end`, but for padding and the copies that two writers leave."""
    if len(directories) > 2 and 0 < (step := directories[-1] - directories[-2]) <= end:
        spare = data[end - step : directories[-1]]  # tifffile repeats unused values after each directory
        end += len(spare) * data.startswith(spare, end)
    if b"BLOCK_TRAILER=LAST_4_BYTES_REPEATED" in data[:256] and data.startswith(data[end - 4 : end], end):
        end += 4  # GDAL's cloud-optimised layout
    return {"trailer": data[end:]} if data[end:].strip(b"\0") else {}


def _of_other_pages(pages: Sequence[Any], others: Sequence[Any], is_ome: bool, source: Source) -> Items:
    items, main, sizes = Items(), pages[0], []
    for page in others:
        width, height = page.imagewidth, page.imagelength
        is_scaled = abs(width * main.imagelength - height * main.imagewidth) <= main.imagewidth + main.imagelength
        if page.subfiletype == _IS_MASK and len(pages) == 1 and page.shape == (main.imagelength, main.imagewidth):
            items["mask"] = np.packbits(decoded(page, source) > 0).tobytes()
        elif not page.subfiletype & _IS_REDUCED or not is_scaled:
            items["mask" if page.subfiletype & _IS_MASK else "label or thumbnail"] = UNREADABLE
        elif (len(pages), is_ome, page.dtype, page.samplesperpixel) == (1, False, main.dtype, main.samplesperpixel):
            sizes += [width, height]
            source.log.note("its overviews are not stored, and are made afresh for a TIFF")
        elif not page.subfiletype & _IS_MASK:
            source.log.note("reduced copies of the picture were left out")
    return items | ({"storage/overviews": as_item(sizes)} if sizes else {})


def _layout(page: Any) -> tuple[int, ...]:
    photometric = page.photometric if Base.PhotometricInterpretation in page.tags else GREY
    return int(RGB if is_converted(page) else photometric), *map(int, page.extrasamples)


def _note_storage(page: Any, items: Items) -> None:
    if page.planarconfig == 2 and page.samplesperpixel > 1:
        items["storage/planar"] = b""
    if page.dtype.kind == "u" and page.bitspersample not in (8, 16, 32, 64) and page.photometric != PALETTE:
        items["storage/packed"] = b""
        items["peak"] = b"%d" % ((1 << int(np.max(page.bitspersample))) - 1)
    if page.photometric == PALETTE and page.colormap is not None and (spare := 256 - page.colormap.shape[-1]) > 0:
        table = np.pad(page.colormap.reshape(3, -1), ((0, 0), (0, spare)))  # the indices are written with 8 bits
        items["tiff/320"] = Field.of(SHORT, *table.ravel().tolist()).packed()


def _note_stack_layout(layout: tuple[int, ...], items: Items) -> None:
    items["storage/bands" if layout in _COLOURS and layout[0] != PALETTE else "tiff/bands"] = as_item(layout)


def _stack(pages: Sequence[Any], shape: tuple[int, ...], axes: str, items: Items, source: Source) -> Frame:
    first = pages[0]
    _note_storage(first, items)
    if len(pages) == 1:  # the other pages follow it, unlisted
        source.guard.admit(math.prod(shape), first.dtype.itemsize)
        dtype = first.dtype.newbyteorder(first.parent.byteorder)
        samples = np.frombuffer(source.data, dtype, math.prod(shape), first.dataoffsets[0])
    else:
        samples = np.concatenate([decoded(page, source, len(pages) if page is first else 0) for page in pages])
    rows = len(shape) - 2 - (first.samplesperpixel > 1)
    _note_stack_layout(_layout(first), items)
    items |= {"axes": axes.encode()} if axes else {}
    return Frame.of_samples(samples.reshape(shape), Colour.BANDS, items, image_axes=(rows, rows + 1))


def _page(page: Any, items: Items, source: Source) -> Frame:
    volume, layout = decoded(page, source), _layout(page)
    samples, bands = volume[0], volume.shape[-1]
    _note_storage(page, items)
    if len(volume) > 1:
        _note_stack_layout(layout, items)
        return Frame(volume if bands > 1 else volume[..., 0], Colour.BANDS, items, image_axes=(1, 2))
    if samples.dtype == bool and (bands > 1 or layout[0] == PALETTE):
        samples = samples.astype(np.uint8)
        items |= {} if layout[0] == PALETTE else {"peak": b"1", "storage/packed": b""}
    if not tiff_tags.is_data(items.keys() - {"peak"}):
        samples = levels.widen(samples, items)
    white = Frame(samples, Colour.BANDS, items).white
    if layout == (WHITE_AT_ZERO,) and samples.dtype in (np.uint8, np.bool_):
        samples, layout = samples ^ samples.dtype.type(white), (GREY,)
        items["storage/inverted"] = b""
    elif layout[1:] == (PREMULTIPLIED,) and samples.dtype in ("u1", "u2") and np.all(samples <= samples[:, :, -1:]):
        samples, layout = _rescaled(samples, white, samples[:, :, -1:]), (layout[0], ALPHA)
        items["storage/premultiplied"] = b""
    colour = _COLOURS.get(layout, Colour.BANDS)
    # HPCA would decode to a palette's colours, and a map's classes matter more.
    keeps_indices = samples.dtype != np.uint8 or (source.settings.format == "HPCA" and tiff_tags.is_data(items))
    if colour.bands != bands or (colour.has_palette and (keeps_indices or page.colormap is None)):
        colour = Colour.BANDS if bands > 1 else Colour.GREY
        items["storage/bands" if layout[0] == GREY and not any(layout[1:]) else "tiff/bands"] = as_item(layout)
    if layout == (WHITE_AT_ZERO,):
        source.log.note("zero means white in this TIFF; its numbers were kept, so only a TIFF shows it right")
    if samples.dtype == bool and bands == 1:
        colour = Colour.BILEVEL
    frame = Frame.of_samples(samples if bands > 1 else samples[:, :, 0], colour, items)
    if colour.has_palette and isinstance(frame.pixels, Image.Image):
        entries = page.colormap.T[:256]
        frame.pixels.putpalette((entries >> 8 * (entries.max() > 255)).astype(np.uint8).tobytes())
        if (table := items.pop("tiff/320", None)) and np.any(entries % 257):
            items["storage/colour map"] = table
    return frame


def _rescaled(samples: NDArray[Any], above: Any, below: Any) -> NDArray[Any]:
    """Colours times a fraction, to the nearest. Multiplying by alpha undoes dividing by it exactly."""
    result = samples.copy()
    result[:, :, :-1] = (samples[:, :, :-1].astype(np.int64) * above + below // 2) // np.maximum(below, 1)
    return result


def write(frames: Sequence[Frame]) -> bytes:
    tifffile, file, changes = extra("tifffile", "TIFF"), io.BytesIO(), []
    is_big = sum(frame.samples.nbytes for frame in frames if isinstance(frame.pixels, np.ndarray)) > _BIG_BYTES
    with tifffile.TiffWriter(file, bigtiff=is_big, byteorder=tiff_tags.byte_order(frames[0].items)) as writer:
        for frame in frames:
            if frame.samples.dtype == bool and frame.samples.ndim > 2:  # a bilevel page has one band
                frame = replace(frame, image_axes=(frame.samples.ndim - 2, frame.samples.ndim - 1))
            if frame.is_stack or frame.samples.shape[2:] == (1,):
                _describe(frame)
            if math.prod(map(int, re.findall(rb"\d+", frame.items.get("storage/shape", b"0")))) % frame.samples.size:
                del frame.items["storage/shape"]  # the picture has gained bands
            pages = [_arguments(plane) for plane in frame.planes(in_place=True)]
            frame.items.pop("tiff/bands", None)
            mask, overviews = frame.items.pop("mask", None), frame.items.pop("storage/overviews", b"").split()
            tags = tiff_tags.take_tags(frame.items, pages[0].get("photometric") == PALETTE)
            shared = {tag: field for tag, field in tags.items() if tag in tiff_tags.OF_EVERY_PAGE}
            if "colormap" in pages[0] and pages[0]["data"].ndim == 3:  # tifffile writes no band beside indices
                for page in pages:
                    page.update(photometric=GREY, colormap=None)
                stated = {Base.PhotometricInterpretation: Field.of(SHORT, PALETTE)}
                tags, shared = tags | stated, shared | stated
            changes += [tags] + [shared] * (len(pages) - 1)
            (width, height), whole = frame.size, pages[0]
            for across, down in zip(map(int, overviews[::2]), map(int, overviews[1::2]), strict=False):
                if 0 < across < width and 0 < down < height and len(pages) < 32 and not frame.is_stack:
                    rows, columns = (
                        (2 * np.arange(n) + 1) * m // (2 * n) for n, m in ((down, height), (across, width))
                    )
                    pages.append({**whole, "data": whole["data"][np.ix_(rows, columns)], "subfiletype": _IS_REDUCED})
                    changes.append(shared)
            if mask:
                bits = np.unpackbits(np.frombuffer(mask, np.uint8))[: width * height].reshape(height, width)
                pages.append({"data": bits.astype(bool), "photometric": MASK, "subfiletype": _IS_MASK})
                changes.append(dict.fromkeys(tiff_tags.RESOLUTION))
            for page in pages:
                samples = page["data"]
                page["data"] = np.moveaxis(samples, -1, 0) if page.get("planarconfig") == "separate" else samples
                predicts = samples.dtype.kind in "iu" and samples.itemsize <= 4 and "colormap" not in page
                coding = {} if "bitspersample" in page else {"compression": "zlib", "predictor": predicts}
                writer.write(**page, **coding, metadata=None, software=False)
    data = Structure(file.getvalue()).edited(changes)
    if not (trailer := frames[0].items.get("trailer")):
        return data
    for frame in frames:  # an animation's frames each have a copy
        if frame.items.get("trailer") == trailer:
            del frame.items["trailer"]
    return data[: Structure(data).extent()] + bytes(trailer)


def _describe(frame: Frame) -> None:
    """An array whose shape nothing tells gets tifffile's description."""
    axes = frame.items.pop("axes", None)
    if not frame.items.keys() & {"ome", "imagej", "shape"}:
        fields = {"shape": frame.samples.shape} | ({"axes": axes.decode()} if axes else {})
        frame.items["shape"] = json.dumps(fields).encode()


def _arguments(frame: Frame) -> dict[str, Any]:
    items, arguments = frame.items, dict[str, Any]()
    if frame.key or (isinstance(frame.pixels, Image.Image) and frame.pixels.has_transparency_data):
        frame = frame.expanded()
    samples = frame.samples[:, :, 0] if frame.samples.shape[2:] == (1,) else frame.samples
    stated = items.get("tiff/bands") or items.get("storage/bands") or b""
    photometric, *extras = map(int, stated.split()) if stated else LAYOUTS.get(frame.seen_as, (GREY,))
    if "storage/inverted" in items and (photometric, samples.ndim) == (GREY, 2):
        samples, photometric = samples ^ samples.dtype.type(1 if samples.dtype == bool else frame.white), WHITE_AT_ZERO
    if "storage/premultiplied" in items and extras == [ALPHA]:
        samples, extras = _rescaled(samples, samples[:, :, -1:], frame.white), [PREMULTIPLIED]
    if photometric == PALETTE:
        arguments["colormap"] = table = np.zeros((3, 1 << 8 * samples.itemsize), np.uint16)
        if isinstance(frame.pixels, Image.Image) and (palette := frame.pixels.getpalette()):
            table[:, : len(palette) // 3] = 257 * np.reshape(palette, (-1, 3)).T
    if "storage/packed" in items and (old := levels.narrow(samples, items)):
        samples, arguments["bitspersample"] = old[0], old[1].bit_length()
    if "storage/packed" in items and "peak" in items:  # tifffile compresses only whole bytes
        arguments["bitspersample"] = frame.white.bit_length()
    if samples.ndim == 3:
        arguments["planarconfig"] = "separate" if "storage/planar" in items else "contig"
    return arguments | {"data": samples, "photometric": photometric, "extrasamples": extras or None}
