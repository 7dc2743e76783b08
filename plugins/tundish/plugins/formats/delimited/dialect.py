"""Works out a delimited file's delimiter and header from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tundish.contracts.format import Layout
from tundish.errors import TundishError
from tundish.plugins.formats.delimited.records import SPACES
from tundish.plugins.formats.headers import SAMPLE_ROWS, Row, find_header
from tundish.plugins.formats.looks import are_labels, count_up, is_value

_BOM = "\ufeff"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?', re.IGNORECASE)
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES, "whitespace": SPACES}
# Commas also stand in decimals and in prose, so they are the weakest sign of a delimiter.
_WEIGHTS = {"\t": 1.0, ";": 0.99, "|": 0.98, ",": 0.85}
_SPACED_FIELD = re.compile(r'"((?:[^"]++|"")*+)"|([^ \t\r\n]+)')


@dataclass(frozen=True)
class Dialect:
    """How to split the rows."""

    delimiter: str
    """One character. A space after it means that the spaces which follow it are padding."""
    headers: Sequence[str]
    fields: int
    """The fields of a usual row. There are more than headers if lines end with a delimiter."""

    @property
    def mark(self) -> str:
        return self.delimiter[0]

    @property
    def padded(self) -> bool:
        return self.delimiter.endswith(" ")


@dataclass(frozen=True)
class Opening:
    """Everything before the first row."""

    dialect: Dialect
    header_lines: tuple[int, ...]
    line_count: int
    size: int
    copied: bytes
    """What a copy starts with: the byte-order mark, a `sep=` line and the header, but no title."""
    notes: Sequence[str]


def read_opening(head: bytes, layout: Layout, name: str) -> Opening:
    """Study `head`, the start of the file in UTF-8."""
    mark = _BOM if head.startswith(_BOM.encode()) else ""
    most = SAMPLE_ROWS + max(layout.header or [0])
    lines = [line.decode(errors="ignore") for line in head[3 * len(mark) :].splitlines(True)]
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    visible = ["\n", *lines[1:]] if declared else lines
    stated = layout.delimiter or (declared[1] if declared else None)
    delimiter = _checked(stated) if stated else _delimiter(visible, name)
    records = _records(visible, delimiter, most)
    rows = [row for row, _ in records]
    header = find_header(rows, layout.header, name)

    last_lines = {row.line: last for row, last in records}
    line_count = max((last_lines[line] for line in header.lines), default=int(bool(declared)))
    kept = [line for first in header.lines for line in lines[first - 1 : last_lines[first]]]
    body = [row for row in rows if row.line > line_count]
    return Opening(
        dialect=_dialect(delimiter, header.names, header.rows, body),
        header_lines=header.lines,
        line_count=line_count,
        size=len((mark + "".join(lines[:line_count])).encode()),
        copied="".join([mark, lines[0] if declared else "", *kept]).encode(),
        notes=header.notes,
    )


def split(record: str, delimiter: str) -> list[str]:
    """The cells of one record."""
    if delimiter == SPACES:
        return [bare or text.replace('""', '"') for text, bare in _SPACED_FIELD.findall(record)]
    mark, padding = re.escape(delimiter[0]), " *" * (len(delimiter) - 1)
    field = f'{mark}{padding}(?:"((?:[^"]++|"")*+)")?([^{mark}]*)'
    cells = re.findall(field, delimiter + record.rstrip("\r\n"))
    return [quoted.replace('""', '"') + bare for quoted, bare in cells]


def _checked(delimiter: str) -> str:
    delimiter = _NAMED.get(delimiter.lower(), delimiter)
    if not delimiter.isascii() or delimiter[1:] not in ("", " ") or delimiter[0] in '"\r\n':
        raise TundishError(f'"{delimiter}" cannot be the delimiter. Give one character, such as ;')
    return delimiter


def _records(lines: Sequence[str], delimiter: str, most: int) -> list[tuple[Row, int]]:
    """The first records that are not empty, each with its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))
    reader = csv.reader(lines, delimiter=delimiter[0], skipinitialspace=len(delimiter) > 1)
    records: list[tuple[Row, int]] = []
    first = 1
    for cells in reader:
        if delimiter == SPACES:
            cells = split("".join(lines[first - 1 : reader.line_num]), SPACES)
        if "".join(cells).strip():
            records.append((Row(first, cells), reader.line_num))
            if len(records) == most:
                break
        first = reader.line_num + 1
    return records


def _delimiter(lines: Sequence[str], name: str) -> str:
    def rows(delimiter: str) -> list[Sequence[str]]:
        return [row.cells for row, _ in _records(lines, delimiter, SAMPLE_ROWS // 2)]

    seen = "".join(lines[:SAMPLE_ROWS])
    scores = {
        mark + " " * _is_padded(seen, mark): weight
        for mark, weight in _WEIGHTS.items()
        if mark in seen
    }
    scores = {delimiter: weight * _fit(rows(delimiter)) for delimiter, weight in scores.items()}
    best = max(scores, key=scores.__getitem__, default=",")
    score = scores.get(best, 0)
    if score < 0.7:
        spaced = rows(SPACES)
        numeric = len(spaced) > 1 and sum(map(is_value, spaced[-1])) >= 1
        if ".csv" in name.lower():
            numeric = numeric and len(spaced[-1]) > 2 and not are_labels(spaced[-1])
        if numeric and _fit(spaced) > max(score, 0.4):
            return SPACES
    if score:
        return best
    # One column, whose commas are then decimal marks or prose.
    return next((mark for mark in ",;\t|" if all(len(row) == 1 for row in rows(mark))), "\x1f")


def _is_padded(text: str, mark: str) -> bool:
    return mark != "\t" and 10 * text.count(f"{mark} ") > 7 * text.count(mark)


def _fit(rows: Sequence[Sequence[str]]) -> float:
    """How well a delimiter explains the lines, from 0 to 1."""
    parted = [row for row in rows if len(row) > 1]
    if not parted:
        return 0
    [(usual, times)] = Counter(map(len, parted)).most_common(1)
    first = next(at for at, row in enumerate(rows) if len(row) == usual)
    labelled = [row for row in parted if not is_value(row[0]) or count_up(row[-3:])]
    # Lines above may be titles, but only if a header follows and the rest agree with it.
    agreed = 2 * times > len(rows) - first and (times > 1 or usual > 2)
    if len(rows[0]) == 1 and not (labelled and agreed):
        return 0
    return times / len(rows) * (1 if rows[first] in labelled else 0.5)


def _dialect(
    delimiter: str, names: Sequence[str], header: Sequence[Row], body: Sequence[Row]
) -> Dialect:
    """Settle the width. Unnamed columns at the end count only if they hold something."""
    room = max((len(row.cells) for row in header), default=len(names))
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0] if body else room
    if not header:
        reach = max((row.filled[-1] + 1 for row in body if len(row.cells) == usual), default=0)
        return Dialect(delimiter, names[:reach], usual)
    width = max([len(names), *(row.filled[-1] + 1 for row in body if len(row.cells) == room)])
    padded = [row for row in body if len(row.cells) == usual and row.filled[-1] < width]
    fields = usual if usual >= width and 2 * len(padded) > len(body) else room
    return Dialect(delimiter, [*names, *[""] * (width - len(names))], fields)
