"""Going through many inputs: photographs on all cores, and each video in turn."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from quatsal.errors import ImageError
from quatsal.image.imagefile import read_image
from quatsal.image.picture import Size
from quatsal.media.album import for_each, threads_for
from quatsal.media.excerpt import Excerpt
from quatsal.media.export.inputs import Input, gather
from quatsal.media.export.rows import Table
from quatsal.media.frame import Frame
from quatsal.media.loop import Counter
from quatsal.media.recording import is_whole
from quatsal.media.sources.base import Source, SourceError
from quatsal.media.sources.kinds import open_source

T = TypeVar("T")


class Walk:
    """The `inputs` that `specs` name. One that cannot be read is told, and the others go on.

    `span` is the start and duration to take of each video. With a `rate`, the images of a folder
    are the frames of one video.
    """

    def __init__(
        self,
        specs: Iterable[str],
        tell: Callable[[str], None],
        *,
        span: tuple[float, float | None] = (0.0, None),
        rate: float | None = None,
        size: Size | None = None,
        jobs: int | None = None,
    ) -> None:
        self._tell, self._span, self._rate, self._size, self._jobs = tell, span, rate, size, jobs
        self.failed = False
        """Whether an input was missing, unreadable or damaged."""
        self.inputs = gather(specs, self._report, runs=rate is not None)
        self.frames = 0
        self.aside: dict[Path, Path] = {}
        """The outputs that were left as they were, each with where its unfinished successor is."""
        self._finished = 0
        self._total: float | None = len(self.inputs)

    @property
    def whole(self) -> bool:
        """Whether every input was read to its end."""
        return not self.failed and self._finished == len(self.inputs)

    @property
    def endless(self) -> bool:
        """Whether being stopped is the only way for it to end."""
        return self._span[1] is None and not any(item.files for item in self.inputs)

    def open(self, item: Input) -> Source:
        spec = Path(item.spec) if item.files else item.spec
        return open_source(spec, rate=self._rate, size=self._size)

    def note(self, path: Path, saved: Path | None) -> None:
        """Say where an output for `path` ended up."""
        if saved and saved != path:
            self.aside[path] = saved

    @contextmanager
    def tables(
        self, paths: Iterable[str], columns: Sequence[str], *, overwrite: bool
    ) -> Iterator[list[Table]]:
        """Tables to fill during `run`. They replace old ones only if the walk is `whole`."""
        with ExitStack() as stack:
            tables = [stack.enter_context(Table(p, columns, overwrite=overwrite)) for p in paths]
            yield tables
            for table in tables:
                table.close(whole=self.whole)
                if table.output:
                    self.note(table.output.path, table.output.saved)

    def run(
        self,
        photo: Callable[[Input, Frame], T],
        take: Callable[[T], None],
        video: Callable[[Input, Excerpt, Counter], None],
        stop: threading.Event | None = None,
        progress: Callable[[float, float | None], None] = lambda done, total: None,
    ) -> None:
        """`photo` runs on any thread, and `take` gets what it returns, in order, on this one.

        `video` must run its excerpt's frames into the `Counter`, among its own sinks.
        """
        stop = stop or threading.Event()

        def count(*_: object) -> None:
            self.frames += 1
            progress(self.frames, self._total)

        for photos, group in itertools.groupby(self.inputs, lambda item: item.photo):
            if photos:
                for outcome in self._photographs(list(group), photo, stop):
                    take(outcome)
                    self._finished += 1
                    count()
                continue
            for item in itertools.takewhile(lambda _: not stop.is_set(), group):
                try:
                    with self._excerpt(item, stop) as excerpt:
                        video(item, excerpt, Counter(count, None))
                except (SourceError, ImageError) as error:
                    self._report(str(error))

    def _photographs(
        self, items: list[Input], photo: Callable[[Input, Frame], T], stop: threading.Event
    ) -> Iterator[T]:
        def work(item: Input) -> T:
            return photo(item, Frame(read_image(item.spec), None, 0))

        threads = self._jobs or threads_for([item.spec for item in items])
        waiting = itertools.takewhile(lambda _: not stop.is_set(), items)
        return for_each(work, waiting, threads, lambda error: self._report(str(error)))

    @contextmanager
    def _excerpt(self, item: Input, stop: threading.Event) -> Iterator[Excerpt]:
        with self.open(item) as source:
            excerpt = Excerpt(source, *self._span, stop=stop, notify=self._tell)
            frames = excerpt.frames
            self._total = self._total + frames - 1 if frames and self._total else None
            yield excerpt
        self._finished += is_whole(excerpt)
        for problem in source.problems:
            self._report(problem)
        if source.dropped:
            self._tell(f"{source.name}: {source.dropped} frames came too fast and were dropped")

    def _report(self, problem: str) -> None:
        self.failed = True
        self._tell(problem)
