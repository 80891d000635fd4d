"""Screen recordings, seeking, and screenshots that hold photos. The pages need Chromium, and x264 needs FFmpeg."""

import html
import io
import math
import os
import subprocess
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from PIL import Image, ImageSequence

from pillow_nncodec.container.reader import Reader
from pillow_nncodec.measure.codecs import CPN, HPCA, LOSSLESS_WEBP, Codec, decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import Point, timed, trial
from tools.benchmark import peers
from tools.benchmark.browser import record
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load, plain
from tools.benchmark.results import Findings, Pair, Suite, Target

_WINDOW_ROWS, _FRAMES, _STEP, _SEEK_FRAMES = 500, 24, 25, 600
_SCREEN, _PHOTO_SIZE, _PHOTO_PLACE = (1024, 640), (320, 240), (403, 157)
_STYLE = """
body { font: 15px sans-serif; margin: 0 }
pre { background: #f4f4f0; padding: 8px }
#bar, #side, #box { position: fixed; overflow: hidden }
#bar { inset: 0 0 auto; height: 24px; padding: 8px; background: linear-gradient(#456, #234); color: white }
#side { inset: 40px auto 0 0; width: 170px; background: #eee; font-size: 12px }
#page { margin: 50px 0 0 190px; width: 780px }
#box { display: none; width: 360px; height: 240px; background: #ffe; border-radius: 8px; box-shadow: 0 4px 16px #0006 }
"""
_TICK = "clock.textContent = '12:00:{0:02}'; caret.style.opacity = {0} % 2;"
_SCRIPTS: dict[str, Callable[[int], str]] = {
    "scrolling under a toolbar": lambda n: f"scrollTo(0, {_STEP * n})",
    "smooth scrolling, a clock and a caret": lambda n: (
        f"scrollTo(0, {1300 - round(300 * math.cos(math.pi * n / (_FRAMES - 1)))});" + _TICK.format(n // 3)
    ),
    "scrolling sideways": lambda n: f"page.style.width = '2400px'; scrollTo({30 * n}, 500)",
    "a dragged window": lambda n: f"box.style = 'display: block; left: {100 + 17 * n}px; top: {90 + 9 * n}px'",
    "typing, and a clock": lambda n: (
        f"box.style = 'display: block; left: 20px; top: 380px'; box.textContent = page.textContent.slice(0, {n});"
        + _TICK.format(n)
    ),
}


def _page() -> str:
    """This project's specification, between a toolbar and a sidebar."""
    text = html.escape((Path(__file__).parents[2] / "spec" / "container.md").read_text(encoding="utf-8"))
    parts = [
        f"<pre>{part}</pre>" if number % 2 else part.replace("\n\n", "<p>")
        for number, part in enumerate(text.split("```"))
    ]
    return (
        f"<meta charset=utf-8><style>{_STYLE}</style><div id=page>{''.join(parts)}</div>"
        f"<div id=side>{text[6000:8000]}</div><div id=box>{text[9000:10000]}</div>"
        "<div id=bar>File Edit View <span id=caret>|</span><span id=clock style='float: right'>12:00:00</span></div>"
    )


def _animation(codec: Codec, frames: Sequence[Image.Image]) -> bytes:
    return codec.using(save_all=True, append_images=frames[1:], duration=40).encode(frames[0])


def _load_frame(data: bytes, number: int) -> None:
    image = Image.open(io.BytesIO(data))
    image.threads = 1  # type: ignore[attr-defined]
    image.seek(number)
    image.load()


def is_tall(path: Path) -> bool:
    return is_still(path) and load(path).height >= _WINDOW_ROWS + _SEEK_FRAMES


def scrolling(path: Path, cache: Cache) -> Findings:
    """A window moves down the picture."""
    image = plain(load(path))

    def scrolled(count: int, step: int) -> bytes:
        tops = range(0, count * step, step)
        return _animation(CPN, [image.crop((0, top, image.width, top + _WINDOW_ROWS)) for top in tops])

    seen = CPN.encode(image.crop((0, 0, image.width, _WINDOW_ROWS + (_FRAMES - 1) * _STEP)))
    data = scrolled(_SEEK_FRAMES, 1)
    ends = [frame.number - 1 for frame in Reader(io.BytesIO(data)).frames() if not frame.header.builds_on_previous]
    first, *others = (timed(partial(_load_frame, data, number))[1] for number in (0, *ends[1:], _SEEK_FRAMES - 1))
    return Findings(
        [
            (
                Target("CPN scrolling, bytes", "the rows seen, stored once", 3, 1.3),
                len(scrolled(_FRAMES, _STEP)) / len(seen),
            ),
            (Target("CPN seeking to the last of 600 frames, time", "the first", 30, 10), others[-1] / first),
            (Target("CPN seeking to the slowest of them, time", "the first", 30, worst=30), max(others) / first),
        ]
    )


def played(codec: Codec, frames: Sequence[Image.Image]) -> Point:
    def last_frame(data: bytes) -> Image.Image:
        *_, last = (frame.copy() for frame in ImageSequence.Iterator(decode(data)))
        return last

    return trial(partial(_animation, codec, frames), last_frame, partial(image_psnr, frames[-1]))


def _x264(frames: Sequence[Image.Image]) -> Point:
    """Its times are those of the whole process."""

    def run(arguments: str, data: bytes) -> tuple[bytes, float]:
        before = sum(os.times()[2:4])
        done = subprocess.run(
            ["ffmpeg", "-threads", "1", *arguments.split()], input=data, capture_output=True, check=True
        )
        return done.stdout, sum(os.times()[2:4]) - before

    raw, pixels = "-f rawvideo -pix_fmt rgb24", b"".join(frame.tobytes() for frame in frames)
    size = "{}x{}".format(*frames[0].size)
    data, encode_time = run(f"{raw} -s {size} -i - -c:v libx264rgb -qp 0 -threads 1 -f h264 -", pixels)
    decoded, decode_time = run(f"-f h264 -i - {raw} -", data)
    return Point(len(data), math.inf if decoded == pixels else math.nan, encode_time, decode_time)


def recordings(path: Path, cache: Cache) -> Findings:
    """The input plays no part."""
    pairs = []
    for name, script in _SCRIPTS.items():
        frames = record(_page(), _SCREEN, map(script, range(_FRAMES)))
        ours = played(CPN, frames)
        pairs.append(Pair(name, CPN.name, LOSSLESS_WEBP.name, ours, played(LOSSLESS_WEBP, frames)))
        pairs.append(Pair(name, CPN.name, "lossless x264", ours, _x264(frames)))
    return Findings(pairs=pairs)


def panning(path: Path, cache: Cache) -> Findings:
    """A window moves across a photo, down and to the right."""
    photo = load(path, "RGB")
    frames = [photo.crop((8 * n, 3 * n, photo.width // 2 + 8 * n, photo.height // 2 + 3 * n)) for n in range(_FRAMES)]
    moved, alone = (len(_animation(HPCA.using(quality=80, kmax=kmax), frames)) for kmax in (None, 1))
    return Findings([(Target("HPCA panning over a photo, bytes", "`kmax=1`"), moved / alone)])


@cache
def _screenshot() -> Image.Image:
    return record(_page(), _SCREEN, [""])[0]


def insets(path: Path, cache: Cache) -> Findings:
    photo, image, interface = load(path, "RGB").resize(_PHOTO_SIZE), _screenshot().copy(), _screenshot().copy()
    image.paste(photo, _PHOTO_PLACE)
    interface.paste(Image.new("RGB", _PHOTO_SIZE, "white"), _PHOTO_PLACE)
    ours = CPN.trial(image)
    least = min(len(LOSSLESS_WEBP.encode(image)), len(peers.lossless_jpeg_xl(image, peers.JPEG_XL_EFFORT, cache)))
    apart = sum(CPN.trial(part).decode_time for part in (interface, photo))
    return Findings(
        [
            (
                Target("CPN screenshot with a photo, bytes", "smaller of WebP and JPEG XL", 0.78, 0.70),
                ours.size / least,
            ),
            (
                Target("CPN screenshot with a photo, decode time", "the two as separate files", 1.1),
                ours.decode_time / apart,
            ),
        ]
    )


SUITES = {
    "scrolling": Suite(("graphics-test",), is_tall, scrolling),
    "panning": Suite(("kodak",), is_still, panning),
    "insets": Suite(("kodak",), is_still, insets),
    "recordings": Suite(("large",), is_still, recordings, alone=True),
}
