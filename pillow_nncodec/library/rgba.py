"""Stored pixels as 8-bit RGBA."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import (
    BANDS,
    BILEVEL,
    CMYK,
    GREY,
    INT8,
    RGB,
    RGB_ALPHA,
    UINT8,
    UINT16,
    FrameInfo,
    has_alpha,
    has_basic_type,
    has_palette,
    highest_sample,
    lowest_sample,
    sample_bytes,
)
from pillow_nncodec.library.colour_models import convert_model
from pillow_nncodec.library.samples import is_finite, value_at
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    Struct,
    address,
    bint,
    cast,
    f64,
    i32,
    i64,
    isize,
    memcmp,
    memcpy,
    u8,
    u16,
    u64,
    void,
)

RGBA_BYTES: Final = 4
# For each pixel, as measured:
LOOKUP_WORK: Final = 2
CONVERSION_WORK: Final = 16
LAB_WORK: Final = 80


class Ramp(Struct):
    """From values to bytes. It works in halves, as the difference of two doubles can overflow."""

    half_low: f64
    slope: f64


class Colouring(Struct):
    # From the caller:
    frame: FrameInfo
    band: i32  # of BANDS
    model: i32  # if not 0, all three are shown, in its colours
    low: f64  # the values that become 0 and 255. If they are equal, `choose_range` picks them
    high: f64
    peak: i32  # or 0
    key_values: i32  # 0 unless the key suits the frame
    key: Annotated[Ptr[i32], 3]
    has_nodata: bint
    nodata: u64
    # From `prepare_colouring`:
    palette: Ptr[u8]
    palette_entries: i32
    colour_ramp: Ramp
    alpha_ramp: Ramp
    lookup: Annotated[Ptr[u8], 256 * RGBA_BYTES + 64]  # if one byte decides a pixel; then room to build it


@cfunc
@inline
@nogil
def is_grey(frame: Ref[FrameInfo]) -> bint:
    return frame.colour in (BILEVEL, GREY, BANDS)


@cfunc
@inline
@nogil
def is_looked_up(frame: Ref[FrameInfo]) -> bint:
    return sample_bytes(frame) == 1 and (frame.bands == 1 or frame.colour == BANDS)


@cfunc
@inline
@nogil
def has_key(frame: Ref[FrameInfo], key_values: i32) -> bint:
    return frame.colour in (BILEVEL, GREY, RGB) and key_values == frame.bands


@cfunc
@nogil
def is_rgba_already(colouring: Ref[Colouring]) -> bint:
    """The layers can write it themselves."""
    is_plain: bint = colouring.frame.sample_type == UINT8 and colouring.low == 0 and colouring.high == 255
    return is_plain and colouring.frame.colour in (RGB, RGB_ALPHA) and not colouring.key_values and not colouring.peak


@cfunc
@nogil
def choose_range(colouring: Ref[Colouring]) -> bint:
    """False if it has to come from the samples, by `find_range`."""
    frame = address(colouring.frame)
    if frame.sample_type > UINT16 or frame.colour == BILEVEL or has_palette(frame) or colouring.model:
        colouring.peak = 0
    if colouring.low != colouring.high:
        return True
    if frame.sample_type > UINT16 or (frame.sample_type == UINT16 and frame.colour == BANDS and not colouring.peak):
        return False
    colouring.low, colouring.high = 0, colouring.peak if colouring.peak else highest_sample(frame)
    return True


@cfunc
@inline
@nogil
def is_nodata(colouring: Ref[Colouring], sample: Ptr[u8], size: i32) -> bint:
    return (
        colouring.has_nodata
        and sample[0] == colouring.nodata & 255
        and not memcmp(sample, address(colouring.nodata), size)
    )


@cfunc
@nogil
def find_range(colouring: Ref[Colouring], samples: Ptr[u8], pixels: i64) -> void:
    """The least and greatest finite value of the bands that are shown."""
    frame = address(colouring.frame)
    size = sample_bytes(frame)
    shown: i32 = 1 if frame.colour == BANDS else frame.bands - has_alpha(frame)
    is_first: bint = True
    colouring.low = colouring.high = 0
    for pixel in range(pixels):
        for band in range(colouring.band, colouring.band + shown):
            sample = samples + (pixel * frame.bands + band) * size
            value = value_at(sample, frame.sample_type)
            if is_finite(value) and not is_nodata(colouring, sample, size):
                colouring.low = value if is_first else min(colouring.low, value)
                colouring.high = value if is_first else max(colouring.high, value)
                is_first = False


@cfunc
@nogil
def ramp_between(low: f64, high: f64) -> Ramp:
    half_span: f64 = high / 2 - low / 2
    return Ramp(low / 2, 255 / half_span if half_span else 0)


@cfunc
@inline
@nogil
def level_of(ramp: Ref[Ramp], value: f64) -> i32:
    level: f64 = (value / 2 - ramp.half_low) * ramp.slope + 0.5
    return 255 if level >= 255 else cast(i32, level) if level > 0 else 0


@cfunc
@inline
@nogil
def is_keyed_out(colouring: Ref[Colouring], pixel: Ptr[u8], size: i32) -> bint:
    """The low 16 bits of every sample are the key's."""
    for band in range(colouring.key_values):
        low_bits: i32 = pixel[band] if size == 1 else cast(Ptr[u16], pixel + band * size)[0]
        if colouring.frame.sample_type == INT8 and low_bits > 127:
            low_bits |= 0xFF00
        if low_bits != colouring.key[band]:
            return False
    return True


