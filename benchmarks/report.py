"""Rerun the benchmarks, and write docs/performance.md and its chart.

    uv run python -m benchmarks.report [AREA ...]

With areas named, the others keep the figures of their last run on this machine.
"""

import ast
import json
import os
import platform
import subprocess
import sys
from importlib.metadata import version

import matplotlib.figure
import numpy as np
from llvmlite import binding

from benchmarks.figures import Figure, table
from rigs.folders import ROOT

KEPT = ROOT / ".tools" / "figures"
WITH_PEER = ["uv", "run", "--with", "opencv-contrib-python-headless", "python"]
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+f16c"}
AREAS = {
    "core": "Beside the fastest peer",
    "avx2": "With numba limited to AVX2",
    "cliffs": "Tails, and unusual inputs",
    "startup": "Start-up",
    "recording": "Recording and export",
    "recording_steadiness": "Flicker and trail",
    "window": "The window",
    "soak": "The window's soak",
    "robot": "The robot",
    "evaluation": "Evaluation",
    "wavelet": "Wavelet scale saliency",
    "gaze": "The gaze model",
    "accuracy": "Every algorithm",
}
_MEASURE = """
import dataclasses, importlib, json, sys
figures = importlib.import_module(f"benchmarks.{sys.argv[1]}").measure()
with open(sys.argv[2], "w") as file:
    json.dump([dataclasses.asdict(figure) for figure in figures], file, default=float)
"""
_HEAD = """# Performance

`uv run python -m benchmarks.report` writes this page; it takes about eight minutes and needs the
[test data](development.md#test-data). `quatsal bench` gives the core's latency on your own machine.
[Internals](internals.md#where-the-time-goes) explains where the time goes and what limits it.

{machine}

![Time from a frame to its full-size map: quatsal, OpenCV and the floor](../assets/performance.png)
"""


def run(area: str) -> None:
    module = "core" if area == "avx2" else area
    python = WITH_PEER if module == "core" else [sys.executable]
    environment = os.environ | (AVX2 if area == "avx2" else {})
    command = [*python, "-c", _MEASURE, module, KEPT / f"{area}.json"]
    subprocess.run(command, check=True, cwd=ROOT, env=environment)


def method(area: str) -> str:
    if area == "avx2":
        return "The same, with `NUMBA_CPU_NAME=haswell`. OpenCV and FFTW are not limited."
    return ast.get_docstring(ast.parse((ROOT / "benchmarks" / f"{area}.py").read_text())) or ""


def machine() -> str:
    packages = "numba", "numpy", "pyfftw", "opencv-python-headless", "av", "pyqt6"
    return (
        f"Measured on {os.cpu_count()} cores of `{binding.get_host_cpu_name()}` "
        f"({platform.machine()}, {platform.system()}), with Python {platform.python_version()},\n"
        + ", ".join(f"{name} {version(name)}" for name in packages)
        + "."
    )


def draw(figures: list[Figure]) -> None:
    rows = [figure for figure in figures if "`qdct`, frame to map" in figure.name]
    chart = matplotlib.figure.Figure((10, 2.9), dpi=140, layout="constrained")
    bars = {"peer": "OpenCV", "ours": "quatsal", "floor": "floor"}
    for axes, row in zip(chart.subplots(1, len(rows)), rows, strict=True):
        values = np.array([row.data[key] for key in bars])
        drawn = axes.bar(list(bars.values()), values, color=["#8b93a1", "#e8590c", "#d3d7de"])
        axes.bar_label(drawn, [f"{value:,.0f} µs" for value in values], padding=2)
        axes.set(title=row.name.split(",")[0], yticks=[], ylim=(0, values.max() * 1.15))
        axes.spines[["left", "right", "top"]].set_visible(False)
        axes.tick_params(length=0)
    chart.suptitle("From a frame to its full-size map, on one thread (lower is better)")
    chart.savefig(ROOT / "assets" / "performance.png")


def main(wanted: list[str]) -> None:
    if unknown := set(wanted) - set(AREAS):
        raise SystemExit(f"unknown area {unknown.pop()!r}; choose from {', '.join(AREAS)}")
    KEPT.mkdir(parents=True, exist_ok=True)
    page = _HEAD.format(machine=machine())
    for area, title in AREAS.items():
        file = KEPT / f"{area}.json"
        if area in wanted or not wanted or not file.exists():
            print(title, file=sys.stderr)
            run(area)
        figures = [Figure(**fields) for fields in json.loads(file.read_text())]
        page += f"\n## {title}\n\n{method(area)}\n\n{table(figures)}\n"
        if area == "core":
            draw(figures)
    (ROOT / "docs" / "performance.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
