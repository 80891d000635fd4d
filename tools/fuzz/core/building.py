"""A layer's freestanding C and target.c, as one program with libFuzzer and the sanitizers. Needs Clang."""

import shutil
import subprocess
import sys
from pathlib import Path

from tools.fuzz.sanitizers import ROOT, SANITIZER_FLAGS

sys.path.append(str(ROOT / "tools" / "kernels"))  # the build runs these as scripts, so they have no package
from compile import VECTOR_VARIANTS
from freestanding import ENTRY_POINTS, LAYERS, entry_point_names, freestanding_c
from link import write_if_changed

__all__ = ["LAYERS", "build_target", "can_build", "freestanding_c"]

NEEDS = "This needs Linux, Clang and its sanitizer runtime. On Debian: apt-get install clang libclang-rt-dev"
TARGET = Path(__file__).with_name("target.c")
FLAGS = [
    *SANITIZER_FLAGS,
    "-O2",  # the least at which Clang vectorises
    "-gline-tables-only",
    "-fno-strict-aliasing",
    "-fsanitize=fuzzer",
    # Comparisons with a range coder's state are no guide to a mutation, and tracing them takes most of the time.
    "-fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls",
    "-DNNCODEC_GUARD_ARENAS",
    "-D_GNU_SOURCE",
]


def can_build() -> bool:
    if sys.platform != "linux" or not shutil.which("clang"):
        return False
    runtime = subprocess.run(["clang", "-print-runtime-dir"], capture_output=True, text=True).stdout.strip()
    return any(Path(runtime).glob("libclang_rt.fuzzer*"))


def build_target(c: str, layer: str, instruction_set: str, trained_table: str | None, folder: Path) -> Path:
    """`c` is the layer's freestanding C. The program is built again only if something has changed."""
    program = folder / f"{layer}-{instruction_set}"
    flags = FLAGS + ([] if instruction_set == "baseline" else VECTOR_VARIANTS[f"_{instruction_set}"])
    flags += [f"-D{macro.upper()}={name}" for macro, name in zip(ENTRY_POINTS, entry_point_names(layer), strict=True)]
    flags += [f'-DTRAINED_TABLE="{ROOT / "spec" / trained_table if trained_table else ""}"']
    source = program.with_suffix(".c")
    write_if_changed(source, f'// {" ".join(flags)}\n{c}#line 1 "{TARGET}"\n{TARGET.read_text(encoding="utf-8")}')
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        subprocess.run(["clang", *flags, source, "-o", program], check=True)
    return program
