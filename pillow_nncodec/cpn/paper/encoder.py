"""Cluster the pixels with the Kohonen layer; store the Grossberg layer, the octants and the winners."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.cpn.network import grossberg_means
from pillow_nncodec.cpn.paper.encode_kernels import build_streams
from pillow_nncodec.cpn.paper.kohonen import KohonenLayer
from pillow_nncodec.cpn.paper.layout import build_table
from pillow_nncodec.options import Options
from pillow_nncodec.paper.pictures import check_picture, strips
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Picture, Samples
from pillow_nncodec.profile import Coded

_FEWEST_BITS, _DEFAULT_BITS, _MOST_BITS = 3, 8, 12  # of an entry's number: its octant and its index
_STRIP_PIXELS = 1 << 19  # bounds working memory, and gives threads their shares


class Encoder:
    def __init__(self, picture: Picture, options: Options) -> None:
        check_picture(picture)
        self._samples, self._threads = picture.samples, options.threads
        self._grid = strips(picture, _STRIP_PIXELS)
        bits = min(_colour_bits(options), 8 * picture.bands) - picture.bands
        self._index_bits = min(bits, (picture.width * picture.height - 1).bit_length())  # a neuron for each pixel
        # All greys lie at one angle, so that rule would leave a grey picture with two shades.
        self._by_angle = options.winner == "angle" and _has_colour(picture.samples)

    def encode(self) -> Coded:
        layer = KohonenLayer.train(self._samples, 1 << self._index_bits, self._by_angle)
        coded = map_threads(lambda box: self._encode_tile(layer, box), self._grid.boxes(), self._threads)
        tiles, sums, wins = zip(*coded, strict=True)
        colours = np.rint(sum(sums) / np.maximum(sum(wins), 1)[:, None]).astype(np.uint8)
        return Coded(self._grid, [build_table(self._index_bits, colours)], tiles)

    def _encode_tile(
        self, layer: KohonenLayer, box: Box
    ) -> tuple[list[Section], NDArray[np.float64], NDArray[np.float64]]:
        """The tile's sections, and for each neuron the sum and the number of the pixels it won."""
        bands, bits = self._samples.shape[2], self._index_bits
        pixels = self._samples[box.slices].reshape(-1, bands)
        octants, winners = layer.compete(pixels)
        runs, indices = build_streams(octants, winners, len(pixels), bands, bits)
        means, wins = grossberg_means(octants * np.uint16(1 << bits) + winners, pixels, 1 << bands + bits)
        return [Section(Kind.OCTANTS, runs), Section(Kind.INDICES, indices)], means * wins[:, None], wins


def _colour_bits(options: Options) -> int:
    """The table has two to this power of entries. `colors` is an upper limit."""
    bits = _MOST_BITS if options.colors else _DEFAULT_BITS
    if options.quality is not None:
        bits = round(_FEWEST_BITS + (_MOST_BITS - _FEWEST_BITS) * options.quality / 100)
    if options.colors is None:
        return bits
    if not 1 << _FEWEST_BITS <= options.colors <= 1 << _MOST_BITS:
        raise ValueError(f"colors must be from 8 to 4096 with profile='paper', not {options.colors}")
    return min(bits, options.colors.bit_length() - 1)


def _has_colour(samples: Samples) -> bool:
    glance = samples[::16, ::16]
    return any(
        (part[:, :, band] != part[:, :, 0]).any() for part in (glance, samples) for band in range(1, samples.shape[2])
    )
