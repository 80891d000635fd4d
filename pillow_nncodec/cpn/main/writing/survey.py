"""Quick measures of what kind of picture this is."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.pixel_keys import keys_of
from pillow_nncodec.picture import Samples
from pillow_nncodec.sampling import scattered

_MIXER = np.uint64(0x61C8864680B583EB)  # any large odd number


def sample_strips(samples: Samples, pixels: int) -> Samples:
    """Strips from all over the picture, stacked: about `pixels` in all."""
    height, width = samples.shape[:2]
    rows, columns = min(height, 32), min(width, 512)
    count = max(min(pixels, height * width) // (rows * columns), 1)
    tops = scattered(height - rows + 1, count)
    lefts = np.arange(len(tops)) * 317 % (width - columns + 1)
    return np.concatenate([samples[y : y + rows, x : x + columns] for y, x in zip(tops, lefts, strict=True)])


def busiest_band(indices: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """A few percent of the picture, from where it changes most."""
    height, width = indices.shape
    rows, columns = min(max(height // 24, 32), height, 64), min(width, 2048)
    middle = indices[:, (width - columns) // 2 :][:, :columns]
    tops = np.arange(16) * (height - rows) // 15
    probes = middle[tops[:, None] + np.arange(1, 6, 2) * rows // 6].reshape(len(tops), -1)
    top = tops[np.count_nonzero(probes[:, 1:] != probes[:, :-1], axis=1).argmax()]
    return np.ascontiguousarray(middle[top : top + rows])


def sameness(samples: Samples) -> float:
    """About what share of pixels equal the one before: high in graphics, low in photographs."""
    rows = samples[scattered(len(samples), 16), :2048]
    keys = keys_of(rows.reshape(-1, samples.shape[2]))
    return float((1 + np.count_nonzero(keys[1:] == keys[:-1])) / len(keys))


def repetition(samples: Samples) -> float:
    """Of the short stretches that change colour several times, about what share have been seen before."""
    strips = sample_strips(samples, 1 << 16)
    keys = keys_of(strips.reshape(-1, samples.shape[2]))
    parts = [keys[start : len(keys) - 3 + start] for start in range(4)]
    busy = (parts[0] != parts[1]) & (parts[1] != parts[2])
    below = np.roll(parts[1], -strips.shape[1])
    mixed = np.zeros(np.count_nonzero(busy), np.uint64)
    for part in (*parts, below):
        mixed = (mixed + part[busy]) * _MIXER
    mixed.sort()
    return float((1 + np.count_nonzero(mixed[1:] == mixed[:-1])) / (1 + len(mixed)))
