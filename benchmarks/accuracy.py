"""Every algorithm with its default settings: the mean of the whole `Detector` call on one thread,
on changing 640x480 frames of a pan, with motion, in interleaved bursts. [The model card](gaze.md)
charts these against shuffled AUC.
"""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Chart
from matplotlib.transforms import Bbox

from benchmarks.figures import Figure, show
from benchmarks.wavelet import pan, stream
from fitting.data import split
from quatsal import Settings
from quatsal.evaluation import evaluate, load_dataset
from quatsal.evaluation.bootstrap import Estimate
from quatsal.evaluation.data.samples import Dataset
from quatsal.registry import ALGORITHMS
from quatsal_app.bench.timing import interleave
from rigs.folders import DATA, ROOT

CHART = ROOT / "assets" / "accuracy.png"
TORONTO, OSIE = "Toronto", "OSIE, held out"
COLORS = {"gaze": "#d9480f", "qdct": "#1864ab"}
Scores = Mapping[str, Mapping[str, Estimate]]
"""By data set, then by algorithm."""


def datasets() -> dict[str, Dataset]:
    return {
        TORONTO: load_dataset(DATA / "gaze" / "toronto"),
        OSIE: split("osie", held_out=True),
    }


def score(dataset: Dataset) -> dict[str, Estimate]:
    models = [Settings(algorithm=name) for name in ALGORITHMS]
    results = evaluate(dataset, models, metrics="shuffled_auc", references=False).results
    return {name: r.scores["shuffled_auc"] for name, r in zip(ALGORITHMS, results, strict=True)}


def milliseconds() -> dict[str, float]:
    frames = pan(640, 480)
    calls = {name: stream(frames, algorithm=name) for name in ALGORITHMS}
    return {name: 1e3 * float(took.mean()) for name, took in interleave(calls, 200).items()}


def draw(scores: Scores, latency: Mapping[str, float]) -> Chart:
    chart = Chart((11, 5), dpi=130)
    chart.subplots_adjust(0.075, 0.11, 0.985, 0.93, 0.15)
    for axes, (title, row) in zip(chart.subplots(1, len(scores)), scores.items(), strict=True):
        for name, (mean, low, high) in row.items():
            color = COLORS.get(name, "#687078")
            axes.vlines(latency[name], low, high, color, alpha=0.22, linewidth=1.5)
            axes.plot(latency[name], mean, "o", color=color, markersize=4 + 3 * (name in COLORS))
        axes.set(xscale="log", title=title, xlabel="Milliseconds per 640x480 frame")
        axes.set_xlim(min(latency.values()) / 5, max(latency.values()) * 4)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(color="#eceef0")
        axes.spines[["top", "right"]].set_visible(False)
        _label(axes, {name: (latency[name], each.mean) for name, each in row.items()})
    chart.axes[0].set_ylabel("Shuffled AUC, with 95% interval")
    return chart


def _label(axes: Axes, points: Mapping[str, tuple[float, float]]) -> None:
    """Put each name at the nearest place beside its point that is free."""
    axes.figure.draw_without_rendering()
    taken = [Bbox([p - 4, p + 4]) for p in axes.transData.transform(list(points.values()))]
    places = [(x, y) for y in range(-40, 41, 4) for x in (22, -22)]
    for name, point in points.items():
        color = COLORS.get(name, "#343a40")
        line = {"arrowstyle": "-", "color": "#adb5bd", "linewidth": 0.6}
        for x, y in sorted(places, key=lambda place: np.hypot(*place)):
            options = {"textcoords": "offset points", "va": "center", "size": 9, "color": color}
            options["ha"] = "left" if x > 0 else "right"
            trial = axes.annotate(name, point, (x, y), **options)
            box = trial.get_window_extent().expanded(1.3, 1.05)
            trial.remove()
            if not box.count_overlaps(taken):
                break
        taken.append(box)
        axes.annotate(name, point, (x, y), arrowprops=line | {"relpos": (x < 0, 0.5)}, **options)


def measure() -> list[Figure]:
    """The figures. This also redraws the chart."""
    latency = milliseconds()
    scores = {title: score(dataset) for title, dataset in datasets().items()}
    draw(scores, latency).savefig(CHART)
    return [Figure(f"`{name}`", took, "ms") for name, took in latency.items()]


if __name__ == "__main__":
    show(measure())
