"""Spreads work that releases the GIL over the machine's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WORKER = "tundish-worker"
_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# More threads than this mostly wait for the GIL, while each holds a block in memory.
CORES = min(_USABLE or 1, 8)

_blas_lock = threading.Lock()
_blas_users: list[None] = []
_blas_limits = ExitStack()


def in_threads(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Like `map`, in order, with only a few items in flight. Nested calls stay on their thread."""
    rest = iter(items)
    opening = list(islice(rest, 2))
    items = chain(opening, rest)
    # A lone item stays here, where its own work can still spread.
    if len(opening) < 2 or CORES == 1 or threading.current_thread().name.startswith(_WORKER):
        yield from map(work, items)
        return
    with ThreadPoolExecutor(CORES, thread_name_prefix=_WORKER) as pool:
        pending: deque[Future[Outcome]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > CORES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small matrix products, where its threads only compete with ours.

    The setting is global, so the first thread in sets it and the last one out restores it.
    """
    with _blas_lock:
        if not _blas_users:
            _blas_limits.enter_context(_controller().limit(limits=1, user_api="blas"))
        _blas_users.append(None)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limits.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
