"""A tile of labels to its stream."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.core.arena import empty_arena
from pillow_nncodec.core.describing import describe_surface
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.core.interface import Surface
from pillow_nncodec.cpn.main.labels.numbering import Numbering, carve_numbering, number_row, start_numbering
from pillow_nncodec.cpn.main.labels.volume import Volume, carve_volume, start_volume
from pillow_nncodec.cpn.main.labels.voxels import code_label_row
from pillow_nncodec.entropy.range_coder import RangeCoder, finish_encoding, start_coder
from pillow_nncodec.native.c import Ptr, Ref, address, cast, declare, i32, isize, u8, u32, writable


@cfunc
@nogil
def encode_labels(
    volume: Volume, numbering: Ref[Numbering], samples: Surface, depth: i32, size: i32, stream: Ptr[u8], room: isize
) -> isize:
    coder = declare(RangeCoder)
    start_coder(address(coder), stream, room, False)
    for z in range(depth):
        for y in range(volume.height):
            row = samples.data + z * samples.band_stride + y * samples.row_stride
            if coder.position > room or not number_row(numbering, row, samples.pixel_stride, size, volume.width):
                return -1
            code_label_row(address(coder), address(volume), z, y, numbering.row)
    return finish_encoding(address(coder))


def write_labels(samples: Any, most_labels: u32, room: Any) -> tuple[int, int]:
    """The stream's length, or -1 if it or the labels do not fit; and the number of labels other than 0."""
    volume, numbering, surface = declare(Volume), declare(Numbering), declare(Surface)
    height, width, bands = samples.shape
    depth: i32 = bands
    size: i32 = samples.itemsize
    describe_surface(address(surface), samples, depth, False)
    arena = empty_arena()
    carve_volume(address(volume), address(arena), width, height, depth, most_labels + 1)
    carve_numbering(address(numbering), address(arena), width, volume.room)
    memory = allocate(address(arena))
    carve_volume(address(volume), address(arena), width, height, depth, most_labels + 1)
    carve_numbering(address(numbering), address(arena), width, volume.room)
    stream = cast(Ptr[u8], writable(room, 0))
    stream_room: isize = len(room)
    with nogil:
        start_volume(address(volume))
        start_numbering(address(numbering), volume.labels)
        length = encode_labels(volume, address(numbering), surface, depth, size, stream, stream_room)
    del memory  # only now: the layouts point into it
    return length, numbering.count - 1
