"""The progress bar that long commands show on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    label: str, unit: str, *, streams_out: bool = False
) -> Iterator[Callable[[float, float | None], None]]:
    """Yield a function to call with the work done and the total (None if unknown).

    The bar shows speed and time left, and only on a terminal: one that is not also being sent
    results, if the command `streams_out` to standard output.
    """
    if not sys.stderr.isatty() or (streams_out and sys.stdout.isatty()):
        yield lambda done, total: None
        return

    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class Speed(progress.ProgressColumn):
        def render(self, task: progress.Task) -> Text:
            return Text(f"{task.completed:,.0f} {unit}, {task.speed or 0:,.0f}/s")

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        Speed(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
