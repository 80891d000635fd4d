"""Compile every `*_kernels.py` module in place. Run it after editing a kernel: only what changed is rebuilt.

Arguments, such as `hpca/main`, limit it to the modules whose paths hold one of them.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler import Errors
from link import PACKAGE, ROOT, Unit, write_if_changed
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

BUILD = Path("build") / "kernels"


def compiler_macros() -> set[str]:
    """What the C compiler predefines, which tells its make and its target better than Python's platform does."""
    command = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
    found = subprocess.run([*command, "-dM", "-E", "-x", "c", "-"], input="", capture_output=True, text=True).stdout
    return set(re.findall(r"^#define (\w+)", found, re.MULTILINE))


MSVC = sysconfig.get_platform().startswith("win")
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")  # a free-threaded Python does not have it
MACROS = set() if MSVC else compiler_macros()
FLAGS = ["/O2"] if MSVC else ["-O3", "-g0", "-fwrapv", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing"]
# Symbol names and tables for unwinding serve only a debugger, and would add 6% to the wheel.
STRIP, NO_UNWINDING = (["-s"], ["-fno-asynchronous-unwind-tables"]) if sys.platform == "linux" else ([], [])
QUIET = [] if MSVC else ["-Wno-unused-function", "-Wno-unused-variable", "-Wno-sign-compare", "-Wno-uninitialized"]
# HPCA's main kernels are short loops inside longer ones, which are quicker if indices cannot wrap. To vectorise the
# search, gcc must not take float literals for doubles, nor first unroll the loops, swap them or turn them into memcpy.
SHORT_LOOP_FOLDER = ROOT / PACKAGE / "hpca" / "main"
HPCA_SEARCH = SHORT_LOOP_FOLDER / "encode_vector_kernels.py"
SHORT_LOOP_FLAGS = [] if MSVC else ["-fno-wrapv"]
GCC_SHORT_LOOP_FLAGS = [
    "-fsingle-precision-constant",
    "-fno-loop-unroll-and-jam",
    "-fno-loop-interchange",
    "-fno-tree-loop-distribute-patterns",
    "-fdisable-tree-cunrolli",
]
# CPN's main kernels need loops over up to six weights unrolled, and those over a node's eight forks vectorised.
FORK_LOOP_FOLDERS = [ROOT / PACKAGE / "cpn" / "main" / name for name in (".", "coding", "quantising")]
CLANG_FORK_LOOP_FLAGS = [] if MSVC else ["-mllvm", "-unroll-full-max-count=6"]
GCC_FORK_LOOP_FLAGS = ["--param=max-completely-peel-times=6", "-fsingle-precision-constant"]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]
# These gain too little from wider vectors to be worth a place in the wheel.
NO_AVX512 = (
    "hpca/main/decode",
    "hpca/paper/decode",
    "bound/decode",
    "bound/encoding/writing",
    "bound/encoding/probing",
    "values/encoding/",
    "cpn/main/writing/",
    "cpn/network",
)
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "legacy_implicit_noexcept": True,
    "binding": False,
    "freethreading_compatible": True,  # no kernel writes to a global
}


def vector_variants(platform: str, macros: set[str]) -> dict[str, list[str]]:
    """The flags of each build beyond the baseline. Dispatch offers only these, as the build tells it their number."""
    if platform.startswith("win"):
        return {"_avx2": ["/arch:AVX2"]} if platform == "win-amd64" else {}
    variants = {"_avx2": AVX2, "_avx512": AVX512}
    if platform.startswith("macosx"):  # one command may compile for both kinds of Mac, whichever it runs on
        if platform.endswith("arm64"):
            return {}
        return {name: [word for flag in flags for word in ("-Xarch_x86_64", flag)] for name, flags in variants.items()}
    if "_WIN32" in macros and "__clang__" not in macros:  # there GCC does not align the stack for wide vectors
        return {}
    return variants if "__x86_64__" in macros else {}


VECTOR_VARIANTS = vector_variants(sysconfig.get_platform(), MACROS)


