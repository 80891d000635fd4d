"""Vectors for spec/arrays.md. All are valid: the sections change no sample, and a bad one is passed over."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.generator.files import Frame, build, uvar
from conformance.generator.plain import PAGE, noise
from conformance.generator.vectors import Vector, valid
from conformance.reference import container

GREY, RGB = noise(5, 3), noise(5, 3, bands=3)


def shaped(frame: Frame, *shape: int, axes: tuple[int, int] = (1, 2), flags: int = 0, extra: bytes = b"") -> Frame:
    return replace(frame, head=[("a", bytes([flags, *axes, len(shape)]) + uvar(*shape) + extra), *frame.head])


def marked(frame: Frame, *payloads: bytes) -> Frame:
    return replace(frame, head=[*frame.head, *(("n", payload) for payload in payloads)])


def vectors() -> Iterator[Vector]:
    same = replace(RGB, flags=container.SAME_METADATA)
    cases = {
        "volume": ("Three slices", "A3", [shaped(RGB, 3, 3, 5)]),
        "transposed": ("Columns before rows, as booleans", "A3", [shaped(GREY, 5, 3, axes=(1, 0), flags=3)]),
        "two-frames": ("Four slices in two frames", "A4", [shaped(RGB, 2, 3, 5, 2), GREY]),
        "two-arrays": ("The second array inherits its section", "A1 A5", [shaped(RGB, 3, 3, 5), same]),
        "rank-32": ("The highest rank", "A3", [shaped(GREY, 1, 3, 5, *[1] * 29)]),
        "nodata": ("Two nodata sections", "A1 A2", [marked(GREY, b"\x07", b"\x09")]),
        "ignored-nodata": ("A nodata section of two bytes", "A2", [marked(GREY, b"\0\0")]),
        "ignored-rank-33": ("Too high a rank", "A3", [shaped(GREY, 1, 3, 5, *[1] * 30)]),
        "ignored-extra-byte": ("A byte follows the shape", "A3", [shaped(RGB, 3, 3, 5, extra=b"\0")]),
        "ignored-one-axis": ("Rows and columns are one axis", "A3", [shaped(RGB, 3, 3, 5, axes=(1, 1))]),
        "ignored-no-axis": ("An axis past the rank", "A3", [shaped(RGB, 3, 3, 5, axes=(1, 3))]),
        "ignored-flags": ("An unknown flag", "A3", [shaped(RGB, 3, 3, 5, flags=4)]),
        "ignored-size": ("Another size than the frame's", "A3", [shaped(RGB, 3, 5, 3)]),
        "ignored-empty": ("An axis of length 0", "A3", [shaped(RGB, 0, 3, 5)]),
        "ignored-few-slices": ("More bands than slices", "A4", [shaped(RGB, 2, 3, 5)]),
        "ignored-many-slices": ("More slices than any file holds", "A4", [shaped(RGB, 1 << 34, 3, 5, 1 << 34)]),
        "ignored-other-frame": ("The second frame has another size", "A4", [shaped(RGB, 4, 3, 5), noise(3, 5)]),
        "ignored-plain-frame": ("A frame with no section follows", "A5", [shaped(RGB, 3, 3, 5), GREY]),
    }
    for name, (purpose, requirements, frames) in cases.items():
        yield valid(name, purpose, requirements, build(PAGE, *frames))
