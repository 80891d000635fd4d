"""One tile, straight through the layer's entry points."""

import numpy as np

from pillow_nncodec.bound.decoder import BoundDecoder
from pillow_nncodec.bound.layout import BOUND
from pillow_nncodec.budget import Budget
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.picture import Colour, Grid


def decoder_for(shape, dtype, groups):
    height, width, bands = shape
    frame = FrameHeader(Grid(width, height, width, height), Colour.BANDS, np.dtype(dtype), bands)
    payload = BOUND.build({"count": len(groups), "groups": [group._asdict() for group in groups]})
    decoder = BoundDecoder(frame, [Section(Kind.BOUND, payload)], 0)
    decoder.read_model(Budget())
    return decoder


def decode_into(out, groups, sections, bands=None, work=1 << 60):
    """Returns the work that it took."""
    budget = Budget(work)
    decoder = decoder_for((*out.shape[:2], bands or out.shape[2]), out.dtype, groups)
    decoder.decode_tile(sections, out, None, 0, budget)
    return work - budget.work_left
