"""Chooses where blocks are worked on."""

from collections.abc import Iterator
from contextlib import contextmanager

from tundish.errors import TundishError
from tundish.pipeline.checking.run import Spread
from tundish.threads import in_threads


@contextmanager
def spread_on(engine: str) -> Iterator[Spread]:
    if engine != "local":
        raise TundishError(f'There is no engine "{engine}".')
    yield in_threads
