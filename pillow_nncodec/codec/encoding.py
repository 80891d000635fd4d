"""Pictures to files, keeping whichever promise the options make."""

from collections.abc import Iterable

from pillow_nncodec.codec.assembly import Assembler
from pillow_nncodec.codec.choosing import codings_for
from pillow_nncodec.codec.codings import Codings, resembles
from pillow_nncodec.codec.motion import find_moves
from pillow_nncodec.codec.pages import FileWriter, Page, with_following
from pillow_nncodec.codec.profiles import paper_encoder
from pillow_nncodec.codec.promises.max_bytes import fit_bytes
from pillow_nncodec.codec.promises.max_error import bound_error
from pillow_nncodec.codec.promises.psnr import reach_psnr
from pillow_nncodec.codec.promises.quality import at_quality
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture

_TRIAL_FRAMES = 3  # after the first, before the exact file can be given up


def encode_pages(pages: Iterable[Page], format: str, options: Options) -> bytes:
    if options.profile == "paper":
        writer = FileWriter(format, "paper")
        for page, following in with_following(pages):
            writer.write(page, code_still(page, format, options), more=following is not None)
        return writer.file()
    if options.max_bytes is not None:
        return fit_bytes(list(pages), format, options)
    return _smaller_of(pages, format, options)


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


def _smaller_of(pages: Iterable[Page], format: str, options: Options) -> bytes:
    """Exact frames gain more from the frame before, so their file can be the smaller although its first is not.

    It is tried from the first frame that moves, as only exact frames have sheets, or that is lossy and goes on in
    the next. It is given up if the later frames are not the smaller.
    """
    asked, exact, may_race, raced, lead = Assembler(format, options, _keep_promise), None, not options.colors, 0, 0
    for page, following in with_following(pages):
        draft = asked.code(page)
        if may_race and (not draft.stack.exact or (draft.stack.moves and page.options(options).max_error != 0)):
            may_race = False
            if draft.stack.moves or (following and _is_continued(page.picture, following.picture)):
                exact = asked.exact_fork()
        asked.write(page, draft, following)
        size = draft.stack.size if exact else 0
        del draft  # or its working memory would be held while the next is coded
        if exact:
            exact_size = _add(exact, page, following)
            lead += size - exact_size if raced else size // 2  # a start that outlasts a key frame or a sheet
            exact, raced = exact if raced < _TRIAL_FRAMES or lead >= 0 else None, raced + 1
    return min(exact.file(), asked.file(), key=len) if exact else asked.file()


def _is_continued(picture: Picture, following: Picture) -> bool:
    frames = following.samples, picture.samples
    return picture.is_like(following) and (resembles(*frames) or bool(find_moves(*frames)[0]))


def _add(assembler: Assembler, page: Page, following: Page | None) -> int:
    """Returns the page's bytes, with those of any sheet that it completes."""
    draft, before = assembler.code(page), assembler.sheet_bytes
    assembler.write(page, draft, following)
    return draft.stack.size + assembler.sheet_bytes - before
