"""Adds up the attention that areas and shots get, frame by frame."""

import math
from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from quatsal.analysis.areas import Area
from quatsal.arrays import Floats, Shape
from quatsal.errors import ImageError
from quatsal.image.picture import Size
from quatsal.kernels.resample import enlarge
from quatsal.media.frame import Frame
from quatsal.result.saliency import Saliency
from quatsal.result.shares import attention, coverage

Figures = dict[str, Any]
Illustrate = Callable[[Frame, Floats], str]
"""Makes a picture for a report, from a frame and a map."""

_REGIONS = 3
_REGION_LEVEL = 0.35


class AreaError(ImageError):
    """An area that is not in the picture."""


@dataclass
class _Sums:
    """One area's, over a stretch of time. Each frame weighs as long as it is shown."""

    time: float = 0.0
    attention: float = 0.0
    size: float = 0.0
    top: float = 0.0
    first: float | None = None


@dataclass
class _Shot:
    start: float
    heat: Floats
    surest: Saliency
    sums: dict[str, _Sums] = field(default_factory=dict)
    time: float = 0.0
    frames: int = 0
    kept: list[Frame] = field(default_factory=list)


class Tally:
    """A sink for the frames of one input. Once closed, it has that input's `figures`.

    With `illustrate`, it also keeps a picture of each shot, and each area's share on every frame.
    """

    def __init__(
        self,
        source: str,
        areas: Mapping[str, Area],
        tell: Callable[[str], None],
        illustrate: Illustrate | None = None,
        rate: float | None = None,
    ) -> None:
        self.source, self.areas = source, areas
        self._tell, self._illustrate, self._step = tell, illustrate, 1 / (rate or 1)
        self.figures: Figures = {}
        self.pictures: list[str] = []
        self.times = array("d")
        self.shares = array("f")
        """For each of `times`, a value for each area; NaN outside its span."""
        self._whole: dict[str, _Sums] = {}
        self._shots: list[Figures] = []
        self._shot: _Shot | None = None
        self._last: tuple[Frame, Saliency] | None = None
        self._geometry: tuple[Size, Shape] | None = None

    def write(self, frame: Frame, result: Saliency) -> None:
        if self._last is None:
            self._check(result.frame_size)
        else:  # only now is it known how long that frame was shown
            if frame.position > self._last[0].position:
                self._step = frame.position - self._last[0].position
            self._add(*self._last)
        self._last = frame, result

    def close(self) -> None:
        if self._last is None:
            return
        (frame, result), self._last = self._last, None
        self._add(frame, result)
        self._end_shot(0.0 if frame.time is None else frame.position + self._step)
        self.figures = {
            "source": self.source,
            "width": result.frame_size[0],
            "height": result.frame_size[1],
            "duration": None if frame.time is None else self._span(),
            "algorithm": result.settings.algorithm,
            "areas": self._describe(self._whole, frame.time is None),
            "shots": self._shots,
        }

    def _span(self) -> float:
        return round(self._shots[-1]["end"] - self._shots[0]["start"], 3)

    def _check(self, size: Size) -> None:
        for name, area in self.areas.items():
            x, y, width, height = area.box
            what = f"{self.source}: area {name!r} ({x},{y},{width},{height})"
            if x >= size[0] or y >= size[1] or x + width <= 0 or y + height <= 0:
                raise AreaError(f"{what} lies outside the {size[0]}x{size[1]} picture")
            if min(width, height) < 1:
                raise AreaError(f"{what} is thinner than a pixel; give it in pixels")
            if min(x, y, size[0] - x - width, size[1] - y - height) < -1:
                self._tell(f"{what} is partly outside the {size[0]}x{size[1]} picture")

    def _add(self, frame: Frame, result: Saliency) -> None:
        looks, step = attention(result), self._step
        if self._shot and (result.cut or result.frame_size != self._shot.surest.frame_size):
            self._end_shot(frame.position)
        shot = self._shot = self._shot or _Shot(frame.position, np.zeros_like(looks), result)
        heat = looks
        if heat.shape != shot.heat.shape:
            heat = enlarge(heat, shot.heat.shape) * np.float32(heat.size / shot.heat.size)
        elif result.confidence > shot.surest.confidence:
            shot.surest = result
        shot.heat += heat * np.float32(step)
        shot.time, shot.frames = shot.time + step, shot.frames + 1
        if self._illustrate and shot.frames.bit_count() == 1:
            shot.kept = [*shot.kept[-1:], frame]  # the older is always near the shot's middle
        if self.areas:
            self._add_areas(frame, result, looks, shot)

    def _add_areas(self, frame: Frame, result: Saliency, looks: Floats, shot: _Shot) -> None:
        if self._geometry != (geometry := (result.frame_size, looks.shape)):
            covers = [coverage(area.box, *geometry).ravel() for area in self.areas.values()]
            self._geometry, self._covers = geometry, np.array(covers, np.float32)
            self._sizes = self._covers.mean(axis=1).tolist()
        shares, peaks, step = (self._covers @ looks.ravel()).tolist(), result.peaks(1), self._step
        for at, (name, area) in enumerate(self.areas.items()):
            if not area.counts_at(frame.time):
                shares[at] = math.nan
                continue
            on_top = bool(peaks) and area.holds(peaks[0].x, peaks[0].y)
            for stretch in (self._whole, shot.sums):
                sums = stretch.get(name) or stretch.setdefault(name, _Sums())
                sums.time += step
                sums.attention += shares[at] * step
                sums.size += self._sizes[at] * step
                if on_top:
                    sums.top += step
                    sums.first = frame.position if sums.first is None else sums.first
        if self._illustrate:
            self.times.append(frame.position)
            self.shares.extend(shares)

    def _end_shot(self, end: float) -> None:
        shot, self._shot = self._shot, None
        assert shot is not None
        mean, surest = shot.heat / np.float32(shot.time), shot.surest
        stretched = (mean - mean.min()) / (np.ptp(mean) or np.float32(1))
        regions: list[Figures] = [
            {"box": list(box), "share": round(float((mean * covered).sum()), 4)}
            for box, _, _ in surest.with_grid(stretched).regions(_REGION_LEVEL)[:_REGIONS]
            for covered in [coverage(box, surest.frame_size, mean.shape)]
        ]
        self._shots.append(
            {
                "start": round(shot.start, 3),
                "end": round(end, 3),
                "areas": self._describe(shot.sums, surest.time is None),
                "regions": sorted(regions, key=lambda region: -region["share"]),
            }
        )
        if self._illustrate:
            heat = np.sqrt(stretched) * np.float32(surest.confidence)
            self.pictures.append(self._illustrate(shot.kept[0], heat))

    def _describe(self, stretch: Mapping[str, _Sums], still: bool) -> dict[str, Figures]:
        return {
            name: {
                "box": list(area.box),
                "share": round(min(sums.attention / sums.time, 1), 4),
                "lift": round(sums.attention / sums.size, 2) if sums.size else 0.0,
                "top_share": round(sums.top / sums.time, 4),
                "top_first": None if still or sums.first is None else round(sums.first, 3),
                "top_seconds": None if still else round(sums.top, 3),
            }
            for name, area in self.areas.items()
            if (sums := stretch.get(name))
        }
