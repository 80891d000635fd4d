"""Pinned colours: those that a lossy table must not lose, however small their share of a sample."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.tables.pixel_keys import Entries, entries_of, keys_of
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Picture

BLOCK = 16  # a flat square of this side seldom occurs by chance in a photograph
_STRIP_PIXELS = 1 << 20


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
