"""Vectors for what the two paper profiles have in common: the frames that they hold."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.generator.files import Frame, build
from conformance.generator.vectors import Vector, invalid, valid
from conformance.reference import container


def frame_vectors(page: str, rule: str, grey: Frame, rgb: Frame) -> Iterator[Vector]:
    """`rule` is the page's requirement on layouts. The two frames are valid, and have one tile each."""
    data = build(page, grey, rgb, replace(rgb, flags=container.USES_PREVIOUS))
    yield valid("frames", "A grey frame, an RGB one, and one whose USES_PREVIOUS changes nothing", f"{rule} C27", data)
    for name, purpose, frame in [
        ("16-bit", "16-bit grey", replace(grey, sample_type=1)),
        ("signed", "Signed RGB", replace(rgb, sample_type=2)),
        ("bilevel", "A bilevel frame", replace(grey, colour=container.BILEVEL)),
        ("palette", "A palette frame", replace(grey, colour=container.PALETTE)),
        ("alpha", "RGB with alpha", replace(rgb, colour=container.RGB_ALPHA)),
        ("bands", "Three bands that are not RGB", replace(rgb, colour=container.BANDS, bands=3)),
    ]:
        yield invalid(name, purpose, rule, build(page, frame))
    data = build(page, replace(rgb, head=[*rgb.head, ("H", b"")]))
    yield invalid("model-extra", "A section that the model does not have", "C10", data)
    data = build(page, replace(rgb, tiles=[rgb.tiles[0][::-1]]))
    yield invalid("tile-order", "A tile's sections in reverse order", "C10", data)