def compiler_is_gcc() -> bool:
    return "__GNUC__" in MACROS and "__clang__" not in MACROS


def loop_flags(unit: Path, is_gcc: bool) -> list[str]:
    if unit.parent == SHORT_LOOP_FOLDER:
        return SHORT_LOOP_FLAGS + GCC_SHORT_LOOP_FLAGS * (is_gcc and unit == HPCA_SEARCH)
    if unit.parent in FORK_LOOP_FOLDERS:
        return GCC_FORK_LOOP_FLAGS if is_gcc else CLANG_FORK_LOOP_FLAGS
    return []


def extensions(only: Sequence[str], objects: Path) -> list[Extension]:
    found = []
    is_gcc = compiler_is_gcc()
    for unit in sorted((ROOT / PACKAGE).rglob("*_kernels.py")):
        if only and not any(part in unit.as_posix() for part in only):
            continue
        text = Unit(unit).write(BUILD)
        variants = {"": []} | (VECTOR_VARIANTS if unit.stem.endswith("_vector_kernels") else {})
        if any(part in unit.as_posix() for part in NO_AVX512):
            variants.pop("_avx512", None)
        for suffix, flags in variants.items():
            name = ".".join(unit.relative_to(ROOT).with_suffix("").parts) + suffix
            source = BUILD / f"{name.replace('.', '_')}.pyx"
            flags = FLAGS + NO_UNWINDING + QUIET + loop_flags(unit, is_gcc) + flags
            if unit.stem == "cpu_kernels":
                flags.append(f"-DNNCODEC_BUILDS={1 + len(VECTOR_VARIANTS)}")
            # So that new directives or flags cause a rebuild. The C is the same for every compiler.
            write_if_changed(source, f"# {DIRECTIVES}\n{text}")
            write_if_changed(note := objects / f"{name}.flags", " ".join(flags))
            found.append(
                Extension(
                    name,
                    [str(source)],
                    depends=[str(note)],
                    define_macros=[("Py_LIMITED_API", "0x030B0000")] * STABLE_ABI,
                    libraries=[] if MSVC else ["m"],
                    extra_compile_args=flags,
                    extra_link_args=STRIP,
                    py_limited_api=STABLE_ABI,
                )
            )
    return found


class PortableBuild(build_ext):
    def build_extensions(self) -> None:
        """Python hands on its own library path, which means nothing on the machine that installs a wheel."""
        if not MSVC:
            self.compiler.linker_so = [word for word in self.compiler.linker_so if not word.startswith("-Wl,-rpath,")]
        super().build_extensions()


def remove_all_but(libraries: list[Path], into: Path) -> None:
    """Dispatch would go on loading a build that is no longer made."""
    for path in (into / PACKAGE).rglob("*_kernels*"):
        if path.suffix in (".so", ".pyd") and not any(map(path.samefile, libraries)):
            path.unlink()


def copy_trained_tables(into: Path) -> list[Path]:
    """The specification holds them, and the package a copy."""
    return [Path(shutil.copy(table, into / PACKAGE / "core")) for table in sorted(Path("spec").glob("*.bin"))]


def compile_kernels(only: Sequence[str] = (), into: Path = Path()) -> list[Path]:
    """Return the libraries and the trained tables. `into` holds the package, and is relative to the project's root."""
    os.chdir(ROOT)
    Errors.LEVEL = 3  # or every kernel draws a warning about legacy_implicit_noexcept
    (objects := into / BUILD / "objects").mkdir(parents=True, exist_ok=True)
    modules = cythonize(extensions(only, objects), compiler_directives=DIRECTIVES, quiet=True)
    command = PortableBuild(Distribution({"ext_modules": modules}))
    command.build_lib = str(into)
    command.build_temp = str(objects)
    command.parallel = os.cpu_count()
    command.ensure_finalized()
    command.run()
    libraries = [Path(command.get_ext_fullpath(module.name)) for module in modules]
    if not only:
        remove_all_but(libraries, into)
    return libraries + copy_trained_tables(into)


if __name__ == "__main__":
    compile_kernels(sys.argv[1:])
