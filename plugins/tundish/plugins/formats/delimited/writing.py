"""Writes a DataFrame as delimited text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import Block, Copier, Mask, harmless
from tundish.plugins.formats.columns import as_text, from_pandas, joined
from tundish.plugins.formats.paths import open_target
from tundish.threads import in_threads

_BLOCK_CELLS = 1_000_000


def write_table(table: pd.DataFrame, path: Path, delimiter: str) -> None:
    """Write UTF-8 that a spreadsheet opens intact."""
    pieces = [
        *_lines(_header(table.columns), delimiter, guard=True),
        *_lines(arrays(table), delimiter, guard=True),
    ]
    with open_target(path) as file:
        # Excel needs the mark to see UTF-8, and plain ASCII is easier on other readers without.
        if not all(piece.isascii() for piece in pieces):
            file.write("\ufeff".encode())
        file.writelines(pieces)


class CsvCopier(Copier):
    """Copies the rows of a table that has no file type of its own."""

    def __init__(self, path: Path, headers: Sequence[str] | pd.Index) -> None:
        self._width = len(headers)
        self._file = open_target(path)
        self._file.writelines(_lines(_header(pd.Index(headers)), ",", guard=False))

    def rows(self, block: Block, keep: Mask) -> list[pa.Array]:
        return block.written(np.flatnonzero(keep), range(self._width))

    def write(self, block: Block, keep: Mask) -> None:
        self._file.writelines(_lines(self.rows(block, keep), ",", guard=False))

    def close(self) -> None:
        self._file.close()


def arrays(table: pd.DataFrame) -> list[pa.Array]:
    return [_dates_if_whole(from_pandas(column).values) for _, column in table.items()]


def _header(labels: pd.Index) -> list[pa.Array]:
    stacks = (label if isinstance(label, tuple) else [label] for label in labels)
    return [pa.array(map(str, stack), pa.string()) for stack in stacks]


def _lines(columns: Sequence[pa.Array], delimiter: str, *, guard: bool) -> Iterator[bytes]:
    """The rows, a block at a time. With `guard`, no text can be taken for a formula."""
    if not columns:
        return
    step = max(_BLOCK_CELLS // len(columns), 1)

    def lines(start: int) -> bytes:
        fields = [_fields(values.slice(start, step), delimiter, guard) for values in columns]
        if len(fields) == 1:  # An empty line would not count as a row.
            fields = [pc.if_else(pc.equal(fields[0], ""), '""', fields[0])]
        fields[-1] = pc.binary_join_element_wise(fields[-1], "\n", "")
        return bytes(joined(pc.binary_join_element_wise(*fields, delimiter)))

    yield from in_threads(lines, range(0, len(columns[0]), step))


def _dates_if_whole(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type) and values.type.tz is None:
        days = pc.floor_temporal(values, unit="day")
        return days.cast(pa.date32()) if days.equals(values) else values
    return values


def _fields(values: pa.Array, delimiter: str, guard: bool) -> pa.Array:
    text = as_text(values, midnight=True).cast(pa.string()).fill_null("")
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        return text
    text = harmless(text) if guard else text
    if (awkward := pc.match_substring_regex(text, f'["\r\n{delimiter}]')).true_count:
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(awkward, quoted, text)
    return text
