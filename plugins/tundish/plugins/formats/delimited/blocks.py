"""Turns a piece of delimited text into a block of rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import Block, Cells, Flaw, Mask, Positions, Request
from tundish.plugins.formats.columns import joined, to_frame
from tundish.plugins.formats.copying import LineBlock
from tundish.plugins.formats.delimited import records
from tundish.plugins.formats.delimited.dialect import Dialect, split
from tundish.plugins.formats.delimited.parsing import parse
from tundish.wording import count

_SPANS = "a quoted cell makes one row of lines {line}-{last_line}"
_UNCLOSED = "a quote on line {line} is not closed, and runs on to line {last_line}"


@dataclass(kw_only=True)
class TextBlock(LineBlock):
    dialect: Dialect
    regular: pa.Array
    """The rows' text without padding, and with ragged rows brought to the usual fields."""

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        if not len(columns):
            return []
        text = bytes(joined(self.regular.take(positions)))
        parsed = parse(text, self.dialect, dict.fromkeys(columns, "text"))
        return [parsed[at] for at in columns]

    def frame(self) -> pd.DataFrame:
        headers = self.dialect.headers
        return to_frame(self.written(np.arange(self.rows), range(len(headers))), headers)


def load(text: bytes, dialect: Dialect, request: Request, lines_before: int) -> Block:
    """`text` holds whole records. `lines_before` counts the title and header lines before it."""
    ends = records.line_ends(text)
    block = None
    if not dialect.padded:
        with suppress(pa.ArrowInvalid):
            block = _plain(text, ends, dialect, request)
    block = block or _irregular(text, ends, dialect, request)
    block.first_lines += lines_before
    block.line_count = lines_before + len(ends)
    return block


def _plain(text: bytes, ends: Positions, dialect: Dialect, request: Request) -> TextBlock | None:
    """The usual case, in which each line is empty or a sound row."""
    lines = records.sliced(text, ends)
    first_lines = np.arange(1, len(ends) + 1)
    if (empty := _empty(text, ends, dialect)).any():
        if b'"' in text:  # The empty line might be inside a cell.
            return None
        lines, first_lines = lines.filter(~empty), first_lines[~empty]
        text = bytes(joined(lines))
    spare = range(len(dialect.headers), dialect.fields)
    columns = {0: None, **request.columns, **dict.fromkeys(spare)}
    parsed = parse(text, dialect, columns, request.decimal)
    if len(parsed[0]) != len(lines) or any(parsed[at].null_count < len(lines) for at in spare):
        return None
    return TextBlock(
        rows=len(lines),
        cells={at: Cells(parsed[at]) for at in request.columns},
        dialect=dialect,
        originals=lines,
        regular=lines,
        first_lines=first_lines,
    )


def _irregular(text: bytes, ends: Positions, dialect: Dialect, request: Request) -> TextBlock:
    edges = records.quote_edges(text, dialect.delimiter)
    last_lines = np.flatnonzero(records.outside(ends - 1, edges)) + 1
    extra_lines = np.diff(last_lines, prepend=0) - 1
    ends = ends[last_lines - 1]
    kept = ~_empty(text, ends, dialect)
    originals = regular = records.sliced(text, ends).filter(kept)
    last_lines, extra_lines = last_lines[kept], extra_lines[kept]

    if dialect.padded:
        regular = _unpadded(originals, dialect)
    regular, ragged = _straightened(regular, dialect)
    parsed = parse(bytes(joined(regular)), dialect, {0: None, **request.columns}, request.decimal)
    return TextBlock(
        rows=len(originals),
        cells={at: Cells(parsed[at]) for at in request.columns},
        flaws=_flaws(regular, ragged, extra_lines, dialect),
        dialect=dialect,
        originals=originals,
        regular=regular,
        first_lines=last_lines - extra_lines,
    )


