"""python -m tools.hpca_tables FOLDER: train tables.bin and hints.bin on the PNG photos in FOLDER.

Rounds alternate between coding fresh crops with the real encoder and refitting the tables to what it chose.
tables.bin is part of the format: a file decodes only with the tables that it was written with.
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from pillow_nncodec.blas import single_threaded_blas
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.efforts import Effort
from pillow_nncodec.hpca.main.search_tables import Hints
from pillow_nncodec.hpca.main.shapes import SHAPES
from pillow_nncodec.hpca.main.tables import Tables
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

from .advisers import fit_advisers
from .blank import blank_hints, blank_tables
from .classes import ClassTrainer
from .photos import SIDE, Photos
from .priors import fit_priors
from .ramps import fit_ramps

ADVISER_ROUNDS = (5, 16)
ADVISED = Effort(shortlist=4, doubt=1.3, block_price=1)
EXHAUSTIVE = Effort(shortlist=2, doubt=100, halves_margin=100, split_worth=2.5)


def survey(jobs: Iterable[TileEncoder]) -> tuple[list[np.ndarray], np.ndarray]:
    """The blocks that the encoder chooses, by shape, and a tally of the symbols it codes."""
    tally = np.zeros(k.SLOTS, np.uint32)
    room = np.zeros((3 * SIDE * SIDE // 16, k.EXAMPLE_WORDS), np.float32)
    found = []
    for job in jobs:
        job.tally = tally
        found.append(room[: job.encode(examples=room)[1]].copy())
    rows = np.concatenate(found)
    return [rows[rows[:, 0] == index] for index in range(len(SHAPES))], tally


def train(photos: Photos, rounds: int, crops: int, random: np.random.Generator) -> tuple[Tables, Hints]:
    tables, hints = blank_tables(), blank_hints()
    trainers = [ClassTrainer(*parts) for parts in zip(SHAPES, tables.shapes, hints.variances, strict=True)]
    tally = np.zeros(k.SLOTS)

    def jobs(count: int, effort: Effort, visual_share: float = 0.5) -> Iterator[TileEncoder]:
        return photos.jobs(count, tables, hints, effort, visual_share)

    for number in range(rounds):
        # Some crops always try every split, or a shape that the advisers dislike would never get better.
        advised = crops if number > ADVISER_ROUNDS[0] else 0
        examples, seen = survey(chain(jobs(crops // 4, EXHAUSTIVE, 0.3), jobs(advised, ADVISED, 0.3)))
        memory = 0.2 + 0.72 * number / rounds
        for trainer, rows in zip(trainers, examples, strict=True):
            if number:
                trainer.learn(rows, memory)
            else:
                trainer.seed(rows)
        if not number:
            seen[k.CLASS_SLOTS : k.RANK_SLOTS] = 0
        tally = tally * memory + seen
        fit_priors(tally, tables.priors)
        if number in ADVISER_ROUNDS:
            fit_advisers(jobs(crops // 2, EXHAUSTIVE), hints, random, 2000)
        print(f"round {number + 1}, {time.process_time():.0f} s, blocks by shape:", *map(len, examples), flush=True)
    fit_ramps(jobs(crops // 2, ADVISED), tables)
    fit_advisers(jobs(4 * crops, EXHAUSTIVE), hints, random, 15000)
    return tables, hints


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=Path(k.__file__).parent, help="a folder")
    parser.add_argument("--rounds", type=int, default=48)
    parser.add_argument("--crops", type=int, default=180, help="in each round")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with single_threaded_blas():
        random = np.random.default_rng(arguments.seed)
        tables, hints = train(Photos(arguments.folder, random), arguments.rounds, arguments.crops, random)
    (arguments.output / "tables.bin").write_bytes(tables.data.tobytes())
    (arguments.output / "hints.bin").write_bytes(hints.data.tobytes())


main()
