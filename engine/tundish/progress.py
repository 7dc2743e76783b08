"""Lets long loops report progress without knowing whether anyone is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[str, int, int | None], None]
"""Called with a task's description, the steps done and the steps expected."""

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and move the progress bar if the command line shows one."""
    tell = watcher.get()
    for done, item in enumerate(items, start=1):
        yield item
        if tell:
            tell(description, done, total)
