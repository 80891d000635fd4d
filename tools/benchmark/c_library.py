"""The C library beside the package. `python3 tools/run.py c` builds it."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pillow_nncodec import decode, encode
from pillow_nncodec.measure.trials import timed
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target
from tools.c import ROOT, binding
from tools.c.building import SHARED_LIBRARY

_LIBRARY = ROOT / "build" / "c" / SHARED_LIBRARY
_ROUNDS = 3
_PHOTOS: dict[str, dict[str, Any]] = {
    "HPCA photos": {"format": "hpca", "quality": 80},
    "exact HPCA photos": {"format": "hpca", "lossless": True},
    "lossy CPN photos": {"format": "cpn", "quality": 70},
    "HPCA paper profile": {"format": "hpca", "profile": "paper"},
    "CPN paper profile": {"format": "cpn", "profile": "paper"},
}
_GRAPHICS: dict[str, dict[str, Any]] = {"CPN graphics": {"format": "cpn"}}


def decode_times(kinds: dict[str, dict[str, Any]], path: Path, cache: Cache) -> Findings:
    library, samples = binding.load(_LIBRARY), np.asarray(load(path, "RGB"))
    instructions = binding.CONSTANTS[os.environ.get("PILLOW_NNCODEC_ISA", "").upper() or "WIDEST"]

    def decode_in_c(data: bytes) -> None:
        binding.Decoder(library, data, instructions=instructions).picture()

    findings = Findings()
    for kind, options in kinds.items():
        data = encode(samples, threads=1, **options)
        jobs = partial(decode_in_c, data), partial(decode, data, threads=1)
        ours, package = np.min([[timed(job)[1] for job in jobs] for _ in range(_ROUNDS)], axis=0)
        findings.figures.append((Target(f"C library, decode time, {kind}", "the package", 1), float(ours / package)))
    return findings


def _accepts(path: Path) -> bool:
    return _LIBRARY.exists() and is_still(path)


SUITES = {
    "c-photos": Suite(("kodak",), _accepts, partial(decode_times, _PHOTOS)),
    "c-graphics": Suite(("graphics-test",), _accepts, partial(decode_times, _GRAPHICS)),
}
