"""The table in a worksheet, and copies of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.format import Block, Copier, Layout, Mask, Part, Positions, Request, Source
from tundish.plugins.formats.columns import to_frame
from tundish.plugins.formats.excel.cells import Column
from tundish.plugins.formats.excel.sheets import Grid, Merge, read_sheet
from tundish.plugins.formats.excel.writing import SheetWriter
from tundish.plugins.formats.headers import SAMPLE_ROWS, Row, find_header

BLOCK_CELLS = 400_000


def open_sheet(path: Path, name: str, layout: Layout) -> Source:
    title, grid, notes = read_sheet(path, name, layout.sheet)
    columns = [
        Column.of(cells, np.ascontiguousarray(styles), grid.codes)
        for cells, styles in zip(grid.cells.T, grid.styles.T, strict=True)
    ]
    sample = _first_rows(grid, columns, SAMPLE_ROWS + max(layout.header or [0]))
    header = find_header(sample, layout.header, name)
    header_rows = np.searchsorted(grid.lines, header.lines)
    body = np.arange(max(header_rows, default=-1) + 1, len(grid.lines))
    names = [*header.names, *[""] * (len(columns) - len(header.names))]
    used = [at for at, column in enumerate(columns) if names[at] or column.kinds[body].any()]
    return SheetSource(
        name=name,
        headers=[names[at] for at in used],
        suffix=".xlsx",
        layout=Layout(sheet=title, header=header.lines),
        paths=[path],
        notes=[*notes, *header.notes],
        types=[columns[at].take(body).plain_type() for at in used],
        heading=[columns[at].take(header_rows) for at in used],
        merges=_merges_within(grid.merges, header_rows, used),
        columns=[columns[at].take(body) for at in used],
        sheet_rows=grid.lines[body],
    )


def _first_rows(grid: Grid, columns: Sequence[Column], most: int) -> list[Row]:
    first = np.arange(min(most, len(grid.lines)))
    texts = [column.take(first).shown().fill_null("").to_pylist() for column in columns]
    merged = {row for top, bottom, _, _ in grid.merges for row in range(top, min(bottom, most))}
    rows = enumerate(zip(*texts, strict=True))
    return [Row(int(grid.lines[at]), cells, at in merged) for at, cells in rows]


def _merges_within(merges: Sequence[Merge], rows: Positions, columns: Sequence[int]) -> list[Merge]:
    """Where the merges fall in a sheet that has only these rows and columns."""
    near = [merge for merge in merges if merge[0] <= max(rows, default=-1)]
    moved = [(*np.searchsorted(rows, m[:2]), *np.searchsorted(columns, m[2:])) for m in near]
    return [(a, b, c, d) for a, b, c, d in moved if (b - a) * (d - c) > 1]


@dataclass(kw_only=True)
class SheetSource(Source):
    heading: Sequence[Column]
    merges: Sequence[Merge]
    columns: Sequence[Column]
    sheet_rows: Positions

    def parts(self, request: Request) -> Iterator[Part]:
        step = request.block_rows or BLOCK_CELLS // max(len(self.columns), 1)
        for start in range(0, len(self.sheet_rows), step):
            rows = np.arange(start, min(start + step, len(self.sheet_rows)))
            columns = [column.take(rows) for column in self.columns]
            yield partial(_load, self.headers, columns, self.sheet_rows[rows], request)

    def copier(self, path: Path) -> Copier:
        return _SheetCopier(path, self)


@dataclass(kw_only=True)
class SheetBlock(Block):
    headers: Sequence[str]
    columns: Sequence[Column]
    sheet_rows: Positions

    def lines(self, positions: Positions) -> Positions:
        return self.sheet_rows[positions]

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        return [self.columns[at].take(positions).shown() for at in columns]

    def frame(self) -> pd.DataFrame:
        frame = to_frame([column.cells(None).values for column in self.columns], self.headers)
        for at, (_, column) in enumerate(frame.items()):
            if column.dtype == np.float64 and ((column % 1 == 0) & (column.abs() < 2**53)).all():
                frame.isetitem(at, column.astype(np.int64))
        return frame


def _load(
    headers: Sequence[str], columns: Sequence[Column], sheet_rows: Positions, request: Request
) -> Block:
    cells = {at: columns[at].cells(wanted) for at, wanted in request.columns.items()}
    return SheetBlock(
        rows=len(sheet_rows), cells=cells, headers=headers, columns=columns, sheet_rows=sheet_rows
    )


class _SheetCopier(Copier):
    def __init__(self, path: Path, source: SheetSource) -> None:
        self._merges = source.merges
        self._writer = SheetWriter.headed(path, source.layout.sheet, source.heading, source.columns)

    def write(self, block: Block, keep: Mask) -> None:
        assert isinstance(block, SheetBlock)
        self._writer.write([column.take(np.flatnonzero(keep)) for column in block.columns])

    def close(self) -> None:
        self._writer.close(self._merges)
