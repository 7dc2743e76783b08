"""Reads Arrow and polars tables, and anything else that comes as Arrow record batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import (
    Block,
    Cells,
    Copier,
    Format,
    Layout,
    Part,
    Positions,
    Request,
    Source,
)
from tundish.plugins.formats.columns import as_requested, as_text, to_frame, whole
from tundish.plugins.formats.delimited.writing import CsvCopier
from tundish.plugins.formats.frames import rows_per_block


class Arrow(Format):
    """Read an Arrow table or a polars DataFrame. Its rows are copied to CSV."""

    name = "arrow"

    def accepts(self, data: Any) -> bool:
        if isinstance(data, pd.DataFrame | pd.Series):
            return False
        return _is_lazy_polars(data) or hasattr(type(data), "__arrow_c_stream__")

    def open(self, data: Any, layout: Layout) -> Source:
        table = pa.table(data.collect() if _is_lazy_polars(data) else data)
        return ArrowSource(
            name="the table",
            headers=table.column_names,
            schema=table.schema,
            rows=len(table),
            batches=lambda step: (table.slice(at, step) for at in range(0, len(table), step)),
        )


def _is_lazy_polars(data: Any) -> bool:
    return type(data).__name__ == "LazyFrame" and type(data).__module__.startswith("polars")


@dataclass(kw_only=True)
class ArrowSource(Source):
    schema: pa.Schema
    rows: int
    batches: Callable[[int], Iterable[pa.Table]]
    """Gives the table in pieces of at most so many rows."""

    def __post_init__(self) -> None:
        kinds = self.schema.types[: len(self.headers)]
        self.types = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]

    def parts(self, request: Request) -> Iterator[Part]:
        for table in self.batches(rows_per_block(request, len(self.headers))):
            yield partial(_load, table, len(self.headers), request)

    def expected_parts(self, request: Request) -> int:
        return -(-self.rows // rows_per_block(request, len(self.headers)))

    def copier(self, path: Path) -> Copier:
        return CsvCopier(path, self.headers)


@dataclass(kw_only=True)
class ArrowBlock(Block):
    table: pa.Table
    width: int
    """Columns beyond these are bookkeeping: they are copied, but never shown."""

    def lines(self, positions: Positions) -> Positions:
        return positions + 1

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        return [as_text(whole(self.table.column(at)).take(positions)) for at in columns]

    def frame(self) -> pd.DataFrame:
        return to_frame(self.table.columns[: self.width], self.table.column_names[: self.width])


def _load(table: pa.Table, width: int, request: Request) -> Block:
    cells = {
        at: as_requested(Cells(whole(table.column(at))), wanted)
        for at, wanted in request.columns.items()
    }
    return ArrowBlock(rows=len(table), cells=cells, line_count=len(table), table=table, width=width)
