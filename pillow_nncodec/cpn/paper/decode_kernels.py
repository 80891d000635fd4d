"""The library that holds `entry_points`."""

from typing import Any

from pillow_nncodec.core.describing import describe_frame
from pillow_nncodec.core.export import exported
from pillow_nncodec.core.interface import FrameInfo
from pillow_nncodec.cpn.paper.entry_points import (
    check_frame,
    cpn_paper_decode_tile,
    cpn_paper_read_model,
    cpn_paper_tile_memory,
)
from pillow_nncodec.native.c import address, declare


def entry_points() -> Any:
    return exported(cpn_paper_read_model, cpn_paper_tile_memory, cpn_paper_decode_tile)


def frame_fault(header: object) -> int:
    frame = declare(FrameInfo)
    describe_frame(address(frame), header)
    return check_frame(address(frame))
