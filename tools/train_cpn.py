"""Train the CPN main profile's starting weights: python -m tools.train_cpn GRAPHICS_FOLDER PHOTOS_FOLDER OUTPUT

spec/cpn-weights.bin was made so, and is part of the format: its hash stands in spec/cpn.md. Some examples come from
the lossy encoder, so another encoder or instruction set gives slightly different weights. The last set, that of
COPYING, comes from a later run than the others.

Each round codes every example from the current start and looks at where its weights end. A starting mean moves
to where the examples agree, and a starting variance to how much they disagree.
"""

import hashlib
import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.core import binding
from pillow_nncodec.cpn.main.coding import groups
from pillow_nncodec.cpn.main.coding.encode_kernels import learned_by, write_indices, write_list
from pillow_nncodec.cpn.main.layout import COPYING, MATCHING, MAX_ENTRIES, SHARP, SMOOTH, TWO_TONE
from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, entries_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table
from pillow_nncodec.cpn.main.writing import streams
from pillow_nncodec.cpn.main.writing.colours import find_colours
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.picture import Colour

ROUNDS = 6
EFFORT = 5
MEAN_UNIT, WEIGHT_VARIANCE_UNIT, FORK_VARIANCE_UNIT = 1024, 8192, 16384
LARGEST_MEAN = 12
FIRST_VARIANCE, LEAST_VARIANCE, MOST_VARIANCE = 3000, 400, 10240  # six variances must sum to less than 65536
SCEPTICISM = 2  # examples' worth of evidence for leaving a weight as it is
SPACE = ColourSpace(Colour.BANDS, None)

Beliefs = NDArray[np.float64]  # a row of means and a row of variances, in nats
Numbers = NDArray[np.int64]  # a part of the file
Learned = dict[str, NDArray[np.uint8]]


class Example(NamedTuple):
    stored: Entries
    table: Table
    indices: NDArray[np.uint16]
    previous: NDArray[np.uint16] | None = None


def example_of(image: Image.Image) -> Example:
    samples = np.atleast_3d(np.asarray(image.convert({"1": "L", "P": "RGB"}.get(image.mode, image.mode))))
    colours = find_colours(samples, MAX_ENTRIES, 1)
    assert colours is not None
    stored = storage_order(entries_of(colours, samples), SPACE)
    table = Table.of(stored, SPACE)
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


def coded(example: Example, method: int) -> Learned:
    tile = streams.fresh_tile(example.indices.shape, example.table, method, example.previous)
    write_indices(tile, example.indices, streams.plan_for(example.indices, method, EFFORT), bytearray(1))
    return {name: part.copy() for name, part in learned_by(tile).items()}


def listed(example: Example, file: bytes) -> Learned:
    return {"weights": write_list(SPACE, np.ascontiguousarray(example.stored), file, bytearray(1))[1]}


def weights_of(learned: Learned) -> Beliefs:
    words = learned["weights"].view(np.int64)
    return np.stack([(words >> 32) / 2**24, (words & 0xFFFFFFFF) / 2**29])


def forks_of(learned: Learned) -> Beliefs:
    means, variances = learned["forks"].view(np.int16).reshape(groups.TRAINED_VECTORS, 2, -1).swapaxes(0, 1)
    return np.stack([means.ravel() / MEAN_UNIT, variances.ravel() / FORK_VARIANCE_UNIT])


def improved(file: bytes, first: int, endings: Iterable[Beliefs]) -> Numbers:
    """The set of weights that starts at `first` in the file."""
    variance_unit = FORK_VARIANCE_UNIT if groups.FORK_SETS <= first < groups.GATE_SET else WEIGHT_VARIANCE_UNIT
    ended_means, ended_variances = np.stack(list(endings), axis=1)
    start = np.frombuffer(file, "<u4", ended_means.shape[1], groups.WEIGHT_BYTES * first)
    mean, variance = start.astype(np.int16) / MEAN_UNIT, (start >> 16) / variance_unit
    moves, learned = ended_means - mean, variance - ended_variances
    evidence = np.maximum(learned / variance, 0.03 * (moves != 0)).sum(axis=0) + SCEPTICISM
    new_mean = np.clip(mean + moves.sum(axis=0) / evidence, -LARGEST_MEAN, LARGEST_MEAN)
    new_variance = np.maximum(variance + (moves**2 - learned).sum(axis=0) / evidence, variance / 2)
    pairs = np.stack(
        [new_mean * MEAN_UNIT, np.clip(new_variance * variance_unit, LEAST_VARIANCE, MOST_VARIANCE)], axis=1
    )
    return np.rint(pairs).astype(np.int64).ravel()


