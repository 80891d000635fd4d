"""The frames of a main-profile file, each building on the one before where it can."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

from pillow_nncodec.codec.choosing import codings_for, marked
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.pages import FileWriter, Page, with_following
from pillow_nncodec.codec.patches import Before, choose_patch
from pillow_nncodec.codec.rebuilding import rebuilt
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Box, Picture, Samples

Choose: TypeAlias = Callable[[Codings], Stack]


class Assembler:
    def __init__(self, format: str, options: Options, choose: Choose) -> None:
        self._format, self._options, self._choose = format, options, choose
        self._writer = FileWriter(format, "main")
        self.is_exact = True  # so far
        self._before: Before | None = None

    def add(self, page: Page, following: Page | None) -> int:
        """Returns the bytes that the page takes."""
        before, options = self._before, page.options(self._options)
        picture = marked(page.picture, options)
        codings = codings_for(picture, self._format, options, before and before.decoded)
        if patch := before and choose_patch(codings, before):
            previous = None if codings.previous is None else codings.previous[patch.slices]
            codings = codings_for(picture.part(patch), self._format, options, previous)
        stack = self._choose(codings)
        is_exact = stack.exact and (before is None or patch is None or before.is_exact)
        self.is_exact &= is_exact
        self._before = None
        if following and _alike(picture, following.picture):
            decoded = None
            if codings.uses_previous:
                decoded = picture.samples if is_exact else _laid_over(rebuilt(codings, stack), patch, before)
            self._before = Before(picture, is_exact, decoded)
        return self._writer.write(page, replace(stack, exact=is_exact), more=following is not None, patch=patch)

    def file(self) -> bytes:
        return self._writer.file()


def assemble(pages: Iterable[Page], format: str, options: Options, choose: Choose) -> bytes:
    assembler = Assembler(format, options, choose)
    for page, following in with_following(pages):
        assembler.add(page, following)
    return assembler.file()


def _laid_over(decoded: Samples, patch: Box | None, before: Before | None) -> Samples:
    if patch is None or before is None or before.decoded is None:
        return decoded
    whole = before.decoded.copy()
    whole[patch.slices] = decoded
    return whole


def _alike(first: Picture, second: Picture) -> bool:
    return (
        first.colour == second.colour
        and first.samples.shape == second.samples.shape
        and first.samples.dtype == second.samples.dtype
    )
