"""Train the CPN main profile's starting weights: python -m tools.train_cpn GRAPHICS_FOLDER PHOTOS_FOLDER

The file that this writes is part of the format. Its hash stands in spec/cpn.md. Some examples come from the
lossy encoder, so another encoder or instruction set gives slightly different weights.

Each round codes every example from the current start and looks at where its weights end. A starting mean moves
to where the examples agree, and a starting doubt to how much they disagree.
"""

import hashlib
import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.cpn.main.layout import GATE_BITS, MATCHING, MAX_ENTRIES, SHARP, SMOOTH, TRAINED_PANELS, TWO_TONE
from pillow_nncodec.cpn.main.model import weights
from pillow_nncodec.cpn.main.model.coding_kernels import write_indices
from pillow_nncodec.cpn.main.model.memory import TileMemory
from pillow_nncodec.cpn.main.sections import list_weights, pack_entries
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, entries_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing.colours import find_colours
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.picture import Colour

ROUNDS = 6
MEAN_UNIT, WEIGHT_DOUBT_UNIT, PANEL_DOUBT_UNIT = 1024, 8192, 16384
LARGEST_MEAN = 12
FIRST_DOUBT, LEAST_DOUBT, MOST_DOUBT = 3000, 400, 10240  # six doubts must sum to less than 65536
SCEPTICISM = 2  # examples' worth of evidence for leaving a weight as it is

Beliefs = NDArray[np.float64]  # a row of means and a row of doubts, in nats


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
    return Example(stored, table, table.indices_of(samples))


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
        yield example_of(crop(image, 900, rng).transpose(Image.Transpose.FLIP_LEFT_RIGHT))
        yield example_of(crop(image, 500, rng).transpose(Image.Transpose.ROTATE_180))
        yield example_of(crop(image, 300, rng).transpose(Image.Transpose.TRANSPOSE))
        yield animated(example_of(crop(image, 200, rng)), rng)
        if image.mode == "RGBA":
            yield example_of(image.resize((int(rng.integers(16, 65)),) * 2, Image.Resampling.LANCZOS))


def photo_examples(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    for number, path in enumerate(sorted(folder.glob("*.png"))[::2]):
        image = crop(Image.open(path).convert("RGB"), 256, rng)
        yield example_of(quantised(image, rng) if number % 5 else image.convert("L"))


def two_tone_examples(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    for image in map(Image.open, sorted(folder.glob("*.png"))):
        if image.getcolors(2):
            yield example_of(image)
            yield example_of(crop(image, 900, rng).transpose(Image.Transpose.ROTATE_180))
        else:
            yield example_of(crop(image, 500, rng).convert("1", dither=Image.Dither.NONE))


def dithered_examples(folder: Path, mode: str, rng: np.random.Generator) -> Iterator[Example]:
    for path in sorted(folder.glob("*.png"))[1::40]:
        yield example_of(crop(Image.open(path).convert("RGB"), 128, rng).convert(mode))


def coded(example: Example, model: int) -> TileMemory:
    memory = TileMemory(example.indices.shape, example.table, model, example.previous)
    write_indices(memory, example.indices, bytearray(), 0)
    return memory


def listed(example: Example) -> weights.Learner:
    learner = list_weights(example.stored)
    pack_entries(example.stored, Colour.BANDS, learner)
    return learner


def weights_of(learner: weights.Learner) -> Beliefs:
    words = learner.memory[: len(learner.start)].view(np.int64)
    return np.stack([(words >> 32) / 2**24, (words & 0xFFFFFFFF) / 2**29])


def panels_of(learner: weights.Learner) -> Beliefs:
    means, doubts = learner.memory[:TRAINED_PANELS].swapaxes(0, 1).reshape(2, -1)
    return np.stack([means / MEAN_UNIT, doubts / PANEL_DOUBT_UNIT])


def improved(number: int, endings: Iterable[Beliefs]) -> NDArray[np.int64]:
    """A set as the file holds it."""
    doubt_unit = WEIGHT_DOUBT_UNIT if number < weights.PANEL_SETS else PANEL_DOUBT_UNIT
    start = weights.trained_sets()[number]
    mean, doubt = start.astype(np.int16) / MEAN_UNIT, (start >> 16) / doubt_unit
    ended_means, ended_doubts = np.stack(list(endings), axis=1)
    moves, learned = ended_means - mean, doubt - ended_doubts
    evidence = np.maximum(learned / doubt, 0.03 * (moves != 0)).sum(axis=0) + SCEPTICISM
    new_mean = np.clip(mean + moves.sum(axis=0) / evidence, -LARGEST_MEAN, LARGEST_MEAN)
    new_doubt = np.maximum(doubt + (moves**2 - learned).sum(axis=0) / evidence, doubt / 2)
    pairs = np.stack([new_mean * MEAN_UNIT, np.clip(new_doubt * doubt_unit, LEAST_DOUBT, MOST_DOUBT)], axis=1)
    return np.rint(pairs).astype(np.int64).ravel()


def improved_model(model: int, examples: list[Example]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Its weights and its panels."""
    endings = [(weights_of(tile.weights), panels_of(tile.panels)) for tile in (coded(each, model) for each in examples)]
    ended_weights, ended_panels = zip(*endings, strict=True)
    return improved(model, ended_weights), improved(weights.PANEL_SETS + model, ended_panels)


def improved_gates(examples: list[Example]) -> NDArray[np.int64]:
    gates = weights.starting_gates().astype(np.int64)
    moves = np.array([coded(example, MATCHING).gates for example in examples]) - gates
    return gates + 2 * moves.sum(axis=0) // (2 * np.count_nonzero(moves, axis=0) + 1)


def store(parts: list[NDArray[np.int64]]) -> None:
    Path(weights.TRAINED_FILE).write_bytes(np.concatenate(parts).astype("<u2").tobytes())
    weights.trained_sets.cache_clear()


def main(graphics_folder: Path, photos_folder: Path) -> None:
    store([np.tile([0, FIRST_DOUBT], sum(weights.SET_SIZES)), np.full(1 << GATE_BITS, 32768)])
    for number in range(ROUNDS):
        if number % 2 == 0:  # lossy coding depends on the weights, so the examples are made again
            rng = np.random.default_rng(number)
            graphics, photos = list(graphic_examples(graphics_folder, rng)), list(photo_examples(photos_folder, rng))
            graphics += dithered_examples(photos_folder, "P", rng)
            two_tones = [*two_tone_examples(graphics_folder, rng), *dithered_examples(photos_folder, "1", rng)]
        stills = [example for example in graphics if example.previous is None and len(example.table) > 2]
        matched = graphics + [animated(example, rng) for example in photos[1::15]]
        models = [improved_model(SMOOTH, photos), improved_model(SHARP, stills), improved_model(MATCHING, matched)]
        store(
            [
                *(model_weights for model_weights, _ in models),
                improved(TWO_TONE, (weights_of(coded(example, TWO_TONE).weights) for example in two_tones)),
                improved(weights.LIST_SET, (weights_of(listed(example)) for example in graphics + photos[::4])),
                *(panels for _, panels in models),
                improved_gates(matched),
            ]
        )
    print(hashlib.sha256(Path(weights.TRAINED_FILE).read_bytes()).hexdigest())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
