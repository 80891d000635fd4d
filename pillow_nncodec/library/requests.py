"""What a caller asks to have decoded, and the memory that it needs."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import BANDS, sample_bytes
from pillow_nncodec.library.faults import BAD_BOX, BAD_BUFFER, BAD_OPTION, BAD_PREVIEW, NO_SUCH_PART
from pillow_nncodec.library.frames import bytes_per_pixel
from pillow_nncodec.library.host import ENDLESS, admit
from pillow_nncodec.library.metadata import PREVIEW_KIND
from pillow_nncodec.library.preview import preview_box, preview_fault
from pillow_nncodec.library.reader import Head
from pillow_nncodec.library.rgba import RGBA_BYTES
from pillow_nncodec.library.samples import is_finite
from pillow_nncodec.library.sections import find
from pillow_nncodec.library.sink import Box, Sink
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, address, bint, cast, f64, i64, isize, u8


class Request(Struct):
    """As `nncodec_request`. Planning it fills in the defaults, and so describes the picture."""

    frame: i64
    is_rgba: bint
    is_preview: bint
    left: i64
    top: i64
    width: i64
    height: i64
    band: i64
    low: f64
    high: f64
    pixels: Ptr[u8]
    size: i64
    stride: i64


@cfunc
@nogil
def plan_box(request: Ref[Request], head: Ref[Head]) -> i64:
    whole = Box(0, 0, head.frame.width, head.frame.height)
    if request.is_preview:
        if find(address(head.span), PREVIEW_KIND) < 0:
            return NO_SUCH_PART
        whole = preview_box(head)
        if not whole.right:
            return preview_fault(BAD_PREVIEW, head)
    request.width = request.width if request.width else whole.right - request.left
    request.height = request.height if request.height else whole.bottom - request.top
    is_within_sides: bint = 0 < request.width <= whole.right - request.left
    return OK if is_within_sides and 0 < request.height <= whole.bottom - request.top else BAD_BOX


@cfunc
@nogil
def plan_request(request: Ref[Request], sink: Ref[Sink], head: Ref[Head], room: i64) -> i64:
    """`sink` gets all but its colouring, and the memory if the library is to lend that."""
    coded = address(head.frame.coded)
    if fault := plan_box(request, head):
        return fault
    if request.band >= (coded.bands if coded.colour == BANDS else 1):
        return NO_SUCH_PART
    if not is_finite(request.low) or not is_finite(request.high):
        return BAD_OPTION
    sink.pixel_size = RGBA_BYTES if request.is_rgba else bytes_per_pixel(address(head.frame))
    row: i64 = request.width * sink.pixel_size
    if fault := admit(row * request.height, room):
        return fault
    stride: i64 = request.stride if request.stride else row
    unit: i64 = 1 if request.is_rgba else sample_bytes(coded)
    if stride < row or stride % unit or cast(isize, request.pixels) % unit or stride > ENDLESS // request.height:
        return BAD_BUFFER
    size: i64 = stride * (request.height - 1) + row
    if admit(size, ENDLESS) or (request.pixels and request.size < size):
        return BAD_BUFFER
    request.size, request.stride = size, stride
    sink.box = Box(request.left, request.top, request.left + request.width, request.top + request.height)
    sink.data, sink.stride, sink.colouring = request.pixels, stride if request.height > 1 else row, NULL
    return OK
