"""Scores of how a decoded picture looks. Higher is better in all of them."""

import io
import math
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from ssimulacra2 import compute_ssimulacra2

from pillow_nncodec.measure.codecs import Codec
from tools.benchmark.cache import Cache

BUTTERAUGLI = "butteraugli_main"  # one of libjxl's developer tools
_BITMAP = Codec("BMP", "BMP")


def ssimulacra2(original: Image.Image, cache: Cache, decoded: Image.Image) -> float:
    def compute() -> bytes:
        files = (io.BytesIO(_BITMAP.encode(image)) for image in (original, decoded))
        return str(float(compute_ssimulacra2(*files))).encode()

    return float(cache.recall(compute, "SSIMULACRA2", original, decoded.tobytes()))


def butteraugli(original: Image.Image, cache: Cache, decoded: Image.Image) -> float:
    """Minus the logarithm of the 3-norm."""

    def compute() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "original.ppm"), Path(folder, "decoded.ppm")
            original.save(paths[0])
            decoded.save(paths[1])
            done = subprocess.run([BUTTERAUGLI, *paths, "--pnorm", "3"], capture_output=True, check=True)
        return done.stdout.split()[-1]

    distance = float(cache.recall(compute, "Butteraugli", original, decoded.tobytes()))
    return -math.log(distance) if distance else math.inf
