"""Holding an output against its source."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cli.convert.frame import Frame
from pillow_nncodec.cli.convert.settings import ARRAY_FORMAT, NO_INDICES, Log, Settings
from pillow_nncodec.cli.convert.writing import as_array
from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.codec.marks import marks_of, present
from pillow_nncodec.foreign.items import STORAGE, plain_name
from pillow_nncodec.measure import fidelity
from pillow_nncodec.picture import Colour
from pillow_nncodec.signatures import SIGNATURES

# Other formats may hold these under another name.
_CONVERTIBLE = (
    *("text/", "comment", "exif", "xmp", "dpi", "aspect", "gamma", "chromaticity", "srgb", "cicp", "icc_profile"),
    *("peak", "axes", "shape", "tiff/bands", "tiff/320"),
)
_ROUNDING = 0.005  # dB
_SLAB = 1 << 20  # samples


def compare(sources: Iterable[Frame], outputs: Iterable[Frame], settings: Settings, log: Log) -> str | None:
    """Puts the measured error in the log, and says what is wrong, if anything is."""
    if settings.format not in (*SIGNATURES, ARRAY_FORMAT, "TIFF"):
        sources = (plane for frame in sources for plane in frame.planes())
    largest, squares, count, peak, excess, shortfall = 0.0, 0.0, 0, 0.0, False, 0.0
    tick = 10 if settings.format == "GIF" else 1  # milliseconds
    bound = np.asarray(settings.keywords.get("max_error", math.inf))
    pairs = _by_time(sources, outputs) if log.is_retimed else zip_longest(sources, outputs)
    for number, (source, output) in enumerate(pairs):
        if source is None or output is None:
            return "it has another number of frames"
        if not number and (missing := _missing(source, output, settings, log)):
            return f"it lacks {missing}"
        if source.duration and output.duration and not log.is_retimed and abs(source.duration - output.duration) > tick:
            return "a frame has another duration"
        has_indices = source.colour.has_palette and (output.colour.has_palette or settings.format in SIGNATURES)
        if has_indices and log.is_exact and NO_INDICES not in log.notes:
            source, output = source.upright(), output.upright()
            if not np.array_equal(source.samples, output.samples):
                log.is_exact = False
                return "its palette indices differ"
        if settings.format == ARRAY_FORMAT:
            before, after = as_array(source, Log()), output.samples
        else:
            hides = settings.format == "GIF" or (settings.format == "WEBP" and (source.more or number))
            before, after = _shown(source, output, is_exact=log.is_exact and not hides)
        if settings.format == "TIFF" and before.squeeze().shape == after.squeeze().shape:  # one page is no stack
            after = after.reshape(before.shape)
        if before.shape != after.shape:
            return "it has another size" if log.is_exact else None
        if (wanted := settings.keywords.get("psnr")) and not np.array_equal(before, after, equal_nan=True):
            shortfall = max(shortfall, wanted - _promised_psnr(source, output, before, after))
        for errors in _errors(before, after):
            largest, squares = max(largest, errors.max()), squares + float(np.square(errors).sum())
            excess |= bool(np.any(errors > (bound if bound.size in (1, errors.shape[1]) else bound.max())))
        marks = () if log.is_exact else marks_of(before, output.items.get("nodata"))  # they are kept, and do not count
        count, peak = count + present(before, marks).size, max(peak, peak_of(before, marks))
    if largest:
        psnr = 20 * math.log10(peak) - 10 * math.log10(squares / count) if peak and 0 < squares < math.inf else math.nan
        log.error = {"max": float(largest), "psnr": round(psnr, 2)}
    if largest and log.is_exact:
        log.is_exact = False
        return f"samples differ by up to {largest:g}"
    if shortfall > _ROUNDING:
        return f"a frame's PSNR is {shortfall:.2f} dB below --psnr"
    return f"samples differ by up to {largest:g}, which is more than --max-error" if excess else None


def _promised_psnr(source: Frame, output: Frame, before: NDArray[Any], after: NDArray[Any]) -> float:
    """As the option measures it: colour counts as far as alpha shows it, and missing samples not at all."""
    if getattr(source.pixels, "has_transparency_data", False) and (image := source.image) and (copy := output.image):
        return fidelity.image_psnr(image, copy)
    return fidelity.psnr(before, after, nodata=output.items.get("nodata"))


def _missing(source: Frame, output: Frame, settings: Settings, log: Log) -> str | None:
    excused = (STORAGE, "loop", *(() if settings.format in SIGNATURES else _CONVERTIBLE))
    held = {*map(plain_name, output.items), *log.left_out}
    return next(
        (name for name in map(plain_name, source.items) if name not in held and not name.startswith(excused)), None
    )


def _by_time(sources: Iterable[Frame], outputs: Iterable[Frame]) -> Iterator[tuple[Frame, Frame | None]]:
    """Each source frame, with the output frame that shows in the middle of its time."""
    following, shown, end, now = iter(outputs), None, 0.0, 0.0
    for source in sources:
        length = 100 if source.duration is None else source.duration
        while (shown is None or end <= now + length / 2) and (frame := next(following, None)):
            shown, end = frame, end + (frame.duration or 0)
        now += length
        if length and shown:
            yield source, replace(shown, items=dict(shown.items))


def _shown(*frames: Frame, is_exact: bool) -> list[NDArray[Any]]:
    """Both as a viewer sees them, with the same bands. Lossy coding may change what alpha hides."""
    if any(frame.is_stack or "tiff/320" in frame.items for frame in frames):  # with a colour map, they are indices
        return [frame.samples for frame in frames]
    if len({frame.colour == Colour.CMYK for frame in frames}) > 1:
        frames = tuple(Frame.of_image(f.image.convert("RGB"), f.items) if f.image else f for f in frames)
    frames = tuple(
        (replace(f, pixels=f.image) if f.image and f.samples.dtype == bool else f).upright().expanded() for f in frames
    )
    arrays = [np.atleast_3d(frame.samples) for frame in frames]
    alphas = [a[:, :, -1:] if f.seen_as.has_alpha else None for a, f in zip(arrays, frames, strict=True)]
    if arrays[0].shape[2] != arrays[1].shape[2] and max(array.shape[2] for array in arrays) <= 4:
        for number, (array, alpha) in enumerate(zip(arrays, alphas, strict=True)):
            colours = np.broadcast_to(array if alpha is None else array[:, :, :-1], (*array.shape[:2], 3))
            opaque = np.full(array.shape[:2], frames[number].white, array.dtype)
            arrays[number] = np.dstack([colours, opaque if alpha is None else alpha])
    if not is_exact and alphas[0] is not None and frames[0].colour.has_alpha and arrays[0].shape == arrays[1].shape:
        arrays = [np.dstack([array[:, :, :-1] * (alphas[0] > 0), array[:, :, -1]]) for array in arrays]
    return arrays


def _errors(before: NDArray[Any], after: NDArray[Any]) -> Iterator[NDArray[np.float64]]:
    """As (pixels, bands). NaN equals NaN, and is infinitely far from all else."""
    rows = max(_SLAB * len(before) // before.size, 1)
    for top in range(0, len(before), rows):
        one, other = before[top : top + rows], after[top : top + rows]
        same = (one == other) | ((one != one) & (other != other))
        with np.errstate(invalid="ignore", over="ignore"):
            distance = np.abs(one.astype(np.float64) - other)
        if one.dtype.kind != "f":  # floats cannot tell the largest integers apart
            distance = np.maximum(distance, 1)
        yield np.where(same, 0, np.where(np.isnan(distance), np.inf, distance)).reshape(-1, before.shape[-1])
