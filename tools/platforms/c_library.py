"""The vectors through the C library, as another compiler builds it."""

import os
import shlex
import subprocess
import sys
from typing import NamedTuple

from tools.platforms import BUILD, ROOT
from tools.platforms.needs import Need


class CLibrary(NamedTuple):
    title: str
    needs: tuple[Need, ...]
    compiler: str
    emulator: str = ""

    def failed_checks(self, name: str, pytest_arguments: list[str] | None) -> list[str]:
        building = [sys.executable, "-m", "tools.c", "--folder", str(BUILD / name)]
        subprocess.run(building, cwd=ROOT, env=os.environ | {"CC": self.compiler}, check=True)
        decoder = f"{self.emulator} {shlex.quote(str(BUILD / name / 'nncodec-decode'))} --trust"
        vectors = subprocess.run([sys.executable, ROOT / "conformance" / "run.py", "--decoder", decoder])
        return ["the vectors"] if vectors.returncode else []
