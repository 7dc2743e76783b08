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
from tundish.plugins.formats.paths import ending
from tundish.plugins.formats.streams import TextFile, line_breaks

_PLAIN = (".csv", ".tsv", ".tab", ".txt", ".dat")
_HEAD_BYTES = 1 << 18
_HEAD_LINES = 50
_MOST_HEAD_BYTES = 8 << 20


class Csv(Format):
    """Read and write delimited text, plain or gzipped. Copies keep the source's own bytes."""

    name = "csv"
    suffixes = (*_PLAIN, *(f"{suffix}.gz" for suffix in _PLAIN))

    def open(self, data: Any, layout: Layout) -> Source:
        return open_delimited(TextFile.open(data, layout.encoding), layout)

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
    return DelimitedSource(
        name=file.name,
        headers=opening.dialect.headers,
        suffix=ending(file.path, Csv.suffixes),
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
        if line_breaks(head) > header_line + _HEAD_LINES or len(head) > _MOST_HEAD_BYTES:
            if not line_breaks(head):
                raise TundishError(f"{file.name}, line 1 is too long to be a header.")
            return head[: records.last_line_end(head, 0, len(head) - head.endswith(b"\r"))]
        head += chunk
        if head.count(b"\0", 0, 1024) > 1 and b"\0" in head[: head.find(b"\n")]:
            raise TundishError(
                f"{file.name} is not a text table. If it is a workbook or Parquet, give it the"
                " right ending. If it is UTF-16, add --encoding utf-16."
            )
    return head
