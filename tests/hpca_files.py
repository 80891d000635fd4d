"""Files that hold the HPCA main layer alone: `encode` would store graphics exactly where that is smaller."""

from pillow_nncodec.arrays.writing import picture_of
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.hpca.main.encoder import Encoder
from pillow_nncodec.options import Options


def file_of(picture, coded):
    header = Header("HPCA", "main", picture.width, picture.height)
    frame = FrameHeader(coded.grid, picture.colour, picture.samples.dtype, picture.bands)
    return b"".join(build_frame(header, frame, coded.model, coded.tiles, first=True))


def lossy(array, **options):
    picture = picture_of(array)
    return file_of(picture, Encoder(picture, Options(**options), None).encode())
