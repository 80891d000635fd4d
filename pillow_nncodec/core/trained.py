"""The trained tables of the specification, which the build copies beside this module."""

import os
from functools import cache


@cache
def trained(name: str) -> bytes:
    with open(os.path.join(os.path.dirname(__file__), name), "rb") as file:  # pathlib is slow to import
        return file.read()
