"""Like map, but computed ahead by threads or processes, and only so far that memory stays flat."""

import gc
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice
from typing import Any

# In a forked worker, the function that it was started for.
_inherited: Callable[[Any], Any]


def prefetched[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """For work that releases the GIL: decoding, resizing and BTEs."""
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(pool, function, items, threads)


def prefetched_by_forks[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, lead: int
) -> Iterator[Result]:
    """The items and results are pickled; the function and all that it reads are inherited.

    While a result is in use, at most the next `lead` items are worked on.
    """
    items = iter(items)
    # What the first item imports and compiles, the workers then need not.
    yield from map(function, islice(items, 1))
    with ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _start, (function,)
    ) as pool:
        yield from _in_order(pool, _call_inherited, items, lead)


def _in_order[Item, Result](
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], lead: int
) -> Iterator[Result]:
    ahead: deque[Future[Result]] = deque()
    for item in items:
        ahead.append(pool.submit(function, item))
        if len(ahead) > lead:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()


def _start(function: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = function
    # Collecting the parent's garbage would call CUDA, which a fork must not.
    gc.freeze()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed job would hold that job's locks for good."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _call_inherited(item: Any) -> Any:
    return _inherited(item)
