"""Keeps the matrix library on one thread while it is given many small products."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_users: list[None] = []
_limits = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its threads cost more to wake than they save there, and they compete with ours.

    The setting is global, so the first thread in sets it and the last one out restores it.
    """
    with _lock:
        if not _users:
            _limits.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users.append(None)
    try:
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _limits.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
