"""Build the C library: nncodec.c, nncodec.h, a shared library and nncodec-decode."""

import argparse
import subprocess
import sys
from pathlib import Path

from tools.c import ROOT
from tools.c.building import build_library, build_loader
from tools.c.source import write_source


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run.py c", description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "c")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--source-only", action="store_true", help="compile nothing")
    choice.add_argument("--gdk-pixbuf", action="store_true", help="also the loader; needs gdk-pixbuf's headers")
    arguments = parser.parse_args()
    source = write_source(arguments.folder)
    if not arguments.source_only:
        print(f"Compiling {source}, which takes about a minute the first time.", flush=True)
        built = build_library(source, arguments.folder)
        if arguments.gdk_pixbuf:
            build_loader(built, arguments.folder)
    print(f"The C library is in {arguments.folder}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The build failed: {error}")
