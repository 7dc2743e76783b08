"""Packs work and blocks for a process that shares nothing with this one."""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, Self

import cloudpickle
import pyarrow as pa

from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError
from tundish.registry import installed

_version = cache(version)


@dataclass(frozen=True)
class Job:
    """Does one step on a worker, with the plugins that the caller has."""

    work: Callable[[Any], Any]
    version: str
    added: Sequence[type[Plugin]]
    """Plugins from no package, such as a notebook's."""

    @classmethod
    def of(cls, work: Callable[[Any], Any]) -> Self:
        added = [plugin for plugin in installed().of() if not installed().origin(plugin)[1]]
        for plugin in added:
            # pydantic holds on to every local of the function that defined the class.
            plugin.model_rebuild()
            plugin.__pydantic_parent_namespace__ = None
        return cls(work, _version("tundish"), added)

    def __call__(self, item: bytes) -> Any:
        if (here := _version("tundish")) != self.version:
            raise TundishError(f"A Dask worker has Tundish {here}, but this is {self.version}.")
        for plugin in self.added:
            # An earlier run may have left an older version of it on this worker.
            installed().add(plugin)
            if sum((p.kind, p.name) == (plugin.kind, plugin.name) for p in installed().of()) > 1:
                installed().remove(plugin)
                installed().add(plugin)
        return self.work(pickle.loads(item))


def packed(thing: Any) -> bytes:
    with io.BytesIO() as file:
        try:
            _Packer(file).dump(thing)
        except (pickle.PicklingError, TypeError) as error:
            raise TundishError(f"A plugin or a cell cannot be sent to Dask: {error}.") from error
        return file.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, pa.ChunkedArray):
            # A slice would otherwise take the whole table's buffers along.
            chunks = [pa.concat_arrays([chunk]) for chunk in thing.chunks]
            return pa.chunked_array, (chunks, thing.type)
        return super().reducer_override(thing)
