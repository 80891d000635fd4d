"""A split as a whole file, with its stored frame in the error-bound layer."""

import io

import numpy as np

from conformance.generator.files import Frame, build
from pillow_nncodec.bound.encoder import choose_grid, encode_bands
from pillow_nncodec.bound.layout import BOUND, Group, Role
from pillow_nncodec.codec.cursor import Cursor
from pillow_nncodec.picture import TYPE_NUMBERS, Colour
from pillow_nncodec.values.exact import exact_splits
from pillow_nncodec.values.missing import missing_of


def file_of(split, dtype, grid=None, decoded=None, effort=5):
    height, width, bands = split.stored.shape
    grid, group = grid or choose_grid(height, width, bands), Group(Role.ALONE, bands)
    sections, tiles = split.sections(grid, decoded), []
    for tile, box in enumerate(grid.boxes()):
        mask = split.missing.mask[box.slices] if split.missing else None
        stored = encode_bands((split.stored if decoded is None else decoded)[box.slices], effort, missing=mask)
        tiles.append([(chr(kind), payload) for kind, payload, _ in sections.around(tile, [stored])])
    head = [("B", BOUND.build({"count": 1, "groups": [group._asdict()]})), ("U", sections.model.payload)]
    tile_size = grid[2:] if grid.tiles > 1 else None
    return build(
        "hpca", Frame(width, height, Colour.BANDS, head, tiles, TYPE_NUMBERS[np.dtype(dtype)], bands, tile_size)
    )


def exact_files(samples, marks=(), effort=5, grid=None):
    splits = exact_splits(samples, missing_of(samples, marks), effort)
    return [file_of(split, samples.dtype, grid, effort=effort) for split in splits]


def samples_of(data):
    return Cursor(io.BytesIO(data)).decode(0)
