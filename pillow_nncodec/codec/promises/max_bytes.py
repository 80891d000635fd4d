"""`max_bytes`: the best file that fits, which fills 95% of the space unless it is exact."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.assembly import Choose, assemble
from pillow_nncodec.codec.choosing import codings_for, marked
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.pages import Page, single_frame
from pillow_nncodec.codec.promises.corrections import repair
from pillow_nncodec.codec.promises.search import trials
from pillow_nncodec.codec.rebuilding import squared_error
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options
from pillow_nncodec.picture import BASIC_TYPES

# Sizes, as shares of the budget.
_AIM = 0.985
_WELL_FILLED = 0.97  # asked of the first two attempts
_FILLED = 0.95

_TRIES = 10
_COARSE_RUNGS = 4
_FINEST = 1e-4  # a mean squared error
_FIRST_BAND, _LATER_BAND = 0.9, 0.55  # bits that a band of an exact photograph takes, for each of residual entropy


class _File(NamedTuple):
    data: bytes
    error: float
    choose: Choose
    setting: float = 0  # of the search that found it


def fit_bytes(pages: Sequence[Page], format: str, options: Options) -> bytes:
    """All frames get one setting, so that they look alike. Each later way is tried only while space is left over."""
    pages = [replace(page, picture=marked(page.picture, options)) for page in pages]
    fitter = _Fitter(pages, format, options)
    if fitter.exact_may_fit and len(fitter.exact) <= fitter.budget:
        return fitter.exact
    bases = fitter.by_error(lambda codings, error: codings.near(error)) if fitter.has_lossy_layer else []
    if bases and not fitter.filled(bases):
        bases += fitter.by_refining(min(bases, key=_error))
    if not fitter.filled(bases):
        bases += fitter.coarsest(must_fit=not bases)
    found = list(bases)
    if fitter.is_dense or not fitter.filled(bases):
        found += fitter.by_error(lambda codings, error: codings.alone_near(error))
    bases.sort(key=_error)
    for base in bases[:2] + bases[2:][-1:]:  # the best two, and the one that leaves the most room
        if min(found, key=_error) in fitter.filled(found):
            break
        found += fitter.by_repairs(base)
    if not fitter.filled(found) and (pages[0].picture.samples.dtype not in BASIC_TYPES or not fitter.has_lossy_layer):
        found += fitter.by_keeping(min(found, key=_error))
    return min(fitter.filled(found) or found, key=_error).data


def _error(file: _File) -> float:
    return file.error


class _Fitter:
    """Each search returns those of its attempts that fit."""

    def __init__(self, pages: Sequence[Page], format: str, options: Options) -> None:
        assert options.max_bytes is not None
        self._pages, self._format, self._options, self.budget = pages, format, options, options.max_bytes
        self._first = codings_for(pages[0].picture, format, options)  # with one page, it serves every attempt
        self._samples = sum(page.picture.samples.size for page in pages)
        self.is_dense = 8 * self.budget > self._first.traits.densest * self._samples
        self.has_lossy_layer = all(page.picture.bands <= self._first.traits.max_bands for page in pages)
        self.exact_may_fit = self._first.exact_floor <= self.budget

    @cached_property
    def exact(self) -> bytes:
        if len(self._pages) == 1:
            return single_frame(self._pages[0], self._format, self._first.exact)
        return assemble(self._pages, self._format, self._options.made_exact(), lambda codings: codings.exact)

    def filled(self, files: Sequence[_File]) -> list[_File]:
        return [file for file in files if len(file.data) >= _FILLED * self.budget or not file.error]

    def by_error(self, code: Callable[[Codings, float], Stack]) -> list[_File]:
        exact_size = len(self.exact) if self.exact_may_fit else self._likely_exact_size()
        # Each bit saved quadruples the error, and at low rates it does more than that.
        excess = min(8 * (exact_size - self.budget) / self._samples, 64)  # metadata can make it any number
        start = 4**excess / 12 * (exact_size / self.budget) ** 0.5
        span = _FINEST, max(1, *(distortion.peak(page.picture) ** 2 for page in self._pages))
        return self._search(code, start, span, slope=-min(0.7 * self._samples / (8 * self.budget), 0.6))

    def by_refining(self, base: _File) -> list[_File]:
        """The setting is a share of the error that gave the base."""
        start = (len(base.data) / self.budget) ** 4
        return self._search(
            lambda codings, share: codings.refined(base.setting, share), start, (1e-6, 100), slope=-0.25
        )

    def by_repairs(self, base: _File) -> list[_File]:
        """The setting is the share of the base's error that corrections remove."""
        choose = lru_cache(1)(base.choose)
        return self._search(lambda codings, share: repair(codings, choose(codings), share), 0.1, (1e-6, 1), slope=0.2)

    def by_keeping(self, file: _File) -> list[_File]:
        """The setting is the share of samples that are kept whole. It fills the gap between two whole steps."""

        def code(codings: Codings, share: float) -> Stack:
            picture = codings.picture
            kept = np.zeros(picture.samples.shape, bool) if picture.padding is None else picture.padding.copy()
            kept.flat[: math.ceil(share * kept.size)] = True
            return file.choose(codings_for(replace(picture, padding=kept), self._format, codings.options))

        return self._search(code, 0.02, (1e-5, 1), slope=0.05)

    def coarsest(self, *, must_fit: bool) -> list[_File]:
        fitting = []
        for rung in range(_COARSE_RUNGS):
            file = self._write(methodcaller("coarse", rung))
            if len(file.data) > self.budget:
                break
            fitting.append(file)
        if must_fit and not fitting:
            least = len(file.data) if len(file.data) < self._first.exact_floor else min(len(self.exact), len(file.data))
            raise ValueError(f"max_bytes={self.budget} is too few: the smallest file for this image has {least} bytes")
        return fitting

    def _likely_exact_size(self) -> float:
        bands = self._first.picture.bands
        share = (_FIRST_BAND + _LATER_BAND * (bands - 1)) / bands
        return share * self._first.survey.residual_bits * self._samples / 8

    def _search(
        self, code: Callable[[Codings, float], Stack], start: float, span: tuple[float, float], slope: float
    ) -> list[_File]:
        def attempt(setting: float) -> tuple[float, _File]:
            file = self._write(lambda codings: code(codings, setting))._replace(setting=setting)
            return len(file.data) / self.budget, file

        fitting = []
        for number, (share, file) in enumerate(islice(trials(attempt, start, span, _AIM, slope), _TRIES)):
            if share <= 1:
                fitting.append(file)
                if share >= (_WELL_FILLED if number < 2 else _FILLED):
                    break
        return fitting

    def _write(self, choose: Choose) -> _File:
        errors = []

        def code_frame(codings: Codings) -> Stack:
            stack = codings.exact if codings.is_always_exact else choose(codings)
            errors.append(squared_error(codings, stack) if stack.size <= self.budget else 0)
            return stack

        if len(self._pages) == 1:
            data = single_frame(self._pages[0], self._format, code_frame(self._first))
        else:
            data = assemble(self._pages, self._format, self._options, code_frame)
        return _File(data, sum(errors), choose)
