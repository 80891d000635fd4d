"""A vector before it is written."""

from typing import NamedTuple


class Vector(NamedTuple):
    name: str
    purpose: str
    requirements: list[str]
    data: bytes
    valid: bool


def valid(name: str, purpose: str, requirements: str, data: bytes) -> Vector:
    """`requirements` names, with spaces between, those that a decoder which fails this file most likely got wrong."""
    return Vector(name, purpose, requirements.split(), data, True)


def invalid(name: str, purpose: str, requirements: str, data: bytes) -> Vector:
    """A file with one fault, which breaks the first of `requirements`."""
    return Vector(name, purpose, requirements.split(), data, False)
