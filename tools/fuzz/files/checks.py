"""What must hold for any input. A breach is an exception."""

import io
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random
from unittest.mock import patch

from PIL import Image, ImageSequence, UnidentifiedImageError

import pillow_nncodec
from conformance.reference_decoder import reference_decoder
from conformance.run import package_decoder
from pillow_nncodec import limits
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.errors import FormatError
from tools.fuzz.files.mutation import mutant, take_apart

MOST_SAMPLES = 1 << 17  # a mutant may be a valid huge picture, which would only take time
MOST_REFERENCE_SAMPLES = 3000


def fuzz(
    seeds: list[bytes], count: int, random: Random, compare_every: int, before_each: Callable[[bytes], object]
) -> Counter[str]:
    """Try `count` mutants. Returns how many were `valid`, were `compared`, and broke each rule."""
    pool = [take_apart(seed) for seed in seeds]
    tally: Counter[str] = Counter()
    with patch.object(limits, "MAX_SAMPLES", MOST_SAMPLES):
        for number in range(count):
            data = mutant(random.choice(pool), random.choice(pool), random)
            before_each(data)
            outcome = package_decoder(data)
            tally[outcome.rule or "valid"] += 1
            assert outcome.pixels or outcome.rule, "an error names no requirement"
            if (number + 1) % compare_every == 0 and _samples(data) <= MOST_REFERENCE_SAMPLES and outcome.rule != "C17":
                expected = reference_decoder(data)
                assert outcome.pixels == expected.pixels, f"the package gives {outcome}, the reference {expected}"
                tally["compared"] += 1
            if number % 16 == 0:
                _use_pillow(data, valid=bool(outcome.pixels))
            if outcome.pixels and number % 16 == 1:
                _compare_box(data, random)
            if outcome.pixels and number % 16 == 2 and _samples(data) <= MOST_REFERENCE_SAMPLES:
                # Damage builds on damage, while the first seeds stay.
                pool[len(seeds) :] = [*pool[len(seeds) :][-len(seeds) :], take_apart(data)]
    return tally


def _samples(data: bytes) -> int:
    """Of the frames before the first fault in a frame section."""
    total = 0
    with suppress(FormatError):
        for frame in Reader(io.BytesIO(data)).frames():
            height, width, bands = frame.header.shape
            total += height * width * bands
    return total


def _use_pillow(data: bytes, *, valid: bool) -> None:
    try:
        with Image.open(io.BytesIO(data), formats=["CPN", "HPCA"]) as image:
            for frame in ImageSequence.Iterator(image):
                frame.load()
        with Image.open(io.BytesIO(data)) as image:
            image.draft(None, (1, 1))
            image.load()
    except FormatError as error:
        if valid and error.rule:  # without a rule, it says only that Pillow has no mode for the frame
            raise
    except UnidentifiedImageError:
        assert not valid, "Pillow does not recognise a valid file"


def _compare_box(data: bytes, random: Random) -> None:
    number = random.randrange(pillow_nncodec.info(data).n_frames)
    whole = pillow_nncodec.decode(data, frame=number, threads=1)
    (top, bottom), (left, right) = (sorted(random.sample(range(side + 1), 2)) for side in whole.shape[:2])
    part = pillow_nncodec.decode(data, box=(left, top, right, bottom), frame=number, threads=1)
    assert part.tobytes() == whole[top:bottom, left:right].tobytes(), "a box differs from the whole frame"
