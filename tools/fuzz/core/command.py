"""Fuzz the entry points with libFuzzer, under AddressSanitizer and UBSan. Needs Clang and its sanitizer runtime.

Stops at the first finding, and names its input. Add that to tools/fuzz/findings/LAYER/ with the fix.
"""

import argparse
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from conformance.run import load_entries, read_vector, sha256
from pillow_nncodec.native.cpu_kernels import instruction_sets
from tools.fuzz.core.building import LAYERS, NEEDS, build_target, can_build, freestanding_c
from tools.fuzz.core.inputs import LONGEST_INPUT, inputs_from, layer_class
from tools.fuzz.seeds import FINDINGS, encoder_seeds

HANG_SECONDS = 60
ENCODER_SEEDS = 300  # a paper profile's lengths must fit its geometry, so a mutation seldom finds another
OPTIONS = [
    f"-max_len={LONGEST_INPUT}",
    f"-timeout={HANG_SECONDS}",
    "-entropic_scale_per_exec_time=1",  # mutate quick inputs more often
    "-reload=0",
    "-print_final_stats=1",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--layers", nargs="+", choices=LAYERS, default=list(LAYERS))
    parser.add_argument("--instruction-sets", nargs="+", choices=instruction_sets(), default=instruction_sets())
    parser.add_argument("--inputs", type=int, default=30_000, help="for each layer, shared among its builds")
    parser.add_argument("--jobs", type=int, default=1, help="compilers to run at once")


def run(arguments: argparse.Namespace) -> int:
    if not can_build():
        sys.exit(NEEDS)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        builds = {}
        for layer in arguments.layers:
            c, table = freestanding_c([layer]), layer_class(layer).trained_table
            for chosen in arguments.instruction_sets:
                builds[layer, chosen] = pool.submit(build_target, c, layer, chosen, table, arguments.folder)
        seeds = write_seeds(arguments.layers, arguments.seed, arguments.folder)
    inputs = -(-arguments.inputs // len(arguments.instruction_sets))
    for (layer, _), build in builds.items():
        # Kept, so that each build, and each later run, goes on from where the last one got.
        corpus = arguments.folder / f"{layer}-corpus"
        if not fuzz(build.result(), corpus, [seeds[layer], *FINDINGS.glob(layer)], inputs, arguments.seed):
            return 1
    return 0


def write_seeds(layers: list[str], seed: int, folder: Path) -> dict[str, Path]:
    """From the vectors of every group, as one layer's often hold another. Returns each layer's folder."""
    files = [read_vector(entry) for entry in load_entries(skip=["*.gz"])]
    files += [file for layer in layers for file in encoder_seeds(layer.replace("_", "-"), ENCODER_SEEDS, seed)]
    folders = {layer: folder / f"{layer}-seeds-{seed}" for layer in layers}
    for layer, inputs in inputs_from(files, layers).items():
        folders[layer].mkdir(exist_ok=True)
        for data in inputs:
            (folders[layer] / sha256(data)[:16]).write_bytes(data)
    return folders


def fuzz(program: Path, corpus: Path, seeds: list[Path], inputs: int, seed: int, *options: str) -> bool:
    """Whether nothing was found. `options` for libFuzzer override ours."""
    corpus.mkdir(exist_ok=True)
    chosen = [f"-runs={inputs}", f"-seed={seed + 1}", f"-artifact_prefix={program}-"]  # a seed of 0 is the clock
    log, started = program.with_suffix(".log"), getrusage(RUSAGE_CHILDREN)
    with log.open("wb") as file:
        status = subprocess.run([program, *OPTIONS, *options, *chosen, corpus, *seeds], stderr=file).returncode
    said, seconds = log.read_text(errors="replace"), sum(getrusage(RUSAGE_CHILDREN)[:2]) - sum(started[:2])
    if status:
        print(*(line for line in said.splitlines() if not line.startswith(("#", "stat::"))), sep="\n", file=sys.stderr)
        return False
    counts = {name: int(count) for name, count in re.findall(r"stat::(\w+): *(\d+)", said)}
    tried, edges = counts["number_of_executed_units"], re.findall(r"cov: (\d+)", said)[-1]
    result = "tile" if "tiles_decoded" in counts else "picture"
    print(
        f"{program.name}: {tried:,} inputs in {seconds:.0f} s, {tried / seconds:,.0f} a second; "
        f"{counts[f'{result}s_decoded']:,} gave a {result}; {edges} edges reached",
        flush=True,
    )
    return True
