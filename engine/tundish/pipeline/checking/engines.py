"""Chooses where blocks are worked on."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from tundish.errors import TundishError
from tundish.pipeline.checking.run import Spread
from tundish.threads import in_threads
from tundish.wording import did_you_mean


@contextmanager
def spread_on(engine: Any) -> Iterator[Spread]:
    """`engine` is `local`, `dask`, a scheduler's address or a Dask `Client`."""
    if engine == "local":
        yield in_threads
        return
    if not (engine == "dask" or ":" in engine if isinstance(engine, str) else _is_client(engine)):
        raise TundishError(
            f'There is no engine "{engine}".{did_you_mean(str(engine), ["local", "dask"])}'
            " Give local, dask, or a Dask scheduler's address such as tcp://scheduler:8786."
        )
    if find_spec("distributed") is None:
        raise TundishError(f'The engine "{engine}" needs Dask. Install the extra tundish[dask].')
    from tundish.pipeline.checking.connecting import cluster_of

    with cluster_of(engine) as cluster:
        yield cluster.spread


def _is_client(engine: object) -> bool:
    return hasattr(engine, "submit") and hasattr(engine, "nthreads")
