"""Feed the decoders damaged files whose checksums are right.

Stops at the first crash, hang, foreign exception or disagreement with the reference decoder. The input that caused it
is left in build/fuzz/; add it to tools/fuzz/findings/ with the fix.
"""

import argparse
import signal
import sys
import time
from random import Random

from conformance.run import package_decoder
from tools.fuzz.files.checks import fuzz
from tools.fuzz.files.sanitized import run_sanitized
from tools.fuzz.seeds import GROUPS, encoder_seeds, unchanged_inputs, vector_seeds

HANG_SECONDS = 120


def fuzz_group(group: str, arguments: argparse.Namespace) -> None:
    seeds = [*vector_seeds(group), *encoder_seeds(group, 100, arguments.seed)]
    latest = arguments.folder / f"{group}-{arguments.seed}.bin"
    started = time.process_time()
    with latest.open("wb", buffering=0) as file:

        def keep(data: bytes) -> None:
            """On disk first, as a sanitizer ends the process without warning."""
            file.seek(0)
            file.truncate(file.write(data))
            signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)

        for data in unchanged_inputs(group):
            keep(data)
            package_decoder(data)
        tally = fuzz(seeds, arguments.inputs, Random(f"{group} {arguments.seed}"), arguments.compare_every, keep)
    latest.unlink()
    valid, compared = tally.pop("valid", 0), tally.pop("compared", 0)
    print(f"{group}: {arguments.inputs:,} inputs from {len(seeds)} seeds in {time.process_time() - started:.0f} s")
    print(f"  {valid:,} valid, {compared:,} compared with the reference decoder")
    print("  refused:", ", ".join(f"{rule} {count:,}" for rule, count in tally.most_common()), flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--inputs", type=int, default=10_000, help="for each group, and each instruction set")
    parser.add_argument("--compare-every", type=int, default=50, metavar="N", help="with the reference decoder")
    parser.add_argument("--sanitize", action="store_true", help="with ASan and UBSan, on every instruction set")


def run(arguments: argparse.Namespace) -> int:
    if arguments.sanitize:
        passed_on = [word for word in sys.argv[1:] if word != "--sanitize"]
        return run_sanitized(["-m", "tools.fuzz", *passed_on, "--folder", str(arguments.folder.resolve())])
    for group in arguments.groups:
        fuzz_group(group, arguments)
    return 0
