"""Finds the header among the first rows of a text file or a sheet.

A line above the header is a title and is left out. A line below it is taken into the header only
on good evidence, since a row that is mistaken for a header would never be checked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tundish.errors import TundishError

SAMPLE_ROWS = 400
_MOST_TITLE_ROWS = 100
_MOST_HEADER_ROWS = 4

_VALUE = re.compile(r"[<>≤≥~＜＞$€£]?\s*[-+−]?[.,]?\d[\d\s.,:/%'’TZeE+\-–~年月日]*")
_SYMBOL = (
    r"(?:[kmcµμunMGd]?(?:m|g|s|Pa|N|J|W|V|A|Hz|[lL]|bar|mol|Ω|S|Nm|Wh)|h|hrs?|min|sec|t|K|rpm|psi"
    r"|ksi|in|ft|lbs?|kgf|r|1|H(?:BW?|V|R[ABC]?)|pp[mb]|pcs|[°º]\s?[CF]?|℃|℉|deg\s?[CF]?"
    r"|(?:(?i:wt|at|vol|mass|mol)\.?[ -]?)?[%％‰])(?:\^?-?[23]|[²³]|⁻¹)?"
)
_UNIT = re.compile(rf"{_SYMBOL}(?:[/·*. ]{_SYMBOL})*|[(\[（].{{1,20}}[)\]）]|[CF]")
_NO_UNIT = re.compile(r"[-–—/]*|\[-?\]|\(-?\)|(?i:units?:?)|单位")
_NO_VALUE = re.compile(r"(?i)\W*(n\W?[ad]|nan|null|none|blank|missing|error|bal|余量)?\W*|#.*")


@dataclass(frozen=True)
class Row:
    """A line or sheet row that is not empty. A merged cell's text stands in each of its cells."""

    line: int
    cells: Sequence[str]
    merged: bool = False

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.strip()]

    @property
    def labels(self) -> set[str]:
        return {self.at(column) for column in self.filled}


