"""Pictures to files, keeping whichever promise the options make."""

from collections.abc import Callable, Iterable

from pillow_nncodec.codec.assembly import Page, assemble
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.promises.max_bytes import fit_bytes
from pillow_nncodec.codec.promises.max_error import bound_error
from pillow_nncodec.codec.promises.psnr import reach_psnr
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture, Samples

__all__ = ["Page", "encode_pages"]


def encode_pages(pages: Iterable[Page], format: str, options: Options) -> bytes:
    def make_coder(picture: Picture, previous: Samples | None) -> FrameCoder:
        return FrameCoder(picture, format, options, previous)

    if options.max_bytes is not None:
        return fit_bytes(list(pages), make_coder, options.max_bytes)
    code: Callable[[FrameCoder], Stack] = at_quality
    if options.max_error is not None:
        code = bound_error
    elif options.psnr is not None:
        code = reach_psnr
    return assemble(pages, make_coder, code)
