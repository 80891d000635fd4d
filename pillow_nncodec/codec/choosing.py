"""Whether a picture needs the value layer."""

from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.distortion import peak_of
from pillow_nncodec.codec.insets import InsetCodings
from pillow_nncodec.codec.marks import marks_of
from pillow_nncodec.options import Options
from pillow_nncodec.picture import BASIC_TYPES, Picture, Samples


def marked(picture: Picture, options: Options) -> Picture:
    """With its marks and its peak, as far as these options need them."""
    samples, marks, peak = picture.samples, picture.marks, picture.peak
    if options.max_error == 0 and options.nodata is None and samples.dtype in BASIC_TYPES:
        return picture
    if marks is None:
        marks = marks_of(samples, options.nodata)
        if options.colors and not peak_of(samples, marks):  # with nothing else to limit, they are the colours
            marks = marks[: options.nodata is not None]
    if peak is None and options.max_error is None:
        peak = peak_of(samples if picture.padding is None else samples[~picture.padding], marks)
    return picture.noting(marks=marks, peak=peak)


def codings_for(picture: Picture, format: str, options: Options, previous: Samples | None = None) -> Codings:
    picture = marked(picture, options)
    has_missing = bool(picture.marks) or (picture.padding is not None and picture.padding.any())
    needs_grid = isinstance(options.max_error, tuple) or (options.is_stable and bool(options.max_error))
    if picture.samples.dtype in BASIC_TYPES and (picture.is_discrete or not (has_missing or needs_grid)):
        return InsetCodings(picture, format, options, previous)
    from pillow_nncodec.codec.value_codings import ValueCodings  # most pictures have no use for its kernels

    return ValueCodings(picture, format, options, previous)