def _empty(text: bytes, ends: Positions, dialect: Dialect) -> Mask:
    """The records that hold only spaces, delimiters and empty quotes."""
    codes = np.frombuffer(text, np.uint8)
    starts = np.concatenate([[0], ends[:-1]])
    opening = codes[starts]
    empty = (opening <= ord(" ")) | (opening == ord(dialect.mark))
    # In a table of one column, a pair of quotes is the only way to write a blank cell.
    if len(dialect.headers) > 1:
        empty |= (opening == records.QUOTE) & (codes.take(starts + 1, mode="clip") == records.QUOTE)
    if empty.any():
        mark = f"\\x{ord(dialect.mark):02x}"
        pattern = rf'^(?:(?:"")?[ \t]*{mark})*(?:"")?\s*$'
        suspects = records.sliced(text, ends).filter(empty)
        empty[empty] = pc.match_substring_regex(suspects, pattern).to_numpy(zero_copy_only=False)
    return np.asarray(empty)


def _unpadded(rows: pa.Array, dialect: Dialect) -> pa.Array:
    if dialect.delimiter == records.SPACES:
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
        tight = pc.binary_join_element_wise(pc.binary_join(cells, " "), "\n", "")
    else:
        tight = pc.replace_substring_regex(rows, f"^ +|([{dialect.mark}]) +", r"\1")
    quoted = pc.match_substring(rows, '"')
    exact = [
        _record(split(row, dialect.delimiter), dialect.mark)
        for row in rows.filter(quoted).to_pylist()
    ]
    return pc.replace_with_mask(tight, quoted, pa.array(exact, pa.string()))


def _straightened(rows: pa.Array, dialect: Dialect) -> tuple[pa.Array, dict[int, int]]:
    """Give every row the usual fields, and say how many cells each ragged one had."""
    delimiter, width = dialect.mark, len(dialect.headers)
    text = bytes(joined(rows))
    marks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(delimiter))
    marks = marks[records.outside(marks, records.quote_edges(text, delimiter))]
    ends = np.cumsum(pc.binary_length(rows).to_numpy())
    odd = np.diff(np.searchsorted(marks, ends), prepend=0) + 1 != dialect.fields
    if spare := dialect.fields - width:
        ending = pc.ends_with(pc.utf8_rtrim(rows, "\r\n"), delimiter * spare)
        odd |= ~ending.to_numpy(zero_copy_only=False)

    ragged, mended = {}, []
    for at, row in zip(np.flatnonzero(odd).tolist(), rows.filter(odd).to_pylist(), strict=True):
        cells = split(row, delimiter)
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            ragged[at] = len(cells) - (0 if cells[-1] or len(cells) < width else spare)
            cells[width - 1 :] = [delimiter.join(cells[width - 1 :])]
        elif len(cells) > dialect.fields:
            # The last cell may be blank, and the others pushed along by a stray delimiter.
            ragged[at] = len(cells) - spare
        mended.append(
            _record([*cells[:width], *[""] * dialect.fields][: dialect.fields], delimiter)
        )
    if mended:
        rows = pc.replace_with_mask(rows, pa.array(odd), pa.array(mended, pa.string()))
    return rows, ragged


def _record(cells: Sequence[str], delimiter: str) -> str:
    return delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


def _flaws(
    rows: pa.Array, ragged: dict[int, int], extra_lines: Positions, dialect: Dialect
) -> list[Flaw]:
    width = len(dialect.headers)
    flaws = {
        at: Flaw(at, "ragged-row", f"line {{line}} has {count(cells, 'cell')}, not {width}")
        for at, cells in ragged.items()
    }
    mark = f"\\x{ord(dialect.mark):02x}"
    cell = rf'(?:"(?:[^"]|"")*" *|[^"{mark}][^{mark}]*|)'
    spanning = np.flatnonzero(extra_lines)
    sound = pc.match_substring_regex(rows.take(spanning), rf"^{cell}(?:{mark}{cell})*\s*$")
    for at, extra, is_sound in zip(
        spanning.tolist(), extra_lines[spanning].tolist(), sound.to_pylist(), strict=True
    ):
        if is_sound and at not in ragged:
            flaws[at] = Flaw(at, "multi-line-row", _SPANS, "warning", extra)
        else:
            flaws[at] = Flaw(at, "unclosed-quote", _UNCLOSED, "error", extra)
    return [flaws[at] for at in sorted(flaws)]
