"""Exact frames gain more from the frame before, so their file can be the smaller although its first is not."""

from pillow_nncodec.codec.assembly import Assembler, Draft
from pillow_nncodec.codec.codings import resembles
from pillow_nncodec.codec.motion import find_moves
from pillow_nncodec.codec.pages import Page
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture

_TRIAL_FRAMES = 3  # after the first, before either file can be given up
_USUAL = 1.5  # times the largest exact frame of the race


class Race:
    """Writes the file that the options ask for, and for as long as that may pay an exact one beside it."""

    def __init__(self, asked: Assembler, options: Options) -> None:
        self._options, self._may_start = options, not options.colors
        self._asked: Assembler | None = asked
        self._exact: Assembler | None = None
        self._frames = self._saved = self._later_saved = 0  # by the exact file, in all and after its first frame
        self._largest = {True: 0, False: 0}  # of its frames, by whether they stand alone

    def add(self, page: Page, following: Page | None) -> None:
        exact = self._exact and self._exact.code(page)
        if self._exact and exact and not self._asked:
            if not exact.strip and exact.stack.size <= _USUAL * self._largest[exact.stands_alone]:
                return self._exact.write(page, exact, following)
            self._asked = self._exact.fork(self._options)  # loss may pay again
            self._frames = self._saved = self._later_saved = 0
        assert self._asked
        draft = self._asked.code(page)
        if self._may_start and self._starts_at(page, draft, following):
            self._exact = self._asked.fork(self._options.made_exact())
        size = _written(self._asked, page, draft, following)
        del draft  # or its working memory would be held while the other is coded
        if self._exact:
            exact = exact or self._exact.code(page)
            self._largest[exact.stands_alone] = max(self._largest[exact.stands_alone], exact.stack.size)
            self._score(size, _written(self._exact, page, exact, following), is_known=not self._exact.has_backlog)

    def file(self) -> bytes:
        return min((each.file() for each in (self._exact, self._asked) if each), key=len)

    def _starts_at(self, page: Page, draft: Draft, following: Page | None) -> bool:
        """At the first frame that moves, as only exact files have sheets, or that is lossy and goes on in the next."""
        if draft.stack.exact and not (draft.stack.moves and page.options(self._options).max_error != 0):
            return False
        self._may_start = False
        return bool(draft.stack.moves or (following and _is_continued(page.picture, following.picture)))

    def _score(self, size: int, exact_size: int, is_known: bool) -> None:
        self._saved += size - exact_size
        self._later_saved += size - exact_size if self._frames else size // 2  # a start that outlasts a key frame
        self._frames += 1
        if self._frames > _TRIAL_FRAMES:
            if self._saved > 0 and is_known:
                self._asked = None
            elif self._later_saved < 0:
                self._exact = None


def _is_continued(picture: Picture, following: Picture) -> bool:
    frames = following.samples, picture.samples
    return picture.is_like(following) and (resembles(*frames) or bool(find_moves(*frames)[0]))


def _written(assembler: Assembler, page: Page, draft: Draft, following: Page | None) -> int:
    """Returns the page's bytes, with those of any sheet that it completes."""
    before = assembler.sheet_bytes
    assembler.write(page, draft, following)
    return draft.stack.size + assembler.sheet_bytes - before
