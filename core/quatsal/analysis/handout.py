"""An analysis as one self-contained web page."""

from collections.abc import Sequence
from itertools import chain, cycle
from math import ceil
from os.path import commonprefix
from typing import Any

import cv2
import numpy as np

from quatsal.analysis import findings
from quatsal.analysis.tally import Tally
from quatsal.arrays import Floats
from quatsal.drawing.heatmap import overlay
from quatsal.media.frame import Frame
from quatsal.reporting.columns import Rows
from quatsal.reporting.page import fill, jpeg_url
from quatsal.result.shares import calibration
from quatsal.settings import Settings
from quatsal.wording import in_words, telling

_COLORS = ("#0077bb", "#009966", "#cc3377", "#8855cc", "#b36b00", "#008899", "#667700", "#cc3311")
_WIDTH, _HEIGHT = 720, 2400
_POINTS = 400
"""A timeline has at most this many, each the mean of its frames."""


def illustrate(frame: Frame, heat: Floats) -> str:
    width, height = frame.size
    zoom = min(1, _WIDTH / width, _HEIGHT / height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    picture = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA)
    return jpeg_url(overlay(picture, heat)[..., :3])


def render_handout(tallies: Sequence[Tally], settings: Settings) -> str:
    colors = dict(zip(tallies[0].areas, cycle(_COLORS), strict=False))
    # Whoever is handed the page has no use for the folders that all the inputs share.
    folder = commonprefix([tally.source.replace("\\", "/") for tally in tallies]).rfind("/") + 1  # noqa: RUF071
    labels = [tally.source[folder:] or tally.source for tally in tallies]
    stills = {tally.figures["duration"] is None for tally in tallies}
    errors = [("pictures" if s else "video", calibration(settings, not s).error) for s in stills]
    timelines = list(map(_timelines, tallies))
    tops = dict.fromkeys(colors, 0.05)  # one scale for an area in all inputs
    for line in chain(*timelines):
        tops[line["name"]] = max(tops[line["name"]], ceil(line["top"] * 20) / 20)
    return fill(
        "analysis/handout.html",
        inputs=list(zip(labels, tallies, timelines, strict=True)),
        tops=tops,
        versus=_versus(labels, tallies),
        colors=colors,
        findings=findings,
        model=in_words(telling(settings, {"algorithm"})),
        errors=errors,
    )


def _versus(labels: Sequence[str], tallies: Sequence[Tally]) -> Rows:
    """Each area's share in each input."""
    rows = [["Share of the attention", *tallies[0].areas]]
    for label, tally in zip(labels, tallies, strict=True):
        found = map(tally.figures["areas"].get, tally.areas)
        rows.append([label, *(f"{area['share']:.1%}" if area else "" for area in found)])
    return rows


def _timelines(tally: Tally) -> list[dict[str, Any]]:
    """For each area of a video, a line in a box whose x runs from 0 to 1, and y is the share."""
    found, lines = tally.figures, []
    if not (found["duration"] and found["areas"]):
        return []
    places = (np.array(tally.times) - found["shots"][0]["start"]) / found["duration"]
    bins = (places * _POINTS).astype(int).clip(0, _POINTS - 1)
    for name, shares in zip(tally.areas, np.reshape(tally.shares, (len(bins), -1)).T, strict=True):
        known = ~np.isnan(shares)
        if name in found["areas"]:
            counts = np.bincount(bins[known])
            x, y = (
                np.bincount(bins[known], v[known])[counts > 0] / counts[counts > 0]
                for v in (places, shares)
            )
            points = [(x[0], 0), *zip(x, y, strict=True), (x[-1], 0)]
            lines.append(
                {
                    "name": name,
                    "points": " ".join(f"{a:.4f},{-b:.4f}" for a, b in points),
                    "top": float(y.max()),
                }
            )
    return lines
