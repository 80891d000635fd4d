"""Findings as a Markdown table, as JSON and as a plot."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any, TypeAlias

import numpy as np

from tools.benchmark import hpca, hpca_visual
from tools.benchmark.curves import Floats, cost_at
from tools.benchmark.results import Findings, Pair, Target

Measured: TypeAlias = Mapping[Path, Findings]

HEADING = "| Work | Peer | Ours / peer | Must | Aim | Verdict | Worst | Inputs |\n|---|---|--:|--:|--:|---|--:|---|"
_PAIRS_HEADING = (
    "| Input | Ours | Peer | Bytes / peer | PSNR, dB | Peer's | Encode, ms | / peer | Decode, ms | / peer |\n"
    "|---|---|---|--:|--:|--:|--:|--:|--:|--:|"
)
_CHARTS = {  # by suite: the title, the score, and the scores to draw
    "hpca": ('Photos, tune="psnr"', "PSNR (dB)", hpca.PSNR_SPAN),
    "hpca-visual": ("Photos, default options", "SSIMULACRA2", hpca_visual.SSIMULACRA2_SPAN),
    "cpn-lossy": ('Palette images, tune="psnr"', "PSNR (dB)", (29, 38)),
}


def table_rows(measured: Measured) -> list[str]:
    """Rows under HEADING, then a table of any side-by-side trials."""
    rows = [_row(target, figures) for target, figures in _by_target(measured).items()]
    pairs = [_pair_row(pair) for findings in measured.values() for pair in findings.pairs]
    return [*rows, "", _PAIRS_HEADING, *pairs] if pairs else rows


def write_json(path: Path, suites: Mapping[str, Measured]) -> None:
    def describe(measured: Measured) -> dict[str, Any]:
        rows = [
            {**target._asdict(), "figure": _mean(figures.values()), "inputs": {str(p): f for p, f in figures.items()}}
            for target, figures in _by_target(measured).items()
        ]
        curves = {
            str(source): {name: [point._asdict() for point in points] for name, points in findings.curves.items()}
            for source, findings in measured.items()
            if findings.curves
        }
        pairs = [
            {**pair._asdict(), "ours": pair.ours._asdict(), "peer": pair.peer._asdict()}
            for findings in measured.values()
            for pair in findings.pairs
        ]
        return {"rows": rows, "curves": curves, "pairs": pairs}

    # JSON has no NaN or infinity: reading them back turns them into null.
    document = json.dumps({name: describe(measured) for name, measured in suites.items()})
    path.write_text(json.dumps(json.loads(document, parse_constant=lambda _: None), indent=1) + "\n")


def write_plot(path: Path, suites: Mapping[str, Measured]) -> None:
    from pillow_nncodec.measure.plot import Chart, draw_charts

    charts = [
        Chart(title, score_name, _mean_curves(list(suites[name].values()), np.linspace(*span, 7)))
        for name, (title, score_name, span) in _CHARTS.items()
        if suites.get(name)
    ]
    if not charts:
        raise SystemExit(f"--plot needs one of the suites {', '.join(_CHARTS)}")
    draw_charts(charts, (440 * len(charts), 360)).save(path, optimize=True)


def _mean_curves(inputs: Sequence[Findings], scores: Floats) -> dict[str, list[tuple[float, float]]]:
    """Geometric mean rates, over the inputs on which every codec reaches every score drawn."""
    names = list(inputs[0].curves)
    rates = np.array([[8 * cost_at(one.curves[name], "size", scores) / one.pixels for name in names] for one in inputs])
    reached = np.isfinite(rates)
    drawn = reached.mean(axis=0) > 0.75  # by codec and score
    rates = rates[(reached | ~drawn).all(axis=(1, 2))]
    means = np.exp(np.log(rates).mean(axis=0))
    return {name: [(means[row, at], scores[at]) for at in np.flatnonzero(drawn[row])] for row, name in enumerate(names)}


def _by_target(measured: Measured) -> dict[Target, dict[Path, float]]:
    rows: dict[Target, dict[Path, float]] = defaultdict(dict)
    for path, findings in measured.items():
        for target, figure in findings.figures:
            rows[target][path] = figure
    return rows


def _mean(figures: Iterable[float]) -> float:
    known = [figure for figure in figures if not math.isnan(figure)]
    return math.nan if not known else geometric_mean(known) if min(known) > 0 else sum(known) / len(known)


def _row(target: Target, figures: Mapping[Path, float]) -> str:
    known = {path: figure for path, figure in figures.items() if not math.isnan(figure)}
    mean, worst = _mean(known.values()), max(known.values(), default=math.nan)
    folders: dict[str, list[float]] = defaultdict(list)
    for path, figure in known.items():
        folders[path.parent.name].append(figure)
    inputs = str(len(known))
    if len(folders) > 1:
        inputs = ", ".join(f"{len(group)} {name} {_mean(group):.3f}" for name, group in folders.items())
    if len(known) < len(figures):
        inputs += f"; {len(figures) - len(known)} with no common range"
    limits = ("" if limit is None else f"{limit:g}" for limit in (target.must, target.aim))
    cells = (target.work, target.peer, f"{mean:.3f}", *limits, _verdict(target, mean, worst), f"{worst:.2f}", inputs)
    return f"| {' | '.join(cells)} |"


def _pair_row(pair: Pair) -> str:
    ours, peer = pair.ours, pair.peer
    cells = [pair.input, pair.our_name, pair.peer_name, f"{ours.size / peer.size:.3f}"]
    cells += [f"{point.score:.1f}".replace("inf", "exact").replace("nan", "") for point in (ours, peer)]
    for our_time, peer_time in ((ours.encode_time, peer.encode_time), (ours.decode_time, peer.decode_time)):
        cells += [f"{1000 * our_time:,.1f}", f"{our_time / peer_time:.2f}"]
    return f"| {' | '.join(cells)} |"


def _verdict(target: Target, mean: float, worst: float) -> str:
    if target.must is None:
        return ""
    if not (mean <= target.must and worst <= (target.worst or math.inf)):
        return "**missed**"
    return "aim met" if target.aim and mean <= target.aim else "met"
