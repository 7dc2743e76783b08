"""Reads and writes Parquet, keeping every column's type."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import Block, Copier, Format, Layout, Mask, Source
from tundish.errors import TundishError
from tundish.plugins.formats.arrow import ArrowBlock, ArrowSource
from tundish.plugins.formats.columns import from_pandas
from tundish.plugins.formats.paths import locate, open_target, rewritten

_LEAST_GROUP_BYTES = 8 << 20


class Parquet(Format):
    """Read and write Parquet. Copies keep every column's type."""

    name = "parquet"
    suffixes = (".parquet", ".pq")

    def open(self, data: Any, layout: Layout) -> Source:
        import pyarrow.parquet as pq

        path, name = locate(data)
        with _reading(name), pq.ParquetFile(path) as file:
            schema, metadata = file.schema_arrow, file.metadata

        def batches(step: int) -> Iterator[pa.Table]:
            # Opened anew on each pass, since a folder may hold more files than can be open at once.
            with (
                _reading(name),
                pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file,
            ):
                if not file.metadata.equals(metadata):
                    raise rewritten(name)
                for batch in file.iter_batches(step, use_threads=False):
                    yield pa.Table.from_batches([batch])

        headers = list(schema.names)
        while headers and headers[-1].startswith("__index_level_"):
            headers.pop()
        return ParquetSource(
            name=name,
            headers=headers,
            suffix=".parquet",
            paths=[path],
            schema=schema,
            rows=metadata.num_rows,
            batches=batches,
        )

    def write(self, table: pd.DataFrame, path: Path) -> None:
        import pyarrow.parquet as pq

        columns = [
            pa.array(column) if column.dtype == "float64" else from_pandas(column).values
            for _, column in table.items()
        ]
        pq.write_table(pa.table(columns, list(map(str, table.columns))), path)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise TundishError(f"{name} cannot be read as Parquet: {error}") from None


@dataclass(kw_only=True)
class ParquetSource(ArrowSource):
    def copier(self, path: Path) -> Copier:
        return _ParquetCopier(path, self.schema)


class _ParquetCopier(Copier):
    """Encodes on a thread of its own, since that takes longer than all the checks."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        import pyarrow.parquet as pq

        self._cleanup = ExitStack()
        file = self._cleanup.enter_context(open_target(path))
        self._writer = self._cleanup.enter_context(pq.ParquetWriter(file, schema))
        self._thread = self._cleanup.enter_context(ThreadPoolExecutor(1))
        self._writing: Future[None] | None = None
        self._waiting: list[pa.Table] = []

    def write(self, block: Block, keep: Mask) -> None:
        assert isinstance(block, ArrowBlock)
        if keep.any():
            self._waiting.append(block.table if keep.all() else block.table.filter(keep))
        if sum(table.nbytes for table in self._waiting) >= _LEAST_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        with self._cleanup:
            self._flush()
            self._flush()

    def _flush(self) -> None:
        """Wait for the last row group, and start on the next."""
        writing, self._writing = self._writing, None
        group, self._waiting = self._waiting, []
        if writing:
            writing.result()
        if group:
            self._writing = self._thread.submit(self._writer.write_table, pa.concat_tables(group))
