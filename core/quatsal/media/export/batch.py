"""Saving maps and figures for many inputs. Photographs are spread over all cores."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from quatsal.detector import Detector
from quatsal.errors import ImageError
from quatsal.image.imagefile import image_size, read_image
from quatsal.image.picture import Size
from quatsal.media.excerpt import Excerpt
from quatsal.media.export.destinations import Destinations
from quatsal.media.export.inputs import Input
from quatsal.media.export.maps import MapStyle, Stack
from quatsal.media.export.rows import Row, Table
from quatsal.media.frame import Frame
from quatsal.media.sources.base import SourceError
from quatsal.media.sources.kinds import open_source
from quatsal.parallel import usable_cores
from quatsal.settings import Settings

_ROWS_AT_ONCE = 16
_PIXELS_AT_ONCE = 400_000_000
"""Fewer threads work on very large photographs, as each pixel takes about 12 bytes."""


@dataclass
class Batch:
    """An input that cannot be read goes to `report`, and the others go on."""

    inputs: list[Input]
    destinations: Destinations
    report: Callable[[str], None]
    settings: Settings = field(default_factory=Settings)
    style: MapStyle = field(default_factory=MapStyle)
    count: int = 5
    """Peaks, and regions, in each row of a table."""
    span: tuple[float, float | None] = (0.0, None)
    """The start and duration to take of each video."""
    rate: float | None = None
    size: Size | None = None
    jobs: int | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda message: None

    def run(
        self, progress: Callable[[float, float | None], None] = lambda done, total: None
    ) -> int:
        """Returns the number of frames done."""
        overwrite = self.destinations.overwrite
        self._total: float | None = len(self.inputs)
        done = 0
        self.destinations.prepare_tables()
        with ExitStack() as stack:
            tables = [
                stack.enter_context(closing(Table(path, self.count, overwrite=overwrite)))
                for path in self.destinations.tables
            ]
            # Rows are cheaper in a run, as decoding a frame empties the processor's caches.
            run = _ROWS_AT_ONCE if all(item.files for item in self.inputs) else 1
            rows = stack.enter_context(closing(self._rows()))
            while some := list(itertools.islice(rows, run)):
                for table in tables:
                    table.add(some)
                done += len(some)
                progress(done, self._total)
        return done

    def _rows(self) -> Generator[Row, None, None]:
        for photos, items in itertools.groupby(self.inputs, lambda item: item.photo):
            if photos:
                yield from self._photographs(list(items))
                continue
            for item in itertools.takewhile(lambda _: not self.stop.is_set(), items):
                try:
                    yield from self._video(item)
                except (SourceError, ImageError) as error:
                    self.report(str(error))

    def _photographs(self, items: list[Input]) -> Iterator[Row]:
        """In order. Decoding, the kernels and encoding all release the GIL, so threads suffice."""
        own = threading.local()

        def work(item: Input) -> Row:
            frame = Frame(read_image(item.spec), None, 0)
            if not hasattr(own, "detector"):
                own.detector = Detector(self.settings)
            result = own.detector(frame.picture)
            if path := self.destinations.prepare(item):
                self.style.save(path, frame, result, overwrite=self.destinations.overwrite)
            return Row(item.name, 0, None, result)

        threads = self.jobs or _threads_for(items)
        waiting = itertools.takewhile(lambda _: not self.stop.is_set(), items)
        running: deque[Future[Row]] = deque()
        with ThreadPoolExecutor(threads, "quatsal batch") as pool:
            while True:
                more = itertools.islice(waiting, 4 * threads - len(running))
                running.extend(pool.submit(work, item) for item in more)
                if not running:
                    return
                try:
                    yield running.popleft().result()
                except ImageError as error:
                    self.report(str(error))

    def _video(self, item: Input) -> Iterator[Row]:
        overwrite = self.destinations.overwrite
        with ExitStack() as stack:
            spec = Path(item.spec) if item.files else item.spec
            source = stack.enter_context(open_source(spec, rate=self.rate, size=self.size))
            excerpt = Excerpt(source, *self.span, stop=self.stop, notify=self.notify)
            name, frames = item.name, excerpt.frames
            self._total = self._total + frames - 1 if frames and self._total else None
            path, maps = self.destinations.prepare(item), None
            if path and self.destinations.suffix == ".npy":
                maps = stack.enter_context(closing(Stack(path, overwrite=overwrite)))
            for frame, result in excerpt.results(Detector(self.settings)):
                if maps:
                    maps.add(self.style.values(result))
                elif path:
                    file = self.destinations.frame_file(path, frame.index)
                    self.style.save(file, frame, result, overwrite=overwrite)
                yield Row(name, frame.index, frame.time, result)
        for problem in source.problems:
            self.report(problem)
        if source.dropped:
            self.notify(f"{source.name}: {source.dropped} frames came too fast and were dropped")


def _threads_for(items: list[Input]) -> int:
    largest = 1
    for item in items[:: len(items) // 32 + 1]:
        with suppress(ImageError):
            width, height = image_size(item.spec)
            largest = max(largest, width * height)
    return max(min(usable_cores(), len(items), _PIXELS_AT_ONCE // largest), 1)
