"""CSV, TSV and their relatives, as people really save them."""

from pathlib import Path
from typing import Any

import pandas as pd

from tundish.contracts.format import Format, Layout, Source
from tundish.errors import TundishError
from tundish.plugins.formats.delimited import records
from tundish.plugins.formats.delimited.dialect import read_opening
from tundish.plugins.formats.delimited.source import DelimitedSource, unending
from tundish.plugins.formats.delimited.writing import write_table
from tundish.plugins.formats.streams import TextFile, existing

_PLAIN = (".csv", ".tsv", ".tab", ".txt", ".dat")
_HEAD_BYTES = 1 << 18
_MOST_HEAD_BYTES = 8 << 20


class Csv(Format):
    """Read and write delimited text, plain or gzipped. Copies keep the source's own bytes."""

    name = "csv"
    suffixes = (*_PLAIN, *(f"{suffix}.gz" for suffix in _PLAIN))

    def open(self, data: Any, layout: Layout) -> Source:
        path = existing(data)
        return open_delimited(TextFile.open(path, layout.encoding, str(path)), layout)

    def write(self, table: pd.DataFrame, path: Path) -> None:
        tabbed = path.name.lower().removesuffix(".gz").endswith((".tsv", ".tab"))
        write_table(table, path, "\t" if tabbed else ",")


def open_delimited(file: TextFile, layout: Layout) -> Source:
    opening = read_opening(_head(file, max(layout.header or [0])), layout, file.name)
    try:
        list(
            records.whole_records(
                [opening.copied.lstrip(b"\xef\xbb\xbf")], opening.dialect.delimiter
            )
        )
    except records.UnendingError as error:
        raise unending(file, error, opening.size - len(opening.copied)) from None
    name = file.path.name.lower()
    return DelimitedSource(
        name=file.name,
        headers=opening.dialect.headers,
        suffix=next((suffix for suffix in Csv.suffixes if name.endswith(suffix)), ".csv"),
        layout=Layout(None, file.encoding, opening.dialect.delimiter, opening.header_lines),
        paths=[file.path],
        notes=opening.notes,
        file=file,
        opening=opening,
    )


def _head(file: TextFile, header_line: int) -> bytes:
    """Enough whole lines to tell the title, the header and the rows apart."""
    head = b""
    for chunk in file.chunks(_HEAD_BYTES):
        head += chunk
        if b"\0" in head[:4096]:
            raise TundishError(
                f"{file.name} is not a text table. If it is a workbook or Parquet, give it the"
                " right ending; if it is UTF-16, add --encoding utf-16."
            )
        lines = max(head.count(b"\n"), head.count(b"\r"))
        if len(chunk) < _HEAD_BYTES // 4:
            continue
        if lines > header_line + 50 or len(head) > _MOST_HEAD_BYTES:
            if not lines:
                raise TundishError(f"{file.name}, line 1 is too long to be a header.")
            return (
                head
                if len(head) >= file.size > len(head) - 2
                else head[: max(head.rfind(b"\n"), head.rfind(b"\r", 0, -1)) + 1]
            )
    return head
