"""Train the CPN main profile's starting weights: python -m tools.train_cpn GRAPHICS_FOLDER PHOTOS_FOLDER

The file that this writes is part of the format. Its hash stands in spec/cpn.md. Some examples come from the
lossy encoder, so another encoder or instruction set gives slightly different weights.

Each round codes every example from the current start and looks at where its weights end. A starting mean moves
to where the examples agree, and a starting doubt to how much they disagree.
"""

import hashlib
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cpn.main.layout import GATE_BITS, MATCHING, MAX_ENTRIES, SHARP, SMOOTH
from pillow_nncodec.cpn.main.model import weights
from pillow_nncodec.cpn.main.model.coding_kernels import write_indices
from pillow_nncodec.cpn.main.model.memory import TileMemory
from pillow_nncodec.cpn.main.sections import list_weights, pack_entries
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, entries_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.exact import find_colours
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.cpn.main.writing.settings import matching
from pillow_nncodec.picture import Colour

ROUNDS = 4
MEAN_UNIT, DOUBT_UNIT = 1024, 8192
FIRST_DOUBT, LEAST_DOUBT, MOST_DOUBT = 3000, 400, 10240  # six doubts must sum to less than 65536
SCEPTICISM = 2  # examples' worth of evidence for leaving a weight as it is


class Example(NamedTuple):
    stored: Entries
    table: Table
    indices: NDArray[np.uint16]
    previous: NDArray[np.uint16] | None = None


def example_of(image: Image.Image) -> Example:
    samples = np.atleast_3d(np.asarray(image.convert({"1": "L", "P": "RGB"}.get(image.mode, image.mode))))
    space = ColourSpace(Colour.BANDS, None)
    colours = find_colours(samples, MAX_ENTRIES, 1)
    assert colours is not None
    stored = storage_order(entries_of(colours, samples), space)
    table = Table(stored, space)
    return Example(stored, table, table.indexer()(samples))


def crop(image: Image.Image, side: int, rng: np.random.Generator) -> Image.Image:
    width, height = min(side, image.width), min(side, image.height)
    left, top = int(rng.integers(image.width - width + 1)), int(rng.integers(image.height - height + 1))
    return image.crop((left, top, left + width, top + height))


def quantised(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "CPN", colors=int(2 ** rng.uniform(4, 10.5)), tune=str(rng.choice(["psnr", "visual"])))
    return Image.open(file)


def animated(example: Example, rng: np.random.Generator) -> Example:
    """The example as the frame after one in which its middle lay a little to one side."""
    previous = example.indices.copy()
    middle = tuple(slice(side // 5, -side // 5) for side in previous.shape)
    previous[middle] = np.roll(previous, rng.integers(-2, 3, 2), (0, 1))[middle]
    return example._replace(previous=previous)


def graphic_examples(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    for image in map(Image.open, sorted(folder.glob("*.png"))):
        if image.getcolors(1 << 14) is None:
            image = quantised(image, rng)
        yield example_of(image)
        yield example_of(crop(image, 500, rng).transpose(Image.Transpose.ROTATE_180))
        yield example_of(crop(image, 300, rng).transpose(Image.Transpose.TRANSPOSE))
        yield animated(example_of(crop(image, 200, rng)), rng)
        if image.mode == "RGBA":
            yield example_of(image.resize((int(rng.integers(16, 65)),) * 2, Image.Resampling.LANCZOS))


def photo_examples(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    for number, path in enumerate(sorted(folder.glob("*.png"))[::2]):
        image = crop(Image.open(path).convert("RGB"), 256, rng)
        yield example_of(quantised(image, rng) if number % 5 else image.convert("L"))


def coded(example: Example, settings: int) -> TileMemory:
    memory = TileMemory(example.indices.shape, example.table, settings, example.previous)
    write_indices(memory, example.indices, bytearray(), 0)
    return memory


def listed(example: Example) -> NDArray[np.uint64]:
    start = list_weights(example.stored)
    pack_entries(example.stored, Colour.BANDS, start)
    return start.words


def means_and_doubts(words: NDArray[np.int64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return (words >> 32) / 2**24, (words & 0xFFFFFFFF) / 2**29


def improved(number: int, endings: list[NDArray[np.uint64]]) -> list[NDArray[np.int64]]:
    mean, doubt = means_and_doubts(weights.trained_set(number))
    ended_means, ended_doubts = means_and_doubts(np.array([words[: len(mean)].view(np.int64) for words in endings]))
    moves, learned = ended_means - mean, doubt - ended_doubts
    evidence = np.maximum(learned / doubt, 0.03 * (moves != 0)).sum(axis=0) + SCEPTICISM
    new_mean = np.clip(mean + moves.sum(axis=0) / evidence, -12, 12)
    new_doubt = np.maximum(doubt + (moves**2 - learned).sum(axis=0) / evidence, doubt / 2)
    limited = np.clip(new_doubt * DOUBT_UNIT, LEAST_DOUBT, MOST_DOUBT)
    return [np.rint(new_mean * MEAN_UNIT).astype(np.int64), np.rint(limited).astype(np.int64)]


def improved_gates(endings: list[NDArray[np.uint16]]) -> NDArray[np.int64]:
    gates = weights.starting_gates().astype(np.int64)
    moves = np.array(endings) - gates
    return gates + 2 * moves.sum(axis=0) // (2 * np.count_nonzero(moves, axis=0) + 1)


def store(parts: list[NDArray[np.int64]]) -> None:
    Path(weights.TRAINED_FILE).write_bytes(np.concatenate(parts).astype("<u2").tobytes())
    weights.trained_words.cache_clear()
    weights.trained_set.cache_clear()


def main(graphics_folder: Path, photos_folder: Path) -> None:
    blank = [np.full(size, value) for size in weights.SET_SIZES for value in (0, FIRST_DOUBT)]
    store([*blank, np.full(1 << GATE_BITS, 32768)])
    for number in range(ROUNDS):
        if number % 2 == 0:  # lossy coding depends on the weights, so the examples are made again
            rng = np.random.default_rng(number)
            graphics, photos = list(graphic_examples(graphics_folder, rng)), list(photo_examples(photos_folder, rng))
        moving = [animated(example, rng) for example in photos[1::15]]
        matched = [(tile.weights, tile.gates) for tile in (coded(each, matching(5)) for each in graphics + moving)]
        store(
            [
                *improved(SMOOTH, [coded(example, SMOOTH).weights for example in photos]),
                *improved(SHARP, [coded(each, SHARP).weights for each in graphics if each.previous is None]),
                *improved(MATCHING, [words for words, _ in matched]),
                *improved(weights.LIST_SET, [listed(example) for example in graphics + photos[::4]]),
                improved_gates([gates for _, gates in matched]),
            ]
        )
    print(hashlib.sha256(Path(weights.TRAINED_FILE).read_bytes()).hexdigest())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
