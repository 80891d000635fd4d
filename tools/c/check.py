"""The slow checks of the C library, for CI: python -m tools.c.check

It lints the adapters, builds with GCC and Clang for 64 and 32 bits with warnings as errors, and runs every vector on
each build and instruction set. GCC's 64-bit build is left in build/c.
"""

import argparse
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.run import command_decoder, failures, load_entries
from tools.c import ADAPTERS, ROOT
from tools.c.building import build_library, gdk_pixbuf_flags
from tools.c.source import write_source

# For 32 bits, with the vector instructions that every such processor has had for twenty years and without them.
BUILDS = {
    "gcc": "gcc -Werror",
    "clang": "clang -Werror",
    "gcc-32": "gcc -Werror -m32",
    "clang-32": "clang -Werror -m32 -msse2",
}


def lint(folder: Path) -> None:
    subprocess.run(["clang-format", "--dry-run", "--Werror", *sorted(ADAPTERS.rglob("*.[ch]"))], check=True)
    flags = ["-std=c99", f"-I{ADAPTERS}", f"-isystem{folder / 'parts'}", "-DNNCODEC_NO_AVX2", "-DNNCODEC_NO_TABLES"]
    flags += [flag for flag in gdk_pixbuf_flags() if flag.startswith("-isystem")]
    subprocess.run(["clang-tidy", "--quiet", *sorted(ADAPTERS.rglob("*.c")), "--", *flags], check=True)


def check_build(name: str, source: Path) -> bool:
    folder = source.parent if name == "gcc" else source.parent / name
    build_library(source, folder, shlex.split(BUILDS[name]))
    wrong = []
    for instructions in ["baseline"] if name.endswith("32") else ["baseline", "avx2", "avx512"]:
        command = shlex.join([str(folder / "nncodec-decode"), "--instructions", instructions])
        for entry, expected, found in failures(command_decoder(command, 120), load_entries()):
            wrong.append(f"\n  {instructions}: {entry['file']}: expected {expected}, got {found}")
    print(f"{name}: {len(wrong)} vectors failed{''.join(wrong)}", flush=True)
    return not wrong


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*BUILDS, "lint"], default=[*BUILDS, "lint"])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    source = write_source(ROOT / "build" / "c")
    if "lint" in arguments.only:
        lint(source.parent)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        return all(
            [*pool.map(lambda name: check_build(name, source), [name for name in BUILDS if name in arguments.only])]
        )


if __name__ == "__main__":
    sys.exit(not main())
