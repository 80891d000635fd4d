"""The Python examples of the README and the manual run as written: each page as one script, and each job as one."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pillow_images import photo

ROOT = Path(__file__).parents[1]
# One after a comment, such as <!-- needs torch -->, is left to test_integrations.py.
EXAMPLE = re.compile(r"(?<!-->\n)^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {
    path.name: examples
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if (examples := EXAMPLE.findall(path.read_text(encoding="utf-8")))
}

PAGES |= {name: [job] for name, job in zip(("dask", "pyramid", "labels"), PAGES.pop("array-jobs.md"), strict=True)}
if sys.platform == "linux":  # in kB, and half of what the picture takes
    PAGES["pyramid"].append('assert int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) < 289_000')


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    picture = photo(320, 240)
    picture.save(tmp_path / "photo.jpg")
    picture.save(tmp_path / "photo.png")
    picture.quantize(32).convert("RGB").save(tmp_path / "screenshot.png")
    picture.save(tmp_path / "animation.gif", append_images=[picture.rotate(9)], duration=50, loop=0)
    Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 16).save(tmp_path / "scan.tif")
    # The start-up hook has its own tests. Importing the package stands in for it where it is not installed.
    (tmp_path / "examples.py").write_text("\n".join(["import pillow_nncodec", *PAGES[page]]), encoding="utf-8")
    monkeypatch.setenv("MPLBACKEND", "agg")
    result = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
