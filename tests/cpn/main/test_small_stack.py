import subprocess
import sys

SCRIPT = """
import io, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from PIL import Image, ImageSequence
from pillow_nncodec import decode, encode

rng = np.random.default_rng(0)
noise = rng.integers(0, 256, (120, 120, 3), np.uint8)
# Values spread over many orders of magnitude make the deepest trees.
lopsided = (2 ** rng.uniform(0, 16, (120, 120, 4)) * (rng.random((120, 120, 4)) < 0.5)).astype(np.uint16)

def work():
    for array in (noise, lopsided, noise[..., :1] // 128):
        assert np.array_equal(decode(encode(array, "CPN", effort=9, threads=1), threads=1), array)
        for options in ({"quality": 100, "effort": 7}, {"colors": 3000}, {"quality": 20, "effort": 1}):
            decode(encode(array, "CPN", threads=1, **options), threads=1)
    file, frames = io.BytesIO(), [Image.fromarray(np.roll(noise, shift, 0)) for shift in range(2)]
    frames[0].save(file, "CPN", save_all=True, append_images=frames[1:], threads=1)
    assert [frame.tobytes() for frame in ImageSequence.Iterator(Image.open(file))] == [f.tobytes() for f in frames]

threading.stack_size(128 << 10)
ThreadPoolExecutor(1).submit(work).result()
"""


def test_encoding_and_decoding_fit_a_stack_of_128_kib():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
