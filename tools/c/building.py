"""Compile the library and its programs with $CC, which takes GCC's options. $CFLAGS go after ours."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.c import ADAPTERS

WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-pedantic"]
SHARED_LIBRARY = {"darwin": "libnncodec.dylib", "win32": "nncodec.dll"}.get(sys.platform, "libnncodec.so")
LOADER = "libpixbufloader-nncodec.so"


def compile_c(target: Path, sources: Sequence[Path], *flags: str, compiler: Sequence[str] = ()) -> Path:
    """Only if a source, the header or the command has changed."""
    compiler = compiler or shlex.split(os.environ.get("CC") or "cc")
    own_flags = shlex.split(os.environ.get("CFLAGS", ""))
    command = [*compiler, "-O2", *WARNINGS, f"-I{ADAPTERS}", "-o", str(target), *map(str, sources), *flags, *own_flags]
    note = target.with_name(f".{target.name}.command")
    newest = max(source.stat().st_mtime for source in (*sources, ADAPTERS / "nncodec.h"))
    if not (target.exists() and note.exists() and target.stat().st_mtime > newest and note.read_text() == str(command)):
        subprocess.run(command, check=True)
        note.write_text(str(command))
    return target


def build_library(source: Path, folder: Path, compiler: Sequence[str] = ()) -> Path:
    """The shared library and nncodec-decode. Returns the object file."""
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    built = compile_c(folder / "parts" / "nncodec.o", [source], "-c", "-fPIC", compiler=compiler)
    compile_c(folder / SHARED_LIBRARY, [built], "-shared", compiler=compiler)
    compile_c(
        folder / "nncodec-decode",
        [*(ADAPTERS / f"{name}.c" for name in ("decode", "miff", "threads")), built],
        "-pthread",
        compiler=compiler,
    )
    return built


def gdk_pixbuf_flags() -> list[str]:
    """Its headers count as the system's, so that our warnings are not about them."""
    said = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gdk-pixbuf-2.0", "gmodule-2.0"], text=True)
    return [flag.replace("-I", "-isystem", 1) if flag.startswith("-I") else flag for flag in shlex.split(said)]


def build_loader(built: Path, folder: Path) -> Path:
    sources = [ADAPTERS / "gdk-pixbuf" / "loader.c", ADAPTERS / "threads.c", built]
    return compile_c(folder / LOADER, sources, "-shared", "-fPIC", "-pthread", *gdk_pixbuf_flags())
