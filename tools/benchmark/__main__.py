"""Measure size and speed beside the peers, and print each figure beside its target."""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tools.benchmark import (
    arrays,
    awkward,
    c_library,
    cpn,
    hpca,
    hpca_jpegs,
    hpca_visual,
    paper,
    report,
    scale,
    screens,
    small_files,
    thumbnails,
    vvc,
    web,
)
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import find_inputs
from tools.benchmark.running import run_all, start_workers

SUITES = (
    hpca.SUITES
    | hpca_visual.SUITES
    | hpca_jpegs.SUITES
    | vvc.SUITES
    | cpn.SUITES
    | arrays.SUITES
    | paper.SUITES
    | scale.SUITES
    | thumbnails.SUITES
    | small_files.SUITES
    | awkward.SUITES
    | c_library.SUITES
    | screens.SUITES
    | web.SUITES
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.benchmark", description=__doc__)
    parser.add_argument(
        "places",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="images, or folders of them. If a folder has the parts kodak, clic, graphics-test, bands, arrays, "
        "everyday or large, each suite reads its own",
    )
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES, metavar="NAME", help=", ".join(SUITES))
    parser.add_argument("--limit", type=int, metavar="N", help="take N evenly spaced images from each folder")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="measure N images at once (default 1)")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep slow peers' files and slow scores here")
    parser.add_argument("--prepare", action="store_true", help="only fill the cache")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every figure and curve")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the mean rate-distortion curves")
    arguments = parser.parse_args()
    if missing := [place for place in arguments.places if not place.exists()]:
        parser.error(f"{missing[0]} does not exist")
    if arguments.prepare and not arguments.cache:
        parser.error("--prepare needs --cache")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    cache = Cache(arguments.cache)
    measured: dict[str, report.Measured] = {}
    failures = 0
    if not arguments.prepare:
        print(report.HEADING, flush=True)
    with start_workers(arguments.jobs) as workers, ProcessPoolExecutor(1, get_context("spawn")) as unconfined:
        for name in (name for name in SUITES if name in arguments.suites):
            suite, start = SUITES[name], time.monotonic()
            paths = find_inputs(arguments.places, suite, arguments.limit)
            if not arguments.prepare:
                measured[name] = run_all(unconfined if suite.alone else workers, suite.measure, paths, cache)
                failures += len(paths) - len(measured[name])
                if suite.pool and paths:
                    measured[name] = {**measured[name], paths[0].parent: suite.pool(list(measured[name].values()))}
                print(*(f"{row}\n" for row in report.table_rows(measured[name])), sep="", end="", flush=True)
            elif suite.prepare:
                failures += len(paths) - len(run_all(workers, suite.prepare, paths, cache))
            print(f"{name}: {len(paths)} inputs in {time.monotonic() - start:.0f} s", file=sys.stderr)
            if arguments.json:
                report.write_json(arguments.json, measured)
    if arguments.plot:
        report.write_plot(arguments.plot, measured)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
