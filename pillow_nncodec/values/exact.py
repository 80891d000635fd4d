"""Splits that keep every bit."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples
from pillow_nncodec.values.constants import COMPANDED
from pillow_nncodec.values.encoding.numberings import compandings, lattices, plainest, tabled
from pillow_nncodec.values.encoding.parts import Checks, Numbering, Part, patterns_of
from pillow_nncodec.values.encoding.plans import Plan, common_patterns, extents_of, plain_plan, tile_pixels
from pillow_nncodec.values.encoding.probe import Probe
from pillow_nncodec.values.encoding.splitting_vector_kernels import write_lists
from pillow_nncodec.values.encoding.windows import Trial
from pillow_nncodec.values.missing import Missing, part_of, with_classes
from pillow_nncodec.values.split import Split

_CANDIDATES = (1, 1, 1, 1, 1, 2, 2, 3, 4)  # by effort
_DOUBT = 1.5  # bits for each sample, by which an estimate may be wrong
_INCOMPRESSIBLE = 2.5  # bits below a sample's own, from which an estimate may be that of pure noise
_SAMPLES_PER_ENTRY = 2  # at least, for a table to pay
_SHORT_TABLE = 1024  # entries. It has no raw bits, and costs little, so a mask of common values cannot beat it
_WIDE = np.dtype(np.uint16)


@dataclass(frozen=True)
class _Candidate:
    cost: float  # estimated bits for each sample that is not missing
    part: Part
    probe: Probe
    numbering: Numbering
    unfit_share: float  # as the probe has it
    plan: Plan | None = None  # once the whole frame has been seen


def exact_splits(samples: Samples, missing: Missing | None, effort: int, threads: int | None = None) -> list[Split]:
    """The candidates worth coding, the most promising first."""
    part, (_, _, bands) = part_of(samples, missing), samples.shape
    checks, plain = Checks.exact(bands), plainest(samples.dtype, bands)
    if samples.dtype.kind != "f":
        extents, _ = extents_of(part, plain, False, threads)
        if plan := plain_plan(plain, extents, samples.dtype):
            return [Split(part, plan, checks, threads)]
    best = _best(_candidates(part, missing), _CANDIDATES[effort - 1], threads)
    splits = [Split(each.part, each.plan, checks, threads) for each in best if each.plan]
    if best[0].cost > 8 * samples.itemsize - _INCOMPRESSIBLE:
        bits = 8 * samples.itemsize
        lowest = 0 if samples.dtype.kind == "u" else -1 << bits - 1
        raw = Plan(plain.changed(shift=bits - 1, offset=lowest), np.dtype(np.uint8))
        has_odd_nans = missing is not None and len(missing.patterns) > 8
        splits.append(Split(part_of(samples, None) if has_odd_nans else part, raw, checks, threads))
    return splits


def _candidates(part: Part, missing: Missing | None) -> list[_Candidate]:
    samples, probe = part.samples, Probe.of(part)
    found = [_tried(part, probe, numbering) for numbering in lattices(probe)]
    common = common_patterns(probe)
    share = float(np.isin(patterns_of(probe.present), common).mean()) if len(common) else 0
    present = samples.size * (1 if part.mask is None else 1 - np.count_nonzero(part.mask) / part.mask.size)
    if table := tabled(part, probe, max(int(present * (1 - share) / _SAMPLES_PER_ENTRY), _SHORT_TABLE)):
        table_bits = 8 * len(fastest(write_lists)(table.maps[:1], table.entries)) / present
        found.append(_tried(part, probe, table, added=table_bits))
    found += _general(part, probe)
    if len(common) and (table is None or len(table.entries) > _SHORT_TABLE):
        masked = part_of(samples, with_classes(samples, missing, common))
        mask_bits = -share * math.log2(share)  # about half of what it would take if they were scattered
        probe = Probe.of(masked)
        others = [*(_tried(masked, probe, numbering) for numbering in lattices(probe)), *_general(masked, probe)]
        found += [replace(each, cost=each.cost * (1 - share) + mask_bits) for each in others]
    return found


def _general(part: Part, probe: Probe) -> list[_Candidate]:
    dtype, bands = part.samples.dtype, part.samples.shape[2]
    numberings = [*(compandings(probe) if dtype.kind == "f" else ()), plainest(dtype, bands)]
    return [_tried(part, probe, numbering) for numbering in numberings]


def _tried(part: Part, probe: Probe, numbering: Numbering, added: float = 0) -> _Candidate:
    trial = Trial(*probe.thinned(numbering), True)
    return _Candidate(trial.best(tile_pixels(part)).cost + added, part, probe, numbering, trial.unfit_share)


def _best(candidates: list[_Candidate], count: int, threads: int | None) -> list[_Candidate]:
    """The whole frame may hold samples that a numbering cannot give, and then the next one has its turn."""
    best: list[_Candidate] = []
    while candidates and len(best) < count:
        first, *candidates = sorted(candidates, key=lambda each: each.cost)
        if best and first.cost > best[0].cost + _DOUBT:
            break
        if first.plan:
            best.append(first)
        else:
            candidates.insert(0, _planned(first, threads))
    return best


def _planned(candidate: _Candidate, threads: int | None) -> _Candidate:
    part, numbering = candidate.part, candidate.numbering
    extents, unfit = extents_of(part, numbering, numbering.maps["kind"][0] != COMPANDED, threads)
    trial = Trial(candidate.probe, numbering, True)
    plan = plain_plan(numbering, extents, part.samples.dtype)
    plan = plan or Plan(trial.best(tile_pixels(part), extents).applied_to(numbering), _WIDE)
    surprise = max(unfit / part.samples.size - candidate.unfit_share, 0) * trial.unfit_bits
    return replace(candidate, cost=candidate.cost + surprise, plan=plan)
