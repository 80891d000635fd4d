"""Rahman and Rahman's tables."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pillow_nncodec.container.reader import Reader
from pillow_nncodec.cpn.network import grossberg_means
from pillow_nncodec.cpn.paper.kohonen import KohonenLayer
from pillow_nncodec.measure.fidelity import psnr
from pillow_nncodec.picture import Samples
from tools.papers.tables import markdown, resized, round_trip

# The paper gives no sizes. These follow from its 70 KB and 44.1 KB bitmaps.
_SIDES = {"Lena": 154, "Mandrill": 122}
_OCTANTS = 8
_BETAS = (0.10, 0.15, 0.20, 0.25)  # one pass over the pixels at each

# Tables 1 and 2: colours, KB of octants, KB of indices, ratio, dB.
_COMPRESSION: dict[str, list[tuple[int, float, float, float, float | None]]] = {
    "Lena": [
        (256, 6.29, 14.44, 3.37, None),
        (128, 6.29, 11.56, 3.92, None),
        (64, 6.29, 8.67, 4.68, 22.66),
        (32, 6.29, 5.77, 5.80, 21.99),
        (16, 6.29, 2.89, 7.62, None),
    ],
    "Mandrill": [
        (256, 7.88, 9.4, 2.55, 21.34),
        (128, 7.88, 7.33, 2.90, 20.89),
        (64, 7.88, 5.6, 3.27, 20.12),
        (32, 7.88, 3.75, 4.14, 19.74),
        (16, 7.88, 1.8, 5.08, 17.85),
    ],
}
# Tables 3 and 4, by colours: dB with no neuron disconnected, then with each in turn.
_ONE_DISCONNECTED: dict[int, tuple[float, ...]] = {
    64: (20.08, 20.05, 19.86, 19.87, 20.07, 19.74, 20.06, 20.05, 19.82),
    32: (19.70, 19.41, 19.46, 19.02, 19.20),
}
# Table 5: dB at 64 colours with 0 to 7 neurons of each octant disconnected.
_MANY_DISCONNECTED = (20.08, 20.08, 19.82, 19.62, 19.54, 19.21, 18.56, 17.82)
_DB_COLUMNS = ("Paper's dB", "Our dB, literal beta", "Our dB")


def tables(images: Mapping[str, Image.Image]) -> Iterator[str]:
    pictures = {name: resized(images[name], side, side) for name, side in _SIDES.items()}
    for name, samples in pictures.items():
        yield from _compression(name, samples)
    yield from _robustness(pictures["Mandrill"])


def channel_psnr(original: Samples, decoded: Samples) -> float:
    """The paper's measure: the mean of three channels' PSNRs."""
    return sum(psnr(original[..., channel], decoded[..., channel]) for channel in range(3)) / 3


def literal_grossberg(entries: NDArray[Any], pixels: NDArray[Any], size: int) -> NDArray[np.float64]:
    """The table after the paper's equation 3, with beta rising from pass to pass."""
    order = np.argsort(entries, kind="stable")
    wins = np.bincount(entries, minlength=size)
    later_wins = np.empty(len(entries))
    later_wins[order] = wins.cumsum()[entries[order]] - 1 - np.arange(len(entries))
    table = np.zeros((size, 3))
    for beta in _BETAS:
        # Each later win of the same neuron shrinks a pixel's part by 1 - beta.
        means, weights = grossberg_means(entries, pixels, size, beta * (1 - beta) ** later_wins)
        table = table * (1 - weights[:, None]) + means * weights[:, None]
    return table


def _network_psnrs(samples: Samples, layer: KohonenLayer, off: Sequence[int] = ()) -> list[float]:
    """With the literal Grossberg rule, and with means. The neurons in `off` are disconnected in every octant."""
    layer = replace(layer, weights=np.delete(layer.weights, off, axis=0))
    pixels, neurons = samples.reshape(-1, 3), len(layer.weights)
    octants, winners = layer.compete(pixels)
    entries, size = octants.astype(np.intp) * neurons + winners, _OCTANTS * neurons
    rules = literal_grossberg(entries, pixels, size), grossberg_means(entries, pixels, size)[0]
    return [channel_psnr(pixels, np.rint(table).astype(np.uint8)[entries]) for table in rules]


def _train(samples: Samples, colours: int) -> KohonenLayer:
    return KohonenLayer.train(samples, colours // _OCTANTS, by_angle=True)


def _compression(name: str, samples: Samples) -> Iterator[str]:
    sizes, psnrs = [], []
    for colours, octant_kb, index_kb, ratio, decibels in _COMPRESSION[name]:
        data, decoded = round_trip(samples, "cpn", colors=colours)
        _, nearest = round_trip(samples, "cpn", colors=colours, winner="distance")
        reader = Reader(io.BytesIO(data))
        octants, indices = (len(section.payload) / 1024 for section in reader.tile(reader.frame(0), 0))
        sizes.append([colours, octant_kb, octants, index_kb, indices, ratio, samples.size / len(data)])
        literal, _ = _network_psnrs(samples, _train(samples, colours))
        psnrs.append([colours, decibels, literal, channel_psnr(samples, decoded), channel_psnr(samples, nearest)])
    parts = [f"{whose} {part}" for part in ("octants, KB", "indices, KB", "ratio") for whose in ("Paper's", "Our")]
    yield markdown(f"Sizes of {name}", ["Colours", *parts], sizes)
    yield markdown(f"Fidelity of {name}", ["Colours", *_DB_COLUMNS, "Our dB, by distance"], psnrs)


def _robustness(samples: Samples) -> Iterator[str]:
    layers = {colours: _train(samples, colours) for colours in _ONE_DISCONNECTED}
    rows: list[list[object]] = []
    for colours, published in _ONE_DISCONNECTED.items():
        rows.append([colours, "None", published[0], *_network_psnrs(samples, layers[colours])])
        for neuron, decibels in enumerate(published[1:]):
            rows.append([colours, neuron, decibels, *_network_psnrs(samples, layers[colours], [neuron])])
    yield markdown("Mandrill with one neuron of each octant disconnected", ["Colours", "Neuron", *_DB_COLUMNS], rows)
    rows = [
        [f"{count / len(_MANY_DISCONNECTED):.1%}", decibels, *_network_psnrs(samples, layers[64], range(count))]
        for count, decibels in enumerate(_MANY_DISCONNECTED)
    ]
    yield markdown("Mandrill at 64 colours with more neurons disconnected", ["Disconnected", *_DB_COLUMNS], rows)
