"""Set up .venv with a development install, then show both formats at work or run the tests (Python 3.11 or later).

python3 tools/run.py demo [IMAGE ...]                    two pictures, or yours, beside the usual formats
python3 tools/run.py test [PYTEST ARGUMENT ...]
python3 tools/run.py c [--source-only | --gdk-pixbuf]    the C library, in build/c
python3 tools/run.py platforms [PLATFORM ...]            test on other platforms; --help lists them
python3 tools/run.py web                                 the npm package and the viewer, in build/web
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
OUTPUT = ROOT / "build" / "demo"


def main(job: str = "", *arguments: str) -> None:
    if job == "demo":
        install(".[formats,plot]")
        if arguments:
            python("-m", "pillow_nncodec", "compare", "--overwrite", "--output", str(OUTPUT), *arguments)
        else:
            python("-m", "tools.demo", cwd=ROOT)
    elif job == "test":
        install(".[test]")
        python("-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments, cwd=ROOT)
    elif job == "c":
        build_tools()
        python("-m", "tools.c", *arguments, cwd=ROOT)
    elif job == "platforms":
        build_tools()
        python("-m", "tools.platforms", *arguments, cwd=ROOT)
    elif job == "web":
        install(".[web]")  # the package writes the viewer's samples
        python("-m", "tools.web", cwd=ROOT)
    else:
        sys.exit(__doc__)


def build_tools(*more: str) -> None:
    """With these kept in .venv, later runs compile only what has changed."""
    if not shutil.which("pip", path=PYTHON.parent):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    python(*PIP_INSTALL, *project["build-system"]["requires"], *more)


def install(requirement: str) -> None:
    print("Installing into .venv. Compiling the kernels takes a few minutes the first time.", flush=True)
    build_tools("editables")
    python(*PIP_INSTALL, "--no-build-isolation", "--editable", requirement, cwd=ROOT)


def python(*arguments: str, cwd: Path | None = None) -> None:
    if status := subprocess.run([PYTHON, *arguments], cwd=cwd, check=False).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
