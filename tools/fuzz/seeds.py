"""Valid files to start from: a group's conformance vectors, and small pictures as the encoder writes them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from conformance.run import load_entries, read_vector
from pillow_nncodec.codec.encoding import Page, encode_pages
from pillow_nncodec.options import parse_options
from pillow_nncodec.picture import SAMPLE_TYPES, Colour, Picture

FINDINGS = Path(__file__).parent / "findings"
LONGEST_SEED = 20_000
CHOICES: dict[str, dict[str, list[Any]]] = {
    "cpn-paper": {"format": ["CPN"], "profile": ["paper"], "colors": [8, 16, 64, 512, 4096]},
    "hpca-paper": {
        "format": ["HPCA"],
        "profile": ["paper"],
        "block_size": [1, 2, 3, 8, 16, 64],
        "color_block_size": [None, 1, 5, 32],
        "components": [1, 2, 3],
        "eigenvectors": [0, 1, 3, 17],
    },
    "cpn": {"format": ["CPN"], "quality": [None, None, 10, 70], "effort": [1, 5, 9]},
    "hpca": {"format": ["HPCA"], "quality": [0, 50, 80, 100], "effort": [1, 5, 9], "tune": ["visual", "psnr"]},
    "bound": {"format": ["CPN", "HPCA", "HPCA"], "max_error": [0, 0, 1, 5, 300]},
}
GROUPS = ("container", "metadata", "regions", "cpn-copying", "cpn-labels", "values", *CHOICES)


def unchanged_inputs(group: str) -> list[bytes]:
    """Files that are run as they are, for the sanitizers to watch: every vector, and what fuzzing has found."""
    findings = [path.read_bytes() for path in FINDINGS.glob("*.bin")]
    return findings + [read_vector(entry) for entry in load_entries([group], ["container/*.gz"])]


def vector_seeds(group: str) -> list[bytes]:
    seeds = (read_vector(entry) for entry in load_entries([f"{group}/valid-*"], ["*.gz"]))
    return [seed for seed in seeds if len(seed) <= LONGEST_SEED]


def encoder_seeds(group: str, attempts: int, seed: int) -> Iterator[bytes]:
    random = np.random.default_rng(seed)
    for _ in range(attempts if group in CHOICES else 0):
        keywords = {name: values[random.integers(len(values))] for name, values in CHOICES[group].items()}
        plain = "paper" in group or random.random() < 0.3
        picture = _picture(random, Colour(random.choice([Colour.GREY, Colour.RGB] if plain else list(Colour))), plain)
        pages = [Page(picture)]
        if random.random() < 0.2:
            pages.append(Page(Picture(np.roll(picture.samples, 1, axis=1), picture.colour, picture.palette)))
        elif random.random() < 0.2:  # a change in one corner makes a patch
            changed = picture.samples.copy()
            changed[-9:, -9:] = picture.samples[:9, :9]
            pages.append(Page(Picture(changed, picture.colour, picture.palette)))
        options = parse_options(keywords["format"], keywords)
        with suppress(ValueError):  # a picture that this profile does not hold
            yield encode_pages(pages, keywords["format"], options)


def _picture(random: np.random.Generator, colour: Colour, plain: bool) -> Picture:
    """Slopes, noise and a flat patch, in few or many levels."""
    height, width = (int(2 ** random.uniform(0, 6.2)) for _ in range(2))
    bands = colour.bands or int(random.integers(1, 12))
    dtype = SAMPLE_TYPES[0 if plain or colour.has_palette or colour == Colour.BILEVEL else random.integers(3)]
    rows, columns = np.mgrid[:height, :width][..., None]
    field = np.sin(rows * random.normal(0, 0.2, bands) + columns * random.normal(0, 0.2, bands)) / 2 + 0.5
    field += random.normal(0, random.choice([0, 0.01, 0.3]), field.shape)
    field[: height // 2, : width // 2] = field[0, 0]
    levels = random.choice([1, 4, 60_000])
    low, high = (0, 1) if colour == Colour.BILEVEL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    samples = (np.round(field.clip(0, 1) * levels) / levels * (high - low) + low).round().astype(dtype)
    return Picture(samples, colour, random.integers(256, size=(256, 4), dtype=np.uint8) if colour.has_palette else None)
