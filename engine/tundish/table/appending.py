"""Writes one of a run's own tables to CSV, a block at a time."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tundish.contracts.format import harmless
from tundish.table.cells import is_text


class CsvAppender:
    def __init__(self, path: Path, *, for_excel: bool) -> None:
        self._file = pa.OSFile(str(path), "wb")
        self._started = False
        if for_excel:
            self._file.write("\ufeff".encode())

    def write(self, table: pa.Table | pd.DataFrame) -> None:
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
        names = harmless(pa.array(table.column_names)).to_pylist()
        columns = [
            harmless(column.combine_chunks()) if is_text(column) else column
            for column in table.columns
        ]
        options = pyarrow.csv.WriteOptions(
            include_header=not self._started,
            batch_size=8192,
            quoting_header="none" if "".join(names).replace("_", "").isalnum() else "needed",
        )
        pyarrow.csv.write_csv(pa.table(columns, names), self._file, options)
        self._started = True

    def close(self) -> None:
        self._file.close()
