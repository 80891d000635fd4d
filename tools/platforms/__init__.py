"""Build and test for other platforms on an x86-64 Linux machine. docs/platforms.md says what that shows."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "platforms"
