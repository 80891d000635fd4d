"""Other Pythons: how to get each, build the kernels for it and start it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from tools.platforms import BUILD, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
# Those of the `test` extra that the chosen tests import. The others would triple each download.
TEST_TOOLS = ("pytest", "scikit-image", "imageio", "matplotlib", "django", "tifffile", "imagecodecs")
PIP_OPTIONS = ("--quiet", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:")
COMPILE = "import sys, pathlib, compile; compile.compile_kernels(into=pathlib.Path(sys.argv[1]))"


class Python:
    """One for this machine, from conda-forge."""

    name: str
    conda: tuple[str, ...]
    packages: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.prefix = BUILD / "pythons" / self.name

    def prepare(self) -> None:
        """Once, and again if the requirements change."""
        requirements = [*PROJECT["project"]["dependencies"], *TEST_TOOLS, *self.packages]
        note, wanted = self.prefix / "prepared.txt", " ".join([*self.conda, *requirements])
        if not note.exists() or note.read_text() != wanted:
            shutil.rmtree(self.prefix, ignore_errors=True)
            self.fetch()
            subprocess.run([*self.pip_install(), *PIP_OPTIONS, *requirements], check=True)
            for declarations in self.prefix.rglob("*.pxd"):  # or their new dates would cause a rebuild everywhere
                os.utime(declarations, (0, 0))
            note.write_text(wanted)

    def fetch(self) -> None:
        create = [
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--no-pyc",
            "--override-channels",
            "--channel=conda-forge",
        ]
        subprocess.run([*create, "--prefix", self.prefix, *self.conda], check=True)

    def pip_install(self) -> list[str]:
        return [*self.command(), "-m", "pip", "install"]

    def command(self) -> list[str]:
        return [str(self.prefix / "bin" / "python")]

    def environment(self, copy: Path) -> dict[str, str]:
        """Under emulation, compiling the libraries' Python anew would take longer than the tests."""
        return {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": ""}

    def build_kernels(self, copy: Path, compiler: str) -> None:
        _compile(self.command(), copy, {"CFLAGS": "-DNDEBUG"})  # conda's own flags would compile twice, for LTO


class FreeThreadedPython(Python):
    name, conda = "free-threaded", ("python-freethreading", "pip")
    packages = tuple(PROJECT["build-system"]["requires"])


class NewestPython(Python):
    name, conda = "newest", ("python", "pip")

    def fetch(self) -> None:
        if shutil.which("micromamba"):
            super().fetch()
        else:
            subprocess.run([_newest_installed(), "-m", "venv", self.prefix], check=True)

    def build_kernels(self, copy: Path, compiler: str) -> None:
        """The checkout's own serve, as a wheel's must."""
        _compile([sys.executable], Path(), {})
        for library in copy.rglob("*.so"):
            library.unlink()
        for pattern in ("*.abi3.so", "*.bin"):
            for path in (ROOT / "pillow_nncodec").rglob(pattern):
                shutil.copy(path, copy / path.relative_to(ROOT))
        subprocess.run([*self.command(), "--version"], check=True)


class ForeignPython(Python):
    """One that only an emulator runs, so this machine's Python installs and compiles for it."""

    version = "3.12"
    wheel_platforms: tuple[str, ...]
    site_packages: str
    headers: str
    linker: str

    def pip_install(self) -> list[str]:
        platforms = [f"--platform={platform}" for platform in self.wheel_platforms]
        target = [f"--target={self.prefix / self.site_packages}", f"--python-version={self.version}"]
        return [sys.executable, "-m", "pip", "install", "--no-warn-conflicts", "--upgrade", *target, *platforms]

    def build_kernels(self, copy: Path, compiler: str) -> None:
        _compile([sys.executable], copy, self.build_settings(compiler))

    def build_settings(self, compiler: str) -> dict[str, str]:
        flags = f"-DNDEBUG -I{shlex.quote(str(self.prefix / self.headers))}"
        return {"CC": compiler, "CFLAGS": flags, "LDSHARED": f"{self.linker} -shared"}


class ArmPython(ForeignPython):
    name, conda = "aarch64", ("--platform=linux-aarch64", f"python={ForeignPython.version}")
    linker = "aarch64-linux-gnu-gcc"
    wheel_platforms = ("manylinux_2_28_aarch64", "manylinux2014_aarch64")
    site_packages, headers = (
        f"lib/python{ForeignPython.version}/site-packages",
        f"include/python{ForeignPython.version}",
    )

    def fetch(self) -> None:
        """With a script that Python takes for itself, so that it can start another."""
        super().fetch()
        real = shlex.quote(str(self.prefix / "bin" / "python"))
        script = Path(*self.command())
        script.write_text(
            f'#!/bin/sh\nexec qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$0" {real} "$@"\n'
        )
        script.chmod(0o755)

    def command(self) -> list[str]:
        return [str(self.prefix / "bin" / "emulated-python")]


class WindowsPython(ForeignPython):
    name, conda = "windows", ("--platform=win-64", f"python={ForeignPython.version}")
    # Later NumPys call functions that Wine 8 lacks. pip does not see that Windows needs the other two.
    packages = ("numpy==2.0.*", "colorama", "tzdata")
    linker = "x86_64-w64-mingw32-gcc"
    wheel_platforms = ("win_amd64",)
    site_packages, headers = "Lib/site-packages", "include"

    def fetch(self) -> None:
        super().fetch()
        (self.prefix / "DLLs" / "_wmi.pyd").unlink()  # it hangs under Wine 8, and Python does without

    def command(self) -> list[str]:
        return ["wine", str(self.prefix / "python.exe")]

    def environment(self, copy: Path) -> dict[str, str]:
        wine = {"WINEPREFIX": str(self.prefix / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
        paths = {"WINEPATH": f"Z:{self.prefix / 'Library' / 'bin'}", "PYTHONPATH": f"Z:{copy}"}
        return super().environment(copy) | wine | paths | {"PYTEST_PLUGINS": "tools.platforms.under_wine"}

    def build_settings(self, compiler: str) -> dict[str, str]:
        settings = super().build_settings(compiler)
        settings["LDSHARED"] += f" -static-libgcc {shlex.quote(str(self.prefix / 'python3.dll'))}"
        return settings

    def build_kernels(self, copy: Path, compiler: str) -> None:
        """setuptools names the libraries for this machine."""
        super().build_kernels(copy, compiler)
        for library in copy.rglob("*.abi3.so"):
            shutil.copy(library, library.with_suffix("").with_suffix(".pyd"))


def _compile(python: Sequence[str], into: Path, settings: dict[str, str]) -> None:
    environment = os.environ | settings | {"PYTHONPATH": str(ROOT / "tools" / "kernels")}
    subprocess.run([*python, "-c", COMPILE, into], env=environment, check=True)


def _newest_installed() -> Path:
    """pyenv's shims are passed over, as they run only the version that is selected."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders = [
        *pyenv.glob("versions/*/bin"),
        *(Path(each) for each in os.get_exec_path() if Path(each).name != "shims"),
    ]
    found = {sys.version_info.minor: Path(sys.executable)}
    for folder in folders:
        found |= {
            int(name[1]): path
            for path in folder.glob("python3.*")
            if (name := re.fullmatch(r"python3\.(\d+)", path.name))
        }
    return found[max(found)]
