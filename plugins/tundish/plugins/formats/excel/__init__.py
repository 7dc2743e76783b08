"""Workbooks, read as the user sees them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Format, Layout, Source
from tundish.errors import TundishError
from tundish.plugins.formats.paths import locate


class Excel(Format):
    """Read a worksheet as the user sees it. Copies keep values and number formats."""

    name = "excel"
    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def open(self, data: Any, layout: Layout) -> Source:
        from tundish.plugins.formats.excel.source import open_sheet

        return open_sheet(*locate(data), layout)

    def write(self, table: pd.DataFrame, path: Path) -> None:
        from tundish.plugins.formats.excel.cells import Column
        from tundish.plugins.formats.excel.source import BLOCK_CELLS
        from tundish.plugins.formats.excel.writing import SheetWriter

        if path.suffix.lower() != ".xlsx":
            raise TundishError(f"{path.name}: workbooks are written only as .xlsx.")
        heading = [Column.of(np.array([str(label)], dtype=object)) for label in table.columns]
        columns = [Column.of(_objects(column)) for _, column in table.items()]
        writer = SheetWriter.headed(path, None, heading, columns)
        try:
            for rows in np.array_split(np.arange(len(table)), table.size // BLOCK_CELLS + 1):
                writer.write([column.take(rows) for column in columns])
        finally:
            writer.close()


def _objects(column: pd.Series) -> Any:
    """Python objects. Whatever Excel's numbers and dates cannot hold becomes text."""

    def storable(cell: Any) -> Any:
        cell = cell.item() if isinstance(cell, np.number | np.bool_) else cell
        if isinstance(cell, float):
            return cell if abs(cell) < np.inf else str(cell)
        too_long = isinstance(cell, int) and abs(cell) > 10**15
        odd_date = getattr(cell, "tzinfo", None) or getattr(cell, "year", 2000) <= 1900
        return str(cell) if too_long or odd_date else cell

    cells = column.to_numpy(dtype=object, copy=True)
    blank = pd.isna(cells)
    cells[blank] = None
    cells[~blank] = np.frompyfunc(storable, 1, 1)(cells[~blank])
    return cells
