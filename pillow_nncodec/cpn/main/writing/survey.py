"""What the encoder learns about a picture before it makes a table."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, entries_of, keys_of
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Picture, Samples
from pillow_nncodec.sampling import scattered

BLOCK = 16
_STRIP_PIXELS = 1 << 20


def sample_strips(samples: Samples, pixels: int) -> Samples:
    """Strips from all over the picture, stacked: about `pixels` in all."""
    height, width = samples.shape[:2]
    rows, columns = min(height, 2 * BLOCK), min(width, 512)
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


def texture(samples: Samples) -> float:
    """About what share of pixels differ from the one before by more than a smooth gradient's step."""
    rows = samples[scattered(len(samples), 32), :4096].astype(np.int32)
    steps = np.abs(np.diff(rows, axis=1, prepend=rows[:, :1])).max(axis=2)
    return float((steps > max(int(np.ptp(rows[..., :3])) >> 8, 1)).mean())


def repetition(samples: Samples) -> float:
    """Of the short stretches that change colour several times, about what share have been seen before."""
    strips = sample_strips(samples, 1 << 16)
    keys = keys_of(strips.reshape(-1, samples.shape[2]))
    parts = [keys[start : len(keys) - 3 + start] for start in range(4)]
    busy = (parts[0] != parts[1]) & (parts[1] != parts[2])
    below = np.roll(parts[1], -strips.shape[1])
    mixed = np.zeros(np.count_nonzero(busy), np.uint64)
    for part in (*parts, below):
        mixed = (mixed + part[busy]) * np.uint64(0x61C8864680B583EB)
    mixed.sort()
    return float((1 + np.count_nonzero(mixed[1:] == mixed[:-1])) / (1 + len(mixed)))


def flat_colours(picture: Picture, threads: int | None) -> tuple[Entries, NDArray[np.int64]]:
    """The colours that fill whole blocks, most first, and how many pixels those blocks have."""
    samples = picture.samples
    rows, columns = picture.height // BLOCK, picture.width // BLOCK
    step = max(1, _STRIP_PIXELS // (BLOCK * picture.width))
    blocks = samples[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK, picture.bands)

    def search(first: int) -> Entries:
        strip = blocks[first : first + step]
        corners = strip[:, 0, :, 0]
        row, column = np.nonzero(((corners == strip[:, -1, :, -1]) & (corners == strip[:, 8, :, 5])).all(axis=-1))
        likely = strip[row, :, column].reshape(len(row), BLOCK * BLOCK * picture.bands)
        flat: Entries = likely[(likely[:, picture.bands :] == likely[:, : -picture.bands]).all(axis=1), : picture.bands]
        return flat

    found = np.concatenate(map_threads(search, range(0, rows + 1, step), threads))
    keys, counts = np.unique(keys_of(found), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return entries_of(keys[order], samples), counts[order] * BLOCK * BLOCK


def alpha_examples(picture: Picture, threads: int | None) -> Entries:
    """A few clear, translucent and opaque pixels, however rare each kind is."""
    limits = np.iinfo(picture.samples.dtype)
    rows = max(1, _STRIP_PIXELS // picture.width)

    def search(top: int) -> Entries:
        strip = picture.samples[top : top + rows]
        alpha = np.ascontiguousarray(strip[..., -1]).ravel()
        clear, opaque = alpha == limits.min, alpha == limits.max
        found = [strip[:0, 0]]
        if not opaque.all():
            for kind in (clear, opaque, clear == opaque):
                places = np.flatnonzero(kind)
                found.append(strip[np.divmod(places[:: len(places) // 16 + 1], picture.width)])
        return np.concatenate(found)

    return np.concatenate(map_threads(search, range(0, picture.height, rows), threads))
