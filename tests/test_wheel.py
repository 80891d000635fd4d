"""The package as users get it: a wheel built from the sdist, installed in a clean environment."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from PIL import Image
from skimage import data

ROOT = Path(__file__).parents[1]
MAIN_JOB = """
import multiprocessing
from PIL import Image, ImageChops, ImageStat

def error(name):
    with Image.open(name) as reopened:
        return max(ImageStat.Stat(ImageChops.difference(reopened, Image.open("photo.png"))).rms)

if __name__ == "__main__":
    for name in ("x.cpn", "x.hpca"):
        Image.open("photo.png").save(name)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(max(pool.map(error, ("x.cpn", "x.hpca"))))
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PILLOW_"))}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_wheel_from_sdist_runs_the_main_job_outside_the_checkout(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)  # the sdist, then the wheel from it
    (wheel,) = tmp_path.glob("*t-*.whl" if sysconfig.get_config_var("Py_GIL_DISABLED") else "*-cp311-abi3-*.whl")
    assert wheel.stat().st_size < 3_000_000
    with zipfile.ZipFile(wheel) as archive:
        top_level = {name.split("/")[0] for name in archive.namelist() if ".dist-info/" not in name}
        for table in ("cpn-weights.bin", "hpca-tables.bin"):
            assert archive.read(f"pillow_nncodec/core/{table}") == (ROOT / "spec" / table).read_bytes()
        libraries = [archive.read(name) for name in archive.namelist() if name.endswith(".so")]
    assert not any(os.fsencode(Path(sys.base_prefix, "lib")) in library for library in libraries)
    hook = {"_pillow_nncodec_autoload.py", "pillow_nncodec_autoload.pth", "pillow_nncodec_autoload.start"}
    assert top_level == {"pillow_nncodec", *hook}

    venv.create(tmp_path / "clean", symlinks=os.name != "nt")
    programs = tmp_path / "clean" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "pip", "--python", tmp_path / "clean", "install", "--no-compile", wheel, cwd=tmp_path)
    Image.fromarray(data.astronaut()).save(tmp_path / "photo.png")
    (tmp_path / "job.py").write_text(MAIN_JOB)
    assert float(run(programs / "python", "job.py", cwd=tmp_path)) < 6
    assert "HPCA" in run(programs / "nncodec", "info", "x.hpca", cwd=tmp_path)