@cfunc
@nogil
def convert_pixels(colouring: Ref[Colouring], pixel: Ptr[u8], out: Ptr[u8], count: isize) -> void:
    """Of BANDS, `pixel` is at the band that is shown."""
    frame, ramp = address(colouring.frame), address(colouring.colour_ramp)
    size, sample_type = sample_bytes(frame), frame.sample_type
    for x in range(count):
        if x:
            pixel += frame.bands * size
            out += RGBA_BYTES
        if has_palette(frame):
            memcpy(out, colouring.palette + RGBA_BYTES * min(pixel[0], colouring.palette_entries - 1), RGBA_BYTES)
        elif frame.colour in (RGB, RGB_ALPHA, CMYK):
            for band in range(3):
                out[band] = level_of(ramp, value_at(pixel + band * size, sample_type))
            out[3] = 255
        else:
            value = value_at(pixel, sample_type)
            out[0] = out[1] = out[2] = level_of(ramp, value)
            out[3] = 0 if value != value or (is_grey(frame) and is_nodata(colouring, pixel, size)) else 255
        last = pixel + (frame.bands - 1) * size if frame.colour != BANDS else pixel
        if has_alpha(frame):
            out[3] = level_of(address(colouring.alpha_ramp), value_at(last, sample_type))
        elif frame.colour == CMYK:
            light: i32 = 255 - level_of(ramp, value_at(last, sample_type))
            for band in range(3):
                out[band] = ((255 - out[band]) * light + 127) // 255
        elif colouring.key_values and is_keyed_out(colouring, pixel, size):
            out[3] = 0


@cfunc
@nogil
def prepare_colouring(colouring: Ref[Colouring], palette: Ptr[u8], palette_entries: i32) -> void:
    """Once the range is known."""
    frame = address(colouring.frame)
    colouring.palette, colouring.palette_entries = palette, palette_entries
    colouring.colour_ramp = ramp_between(colouring.low, colouring.high)
    if has_basic_type(frame):
        opaque: i32 = colouring.peak if colouring.peak else highest_sample(frame)
        colouring.alpha_ramp = ramp_between(lowest_sample(frame), opaque)
    lookup: Ptr[u8] = colouring.lookup
    sample = lookup + 256 * RGBA_BYTES
    for value in range(256 if is_looked_up(frame) else 0):
        sample[0] = value
        convert_pixels(colouring, sample, lookup + RGBA_BYTES * value, 1)


@cfunc
@nogil
def convert_row(colouring: Ref[Colouring], pixels: Ptr[u8], out: Ptr[u8], count: isize) -> void:
    frame = address(colouring.frame)
    bands: isize = frame.bands
    lookup: Ptr[u8] = colouring.lookup
    if colouring.model:
        for x in range(count):
            convert_model(colouring.model, pixels + 3 * x, out + RGBA_BYTES * x)
    elif is_looked_up(frame):
        pixels += colouring.band
        for x in range(count):
            memcpy(out + RGBA_BYTES * x, lookup + RGBA_BYTES * pixels[bands * x], RGBA_BYTES)
    elif not is_rgba_already(colouring):
        convert_pixels(colouring, pixels + colouring.band * sample_bytes(frame), out, count)
    elif bands == RGBA_BYTES:
        memcpy(out, pixels, RGBA_BYTES * count)
    else:
        for x in range(count):
            memcpy(out + RGBA_BYTES * x, pixels + 3 * x, 3)
            out[RGBA_BYTES * x + 3] = 255
