"""python -m tools.hpca_tables FOLDER: train tables.bin on the PNG photos in FOLDER.

Rounds alternate between coding fresh crops with the real encoder and refitting the tables to what it chose.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from pillow_nncodec.hpca.blas import single_threaded_blas
from pillow_nncodec.hpca.main import constants as k
from pillow_nncodec.hpca.main import tables as table_module
from pillow_nncodec.hpca.main.efforts import Effort
from pillow_nncodec.hpca.main.shapes import SHAPES
from pillow_nncodec.hpca.main.tables import Tables

from .blank import blank_tables
from .classes import ClassTrainer
from .filters import fit_ramps, fit_taps
from .photos import SIDE, Photos
from .priors import fit_priors


def survey(photos: Photos, crops: int, tables: Tables, effort: Effort) -> tuple[list[np.ndarray], np.ndarray]:
    """The blocks that the encoder chooses, by shape, and a tally of the symbols it codes."""
    tally = np.zeros(k.SLOTS, np.uint32)
    room = np.zeros((3 * SIDE * SIDE // 16, k.EXAMPLE_WORDS), np.float32)
    found = []
    for job in photos.jobs(crops, tables, effort):
        job.tally = tally
        found.append(room[: job.encode(room)[1]].copy())
    rows = np.concatenate(found)
    return [rows[rows[:, 0] == index] for index in range(len(SHAPES))], tally


def train(photos: Photos, rounds: int, crops: int) -> Tables:
    tables = blank_tables()
    trainers = [ClassTrainer(shape, own) for shape, own in zip(SHAPES, tables.shapes, strict=True)]
    tally = np.zeros(k.SLOTS)
    for number in range(rounds):
        effort = Effort(shortlist=3 if number else 1, finalists=1)
        examples, seen = survey(photos, crops, tables, effort)
        memory = 0.3 + 0.6 * number / rounds
        for trainer, rows in zip(trainers, examples, strict=True):
            if number:
                trainer.learn(rows, memory)
            else:
                trainer.seed(rows)
        if not number:
            seen[k.CLASS_SLOTS : k.LEVEL_SLOTS] = 0
        tally = tally * memory + seen
        fit_priors(tally, tables.priors)
        print(f"round {number + 1}, {time.process_time():.0f} s, blocks by shape:", *map(len, examples), flush=True)
    fit_ramps(photos.jobs(crops // 2, tables, effort), tables)
    fit_taps(photos.jobs(2 * crops, tables, effort), tables)
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=Path(table_module.__file__).with_name("tables.bin"))
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--crops", type=int, default=150, help="in each round")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with single_threaded_blas():
        photos = Photos(arguments.folder, np.random.default_rng(arguments.seed))
        arguments.output.write_bytes(train(photos, arguments.rounds, arguments.crops).data.tobytes())


main()
