"""How time and memory grow with the image and with threads, and the fixed costs of small jobs. Needs Linux."""

import compileall
import ctypes
import functools
import io
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from PIL import Image

import pillow_nncodec
from pillow_nncodec.measure.codecs import CPN, HPCA, PNG, Codec, decode
from pillow_nncodec.measure.trials import timed
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target
from tools.benchmark.running import confined

Result = TypeVar("Result")
Figures: TypeAlias = Iterator[tuple[Target, float]]

LARGE = (4272, 2848)
_HUGE = (12288, 8140)
_MEMORY_ALLOWANCE = 200e6
_SMALL_RUNS = 7
_RUNS, _HUGE_RUNS = (5, 9), (3, 3)  # of encoding and of decoding


class Cost(NamedTuple, Generic[Result]):
    result: Result
    cpu: float
    wall: float
    memory: int  # the peak, in bytes above the level at the start


def cost_of(work: Callable[[], Result], processors: int) -> Cost[Result]:
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would be used again unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_memory()
    with confined(processors):
        cpu, wall = time.process_time(), time.perf_counter()
        result = work()
        return Cost(result, time.process_time() - cpu, time.perf_counter() - wall, _peak_memory() - before)


def _peak_memory() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def round_trips(codec: Codec, image: Image.Image, *threads: int) -> list[tuple[Cost[bytes], Cost[None]]]:
    """For each number of threads. They take turns, as a shared machine's speed drifts."""
    encodes, decodes = _HUGE_RUNS if image.size == _HUGE else _RUNS
    rounds = [[cost_of(partial(codec.using(threads=n).encode, image), n) for n in threads] for _ in range(encodes)]
    load = partial(_load_on_all_processors, rounds[0][0].result)
    loads = [[cost_of(load, n) for n in threads] for _ in range(decodes)]
    return list(zip(_summaries(rounds), _summaries(loads), strict=True))


def _summaries(rounds: list[list[Cost[Result]]]) -> list[Cost[Result]]:
    """The least wall time, and the median CPU time: the least would favour jobs that fit into a quiet moment."""
    return [
        min(costs, key=lambda cost: cost.wall)._replace(cpu=statistics.median(cost.cpu for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def _load_on_all_processors(data: bytes) -> None:
    Image.open(io.BytesIO(data)).load()


def growth(path: Path, cache: Cache) -> Findings:
    """Every size has the same content: the photo in nine pieces, whole, and mirrored over 100 megapixels."""
    Image.MAX_IMAGE_PIXELS = None
    photo = load(path, "RGB").resize(LARGE)
    return Findings([figure for codec in (HPCA, CPN) for figure in _growth(codec, photo)])


def _growth(codec: Codec, photo: Image.Image) -> Figures:
    codec.warm_up(photo)
    width, height = photo.width // 3, photo.height // 3
    corners = [(column * width, row * height) for row in range(3) for column in range(3)]
    pieces = [round_trips(codec, photo.crop((x, y, x + width, y + height)), 1)[0] for x, y in corners]
    one, two = round_trips(codec, photo, 1, 2)
    (huge,) = round_trips(codec, _mirrored(photo), 2)
    pixels = _HUGE[0] * _HUGE[1]
    for step, (verb, image_bytes) in enumerate((("encode", 0), ("decode", 4 * pixels))):  # Pillow pads RGB to 4 bytes
        work = f"{codec.name} {verb}"
        small = sum(piece[step].cpu for piece in pieces)
        yield Target(f"{work} time per pixel, 12 megapixels", "1.3 megapixels", 1.2), one[step].cpu / small
        rise = huge[step].cpu / pixels / (two[step].cpu / (photo.width * photo.height))
        yield Target(f"{work} time per pixel, 100 megapixels", "12 megapixels", 1.2), rise
        yield Target(f"{work} wall time, two threads", "one thread", 0.6), two[step].wall / one[step].wall
        share = (huge[step].memory - image_bytes) / (3 * pixels + _MEMORY_ALLOWANCE)
        yield Target(f"{work} memory beyond the image, 100 megapixels", "raw pixels + 200 MB", 1), share
    boxes = [(corner, corner, corner + 256, corner + 256) for corner in range(900, 7800, 1000)]
    slowest = max(timed(partial(pillow_nncodec.decode, huge[0].result, box=box, threads=1))[1] for box in boxes)
    yield Target(f"{codec.name} 256x256 box of 100 megapixels, time", "full decode", 0.03), slowest / huge[1].cpu


def _mirrored(photo: Image.Image) -> Image.Image:
    whole = Image.new(photo.mode, _HUGE)
    for top in range(0, whole.height, photo.height):
        piece = photo
        for left in range(0, whole.width, photo.width):
            whole.paste(piece, (left, top))
            piece = piece.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        photo = photo.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return whole


def fixed_costs(path: Path, cache: Cache) -> Findings:
    icon = load(path, "RGB").resize((32, 32))
    return Findings([*_small_image(HPCA, icon), *_small_image(CPN, icon), *_idle_start()])


def _small_image(codec: Codec, icon: Image.Image) -> Figures:
    codec.warm_up(icon)
    seconds = min(timed(lambda: decode(codec.encode(icon)))[1] for _ in range(_SMALL_RUNS))
    yield Target(f"{codec.name} save and reopen 32x32, ms", "", 3), 1000 * seconds
    script = "import sys, numpy, PIL.Image; {}PIL.Image.open(sys.argv[1]).load()"
    with tempfile.TemporaryDirectory() as folder:
        ours, png = (Path(folder, f"icon.{each.format.lower()}") for each in (codec, PNG))
        ours.write_bytes(codec.encode(icon))
        png.write_bytes(PNG.encode(icon))
        commands = (["-c", script.format("import pillow_nncodec; "), str(ours)], ["-c", script.format(""), str(png)])
        runs = [[wall_time_of(command) for command in commands] for _ in range(_SMALL_RUNS)]
    our_time, png_time = map(min, zip(*runs, strict=True))
    yield Target(f"{codec.name} new process that opens a small file", "the same with a PNG", 1.6), our_time / png_time


def _idle_start() -> Figures:
    """What the start-up hook's import costs, by Python's own account. Nothing if the hook is not installed."""
    command = [sys.executable, "-X", "importtime", "-c", "pass"]
    reports = "".join(subprocess.run(command, capture_output=True, text=True).stderr for _ in range(_SMALL_RUNS))
    if microseconds := re.findall(r"(\d+) \| +\w*pillow_nncodec\w*$", reports, re.MULTILINE):
        yield Target("Start-up cost without Pillow, ms", "", 1), min(map(int, microseconds)) / 1000


@functools.cache
def _compile_package() -> None:
    """An installed package comes with its bytecode, and a checkout may not."""
    compileall.compile_dir(Path(pillow_nncodec.__file__).parent, quiet=1)


def wall_time_of(arguments: list[str]) -> float:
    """Wall time of a new Python process."""
    _compile_package()
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def wheel_size(path: Path, cache: Cache) -> Findings:
    return Findings([(Target("Wheel, MB", "", 3), path.stat().st_size / 1e6)])


SUITES = {
    "scale": Suite(("large",), is_still, growth, alone=True),
    "fixed-costs": Suite(("large",), is_still, fixed_costs, alone=True),
    "wheel": Suite(("dist",), lambda path: path.suffix == ".whl", wheel_size),
}
