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

from .advisers import fit_advisers
from .blank import blank_tables
from .classes import ClassTrainer
from .filters import fit_ramps, fit_taps
from .photos import SIDE, Photos
from .priors import fit_priors

EARLY_ROUNDS = 4
SURVEY = Effort(shortlist=4, finalists=1, doubt=1.2, block_price=0.3)
FULL_SEARCH = Effort(shortlist=2, finalists=1, doubt=100, halves_margin=100, split_worth=2.5)


def survey(photos: Photos, crops: int, tables: Tables, effort: Effort) -> tuple[list[np.ndarray], np.ndarray]:
    """The blocks that the encoder chooses, by shape, and a tally of the symbols it codes."""
    tally = np.zeros(k.SLOTS, np.uint32)
    room = np.zeros((3 * SIDE * SIDE // 16, k.EXAMPLE_WORDS), np.float32)
    found = []
    for job in photos.jobs(crops, tables, effort, visual_share=0.3):
        job.tally = tally
        found.append(room[: job.encode(room)[1]].copy())
    rows = np.concatenate(found)
    return [rows[rows[:, 0] == index] for index in range(len(SHAPES))], tally


def train(photos: Photos, rounds: int, crops: int, random: np.random.Generator) -> Tables:
    tables = blank_tables()
    trainers = [ClassTrainer(shape, own) for shape, own in zip(SHAPES, tables.shapes, strict=True)]
    tally = np.zeros(k.SLOTS)
    for number in range(rounds):
        # Until there are advisers every split is tried, so the first rounds are smaller.
        examples, seen = survey(photos, crops if number >= EARLY_ROUNDS else crops // 4, tables, SURVEY)
        memory = 0.2 + 0.72 * number / rounds
        for trainer, rows in zip(trainers, examples, strict=True):
            if number:
                trainer.learn(rows, memory)
            else:
                trainer.seed(rows)
        if not number:
            seen[k.CLASS_SLOTS : k.LEVEL_SLOTS] = 0
        tally = tally * memory + seen
        fit_priors(tally, tables.priors)
        if number + 1 == EARLY_ROUNDS:
            fit_advisers(photos.jobs(crops // 3, tables, FULL_SEARCH, visual_share=0.5), tables, random, 1500)
        print(f"round {number + 1}, {time.process_time():.0f} s, blocks by shape:", *map(len, examples), flush=True)
    fit_ramps(photos.jobs(crops // 2, tables, SURVEY, visual_share=0.5), tables)
    fit_taps(photos.jobs(2 * crops, tables, SURVEY, visual_share=0.5), tables)
    fit_advisers(photos.jobs(3 * crops, tables, FULL_SEARCH, visual_share=0.5), tables, random, 15000)
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=Path(table_module.__file__).with_name("tables.bin"))
    parser.add_argument("--rounds", type=int, default=44)
    parser.add_argument("--crops", type=int, default=150, help="in each round")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with single_threaded_blas():
        random = np.random.default_rng(arguments.seed)
        tables = train(Photos(arguments.folder, random), arguments.rounds, arguments.crops, random)
    arguments.output.write_bytes(tables.data.tobytes())


main()
