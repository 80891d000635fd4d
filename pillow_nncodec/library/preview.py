"""A frame's preview, which is a file of its own (spec/metadata.md, "Previews")."""

from cython import cfunc, nogil

from pillow_nncodec.core.faults import OK, UNSUPPORTED
from pillow_nncodec.core.interface import has_palette
from pillow_nncodec.library.cursor import Cursor, open_cursor
from pillow_nncodec.library.faults import BAD_PREVIEW, ERROR_BITS, PAGE_BITS, UNKNOWN_PREVIEW, in_section
from pillow_nncodec.library.frames import have_like_pixels
from pillow_nncodec.library.metadata import PREVIEW_KIND
from pillow_nncodec.library.reader import Head, Reader, select_frame
from pillow_nncodec.library.sections import find
from pillow_nncodec.library.sink import Box
from pillow_nncodec.native.c import Ref, address, i32, i64


@cfunc
@nogil
def preview_box(head: Ref[Head]) -> Box:
    """Empty without a preview, or with one whose factor or frame breaks M7."""
    frame, at = address(head.frame), find(address(head.span), PREVIEW_KIND)
    factor: i32 = head.span.sections[at].data[0] if at >= 0 and head.span.sections[at].size else 0
    if factor < 2 or has_palette(address(frame.coded)):
        return Box(0, 0, 0, 0)
    return Box(0, 0, (frame.width + factor - 1) // factor, (frame.height + factor - 1) // factor)


@cfunc
@nogil
def preview_fault(fault: i64, head: Ref[Head]) -> i64:
    """M7 and M8: a fault in the nested file is one of the section that holds it."""
    if not fault & PAGE_BITS:
        return fault
    offset = head.span.offsets[find(address(head.span), PREVIEW_KIND)]
    return in_section(UNKNOWN_PREVIEW if fault & ERROR_BITS == UNSUPPORTED else BAD_PREVIEW, offset)


@cfunc
@nogil
def open_preview(nested: Ref[Cursor], reader: Ref[Reader]) -> i64:
    """M7, but for the tiles. The selected frame has a `preview_box`. Close `nested` even if this fails."""
    head, inner = address(reader.head), address(nested.reader.head)
    section = head.span.sections[find(address(head.span), PREVIEW_KIND)]
    if fault := open_cursor(nested, reader.host, section.data + 1, section.size - 1):
        return fault
    if fault := select_frame(address(nested.reader), 0):
        return fault
    box = preview_box(head)
    if inner.frame.width != box.right or inner.frame.height != box.bottom:
        return BAD_PREVIEW
    if nested.reader.count > 1 or find(address(inner.span), PREVIEW_KIND) >= 0:
        return BAD_PREVIEW
    return OK if have_like_pixels(address(inner.frame.coded), address(head.frame.coded)) else BAD_PREVIEW
