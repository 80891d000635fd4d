"""Where decoded tiles go."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import RGB, Surface, sample_bytes
from pillow_nncodec.library.frames import Frame, bytes_per_pixel
from pillow_nncodec.library.rgba import RGBA_BYTES, Colouring, convert_row, is_rgba_already
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, bint, i32, isize, memcpy, u8, void


class Box(Struct):
    left: i32
    top: i32
    right: i32  # one past the last column
    bottom: i32


class Sink(Struct):
    """Memory for one box of a frame."""

    box: Box
    data: Ptr[u8]
    stride: isize
    pixel_size: isize
    colouring: Ref[Colouring]  # NULL for the stored samples


@cfunc
@inline
@nogil
def overlap(one: Box, other: Box) -> Box:
    left, top = max(one.left, other.left), max(one.top, other.top)
    return Box(left, top, min(one.right, other.right), min(one.bottom, other.bottom))


@cfunc
@inline
@nogil
def contains(outer: Box, inner: Box) -> bint:
    is_within_sides: bint = outer.left <= inner.left and inner.right <= outer.right
    return is_within_sides and outer.top <= inner.top and inner.bottom <= outer.bottom


@cfunc
@nogil
def stored_sink(frame: Ref[Frame], box: Box, data: Ptr[u8]) -> Sink:
    size: isize = bytes_per_pixel(frame)
    return Sink(box, data, size * (box.right - box.left), size, NULL)


@cfunc
@inline
@nogil
def pixel_in(sink: Ref[Sink], x: i32, y: i32) -> Ptr[u8]:
    return sink.data + ((y - sink.box.top) * sink.stride + (x - sink.box.left) * sink.pixel_size)


@cfunc
@nogil
def takes_directly(sink: Ref[Sink], box: Box) -> bint:
    """Whether the layers can decode this box straight into the sink."""
    return contains(sink.box, box) and (not sink.colouring or is_rgba_already(sink.colouring))


@cfunc
@nogil
def surface_at(sink: Ref[Sink], frame: Ref[Frame], box: Box) -> Surface:
    is_padded: bint = sink.pixel_size == RGBA_BYTES and frame.coded.colour == RGB
    size = sample_bytes(address(frame.coded))
    return Surface(pixel_in(sink, box.left, box.top), sink.stride, sink.pixel_size, size, is_padded)


@cfunc
@nogil
def deliver(sink: Ref[Sink], source: Ref[Sink]) -> void:
    """The pixels that both have. `source` holds stored samples."""
    box = overlap(sink.box, source.box)
    width: isize = box.right - box.left
    for y in range(box.top, box.bottom):
        row, out = pixel_in(source, box.left, y), pixel_in(sink, box.left, y)
        if sink.colouring:
            convert_row(sink.colouring, row, out, width)
        else:
            memcpy(out, row, width * sink.pixel_size)
