"""Finding the images that a suite can use."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from tools.benchmark.results import Suite

EXACT_COLOURS = 16384


def find_inputs(places: Sequence[Path], suite: Suite, limit: int | None) -> list[Path]:
    """Of a folder laid out as a corpus, the suite's own parts; of any other, everything. `limit` is for each part."""
    found: list[Path] = []
    for place in places:
        for part in [place / name for name in suite.folders if (place / name).is_dir()] or [place]:
            files = sorted(part.rglob("*")) if part.is_dir() else [part]
            usable = [path for path in files if path.is_file() and suite.accepts(path)]
            count = min(limit or len(usable), len(usable))
            found += [usable[(2 * number + 1) * len(usable) // (2 * count)] for number in range(count)]
    return [max(found, key=_pixels)] if suite.alone and found else found


def load(path: Path, mode: str | None = None) -> Image.Image:
    """The pixels alone, so that no format pays for metadata that another drops."""
    with Image.open(path) as file:
        image = file.convert(mode) if mode else file.copy()
    image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    return image


def plain(image: Image.Image) -> Image.Image:
    """The same picture as RGB, or as RGBA if any of it is transparent."""
    return image.convert("RGBA" if is_transparent(image) else "RGB")


def is_transparent(image: Image.Image) -> bool:
    return image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema() != (255, 255)


def is_still(path: Path) -> bool:
    """A single 8-bit picture."""
    try:
        with Image.open(path) as image:
            return image.mode in ("1", "L", "LA", "P", "RGB", "RGBA") and not getattr(image, "is_animated", False)
    except OSError:
        return False


def has_few_colours(path: Path) -> bool:
    return is_still(path) and load(path).getcolors(EXACT_COLOURS) is not None


def needs_quantising(path: Path) -> bool:
    """Two of the Kodak photos have few colours, and count all the same."""
    return is_still(path) and (path.parent.name == "kodak" or not has_few_colours(path))


def _pixels(path: Path) -> int:
    with Image.open(path) as image:
        return image.width * image.height
