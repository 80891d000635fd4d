"""What the two paper profiles have in common: they hold 8-bit grey and RGB, one frame at a time."""

import numpy as np

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.errors import MalformedError
from pillow_nncodec.picture import Colour, Picture

_COLOURS = (Colour.GREY, Colour.RGB)


def check_picture(picture: Picture) -> None:
    if picture.samples.dtype != np.uint8:
        cause = "16-bit samples"
    elif picture.colour.has_alpha or (picture.palette is not None and (picture.palette[:, 3] < 255).any()):
        cause = "transparency"
    elif picture.colour not in _COLOURS:
        cause = f"a {picture.bands}-band {picture.colour.name} image"
    else:
        return
    raise ValueError(f"profile='paper' holds only 8-bit grey and RGB, not {cause}: use profile='main'")


def check_frame(frame: FrameHeader, offset: int, *, layout_rule: str, previous_rule: str) -> None:
    if frame.dtype != np.uint8 or frame.colour not in _COLOURS:
        raise MalformedError("a frame of the paper profile is not 8-bit grey or RGB", rule=layout_rule, offset=offset)
    if frame.uses_previous:
        raise MalformedError("a frame of the paper profile refers to another", rule=previous_rule, offset=offset)
