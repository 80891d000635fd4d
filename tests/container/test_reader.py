import io

import numpy as np
import pytest

from pillow_nncodec import limits
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.header import Header
from pillow_nncodec.container.reader import Reader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.container.writer import build_frame
from pillow_nncodec.errors import FormatError, TruncatedError
from pillow_nncodec.picture import SAMPLE_TYPES, Colour, Grid


def random_frame(random, size, more):
    colour = Colour(random.integers(9))
    dtype = SAMPLE_TYPES[0 if colour.has_palette or colour == Colour.BILEVEL else random.integers(3)]
    grid = Grid(*size, *(int(random.integers(side // 3 + 1, side + 1)) for side in size))
    duration = int(random.integers(1 << 35)) if random.integers(2) else None
    header = FrameHeader(grid, colour, dtype, colour.bands or 200, more=more, duration=duration)
    head = [Section(Kind.TABLE, random.bytes(random.integers(140)))]
    return header, head, [[Section(Kind.INDICES, random.bytes(random.integers(9)))] for _ in range(grid.tiles)]


def random_file(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 400, (random.integers(1, 4), 2)).tolist()
    frames = [random_frame(random, size, number + 1 < len(sizes)) for number, size in enumerate(sizes)]
    file = Header("CPN", "main", *sizes[0])
    return frames, b"".join(part for frame in frames for part in build_frame(file, *frame, first=frame is frames[0]))


def read_all(data):
    def placeless(sections):
        return [section._replace(offset=0) for section in sections]

    reader = Reader(io.BytesIO(data))
    frames = []
    for frame in reader.frames():
        reader.check_extent(frame)
        tiles = [placeless(reader.tile(frame, tile)) for tile in range(frame.header.grid.tiles)]
        frames.append((frame.header, placeless(reader.head(frame)), tiles))
    return frames


def test_what_is_written_is_read():
    for seed in range(100):
        frames, data = random_file(seed)
        assert read_all(data) == frames


def test_every_truncation_is_called_one():
    data = random_file(3)[1]
    for length in range(len(data)):
        with pytest.raises(TruncatedError) as caught:
            read_all(data[:length])
        assert (caught.value.rule, caught.value.offset) == ("C2", length)


def test_every_flipped_bit_is_noticed():
    data = min((data for frames, data in map(random_file, range(30)) if len(frames) > 1), key=len)
    for bit in range(8 * len(data)):
        damaged = bytearray(data)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(FormatError):
            read_all(bytes(damaged))


def test_a_frame_past_the_last_is_an_index_error():
    frames, data = random_file(0)
    for number in (-1, len(frames)):
        with pytest.raises(IndexError):
            Reader(io.BytesIO(data)).frame(number)


@pytest.mark.parametrize("value", [-1, 1 << 35])
def test_an_integer_that_could_not_be_read_back_is_not_written(value):
    with pytest.raises(ValueError, match="outside the range"):
        Uvar.build(value)


@pytest.mark.parametrize("grid", [Grid(8193, 8192, 8193, 8192), Grid(limits.MAX_TILES + 1, 1, 1, 1)])
def test_tiles_past_the_limits_are_not_written(grid):
    frame = FrameHeader(grid, Colour.GREY, SAMPLE_TYPES[0], 1)
    with pytest.raises(ValueError, match="over the limit"):
        build_frame(Header("CPN", "main", *grid[:2]), frame, [], [], first=True)


def test_frames_are_counted_and_reached_past_one_that_is_faulty():
    file, frame = Header("CPN", "main", 4, 4), FrameHeader(Grid(4, 4, 4, 4), Colour.GREY, SAMPLE_TYPES[0], 1, more=True)
    frames = [frame, frame._replace(colour=Colour.RGB, uses_previous=True), frame._replace(more=False)]
    parts = [part for each in frames for part in build_frame(file, each, [], [[]], first=each is frame)]
    reader = Reader(io.BytesIO(b"".join(parts)))
    assert (reader.count(), reader.frame(2).header) == (3, frames[2])
    with pytest.raises(FormatError, match="another size or layout"):
        reader.frame(1)
