"""Work on many threads. Decoding, the kernels and encoding all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

_AHEAD = 4
"""Items taken for each thread, so that one slow item does not leave the others idle."""


def usable_cores() -> int:
    """The cores that this process may run on. Only Linux can say that it is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[Item], T], items: Iterable[Item], threads: int
) -> Generator[T, None, None]:
    """`map` on `threads`. It takes only a few items ahead, so memory stays flat.

    What `work` raises is raised in its turn. Closing the generator drops the work not yet begun.
    """
    if threads == 1:
        yield from map(work, items)
        return
    running: deque[Future[T]] = deque()
    pool = ThreadPoolExecutor(threads, "quatsal")
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) >= _AHEAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
