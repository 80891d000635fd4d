"""The C library: its source, made from the kernels and adapters/c, and its programs."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ADAPTERS = ROOT / "adapters" / "c"

sys.path.append(str(ROOT / "tools" / "kernels"))  # the build runs these as scripts, so they have no package
