import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage import data

for peer in ("crackle", "imagecodecs", "imagequant", "oxipng", "ssimulacra2"):
    pytest.importorskip(peer, reason="needs the benchmark extra")

from pillow_nncodec.measure.fidelity import psnr  # noqa: E402
from tools.benchmark import bands_peer, report  # noqa: E402
from tools.benchmark.cache import Cache  # noqa: E402
from tools.benchmark.results import Findings, Target  # noqa: E402


def test_any_folder_gives_a_table_json_and_a_plot(tmp_path):
    Image.fromarray(data.astronaut()[:96, 180:276]).save(tmp_path / "photo.png")
    (tmp_path / "notes.txt").write_text("no image")
    command = [sys.executable, "-m", "tools.benchmark", tmp_path, "--suites", "hpca", "cpn", "cpn-gifs"]
    command += ["--json", tmp_path / "all.json", "--plot", tmp_path / "plot.png"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    suites = json.loads((tmp_path / "all.json").read_text())
    against_jpeg = next(row for row in suites["hpca"]["rows"] if row["peer"] == "JPEG")
    assert against_jpeg["figure"] == pytest.approx(0.406, rel=0.05)  # a whole photo takes about 0.32
    assert f"| JPEG | {against_jpeg['figure']:.3f} | 0.45 | 0.4 |" in done.stdout
    assert (len(suites["cpn"]["rows"]), suites["cpn-gifs"]["rows"]) == (5, [])
    assert (tmp_path / "plot.png").exists()


def test_arrays_go_to_the_suite_for_their_kind(tmp_path):
    shades = data.astronaut()[:40, 180:230]
    field = gaussian_filter(shades.astype(np.float32), (2, 2, 0))
    field[:9, :20] = np.nan
    np.save(tmp_path / "field.npy", field)
    np.save(tmp_path / "counts.npy", shades[:, :, 0] * np.uint16(9))
    tifffile.imwrite(tmp_path / "cells.tif", np.kron(shades[:5, :7, 0], np.ones((6, 8, 8), np.uint32)))
    names = [kind + size for kind in ("floats", "integers", "labels") for size in ("", "-large")]
    command = [sys.executable, "-m", "tools.benchmark", tmp_path, "--suites", *names, "--json", tmp_path / "all.json"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    suites = json.loads((tmp_path / "all.json").read_text())
    for name, source in zip(names[::2], ("field.npy", "counts.npy", "cells.tif"), strict=True):
        for row, *_ in (suites[name]["rows"], suites[f"{name}-large"]["rows"]):
            assert list(row["inputs"]) == [str(tmp_path / source)]
            assert 0.05 < row["figure"] < 1.5


@pytest.mark.parametrize(
    ("figures", "cells"),
    [
        ([0.25, 1.0], "0.500 | 0.6 | 0.4 | met"),
        ([0.1, 0.9, math.nan], "0.300 | 0.6 | 0.4 | aim met | 0.90 | 2; 1 with no common range"),
        ([0.1, 1.6], "0.400 | 0.6 | 0.4 | **missed**"),
        ([0.7], "**missed**"),
        ([math.nan], "**missed**"),
    ],
)
def test_verdicts(figures, cells):
    target = Target("work", "peer", 0.6, 0.4, worst=1)
    (row,) = report.table_rows({Path(str(at)): Findings([(target, figure)]) for at, figure in enumerate(figures)})
    assert cells in row


def test_cache_tells_images_apart(tmp_path):
    cache, black, white = Cache(tmp_path), Image.new("L", (2, 2)), Image.new("L", (2, 2), 255)
    assert [cache.recall(lambda n=n: bytes([n]), image) for n, image in enumerate((black, white, black))] == [
        b"\0",
        b"\1",
        b"\0",
    ]


def test_bands_peer_just_reaches_its_target():
    cube = (data.astronaut()[:64, :80] @ np.random.default_rng(0).uniform(0, 9, (3, 20))).astype(np.uint16)
    assert 45 <= psnr(cube, bands_peer.decode(bands_peer.encode(cube, 45), cube.dtype)) < 45.3
