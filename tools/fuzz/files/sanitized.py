"""A second copy of the project, whose kernels are built with AddressSanitizer and UBSan. Needs GCC on Linux."""

import os
import shutil
import subprocess
import sys

from pillow_nncodec.native.cpu_kernels import instruction_sets
from tools.fuzz.sanitizers import ROOT, SANITIZER_FLAGS

COPY = ROOT / "build" / "sanitized"
FLAGS = ["-O1", "-ftree-vectorize", "-g1", *SANITIZER_FLAGS]
BUILD = (
    f"import compile; compile.STRIP = compile.NO_UNWINDING = []; compile.FLAGS += {FLAGS}; compile.compile_kernels()"
)
ADDRESS_OPTIONS = (
    "detect_leaks=0",  # the interpreter does not free everything at exit
    "malloc_context_size=0",
    "quarantine_size_mb=16",
    "max_malloc_fill_size=1000000",  # so that memory which is read before it is written changes the pixels
)


def run_sanitized(arguments: list[str]) -> int:
    """Bring the copy up to date, and run Python in it with each instruction set until one fails."""
    for source in list(COPY.rglob("*.py")):  # or a deleted kernel would still be built
        source.unlink()
    for folder in ("pillow_nncodec", "spec", "conformance", "tools"):
        ignore = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(ROOT / folder, COPY / folder, ignore=ignore, dirs_exist_ok=True)
    building = {"PYTHONPATH": "tools/kernels", "LDFLAGS": "-fsanitize=address,undefined"}
    subprocess.run([sys.executable, "-c", BUILD], cwd=COPY, env=os.environ | building, check=True)
    running = {
        "LD_PRELOAD": subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip(),
        "ASAN_OPTIONS": ":".join(ADDRESS_OPTIONS),
        "PYTHONMALLOC": "malloc",  # or short payloads would lie in Python's own pools, unguarded
    }
    for instruction_set in instruction_sets():
        print(f"With the {instruction_set} build", flush=True)
        environment = os.environ | running | {"PILLOW_NNCODEC_ISA": instruction_set}
        if status := subprocess.run([sys.executable, *arguments], cwd=COPY, env=environment).returncode:
            return status
    return 0