@dataclass(frozen=True)
class Header:
    rows: Sequence[Row]
    """Top to bottom. Empty if the table has no header."""
    names: Sequence[str]
    notes: Sequence[str]

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(row.line for row in self.rows)


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time, as no label does."""
    return bool(_VALUE.fullmatch(cell.strip()))


def reads_as_labels(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return 2 * sum(map(is_value, filled)) < len(filled)


def find_header(rows: Sequence[Row], stated: Sequence[int] | None, place: str) -> Header:
    """Take the stated header lines, or work them out. `place` names the table in messages."""
    if not rows:
        return Header([], [], [])
    chosen = _Sample(rows).header() if stated is None else _stated(rows, stated, place)
    if not chosen:
        names = [f"column {at + 1}" for at in range(max(row.filled[-1] + 1 for row in rows))]
        return Header([], names, [f"{place} has no header, so its columns are numbered."])
    notes = []
    if stated is None and (len(chosen) > 1 or chosen[0] is not rows[0]):
        first, last = chosen[0].line, chosen[-1].line
        span = f"line {first}" if first == last else f"lines {first} to {last}"
        notes.append(f"The header of {place} is on {span}.")
    return Header(chosen, _names(chosen), notes)


def _stated(rows: Sequence[Row], lines: Sequence[int], place: str) -> list[Row]:
    by_line = {row.line: row for row in rows}
    for line in lines:
        if line not in by_line:
            raise TundishError(f"{place}: the header should be on line {line}, which is empty.")
    return [by_line[line] for line in sorted(lines)]


def _names(rows: Sequence[Row]) -> list[str]:
    width = max(row.filled[-1] + 1 for row in rows)
    levels = [[row.at(column) for column in range(width)] for row in rows]
    for level, (row, below) in zip(levels, pairwise(rows), strict=False):
        if row.merged or _is_units(below):
            continue
        # Saved as text, a cell that spans columns keeps its label only in the first of them.
        for column in range(1, width):
            if not level[column] and below.at(column) and below.at(column - 1):
                level[column] = level[column - 1]
    names, *lower = levels
    lower = [["" if _NO_UNIT.fullmatch(cell) else cell for cell in level] for level in lower]
    stacks = zip(names, *lower, strict=True)
    return ["\n".join(dict.fromkeys(filter(None, stack))) for stack in stacks]


def _is_units(row: Row, columns: Sequence[int] | None = None) -> bool:
    cells = [row.at(column) for column in (row.filled if columns is None else columns)]
    cells = [cell for cell in cells if not _NO_UNIT.fullmatch(cell)]
    units = [
        c for c in cells if _UNIT.fullmatch(c) and not _NO_VALUE.fullmatch(c.replace("%", "p"))
    ]
    return 3 * len(units) > 2 * len(cells)


class _Sample:
    """The first rows of a table, and what its columns hold further down."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        body = rows[len(rows) // 2 :][-60:]
        counts: dict[int, list[bool]] = {}
        for row in body:
            for column in row.filled:
                counts.setdefault(column, []).append(is_value(row.at(column)))
        self.numeric = {column for column, kinds in counts.items() if 2 * sum(kinds) >= len(kinds)}
        self.width = sorted(len(row.filled) for row in body)[len(body) // 2]
        self.left = min(counts)

    def header(self) -> list[Row]:
        first = last = self._main()
        if first < 0:
            return []
        while last - first + 1 < _MOST_HEADER_ROWS and first and self._spans(first - 1):
            first -= 1
        while last - first + 1 < _MOST_HEADER_ROWS and self._continues(first, last + 1):
            last += 1
        return list(self.rows[first : last + 1])

    def _main(self) -> int:
        """The first row that is about as wide as the table, or -1 if the table has no header."""
        for at, row in enumerate(self.rows[:_MOST_TITLE_ROWS]):
            narrow = 2 * len(row.filled) <= self.width or (self.width > 1 and len(row.labels) == 1)
            if narrow or self._is_wide_title(at):
                continue
            if reads_as_labels(row.cells) and not self._is_data(row):
                return at
            if at == 0:
                return -1 if _is_measured(row) else 0
            if not self._is_data(row) or _counts_up(row):
                return at
            # The rows have begun, so the header names few of the columns.
            above = [at for at in range(at) if reads_as_labels(self.rows[at].cells)]
            return max(above, key=lambda at: len(self.rows[at].labels), default=0)
        return 0

    def _is_data(self, row: Row) -> bool:
        cells = [row.at(column) for column in self.numeric if row.at(column)]
        return bool(cells) and all(map(is_value, cells))

    def _is_wide_title(self, at: int) -> bool:
        """A line of prose or of `key, value`, with a better header soon after it."""
        row = self.rows[at]
        if not self.numeric and not row.at(self.left).startswith("#"):
            return False
        for above, below in pairwise(self.rows[at : at + 30]):
            if self._names_numbers(below) and len(below.labels) >= max(self.width, len(row.filled)):
                wider = len(below.filled) > len(row.filled) and row.filled[-1] < below.filled[-1]
                apart = below.line > above.line + 1 and not self._is_double_spaced()
                odd = len(row.cells) != len(below.cells) or row.at(self.left).endswith(":")
                return not _is_units(below) and (wider or apart or odd)
            if len(below.filled) >= self.width and self._is_data(below) and self.width > 2:
                break
        return False

    def _is_double_spaced(self) -> bool:
        return all(below.line > above.line + 1 for above, below in pairwise(self.rows))

    def _names_numbers(self, row: Row) -> bool:
        """Whether a row has labels, and nothing else, over the columns of numbers."""
        cells = [row.at(column) for column in self.numeric if row.at(column)]
        worded = not all(_NO_VALUE.fullmatch(cell) for cell in cells)
        return worded and not any(map(is_value, row.labels))

    def _spans(self, at: int) -> bool:
        """Whether the row just above the header groups its columns, and so is not a title."""
        row, below = self.rows[at], self.rows[at + 1]
        if below.line != row.line + 1 or len(row.cells) != len(below.cells):
            return False
        if any(is_value(label) or re.search("[:：]|^#", label) for label in row.labels):
            return False
        if len(row.labels) > 1:
            return (
                row.merged
                or row.filled[-1] - row.filled[0] >= len(row.filled)
                or (row.filled[0] > self.left or not all(map(below.at, row.filled)))
            )
        if row.filled[0] > self.left:
            return bool(below.at(row.filled[0]))
        return row.merged and row.filled[-1] < below.filled[-1] and "%" in row.at(row.filled[0])

    def _continues(self, first: int, at: int) -> bool:
        """Whether the row just below the header holds units, or the labels under a group."""
        if at >= len(self.rows):
            return False
        row, above = self.rows[at], self.rows[at - 1]
        if any(map(is_value, row.labels - {"1"})):
            return False
        if row.merged and above.merged and any(row.at(c) == above.at(c) for c in row.filled):
            return True
        if _is_units(row, sorted(self.numeric)) and not self._is_data(row):
            return True
        grouped = [
            column
            for column in self.numeric
            if column > self.left
            and row.at(column) not in ("", row.at(column - 1))
            and row.at(column - 1)
            and above.at(column) in ("", above.at(column - 1))
        ]
        return bool(grouped) and self._names_numbers(row)


def _counts_up(row: Row) -> bool:
    """Years, wavelengths and column numbers make headers too."""
    cells = [row.at(column) for column in row.filled if is_value(row.at(column))]
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and steps.pop() > 0


def _is_measured(row: Row) -> bool:
    return all(map(is_value, row.labels)) and not _counts_up(row)
