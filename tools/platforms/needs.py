"""What a platform needs of this machine."""

import os
import shutil
from typing import NamedTuple


class Need(NamedTuple):
    name: str  # of a program, or the absolute path of a file
    remedy: str

    def is_met(self) -> bool:
        return os.path.exists(self.name) if os.path.isabs(self.name) else bool(shutil.which(self.name))


def debian(name: str, package: str) -> Need:
    return Need(name, f"Debian's {package}")


MICROMAMBA = Need("micromamba", "micromamba, to fetch a Python from conda-forge")
