"""Fuzz the decoders: python -m tools.fuzz core, files --sanitize, or library"""

import argparse
import sys
from pathlib import Path

from tools.fuzz.core import command as core
from tools.fuzz.files import command as files
from tools.fuzz.library import command as library
from tools.fuzz.sanitizers import ROOT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    fuzzers = parser.add_subparsers(required=True)
    for name, fuzzer in {"core": core, "files": files, "library": library}.items():
        own = fuzzers.add_parser(
            name, description=fuzzer.__doc__, help=fuzzer.__doc__.split(".")[0], allow_abbrev=False
        )
        fuzzer.add_arguments(own)
        own.add_argument("--seed", type=int, default=0)
        own.add_argument("--folder", type=Path, default=ROOT / "build" / "fuzz", help="for what it builds and finds")
        own.set_defaults(run=fuzzer.run)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    return arguments.run(arguments)


if __name__ == "__main__":
    sys.exit(main())
