"""The C library as WebAssembly, compiled by the Clang that comes with Zig."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tools.c.source import write_source
from tools.web.npm import SOURCE

# What each module leaves out. A page fetches the small one for its format, and the whole only if that lacks a layer.
MODULES = {
    "nncodec.wasm": [],
    "nncodec-hpca.wasm": ["CPN", "CPN_PAPER", "HPCA_PAPER"],
    "nncodec-cpn.wasm": ["HPCA", "HPCA_PAPER", "CPN_PAPER", "VALUES"],
}
# Only features that every browser with SIMD has.
TARGET = ["-target", "wasm32-freestanding", "-mcpu=mvp+simd128+bulk_memory+nontrapping_fptoint+sign_ext"]
FLAGS = ["-O2", "-s", "-Wall", "-Wextra", "-DNNCODEC_NO_LIBC", "-DNNCODEC_NO_TABLES", "-DNNCODEC_TRUST_TABLES"]
LINKING = ["-Wl,--no-entry", f"-Wl,-z,stack-size={128 << 10}"]


def compiled_modules(folder: Path) -> dict[str, bytes]:
    source = write_source(folder)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return dict(zip(MODULES, threads.map(partial(_compiled, source), MODULES), strict=True))


def _compiled(source: Path, name: str) -> bytes:
    """Zig keeps its own cache."""
    macros = [f"-DNNCODEC_NO_{layer}" for layer in MODULES[name]]
    files = [f"-I{source.parent}", str(source), str(SOURCE / "shim.c"), "-o", str(source.with_name(name))]
    if subprocess.run([sys.executable, "-m", "ziglang", "cc", *TARGET, *FLAGS, *macros, *LINKING, *files]).returncode:
        sys.exit(f"Compiling {name} failed")
    return source.with_name(name).read_bytes()
