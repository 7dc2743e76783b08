"""Reads a pandas DataFrame, which is never modified."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import (
    Block,
    Copier,
    Format,
    Layout,
    Mask,
    Part,
    Positions,
    Request,
    Source,
)
from tundish.plugins.formats.columns import as_requested, as_text, from_pandas
from tundish.plugins.formats.delimited.writing import CsvCopier, arrays

_BLOCK_ROWS = 262_144
_BLOCK_CELLS = 4_000_000


def rows_per_block(request: Request, width: int) -> int:
    return request.block_rows or min(_BLOCK_ROWS, _BLOCK_CELLS // max(width, 1))


class Frames(Format):
    """Read a pandas DataFrame. Its rows are copied to CSV."""

    name = "pandas"

    def accepts(self, data: Any) -> bool:
        return isinstance(data, pd.DataFrame)

    def open(self, data: pd.DataFrame, layout: Layout) -> Source:
        headers = [_header(label) for label in data.columns]
        # Under copy-on-write, this shields the run from later edits at no cost.
        table = data.copy(deep=False)
        return FrameSource(name="the table", headers=headers, types=_types(table), table=table)


@dataclass(kw_only=True)
class FrameSource(Source):
    table: pd.DataFrame

    def parts(self, request: Request) -> Iterator[Part]:
        step = rows_per_block(request, len(self.headers))
        for start in range(0, len(self.table), step):
            yield partial(load_frame, self.table.iloc[start : start + step], request)

    def expected_parts(self, request: Request) -> int:
        return -(-len(self.table) // rows_per_block(request, len(self.headers)))

    def copier(self, path: Path) -> Copier:
        return _FrameCopier(path, self.table.iloc[:0])


@dataclass(kw_only=True)
class FrameBlock(Block):
    table: pd.DataFrame

    def lines(self, positions: Positions) -> Positions:
        return positions + 1

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        return [
            as_text(from_pandas(self.table.iloc[:, at].take(positions)).values) for at in columns
        ]

    def frame(self) -> pd.DataFrame:
        return self.table


def load_frame(table: pd.DataFrame, request: Request) -> Block:
    cells = {
        at: as_requested(from_pandas(table.iloc[:, at]), wanted)
        for at, wanted in request.columns.items()
    }
    return FrameBlock(rows=len(table), cells=cells, line_count=len(table), table=table)


def _types(table: pd.DataFrame) -> list[pa.DataType]:
    known = {
        dtype: from_pandas(pd.Series([], dtype=dtype)).values.type
        for dtype in set(table.dtypes)
        if dtype.kind in "biufM"
    }
    return [known.get(dtype, pa.string()) for dtype in table.dtypes]


def _header(label: Any) -> str:
    if not isinstance(label, tuple):
        return str(label)
    # pandas calls the gaps in a stacked header "Unnamed: 3_level_1".
    levels = (str(level) for level in label if not pd.isna(level))
    return "\n".join(level for level in levels if level and not level.startswith("Unnamed: "))


class _FrameCopier(CsvCopier):
    def __init__(self, path: Path, empty: pd.DataFrame) -> None:
        super().__init__(path, _with_named_index(empty).columns)

    def rows(self, block: Block, keep: Mask) -> list[pa.Array]:
        return arrays(_with_named_index(block.frame()[keep]))


def _with_named_index(table: pd.DataFrame) -> pd.DataFrame:
    """An index with a name, such as a heat number, is data and must not be lost."""
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    return table.reset_index(named) if named else table
