"""The caller's memory, limits and threads."""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
from PIL import Image
from pillow_images import photo, saved

from conformance.generator import files
from conformance.reference import container
from conformance.run import load_entries, read_vector
from pillow_nncodec.budget import Budget
from tools.c import ROOT
from tools.c.binding import UNLIMITED, LibraryError, outcome
from tools.fuzz.files.mutation import take_apart

ADDRESS, INDEX = ctypes.c_void_p, ctypes.c_uint32
TASK = ctypes.CFUNCTYPE(None, ADDRESS, INDEX, INDEX)


def address(callback):
    return ctypes.cast(callback, ADDRESS).value


class Heap:
    """Its blocks are full of junk, and aligned to no more than is promised."""

    def __init__(self, fails_at=None):
        self.blocks, self.calls, self.peak = {}, 0, 0

        def allocate(_, size):
            self.calls += 1
            if self.calls == fails_at:
                return None
            block = np.full(size + 8, 0xA5, np.uint8)
            self.blocks[block.ctypes.data + 8] = block
            self.peak = max(self.peak, sum(map(len, self.blocks.values())))
            return block.ctypes.data + 8

        self._callbacks = {
            "allocate": ctypes.CFUNCTYPE(ADDRESS, ADDRESS, ctypes.c_size_t)(allocate),
            "release": ctypes.CFUNCTYPE(None, ADDRESS, ADDRESS)(lambda _, start: self.blocks.pop(start).fill(0)),
        }
        self.options = {name: address(callback) for name, callback in self._callbacks.items()}


def flat(side, frames=1):
    """Black, in a few bytes. Each later frame patches one pixel."""
    head = take_apart(saved(Image.new("L", (1, 1)), "CPN")).rows[0][0]
    tile = min(side, 2048)
    first = files.Frame(side, side, container.GREY, head, [[]] * (side // tile) ** 2, tile_size=(tile, tile))
    return files.build(
        "cpn", first, *[files.Frame(1, 1, container.GREY, head, [[]], place=(0, 0, side, side))] * (frames - 1)
    )


def test_any_allocation_may_fail_and_nothing_leaks(library):
    for entry in load_entries(["metadata/valid-*preview*", "regions/valid-*", "values/valid-*"], ["*.gz"])[::6]:
        for fails_at in count(1):
            heap = Heap(fails_at)
            found = outcome(library, read_vector(entry), **heap.options)
            assert not heap.blocks
            if heap.calls < fails_at or fails_at == 30:
                break
            assert found.error == "no_memory"
        heap = Heap()
        assert outcome(library, read_vector(entry), **heap.options).pixels == entry["pixels"]


def test_max_memory_bounds_what_is_held(opened):
    data, heap = saved(photo(300, 200), "HPCA"), Heap()
    opened(data, **heap.options).picture()
    opened(data, max_memory=heap.peak).picture()
    with pytest.raises(LibraryError, match=r"limit: .* max_memory"):
        opened(data, max_memory=heap.peak - 50_000).picture()  # the decoder's own struct is not counted
    with pytest.raises(LibraryError, match="max_memory"):
        opened(data, max_memory=300 * 200 * 4 - 1).picture("measure", output=1)


def test_by_default_a_small_file_cannot_take_much_memory(opened):
    data = flat(16384)
    assert len(data) < 1024
    with pytest.raises(LibraryError, match="max_memory") as caught:
        opened(data).picture(output=1)
    assert (caught.value.name, caught.value.rule) == ("limit", "")
    assert opened(data, max_memory=UNLIMITED).picture("measure", output=1).size == 1 << 30
    assert not opened(data).decode(left=16380, top=16380).any()


def test_the_default_budget_is_the_packages():
    source = (ROOT / "pillow_nncodec" / "library" / "host.py").read_text(encoding="utf-8")
    ours = {name: eval(value) for name, value in re.findall(r"^(SMALL_FILE\w*): Final = (.*)", source, re.MULTILINE)}
    for size in (ours["SMALL_FILE"] // 2, ours["SMALL_FILE"]):
        budget = Budget.for_file(size)
        assert (budget._room, budget.work_left) == (ours["SMALL_FILE_MEMORY"], ours["SMALL_FILE_WORK"])


def test_work_is_counted_over_all_frames_and_once_for_each(opened):
    decoder = opened(flat(512, 40), max_work=3_000_000)
    with pytest.raises(LibraryError, match="max_work"):  # noqa: PT012
        for reached in range(40):
            decoder.picture(frame=reached)
    assert 5 < reached < 25
    for number in [*range(reached)] * 5:
        decoder.picture(frame=number)


def test_threads_give_the_same_pixels_and_the_same_fault(library):
    shared = []

    def run(_, task, job, tiles, threads):
        def work(thread):
            for index in reversed(range(thread, tiles, threads)):
                task(job, index, thread)

        shared.append(threads)
        list(pool.map(work, range(threads)))

    callback = ctypes.CFUNCTYPE(None, ADDRESS, TASK, ADDRESS, INDEX, INDEX)(run)
    with ThreadPoolExecutor(3) as pool:
        for data in map(read_vector, load_entries(["*til*"], ["*.gz"])):
            for file in (data, data[: len(data) // 2] + bytes(len(data) - len(data) // 2)):
                assert outcome(library, file, run=address(callback), threads=3) == outcome(library, file)
    assert max(shared) == 3


def test_a_message_names_the_error_its_cause_and_its_place(opened):
    data = bytearray(saved(photo(), "HPCA"))
    with pytest.raises(LibraryError, match=r"^truncated: the file ends early \(C2 at byte 99\)$"):
        opened(bytes(data[:99]))
    data[-9] ^= 1
    with pytest.raises(LibraryError, match=r"^checksum: the file is damaged.* \(C7 at byte \d+\)$"):
        opened(bytes(data)).picture()
