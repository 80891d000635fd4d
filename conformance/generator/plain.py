"""The plainest valid frames, in CPN's paper profile, for vectors that are about something else."""

from random import Random

from conformance.generator.files import Frame, Span
from conformance.reference import container

PAGE = "cpn-paper"


def noise(width: int, height: int, tile_size: tuple[int, int] | None = None, *, bands: int = 1) -> Frame:
    """A grey or RGB frame in which misplacing any pixel is likely to show."""
    random = Random(f"noise {width} {height}")
    table = b"\2" + random.randbytes(bands << bands << 2)
    tiles: list[Span] = [
        [
            ("O", bytes(random.getrandbits(bands) << (8 - bands) for _ in range(pixels))),
            ("I", random.randbytes(pixels // 4) + bytes(pixels % 4 > 0)),
        ]
        for pixels in _tile_areas(width, height, tile_size)
    ]
    colour = container.RGB if bands == 3 else container.GREY
    return Frame(width, height, colour, [("T", table)], tiles, tile_size=tile_size)


def flat(width: int, height: int, tile_size: tuple[int, int] | None = None) -> Frame:
    """A grey frame that takes one byte for 128 pixels."""
    tiles: list[Span] = [
        [("O", b"\x7f" * ((pixels - 1) // 128) + bytes([(pixels - 1) % 128])), ("I", b"")]
        for pixels in _tile_areas(width, height, tile_size)
    ]
    return Frame(width, height, container.GREY, [("T", b"\0\xc8\x20")], tiles, tile_size=tile_size)


def _tile_areas(width: int, height: int, tile_size: tuple[int, int] | None) -> list[int]:
    across, down = tile_size or (width, height)
    return [
        min(across, width - left) * min(down, height - top)
        for top in range(0, height, down)
        for left in range(0, width, across)
    ]