def coarse(pairs: NDArray[np.int16]) -> Numbers:
    """Means to a quarter of a nat and variances to an octave, which halves what a browser must download."""
    means, variances = pairs.reshape(-1, 2).T
    octaves = np.rint(np.log2(variances / FIRST_VARIANCE)).clip(-3, 1)
    step = MEAN_UNIT // 4
    return np.column_stack([np.rint(means / step) * step, FIRST_VARIANCE * 2**octaves]).astype(np.int64).ravel()


def improved_gates(file: bytes, tiles: list[Learned]) -> Numbers:
    gates = np.frombuffer(file, "<u2", 1 << groups.GATE_BITS, groups.WEIGHT_BYTES * groups.GATE_SET).astype(np.int64)
    moves = np.array([tile["gates"].view(np.uint16) for tile in tiles]) - gates
    return gates + 2 * moves.sum(axis=0) // (2 * np.count_nonzero(moves, axis=0) + 1)


def improved_file(file: bytes, examples: dict[int, list[Example]], lists: list[Example]) -> bytes:
    tiles = {method: [coded(example, method) for example in examples[method]] for method in examples}
    forked = (SMOOTH, SHARP, MATCHING)
    return file_of(
        *(improved(file, method * groups.PLAIN_WEIGHTS, map(weights_of, tiles[method])) for method in forked),
        improved(file, groups.TWO_TONE_SET, map(weights_of, tiles[TWO_TONE])),
        improved(file, groups.LIST_SET, (weights_of(listed(example, file)) for example in lists)),
        *(improved(file, groups.FORK_SETS + each * groups.FORK_WEIGHTS, map(forks_of, tiles[each])) for each in forked),
        improved_gates(file, tiles[MATCHING]),
        improved(file, groups.COPYING_SET, map(weights_of, tiles[COPYING])),
    )


def file_of(*parts: Numbers) -> bytes:
    return np.concatenate(parts).astype("<u2").tobytes()


def train(graphics_folder: Path, photos_folder: Path, rounds: int = ROUNDS) -> bytes:
    before, after = (np.tile([0, FIRST_VARIANCE], count) for count in (groups.GATE_SET, groups.COPYING_WEIGHTS))
    file = file_of(before, np.full(1 << groups.GATE_BITS, 32768), after)

    def latest(_name: str) -> bytes:
        return file

    # In this process the encoder and the decoder start from the weights so far, and not from the format's.
    with patch.object(streams, "trained", latest), patch.object(binding, "trained", latest):
        for number in range(rounds):
            if number % 2 == 0:  # lossy coding depends on the weights, so the examples are made again
                rng = np.random.default_rng(number)
                graphics = list(graphic_examples(graphics_folder, rng))
                photos = list(photo_examples(photos_folder, rng))
                graphics += dithered_examples(photos_folder, "P", rng)
                two_tones = [*two_tone_examples(graphics_folder, rng), *dithered_examples(photos_folder, "1", rng)]
            examples = {
                SMOOTH: photos,
                SHARP: [example for example in graphics if example.previous is None and len(example.table) > 2],
                MATCHING: graphics + [animated(example, rng) for example in photos[1::15]],
                TWO_TONE: two_tones,
                COPYING: [example for example in graphics if example.previous is None and len(example.table) > 1],
            }
            file = improved_file(file, examples, graphics + photos[::4])
    cut = groups.WEIGHT_BYTES * groups.COPYING_SET
    return file[:cut] + file_of(coarse(np.frombuffer(file, "<i2", offset=cut)))


def main(graphics_folder: Path, photos_folder: Path, output: Path) -> None:
    output.write_bytes(train(graphics_folder, photos_folder))
    print(hashlib.sha256(output.read_bytes()).hexdigest())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
