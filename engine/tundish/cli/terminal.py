"""What commands show: a progress bar on long runs, then the result."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from tundish.errors import DataFailedError
from tundish.progress import watcher

_PATIENCE_SECONDS = 0.7


def show(result: object, *, ok: bool = True, err: bool = False, plain: bool = False) -> None:
    """Print a result, with its first line as the verdict. If not `ok`, the exit code is 1."""
    if isinstance(bar := watcher.get(), _Bar):
        bar.stop()
    verdict, _, details = str(result).partition("\n")
    typer.echo(
        verdict if plain else typer.style(verdict, None if ok else "red", bold=True), err=err
    )
    if details:
        typer.echo(details, err=err)
    if not ok:
        raise DataFailedError(verdict)


class _Bar:
    """Appears only once a run has taken long enough to need it."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._progress: Any = None

    def __call__(self, description: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._started < _PATIENCE_SECONDS:
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            self._progress = Progress(console=Console(stderr=True), transient=True)
            self._progress.add_task("")
            self._progress.start()
        task = self._progress.tasks[0]
        task.total = total
        self._progress.update(task.id, description=description, completed=done)

    def stop(self) -> None:
        if self._progress is not None:
            self._progress.stop()


@contextmanager
def progress_bar() -> Iterator[None]:
    bar = _Bar()
    token = watcher.set(bar if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        bar.stop()
        watcher.reset(token)
