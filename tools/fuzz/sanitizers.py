"""A second copy of the project, whose kernels are built with AddressSanitizer and UBSan. Needs GCC on Linux."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build" / "sanitized"

# Without -fwrapv, a signed overflow is reported too. The formats are designed to have none.
FLAGS = [
    "-O1",
    "-g1",
    "-fno-wrapv",
    "-fsanitize=address,undefined",
    "-fno-sanitize=shift-base",
    "-fno-sanitize-recover",
]
BUILD = f"import compile; compile.FLAGS += {FLAGS}; compile.VECTOR_VARIANTS.clear(); compile.compile_kernels()"
ADDRESS_OPTIONS = (
    "detect_leaks=0",  # the interpreter does not free everything at exit
    "malloc_context_size=0",
    "quarantine_size_mb=16",
    "max_malloc_fill_size=1000000",  # so that memory which is read before it is written changes the pixels
)


def run_sanitized(arguments: list[str]) -> int:
    """Bring the copy up to date, and run Python in it."""
    for folder in ("pillow_nncodec", "spec", "conformance", "tools"):
        ignore = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(ROOT / folder, COPY / folder, ignore=ignore, dirs_exist_ok=True)
    building = {"PYTHONPATH": "tools/kernels", "LDFLAGS": "-fsanitize=address,undefined"}
    subprocess.run([sys.executable, "-c", BUILD], cwd=COPY, env=os.environ | building, check=True)
    running = {
        "LD_PRELOAD": subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip(),
        "ASAN_OPTIONS": ":".join(ADDRESS_OPTIONS),
        "PYTHONMALLOC": "malloc",  # or short payloads would lie in Python's own pools, unguarded
        "PILLOW_NNCODEC_ISA": "baseline",
    }
    return subprocess.run([sys.executable, *arguments], cwd=COPY, env=os.environ | running).returncode
