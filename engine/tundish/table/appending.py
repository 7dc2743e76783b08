"""Writes one of a run's own tables to CSV, a block at a time."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA = r"^\s*[=@+\-]"
_SIGNED_NUMBER = r"^\s*[+\-]([\d\s.,%eE+\-]*|inf)$"


class CsvAppender:
    def __init__(self, path: Path, *, for_excel: bool) -> None:
        self._file = pa.OSFile(str(path), "wb")
        self._started = False
        if for_excel:
            self._file.write("\ufeff".encode())

    def write(self, table: pa.Table | pd.DataFrame) -> None:
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
        names = _harmless(pa.array(table.column_names)).to_pylist()
        columns = [_harmless(column.combine_chunks()) for column in table.columns]
        options = pyarrow.csv.WriteOptions(
            include_header=not self._started,
            batch_size=8192,
            quoting_header="none" if "".join(names).replace("_", "").isalnum() else "needed",
        )
        pyarrow.csv.write_csv(pa.table(columns, names), self._file, options)
        self._started = True

    def close(self) -> None:
        self._file.close()


def _harmless(text: pa.Array) -> pa.Array:
    if not (pa.types.is_string(text.type) or pa.types.is_large_string(text.type)):
        return text
    if not (risky := pc.match_substring_regex(text, _FORMULA)).true_count:
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _SIGNED_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text.cast(pa.string()), ""), text)
