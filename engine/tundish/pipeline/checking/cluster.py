"""Spreads blocks over a Dask cluster, and stops the run if the cluster is lost."""

import logging
import operator
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from distributed import KilledWorker

from tundish.errors import TundishError
from tundish.pipeline.checking.shipping import Job, packed

PATIENCE_SECONDS = 60.0
"""How long a cluster may have no worker, or its scheduler not answer."""
_MOST_IN_FLIGHT = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cluster:
    client: Any
    may_have_workers: Callable[[], bool] = lambda: True
    """False once it is certain that none is left and none will come."""

    def spread(self, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like `map`, in order, with two items in flight for each thread of the cluster."""
        # A task, since scattered data would die with its worker. Each worker fetches it once.
        job = self._submit(pickle.loads, packed(Job.of(work)))
        pending: deque[Any] = deque()
        for number, item in enumerate(items):
            threads = self._threads()
            # Left to itself, Dask would queue every item on the worker that holds the job.
            place = {"workers": [threads[number % len(threads)]], "allow_other_workers": True}
            pending.append(self._submit(operator.call, job, packed(item), **place))
            if len(pending) >= min(2 * len(threads), _MOST_IN_FLIGHT):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _submit(self, function: Any, *arguments: Any, **place: Any) -> Any:
        # Tasks hold only bytes and built-in functions, so the scheduler needs no Tundish.
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *arguments, pure=False, **place)

    def _result(self, future: Any) -> Any:
        while True:
            with self._connected(), suppress(TimeoutError):
                if (error := future.exception(timeout=1)) is not None:
                    break
                return future.result(timeout=PATIENCE_SECONDS)
            self._threads()
        if isinstance(error, KilledWorker):
            raise TundishError(
                "Dask workers kept dying on one block of rows. They may be short of memory."
            ) from error
        if isinstance(error, ModuleNotFoundError):
            raise TundishError(f"A Dask worker lacks a package that the run needs: {error}.")
        raise error

    def _threads(self) -> list[str]:
        """A worker's address for each thread of the cluster, once there is one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and self.may_have_workers():
            with self._connected():
                workers = self.client.nthreads(callback_timeout=PATIENCE_SECONDS)
            if workers:
                return [address for address, threads in workers.items() for _ in range(threads)]
            time.sleep(0.05)
        raise TundishError("The Dask cluster has no workers: they have died, or never started.")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # What a closed client raises depends on how far its closing has got.
            log.debug("The cluster failed", exc_info=True)
            cause = error if self.client.status == "running" else "the connection has closed"
            raise TundishError(
                f"The Dask scheduler was lost: {str(cause) or 'it does not answer'}"
            ) from error
