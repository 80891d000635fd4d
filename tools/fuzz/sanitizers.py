"""What both fuzzers ask of the compiler."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Without -fwrapv, a signed overflow is reported too. The formats are designed to have none. They do shift negative
# numbers to the left, which every compiler defines.
SANITIZER_FLAGS = [
    "-fno-wrapv",
    "-fsanitize=address,undefined",
    "-fno-sanitize=shift-base",
    "-fno-sanitize-recover=all",
]
