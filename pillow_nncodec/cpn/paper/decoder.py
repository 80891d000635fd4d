"""Each pixel takes the Grossberg weights of its octant's winning neuron."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.cpn.paper.layout import TILE_KINDS, index_bytes, parse_table
from pillow_nncodec.cpn.paper.stream_kernels import paint, read_runs
from pillow_nncodec.paper import check_frame
from pillow_nncodec.picture import Samples

_LONGEST_RUN = 128
_SPARE = bytes(2)  # the kernel reads whole words


class Decoder:
    tile_kinds: Sequence[Kind] = TILE_KINDS
    palette: NDArray[np.uint8] | None = None
    can_pad = False

    def __init__(self, frame: FrameHeader, model: Sequence[Section], offset: int) -> None:
        check_frame(frame, offset, "NP1")
        (table,) = expect(model, (Kind.TABLE,), offset)
        self._index_bits, colours = parse_table(table, frame.bands)
        self._colours = colours + _SPARE

    def decode_tile(self, sections: Sequence[Section], out: Samples, previous: Samples | None) -> None:
        runs, indices = sections
        height, width, bands = out.shape
        count = height * width
        octants = np.empty(count + _LONGEST_RUN, np.uint8)
        if not read_runs(runs.payload, len(runs.payload), bands, octants, count):
            raise runs.malformed(f"its runs do not add up to {count} pixels", "NP6")
        if len(indices.payload) != index_bytes(count, self._index_bits):
            raise indices.malformed(f"its length is not that of {count} indices", "NP8")
        paint(octants, indices.payload + _SPARE, self._index_bits, self._colours, bands, out, count)
