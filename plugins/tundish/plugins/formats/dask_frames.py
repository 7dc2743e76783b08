"""Reads a Dask DataFrame a few partitions at a time."""

import pickle
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pandas as pd

from tundish.contracts.format import Copier, Format, Layout, Part, Request, Source
from tundish.errors import TundishError
from tundish.plugins.formats.frames import Frames
from tundish.threads import CORES


class DaskFrames(Format):
    """Read a Dask DataFrame without holding all of it. Its rows are copied to CSV."""

    name = "dask"

    def accepts(self, data: Any) -> bool:
        frames = sys.modules.get("dask.dataframe")
        return frames is not None and isinstance(data, frames.DataFrame)

    def open(self, data: Any, layout: Layout) -> Source:
        from dask.dataframe.utils import make_meta

        # Rows are known by position, so an index that is data has to become a column.
        if data.index.name is not None and data.index.name not in data.columns:
            data = data.reset_index()
        empty = Frames().open(make_meta(data), layout)
        return _DaskSource(
            name=empty.name,
            headers=empty.headers,
            types=empty.types,
            empty=empty,
            partitions=data.to_delayed(),
        )


@dataclass(kw_only=True)
class _DaskSource(Source):
    """Spools each partition, since computing it again may give other rows or another order."""

    empty: Source
    partitions: Sequence[Any]
    spool: IO[bytes] = field(default_factory=TemporaryFile)
    offsets: list[int] = field(default_factory=list)

    def parts(self, request: Request) -> Iterator[Part]:
        for number in range(len(self.partitions)):
            partition = Frames().open(self._partition(number), self.layout)
            if partition.headers != self.headers:
                raise TundishError(
                    f"Partition {number} of the Dask DataFrame has other columns than its `meta`."
                )
            yield from partition.parts(request)

    def copier(self, path: Path) -> Copier:
        return self.empty.copier(path)

    def close(self) -> None:
        self.spool.close()

    def _partition(self, number: int) -> pd.DataFrame:
        import dask

        if number == len(self.offsets):
            for table in dask.compute(*self.partitions[number : number + CORES]):
                self.offsets.append(self.spool.seek(0, 2))
                pickle.dump(table, self.spool, pickle.HIGHEST_PROTOCOL)
        self.spool.seek(self.offsets[number])
        return pickle.load(self.spool)
