"""Threads share nothing that they write to. This tells most on a free-threaded Python."""

import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pillow_images import both_formats, photo

import pillow_nncodec
from pillow_nncodec.budget import Budget

FIRST_USE = """
import io, sys, threading
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
import pillow_nncodec

choices = [(format, options) for format in ("CPN", "HPCA") for options in ({}, {"psnr": 40}, {"profile": "paper"})]
start = threading.Barrier(len(choices))

def there_and_back(format, options):
    image = Image.radial_gradient("L").convert("RGB")
    start.wait()
    image.save(file := io.BytesIO(), format, **options)
    Image.open(file).load()

with ThreadPoolExecutor(len(choices)) as pool:
    list(pool.map(there_and_back, *zip(*choices)))
print(getattr(sys, "_is_gil_enabled", lambda: True)())
"""


def test_threads_can_all_be_the_first_user_and_no_gil_is_turned_on():
    done = subprocess.run([sys.executable, "-c", FIRST_USE], capture_output=True, text=True)
    assert (done.stderr, done.stdout.strip()) == ("", str(not sysconfig.get_config_var("Py_GIL_DISABLED")))


@both_formats
@pytest.mark.parametrize("options", [{"lossless": True}, {"quality": 50}, {"max_error": 3}, {"profile": "paper"}])
def test_threads_that_share_a_picture_and_a_file_agree(format, options):
    samples = np.asarray(photo(96, 64))
    file = pillow_nncodec.encode(samples, format, **options)

    def both_ways(_):
        return pillow_nncodec.encode(samples, format, **options), pillow_nncodec.decode(file).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(both_ways, range(8))) == {(file, pillow_nncodec.decode(file).tobytes())}


def test_a_shared_budget_loses_no_work():
    budget = Budget(work=40_000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: [budget.spend(1) for _ in range(10_000)], range(4)))
    assert budget.work_left == 0
