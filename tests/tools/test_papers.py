import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from paper_files import PHOTO
from PIL import Image

from tools.papers.counter_propagation import literal_grossberg
from tools.papers.hybrid_pca import saturating_psnr


def reproduce(*images):
    command = [sys.executable, "-m", "tools.papers", *images]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_prints_the_tables_of_the_manual(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "photo.png")
    printed = reproduce(tmp_path / "photo.png", tmp_path / "photo.png").stdout
    manual = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
    titles = [line for line in printed.splitlines() if line.startswith("###")]
    assert len(titles) == 9
    assert all(title in manual for title in titles)
    assert "| 16 | 1 | 16 | 28.44 | 28.35 | 33.98 |" in printed  # a ratio depends only on the size


def test_names_a_file_that_is_no_image():
    result = reproduce(__file__, __file__)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: {__file__}")


def test_literal_grossberg_is_the_papers_loop():
    random = np.random.default_rng(0)
    entries, pixels = random.integers(0, 7, 40), random.integers(0, 256, (40, 3))
    table = np.zeros((8, 3))
    for beta in (0.10, 0.15, 0.20, 0.25):
        for entry, pixel in zip(entries, pixels, strict=True):
            table[entry] += beta * (pixel - table[entry])
    assert literal_grossberg(entries, pixels, 8) == pytest.approx(table)


def test_saturating_psnr_drops_negative_errors_and_caps_large_ones():
    original, decoded = np.array([0, 200], np.uint8), np.array([90, 100], np.uint8)
    assert saturating_psnr(original, decoded) == pytest.approx(10 * np.log10(255 * 2))
