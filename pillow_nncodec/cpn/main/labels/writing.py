"""Coding a picture as a volume of labels."""

import numpy as np
from construct import GreedyBytes, Int8ub, Struct

from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.main.labels.encode_kernels import write_labels
from pillow_nncodec.cpn.main.labels.limits import LABELS_METHOD, LONGEST_TILE_SIDE
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Grid, Samples
from pillow_nncodec.profile import Coded

LABELS = Struct("method" / Int8ub)
LABEL_INDICES = Struct("count" / Uvar, "stream" / GreedyBytes)

# Each tile learns afresh, stores its own labels and has four sides with no neighbours.
_TILE_VOXELS = 1 << 23
_LEAST_AREA, _MOST_AREA = 128 * 128, 1024 * 1024  # with 4,096 slices the first is the most that a tile may hold
_LIKELY_LABELS = 1 << 14


def code_labels(samples: Samples, threads: int | None) -> Coded:
    """For integers of any type, however many distinct ones."""
    height, width, depth = samples.shape
    area = min(max(_TILE_VOXELS // depth, _LEAST_AREA), _MOST_AREA)
    grid = Grid.even(width, height, area, LONGEST_TILE_SIDE)
    tiles = map_threads(lambda box: [_indices_section(samples[box.slices])], grid.boxes(), threads)
    return Coded(grid, [Section(Kind.LABELS, LABELS.build({"method": LABELS_METHOD}))], tiles, exact=True)


def _indices_section(samples: Samples) -> Section:
    """An attempt stops as soon as it runs out of room, and the next has eight times as much of what was lacking."""
    most_labels, most_bytes = min(_LIKELY_LABELS, samples.size), samples.size // 4 + 64
    while True:
        room = np.empty(most_bytes, np.uint8)
        length, count = write_labels(samples, most_labels, room)
        if length >= 0:
            return Section(Kind.INDICES, LABEL_INDICES.build({"count": count, "stream": room[:length].tobytes()}))
        if count == most_labels < samples.size:
            most_labels = min(8 * most_labels, samples.size)
        else:
            most_bytes *= 8
