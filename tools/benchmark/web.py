"""The WebAssembly build in Node, beside the package, and what a page downloads. It needs `python3 tools/run.py web`."""

import gzip
import json
import subprocess
from pathlib import Path

from pillow_nncodec.measure.codecs import CPN, HPCA, decode
from pillow_nncodec.measure.trials import timed
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import has_few_colours, is_still, load, plain
from tools.benchmark.results import Findings, Suite, Target

BUILD = Path(__file__).parents[2] / "build" / "web"
# The best of twelve runs counts: Node optimises a function only once it is hot.
SCRIPT = """
import { readFileSync } from "node:fs";
import { decode, setLoader } from "./nncodec.js";

const [file, fetched, times] = [readFileSync(0), [], []];
setLoader(async (name) => (fetched.push(name), readFileSync(name)));
while (times.length < 12) {
  const start = process.cpuUsage();
  await decode(file);
  const { user, system } = process.cpuUsage(start);
  times.push((user + system) / 1e6);
}
console.log(JSON.stringify([Math.min(...times), fetched]));
"""


def photos(path: Path, cache: Cache) -> Findings:
    speed = Target("WebAssembly in Node, HPCA decode time", "the package", 2.5, 1.5)
    return _measured(HPCA.using(quality=80).encode(load(path, "RGB")), speed, "HPCA", 600)


def graphics(path: Path, cache: Cache) -> Findings:
    speed = Target("WebAssembly in Node, CPN decode time", "the package")
    return _measured(CPN.using(lossless=True).encode(plain(load(path))), speed, "CPN", 300)


def _measured(file: bytes, speed: Target, format: str, kilobytes: int) -> Findings:
    if not BUILD.exists():
        raise FileNotFoundError("run python3 tools/run.py web first")
    said = subprocess.check_output(["node", "--input-type=module", "--eval", SCRIPT], input=file, cwd=BUILD)
    seconds, fetched = json.loads(said)
    download = sum(len(gzip.compress((BUILD / name).read_bytes())) for name in ("nncodec-img.js", *fetched))
    package = min(timed(lambda: decode(file))[1] for _ in range(3))
    size = Target(f"Download for a page's first {format} picture, gzipped", f"{kilobytes} KB", 1, worst=1)
    return Findings([(speed, seconds / package), (size, download / (1000 * kilobytes))])


SUITES = {
    "web-hpca": Suite(("kodak", "clic"), is_still, photos),
    "web-cpn": Suite(("graphics-test",), has_few_colours, graphics),
}
