"""Pictures to files, keeping whichever promise the options make."""

from collections.abc import Iterable
from dataclasses import replace

from pillow_nncodec.codec.assembly import Assembler, MakeCoder, Page, assemble, with_following
from pillow_nncodec.codec.frame_coder import FrameCoder
from pillow_nncodec.codec.patches import resembles
from pillow_nncodec.codec.profiles import encoder_class
from pillow_nncodec.codec.promises.max_bytes import fit_bytes
from pillow_nncodec.codec.promises.max_error import bound_error
from pillow_nncodec.codec.promises.psnr import reach_psnr
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.options import Options

__all__ = ["Page", "encode_pages"]

_TRIAL_FRAMES = 3  # after the first, before the exact file can be given up


def encode_pages(pages: Iterable[Page], format: str, options: Options) -> bytes:
    make_coder = _coders(format, options)
    if options.max_bytes is not None:
        return fit_bytes(list(pages), make_coder, options.max_bytes)
    if options.max_error is not None:
        code = bound_error
    elif options.psnr is not None:
        code = reach_psnr
    else:
        code = at_quality
    if not _exact_may_win(format, options):
        return assemble(pages, make_coder, code)
    exact = Assembler(_coders(format, replace(options, max_error=0, psnr=None)), bound_error)
    return _smaller_of(pages, Assembler(make_coder, code), exact)


def _exact_may_win(format: str, options: Options) -> bool:
    """Whether the options allow loss without asking for it."""
    if options.leaves_fidelity_open:
        return encoder_class(format, options.profile).traits.has_exact_mode
    return bool(options.max_error) or options.psnr is not None


def _coders(format: str, options: Options) -> MakeCoder:
    return lambda picture, previous: FrameCoder(picture, format, options, previous)


def _smaller_of(pages: Iterable[Page], lossy: Assembler, exact: Assembler) -> bytes:
    """Exact frames gain more from the frame before, so their file can be the smaller although its first is not.

    It is tried if the first frame is lossy and the second resembles it, and given up if the later frames are not the
    smaller.
    """
    is_racing, lead = False, 0
    for number, (page, following) in enumerate(with_following(pages)):
        size = lossy.add(page, following)
        if not number and following and not lossy.is_exact:
            is_racing = resembles(following.picture.samples, page.picture.samples)
        if is_racing:
            saved = size - exact.add(page, following)
            lead += saved if number else 0
            is_racing = number < _TRIAL_FRAMES or lead >= 0
    return min(exact.file(), lossy.file(), key=len) if is_racing else lossy.file()
