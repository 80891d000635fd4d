"""Rate-distortion curves as a picture. Needs matplotlib."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from PIL import Image

_DPI = 100
# Okabe and Ito's colours, which colour-blind readers can tell apart. A curve takes the first name that starts its own.
_COLOURS = {"HPCA": "#d55e00", "CPN": "#cc79a7", "AVIF": "#0072b2", "WebP": "#009e73", "JPEG": "#555555", "": "#e69f00"}
_DASHES = ("-", "--", ":")


class Chart(NamedTuple):
    title: str
    score_name: str
    curves: Mapping[str, Sequence[tuple[float, float]]]  # by codec: (bits per pixel, score)


def draw_charts(charts: Sequence[Chart], size: tuple[int, int]) -> Image.Image:
    """The charts side by side, in a picture of `size` pixels."""
    figure = Figure((size[0] / _DPI, size[1] / _DPI), _DPI, layout="constrained")
    for axes, chart in zip(figure.subplots(1, len(charts), squeeze=False)[0], charts, strict=True):
        used: list[str] = []
        for name, points in chart.curves.items():
            colour = next(colour for start, colour in _COLOURS.items() if name.startswith(start))
            dashes = _DASHES[used.count(colour) % len(_DASHES)]
            used.append(colour)
            rates, scores = [rate for rate, _ in points], [score for _, score in points]
            axes.plot(rates, scores, label=name, color=colour, linestyle=dashes, marker="o", markersize=3)
        axes.set_title(chart.title, parse_math=False)
        axes.set(xlabel="bits per pixel", ylabel=chart.score_name, xscale="log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{rate:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
        axes.legend(loc="best", fontsize="small")
    file = io.BytesIO()
    figure.savefig(file, format="tiff", dpi=_DPI)
    return Image.open(file).convert("RGB")
