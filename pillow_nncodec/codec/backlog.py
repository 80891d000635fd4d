"""Coded frames that wait for their sheet, which is stored before them and known only after them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pillow_nncodec.codec.choosing import codings_for
from pillow_nncodec.codec.pages import FileWriter, Page
from pillow_nncodec.codec.sheets import Sheet, Strip
from pillow_nncodec.codec.stack import CodedRegion, Stack
from pillow_nncodec.container.regions import Move
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Box


class _Waiting(NamedTuple):
    page: Page
    stack: Stack
    patch: Box | None
    strip: Box | None
    more: bool


class Backlog:
    def __init__(self, page: Page, strip: Strip) -> None:
        self.sheet = Sheet(strip, page.picture)
        self._frames: list[_Waiting] = []

    def add(self, page: Page, stack: Stack, patch: Box | None, strip: Strip | None, *, more: bool) -> None:
        """The sheet has taken the strip. The page's samples are let go."""
        samples = page.picture.samples
        hollow = replace(page.picture, samples=np.broadcast_to(samples[0, 0].copy(), samples.shape), padding=None)
        self._frames.append(_Waiting(replace(page, picture=hollow), stack, patch, strip and strip.box, more))

    def write(self, writer: FileWriter, format: str, options: Options) -> Stack:
        """Returns the sheet as it was coded."""
        samples, boxes = self.sheet.laid_out()
        picture = self._frames[0].page.picture
        whole = replace(picture, samples=samples, marks=None, peak=None)
        coded = codings_for(whole, format, options.made_exact()).exact
        parts, sources = [CodedRegion(coded.header(whole), replace(coded, regions=())), *coded.regions], iter(boxes)
        for page, stack, patch, strip, more in self._frames:
            moves = [*stack.moves, Move(strip, next(sources).moved(0, picture.height))] if strip else stack.moves
            writer.write(page, replace(stack, sheet=parts, moves=moves), more=more, patch=patch)
            parts = []
        return coded
