"""`analyze`: the attention that areas and shots get, in any number of inputs."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from quatsal.analysis.areas import Area, as_areas, load_areas
from quatsal.analysis.handout import illustrate, render_handout
from quatsal.analysis.tally import Figures, Illustrate, Tally
from quatsal.detector import Detector
from quatsal.errors import QuatsalError, SettingsError
from quatsal.files.outputs import Name, check_outputs, write_file
from quatsal.files.suffixes import VIDEO_SUFFIXES
from quatsal.image.imagefile import IMAGE_SUFFIXES
from quatsal.image.intake import ImageLike, as_pixels
from quatsal.media.excerpt import Excerpt
from quatsal.media.export.inputs import Input
from quatsal.media.export.walk import Walk
from quatsal.media.frame import Frame
from quatsal.media.loop import Counter
from quatsal.settings import Settings
from quatsal.still import detect

DEFAULTS = {"algorithm": "gaze"}


def analyze(
    source: "ImageLike | Iterable[Name]",
    areas: Mapping[str, Any] | Name | None = None,
    *,
    start: float = 0.0,
    duration: float | None = None,
    report: Name | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Any:
    """Measure the attention that areas and shots get, as `quatsal analyze --json` reports it.

    Parameters
    ----------
    source
        A picture (a file, a BGR array or a Pillow image) or a video, which gives one dictionary.
        A list of files, a folder or a glob gives a list of them.
    areas
        By name, (x, y, width, height) in pixels, or a mapping of "box", "start" and "end". Or a
        TOML file of them.
    start, duration
        The seconds of each video to take.
    report
        A folder for a web page, index.html.
    **settings
        As for `Detector`, but the algorithm is "gaze" by default.

    Examples
    --------
    >>> import numpy as np
    >>> image = np.full((480, 640, 3), 128, np.uint8)
    >>> image[100:130, 400:430] = (0, 0, 255)
    >>> analyze(image, {"spot": (380, 80, 70, 70)})["areas"]["spot"]["lift"] > 10
    True
    """
    chosen = Settings().replace(**DEFAULTS | settings)
    if not (start >= 0 and (duration is None or duration > 0)):
        raise SettingsError("start must be 0 or more seconds, and duration more than 0")
    named = (
        load_areas(areas)
        if isinstance(areas, str | PathLike)
        else as_areas({} if areas is None else areas)
    )
    page = None if report is None else Path(report, "index.html")
    check_outputs([page] if page else [], overwrite=overwrite)
    notes: list[str] = []
    news: list[str] = []
    analysis = Analysis(named, chosen, notes.append, illustrate if page else None)
    single = isinstance(source, str | PathLike)
    many = not single and isinstance(source, list | tuple | Iterator)
    given: Any = source
    if single or many:
        specs = list(given) if many else [given]
        if not all(isinstance(spec, str | PathLike) for spec in specs):
            raise SettingsError("a list holds names of files; give arrays one at a time")
        specs = list(map(fspath, specs))
        walk = Walk(with_videos(specs), news.append, span=(start, duration))
        if walk.inputs and walk.endless:
            raise SettingsError("a live source needs a duration")
        if not walk.failed:
            analysis.run(walk)
        if walk.failed or analysis.problems:
            raise QuatsalError("; ".join([*analysis.problems, *news][:3]))
        many = many or any(i.files not in ([], [Path(specs[0]).expanduser()]) for i in walk.inputs)
    else:
        pixels: Any = as_pixels(given, "bgr")
        analysis.tallies.append(analysis.still("picture", Frame(pixels, None, 0)))
    for note in notes + news:
        warnings.warn(note, stacklevel=2)
    if page and analysis.tallies:
        analysis.save(page, overwrite=overwrite)
    return analysis.figures if many else analysis.figures[0]


def with_videos(specs: Iterable[str]) -> Iterator[str]:
    """Follow each folder, which stands for its images, with its videos."""
    for spec in specs:
        files = sorted(Path(spec).glob("[!.]*.*")) if spec and Path(spec).is_dir() else []
        videos = [str(file) for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        if not videos or any(file.suffix.lower() in IMAGE_SUFFIXES for file in files):
            yield spec
        yield from videos


class Analysis:
    """Gathers a `Tally` of each input, in order. With `pictures`, it can `save` a report."""

    def __init__(
        self,
        areas: Mapping[str, Area],
        settings: Settings,
        tell: Callable[[str], None],
        pictures: Illustrate | None,
    ) -> None:
        self._areas, self._settings, self._tell, self._pictures = areas, settings, tell, pictures
        self._options = settings.as_dict()
        self.tallies: list[Tally] = []
        self.problems: list[str] = []
        """A line for each area whose span a video did not reach."""

    @property
    def figures(self) -> list[Figures]:
        return [tally.figures for tally in self.tallies]

    def run(
        self,
        walk: Walk,
        stop: threading.Event | None = None,
        progress: Callable[[float, float | None], None] = lambda done, total: None,
    ) -> None:
        def photo(item: Input, frame: Frame) -> Tally:
            return self.still(item.name, frame)

        walk.run(photo, self.tallies.append, self._video, stop, progress)

    def still(self, name: str, frame: Frame) -> Tally:
        tally = Tally(name, self._areas, self._tell, self._pictures)
        tally.write(frame, detect(frame.picture, **self._options))
        tally.close()
        return tally

    def save(self, page: Path, *, overwrite: bool) -> None:
        page.parent.mkdir(parents=True, exist_ok=True)
        write_file(page, render_handout(self.tallies, self._settings), overwrite=overwrite)

    def _video(self, item: Input, excerpt: Excerpt, counter: Counter) -> None:
        tally = Tally(item.name, self._areas, self._tell, self._pictures, excerpt.source.rate)
        excerpt.results(Detector(self._settings)).run(tally, counter)
        if not tally.figures:
            return
        self.tallies.append(tally)
        shots = tally.figures["shots"]
        for name in self._areas:
            if name not in tally.figures["areas"] and not excerpt.stop.is_set():
                span = f"{shots[0]['start']:g} to {shots[-1]['end']:g} s"
                self.problems.append(f"{item.name}: area {name!r} is timed outside its {span}")
