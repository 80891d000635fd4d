"""Fuzz the whole C library with libFuzzer, under AddressSanitizer and UBSan. Needs Clang and its sanitizer runtime.

Stops at the first finding, and names its input. Add that to tools/fuzz/findings/library/ with the fix.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from conformance.run import load_entries, read_vector, sha256
from tools.c.source import write_source
from tools.fuzz.core.building import FLAGS, NEEDS, can_build
from tools.fuzz.core.command import fuzz
from tools.fuzz.seeds import FINDINGS

HERE = Path(__file__).parent
LONGEST_INPUT = 1500  # most vectors fit, and a longer file has more of the same
# The `core` fuzzer guards the parts of an arena, and runs each layer's other instruction sets.
OWN_FLAGS = [*(flag for flag in FLAGS if flag != "-DNNCODEC_GUARD_ARENAS"), "-DNNCODEC_NO_AVX2"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--inputs", type=int, default=200_000)


def run(arguments: argparse.Namespace) -> int:
    if not can_build():
        sys.exit(NEEDS)
    folder = arguments.folder
    program, source, seeds = folder / "library", write_source(folder / "library-source"), folder / "library-seeds"
    if not program.exists() or any(
        path.stat().st_mtime > program.stat().st_mtime for path in (source, *HERE.glob("*.c"))
    ):
        subprocess.run(["clang", *OWN_FLAGS, f"-I{source.parent}", HERE / "target.c", "-o", program], check=True)
    seeds.mkdir(exist_ok=True)
    for data in map(read_vector, load_entries(skip=["*.gz"])):
        if len(data) <= LONGEST_INPUT:
            (seeds / sha256(data)[:16]).write_bytes(data)
    folders = [seeds, *FINDINGS.glob("library")]
    return not fuzz(
        program, folder / "library-corpus", folders, arguments.inputs, arguments.seed, f"-max_len={LONGEST_INPUT}"
    )
