"""The reference decoder behind the runner's protocol: python -m conformance.reference_decoder INPUT OUTPUT"""

import sys
from pathlib import Path
from typing import Any

from conformance.reference import container
from conformance.run import Outcome, sha256


def output_bytes(frames: list[Any]) -> bytes:
    output = bytearray()
    for frame in frames:
        size, signed = container.SAMPLE_BYTES[frame.sample_type], frame.lowest < 0
        for row in frame.samples:
            output += b"".join(sample.to_bytes(size, "big", signed=signed) for pixel in row for sample in pixel)
        for entry in frame.palette or []:
            output += bytes(entry)
    return bytes(output)


def reference_decoder(data: bytes, first_page: Any = container) -> Outcome:
    try:
        return Outcome(sha256(output_bytes(first_page.decode(data))))
    except first_page.Invalid as error:
        return Outcome(error=error.name, rule=error.rule, offset=error.offset)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    try:
        target.write_bytes(output_bytes(container.decode(source.read_bytes())))
    except container.Invalid as error:
        print(error.name)
        sys.exit(1)
