"""The libFuzzer target notices each kind of fault, planted in a toy layer."""

import shutil
import subprocess
from random import Random

import numpy as np
import pytest

from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Section
from pillow_nncodec.picture import Colour, Grid
from tools.fuzz.core.building import build_target, can_build, freestanding_c
from tools.fuzz.core.inputs import packed
from tools.fuzz.sanitizers import ROOT

pytestmark = pytest.mark.skipif(not can_build(), reason="needs Clang with libFuzzer")

FAULTS = {
    "colour = job.sections[0].data[job.sections[0].size]": "heap-buffer-overflow",
    "colour = scratch[SCRATCH]": "use-after-poison",
    "colour = model.state[SCRATCH]": "use-after-poison",
    "colour = scratch[0]": "two_decodes_agree",
    "colour = job.out.pixel_stride": "two_decodes_agree",
    "arena.work -= job.out.row_stride": "two_decodes_agree",
    "colour = job.width * LARGE": "signed integer overflow",
    "take(arena, 1)": "arena.used <= needed",
    "model.state[0] += 1": "model_is_untouched",
    "job.out.data[job.height * job.out.row_stride] = 0": "AddressSanitizer",
    "job.out.data[job.out.pixel_stride // 2] += 1": "gaps_are_untouched",
    "padding = 0": "pixel[3] == 255",
}
PLANTED = "".join(f"    if chosen == {number}:\n        {fault}\n" for number, fault in enumerate(FAULTS))
LAYER = f"""
from typing import Final
from cython import cfunc, nogil
from pillow_nncodec.core.arena import Arena, empty_arena, is_overdrawn, take
from pillow_nncodec.core.faults import NEEDS_MEMORY, OK, WRONG_SECTIONS
from pillow_nncodec.core.interface import Model, Payload, TileJob, sample_bytes
from pillow_nncodec.native.c import Ptr, Ref, address, i32, i64, memset

SCRATCH: Final = 10
LARGE: Final = 1 << 30

@cfunc
@nogil
def cpn_read_model(model: Ref[Model], sections: Ptr[Payload], count: i32, arena: Ref[Arena]) -> i32:
    model.state = take(arena, SCRATCH)
    return NEEDS_MEMORY if is_overdrawn(arena) else OK

@cfunc
@nogil
def cpn_tile_memory(model: Ref[Model], job: Ref[TileJob]) -> i64:
    arena = empty_arena()
    take(address(arena), SCRATCH)
    return arena.used

@cfunc
@nogil
def cpn_decode_tile(model: Ref[Model], job: Ref[TileJob], arena: Ref[Arena]) -> i32:
    if job.count != 1:
        return WRONG_SECTIONS
    scratch = take(arena, SCRATCH)
    chosen: i32 = job.sections[0].kind
    colour: i32 = 7
    padding: i32 = 255
{PLANTED}
    for y in range(job.height):
        for x in range(job.width):
            pixel = job.out.data + y * job.out.row_stride + x * job.out.pixel_stride
            for band in range(model.frame.bands):
                memset(pixel + band * job.out.band_stride, colour, sample_bytes(address(model.frame)))
            if job.out.is_padded:
                pixel[3] = padding
    return OK
"""


def test_each_planted_fault_is_found_and_a_sound_layer_passes(package, tmp_path):
    """One test, as compiling takes most of the time."""
    package(cpn__main__entry_points=LAYER)
    shutil.copytree(ROOT / "pillow_nncodec" / "core", tmp_path / "pillow_nncodec" / "core")
    program = build_target(freestanding_c(["cpn"], tmp_path), "cpn", "baseline", None, tmp_path)
    frame = FrameHeader(Grid(5, 4, 5, 4), Colour.RGB, np.dtype(np.uint8), 3)

    def run(kind):
        random, inputs = Random(0), [tmp_path / f"input-{number}" for number in range(300)]
        for path in inputs:
            path.write_bytes(packed(frame, [], [Section(kind, random.randbytes(3))], (4, 5), random))
        command = program, "-detect_leaks=0"  # or it runs some inputs twice
        quick = {"ASAN_OPTIONS": "symbolize=0", "UBSAN_OPTIONS": "symbolize=0"}
        return subprocess.run([*command, *inputs], cwd=tmp_path, env=quick, capture_output=True, text=True)

    sound = run(len(FAULTS))
    assert sound.returncode == 0
    assert "tiles_decoded: 300" in sound.stderr
    for number, (fault, report) in enumerate(FAULTS.items()):
        done = run(number)
        assert done.returncode, fault
        assert report in done.stderr[-8000:], fault
