"""Pictures to files, keeping whichever promise the options make."""

from collections.abc import Iterable

from pillow_nncodec.codec.assembly import Assembler
from pillow_nncodec.codec.choosing import codings_for
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.pages import FileWriter, Page, with_following
from pillow_nncodec.codec.profiles import paper_encoder
from pillow_nncodec.codec.promises.max_bytes import fit_bytes
from pillow_nncodec.codec.promises.max_error import bound_error
from pillow_nncodec.codec.promises.psnr import reach_psnr
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.race import Race
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options


def encode_pages(pages: Iterable[Page], format: str, options: Options) -> bytes:
    if options.profile == "paper":
        writer = FileWriter(format, "paper")
        for page, following in with_following(pages):
            writer.write(page, code_still(page, format, options), more=following is not None)
        return writer.file()
    if options.max_bytes is not None:
        return fit_bytes(list(pages), format, options)
    race = Race(Assembler(format, options, _keep_promise), options)
    for page, following in with_following(pages):
        race.add(page, following)
    return race.file()


def code_still(page: Page, format: str, options: Options) -> Stack:
    """A frame that stands alone, under any promise but `max_bytes`, which is about a whole file."""
    if options.profile == "paper":
        return Stack.of(paper_encoder(format)(page.picture, options).encode())
    return _keep_promise(codings_for(page.picture, format, page.options(options)))


def _keep_promise(codings: Codings) -> Stack:
    options = codings.options
    if options.max_error is not None:
        return bound_error(codings, options.max_error)
    return at_quality(codings) if options.psnr is None else reach_psnr(codings, options.psnr)
