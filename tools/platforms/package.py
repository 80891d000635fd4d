"""The vectors and tests on another Python, in a copy of the project that holds that platform's kernels."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from tools.platforms import BUILD, ROOT
from tools.platforms.needs import Need
from tools.platforms.pythons import Python

COPIED = ("pillow_nncodec", "conformance", "spec", "tests", "tools", "docs")
BUILT = (".so", ".pyd", ".pyc")


class Package(NamedTuple):
    title: str
    needs: tuple[Need, ...]
    python: type[Python]
    tests: tuple[str, ...]
    compiler: str = ""  # none for this machine's own

    def failed_checks(self, name: str, pytest_arguments: list[str] | None) -> list[str]:
        python, copy = self.python(), BUILD / name
        python.prepare()
        _copy_project(copy)
        python.build_kernels(copy, self.compiler)
        checks = {"the vectors": ["conformance/run.py"]} if pytest_arguments is None else {}
        checks["the tests"] = ["-m", "pytest", "-q", "-p", "no:cacheprovider", *(pytest_arguments or self.tests)]
        return [check for check, arguments in checks.items() if _status(python, arguments, copy)]


def _copy_project(copy: Path) -> None:
    for folder in COPIED:
        for path in (copy / folder).rglob("*"):
            if path.is_file() and path.suffix not in BUILT:  # or a deleted file would stay
                path.unlink()
        ignore = shutil.ignore_patterns(*(f"*{suffix}" for suffix in BUILT))
        shutil.copytree(ROOT / folder, copy / folder, ignore=ignore, dirs_exist_ok=True)
    shutil.copy(ROOT / "pyproject.toml", copy)


def _status(python: Python, arguments: list[str], copy: Path) -> int:
    """Through pipes, as Python under Wine cannot start with a terminal or a file for its streams."""
    command, environment = [*python.command(), *arguments], os.environ | python.environment(copy)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=copy, env=environment, **pipes) as process:
        process.stdin.close()
        while output := process.stdout.read1():
            os.write(1, output)
    return process.returncode
