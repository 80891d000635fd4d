"""python -m tools.hpca_tables FOLDER: train the HPCA main profile's tables on the PNG photos in FOLDER.

Rounds alternate between coding fresh crops with the real encoder and refitting the tables to what it chose.
spec/hpca-tables.bin is part of the format: a file decodes only with the tables that it was written with, and the build
copies them into the package. hints.bin is the encoder's, and suits only the tables that it was trained with.
"""

import argparse
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main.efforts import PLAIN
from pillow_nncodec.hpca.main.search_tables import HINTS_FILE, Hints
from pillow_nncodec.hpca.main.table_views import SHAPES, TableViews
from pillow_nncodec.hpca.main.tile_encoder import TileEncoder

from .blank import blank_hints, blank_tables
from .classes import ClassTrainer
from .photos import Photos
from .priors import fit_priors
from .ramps import fit_ramps
from .split_predictors import fit_split_predictors
from .watching import watched

TABLES_FILE = Path(__file__).parents[2] / "spec" / "hpca-tables.bin"
PREDICTOR_ROUNDS = (5, 16)
PRUNED = dict(PLAIN, shortlist=4, finalists=1, split_margin=1.3, block_penalty=1)
EXHAUSTIVE = dict(PLAIN, shortlist=2, finalists=1, split_margin=100, halves_margin=100, split_threshold=2.5)


def survey(jobs: Iterable[TileEncoder]) -> tuple[list[np.ndarray], np.ndarray]:
    """The blocks that the encoder chooses, by shape, and a tally of the symbols it codes."""
    rows, _, tally = watched(jobs, blocks=True)
    return [rows[rows[:, 0] == shape.number] for shape in SHAPES], tally


def train(photos: Photos, rounds: int, crops: int, random: np.random.Generator) -> tuple[TableViews, Hints]:
    tables, hints = blank_tables(), blank_hints()
    trainers = [ClassTrainer(*parts) for parts in zip(SHAPES, tables.shapes, hints.variances, strict=True)]
    tally = np.zeros(k.SLOTS)

    def jobs(count: int, effort: Mapping[str, float], visual_share: float = 0.5) -> Iterator[TileEncoder]:
        return photos.jobs(count, tables, hints, effort, visual_share)

    for number in range(rounds):
        # Some crops always try every split, or a shape that the split predictors dislike would never get better.
        pruned = crops if number > PREDICTOR_ROUNDS[0] else 0
        blocks, seen = survey(chain(jobs(crops // 4, EXHAUSTIVE, 0.3), jobs(pruned, PRUNED, 0.3)))
        memory = 0.2 + 0.72 * number / rounds
        for trainer, rows in zip(trainers, blocks, strict=True):
            if number:
                trainer.learn(rows, memory)
            else:
                trainer.seed(rows)
        if not number:
            seen[k.CLASS_SLOTS : k.INDEX_SLOTS] = 0
        tally = tally * memory + seen
        fit_priors(tally, tables.priors)
        if number in PREDICTOR_ROUNDS:
            fit_split_predictors(jobs(crops // 2, EXHAUSTIVE), hints, random, 2000)
        print(f"round {number + 1}, {time.process_time():.0f} s, blocks by shape:", *map(len, blocks), flush=True)
    fit_ramps(jobs(crops // 2, PRUNED), tables)
    fit_split_predictors(jobs(4 * crops, EXHAUSTIVE), hints, random, 15000)
    return tables, hints


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, help="a folder for both files; by default they replace the project's")
    parser.add_argument("--rounds", type=int, default=48)
    parser.add_argument("--crops", type=int, default=180, help="in each round")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    tables, hints = train(Photos(arguments.folder, random), arguments.rounds, arguments.crops, random)
    for place, data in ((TABLES_FILE, tables.data), (HINTS_FILE, hints.data)):
        (arguments.output / place.name if arguments.output else place).write_bytes(data.tobytes())


main()
