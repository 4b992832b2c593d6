"""The report's charts and example pictures, each as a data URL."""

import io
from collections.abc import Mapping, Sequence
from warnings import catch_warnings

import cv2
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from quatsal.arrays import Bytes, Floats
from quatsal.drawing.heatmap import colors
from quatsal.evaluation.metrics import ROC_STEPS
from quatsal.evaluation.outcome import Result
from quatsal.reporting.page import data_url, jpeg_url

Curves = Mapping[str, tuple[Sequence[float], Sequence[float], str]]
"""By label: x values, y values, and a colour."""

_PICTURE_SIDE = 480
_MAX_DOTS = 1000


def roc_chart(results: Mapping[Result, str], references: Sequence[Result], curve: str) -> str:
    """`results` gives each one's colour."""
    axes = _axes("False-positive rate", "Share of fixations")
    for result, color in results.items():
        axes.plot(ROC_STEPS, result.curves[curve], color=color, label=result.name)
    for result, dashes in zip(references, (":", "--", "-."), strict=False):
        axes.plot(ROC_STEPS, result.curves[curve], dashes, color="0.45", lw=1, label=result.name)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return _svg(axes)


def line_chart(curves: Curves, x_label: str, y_label: str) -> str:
    """One line for each curve, on a logarithmic x axis."""
    axes = _axes(x_label, y_label)
    for label, (x, y, color) in curves.items():
        axes.semilogx(x, y, "o-", markersize=3.5, color=color, label=label)
        axes.set_xticks(x, [f"{value:g}" for value in x])
    axes.minorticks_off()
    return _svg(axes)


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(5.4, 4.2), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.tick_params(labelsize=8)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    # Labels are passed by hand, or matplotlib would drop a name that starts with an underscore.
    labels = [str(line.get_label()) for line in axes.lines]
    labels = [label if len(label) <= 48 else f"...{label[-45:]}" for label in labels]
    for text in axes.legend(axes.lines, labels, frameon=False, fontsize=9).get_texts():
        text.set_parse_math(False)
    file = io.BytesIO()
    # With its text left as text, the browser's fonts draw any script.
    with rc_context({"svg.fonttype": "none"}), catch_warnings(action="ignore"):
        axes.figure.figure.savefig(file, format="svg", metadata={"Date": None})
    return data_url("image/svg+xml", file.getvalue())


def example(image: Bytes, saliency: Floats, fixations: Floats) -> tuple[str, str]:
    """The picture and its map, both with the fixations (shares of width and height) as dots."""
    zoom = _PICTURE_SIDE / max(image.shape[:2])
    size = max(1, round(image.shape[1] * zoom)), max(1, round(image.shape[0] * zoom))
    picture = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    levels = cv2.resize((saliency - saliency.min()) / (np.ptp(saliency) or 1), size)
    heat = colors("inferno")[(levels * 255).astype(np.uint8)][..., ::-1].copy()
    dots = (fixations[:: 1 + len(fixations) // _MAX_DOTS] * size).astype(int).tolist()
    for canvas in (picture, heat):
        for radius, color in ((4, (0, 0, 0)), (3, (255, 255, 80))):
            for dot in dots:
                cv2.circle(canvas, dot, radius, color, cv2.FILLED, cv2.LINE_AA)
    return jpeg_url(picture), jpeg_url(heat)
