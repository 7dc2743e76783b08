"""Reaches a Dask cluster, or starts one on this machine."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from distributed import Client, LocalCluster

from tundish.errors import TundishError
from tundish.pipeline.checking.cluster import Cluster
from tundish.threads import CORES

_LOOPBACK = "127.0.0.1"
# Even with no dashboard, Dask serves health pages, by default on a fixed port.
_ANY_PORT = f"{_LOOPBACK}:0"

log = logging.getLogger(__name__)


@contextmanager
def cluster_of(engine: Any) -> Iterator[Cluster]:
    """A caller's `Client` is left open."""
    if not isinstance(engine, str):
        yield Cluster(engine)
    elif engine == "dask":
        with _quiet(), local_cluster(max(CORES, 2)) as (address, workers), _connect(address) as own:
            yield Cluster(own, lambda: any(worker.poll() is None for worker in workers))
    else:
        with _quiet(), _connect(engine) as client:
            yield Cluster(client)


@contextmanager
def local_cluster(size: int) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """A scheduler's address, and its worker processes, which end when it does."""
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="tundish-dask-"))
        scheduler = LocalCluster(
            n_workers=0,
            host=_LOOPBACK,
            dashboard_address=None,
            silence_logs=False,
            scheduler_kwargs={"dashboard": False, "dashboard_address": _ANY_PORT},
        )
        address = stack.enter_context(scheduler).scheduler_address
        workers = [stack.enter_context(_worker(address, scratch)) for _ in range(size)]
        yield address, workers


@contextmanager
def _worker(scheduler: str, scratch: str) -> Iterator[subprocess.Popen[bytes]]:
    # Dask's own way, multiprocessing, would run the caller's script again in every worker.
    command = [
        *(sys.executable, "-P", "-m", "distributed.cli.dask_worker", scheduler),
        *("--host", _LOOPBACK, "--no-dashboard", "--dashboard-address", _ANY_PORT),
        *("--no-nanny", "--nthreads", "1", "--memory-limit", "0", "--death-timeout", "30"),
        *("--local-directory", scratch),
    ]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=None if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _connect(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TundishError(f"Cannot reach a Dask scheduler at {address}: {error}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs every connection by default. Let it speak only if we are being debugged."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    with ExitStack() as stack:
        for logger in () if log.isEnabledFor(logging.DEBUG) else loggers:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield
