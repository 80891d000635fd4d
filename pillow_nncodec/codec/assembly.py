"""The frames of a main-profile file, each building on the one before where it can."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from pillow_nncodec import limits
from pillow_nncodec.codec.backlog import Backlog
from pillow_nncodec.codec.choosing import codings_for, marked
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.keyframes import Chain
from pillow_nncodec.codec.pages import FileWriter, Page, with_following
from pillow_nncodec.codec.patches import Before, Changes, find_changes, is_local
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.sheets import Strip
from pillow_nncodec.codec.stack import Stack, regions_of
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Box, Picture, Samples

Choose: TypeAlias = Callable[[Codings], Stack]


class _Part(NamedTuple):
    box: Box
    codings: Codings
    stack: Stack


class Draft(NamedTuple):
    """A page that is coded and not yet written."""

    picture: Picture
    stack: Stack
    patch: Box | None
    parts: list[_Part]
    under: Samples | None = None  # `Changes.shown`
    strip: Strip | None = None

    @property
    def stands_alone(self) -> bool:
        return self.patch is None and not self.stack.uses_previous

    def lengthen(self, chain: Chain) -> Chain:
        if self.stands_alone:
            return chain.restarted_by(self.stack)
        return chain.followed_by(self.stack, self.strip.box.area / self.picture.box.area if self.strip else 0)


class Assembler:
    def __init__(self, format: str, options: Options, choose: Choose) -> None:
        self._format, self._options, self._choose = format, options, choose
        self._writer = FileWriter(format, "main")
        self._chain = Chain(options.kmax)
        self._before: Before | None = None
        self._backlog: Backlog | None = None
        self.sheet_bytes = 0

    @property
    def has_backlog(self) -> bool:
        return self._backlog is not None

    def fork(self, options: Options) -> "Assembler":
        """One that goes on from here with other options."""
        self._write_backlog()
        fork = copy.copy(self)
        fork._options, fork._writer = options, self._writer.copy()
        return fork

    def code(self, page: Page) -> Draft:
        options = page.options(self._options)
        picture = marked(page.picture, options)
        if self._before and not self._chain.is_full:
            draft = self._after(self._before, picture, options)
            if draft.stands_alone or not draft.lengthen(self._chain).is_slow:
                return draft
        return self._whole(codings_for(picture, self._format, options))

    def write(self, page: Page, draft: Draft, following: Page | None) -> None:
        strip, more = draft.strip, following is not None
        if self._backlog and (draft.stands_alone or (strip and not self._backlog.sheet.take(strip))):
            self._write_backlog()
        if strip and not self._backlog:
            self._backlog = Backlog(page, strip)
        if self._backlog:
            self._backlog.add(page, draft.stack, draft.patch, strip, more=more)
        else:
            self._writer.write(page, draft.stack, more=more, patch=draft.patch)
        self._chain = draft.lengthen(self._chain) if more else self._chain
        self._before = _left_by(draft) if following and draft.picture.is_like(following.picture) else None

    def file(self) -> bytes:
        self._write_backlog()
        return self._writer.file()

    def _write_backlog(self) -> None:
        if self._backlog:
            sheet = self._backlog.write(self._writer, self._format, self._options)
            self._chain, self.sheet_bytes = self._chain.with_sheet(sheet), self.sheet_bytes + sheet.size
        self._backlog = None

    def _after(self, before: Before, picture: Picture, options: Options) -> Draft:
        codings = codings_for(picture, self._format, options, before.shown() if before.is_context else None)
        if not options.colors and is_local(codings):
            changes = find_changes(codings, before)
            return self._in_parts(changes, before, picture, options, self._choose) if changes else self._whole(codings)
        whole = self._whole(codings)
        # Exact parts on an exact frame keep every promise but a limit on colours.
        if before.is_exact and (whole.stack.exact or not options.colors) and (changes := find_changes(codings, before)):
            parts = self._in_parts(changes, before, picture, options.made_exact(), lambda codings: codings.exact)
            return min(parts, whole, key=lambda draft: draft.stack.size)
        return whole

    def _whole(self, codings: Codings) -> Draft:
        stack = self._choose(codings)
        return Draft(codings.picture, stack, None, [_Part(codings.picture.box, codings, stack)])

    def _in_parts(self, changes: Changes, before: Before, picture: Picture, options: Options, choose: Choose) -> Draft:
        parts = []
        for patch in changes.patches:
            box = patch or picture.box
            has_context = before.is_context and box.area > 1
            previous = changes.shown[box.slices] if changes.shown is not None and has_context else None
            codings = codings_for(picture.part(box), self._format, options, previous)
            parts.append(_Part(box, codings, choose(codings)))
        own, *others = parts
        if changes.patches == [None]:
            return Draft(picture, replace(own.stack, moves=changes.moves * own.stack.uses_previous), None, parts)
        regions = [region.moved(own.box, picture) for region in own.stack.regions]
        regions += [region for box, _, stack in others for region in regions_of(stack, box, picture)]
        is_exact = before.is_exact and all(part.stack.exact for part in parts)
        stack = replace(own.stack, exact=is_exact, moves=changes.moves, regions=regions)
        # They lie in the head, beside the metadata and a sheet.
        if regions and (len(regions) > limits.MAX_REGIONS or stack.size > limits.MAX_HEAD_BYTES // 2):
            return self._whole(codings_for(picture, self._format, options))
        return Draft(picture, stack, own.box, parts, changes.shown, changes.strip)


def assemble(pages: Iterable[Page], format: str, options: Options, choose: Choose) -> bytes:
    assembler = Assembler(format, options, choose)
    for page, following in with_following(pages):
        assembler.write(page, assembler.code(page), following)
    return assembler.file()


def _left_by(draft: Draft) -> Before:
    picture, is_context = draft.picture, draft.parts[0].codings.uses_previous
    if draft.stack.exact:
        return Before(picture, True, lambda: picture.samples, is_context)
    # Fresh codings, as the draft's hold their encoders' memory.
    parts = [(box, Codings(c.picture, c.header.format, c.options, c.previous), part) for box, c, part in draft.parts]
    under, is_whole = draft.under, draft.patch is None

    def decode() -> Samples:
        if is_whole:
            return rebuilt(*parts[0][1:])
        samples = (picture.samples if under is None else under).copy()
        for box, codings, part in parts:
            samples[box.slices] = rebuilt(codings, part)
        return samples

    return Before(picture, False, decode, is_context)
