"""Finds the header among the first rows of a text file or a sheet.

A line above the header is a title and is left out. A line below it is taken into the header only
on good evidence, since a row that is mistaken for a header would never be checked.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tundish.errors import TundishError
from tundish.plugins.formats import looks
from tundish.plugins.formats.looks import is_value

SAMPLE_ROWS = 400
_MOST_TITLE_ROWS = 100
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Row:
    """A line or sheet row that is not empty. A merged cell's text stands in each of its cells."""

    line: int
    cells: Sequence[str]
    merged: bool = False

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @cached_property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.strip()]

    @cached_property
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
        if row.merged or looks.are_units(below.labels):
            continue
        # Saved as text, a cell that spans columns keeps its label only in the first of them.
        for column in range(1, width):
            if not level[column] and below.at(column) and below.at(column - 1):
                level[column] = level[column - 1]
    names, *lower = levels
    lower = [["" if looks.stands_for_no_unit(cell) else cell for cell in level] for level in lower]
    stacks = zip(names, *lower, strict=True)
    return ["\n".join(dict.fromkeys(filter(None, stack))) for stack in stacks]


class _Sample:
    """The first rows of a table, and what its columns hold further down."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.body = body = rows[len(rows) // 2 :][-60:]
        counts: dict[int, list[bool]] = {}
        for row in body:
            for column in row.filled:
                counts.setdefault(column, []).append(is_value(row.at(column)))
        self.numeric = {column for column, kinds in counts.items() if 2 * sum(kinds) >= len(kinds)}
        self.width = sorted(len(row.filled) for row in body)[len(body) // 2]
        self.left = min(counts)
        self.fields = Counter(len(row.cells) for row in body).most_common(1)[0][0]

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
            numbered = looks.count_up(row.cells) and (at == 0 or row.at(0) != "0")
            if numbered or not self._is_data(row):
                return at
            if at == 0:
                return -1 if all(map(is_value, row.labels)) else 0
            # The rows have begun, so the header names few of the columns.
            return max(range(at), key=lambda above: len(self.rows[above].labels))
        return 0

    def _is_data(self, row: Row) -> bool:
        cells = [row.at(column) for column in self.numeric if row.at(column)]
        return 2 * sum(map(is_value, cells)) > len(cells)

    def _is_wide_title(self, at: int) -> bool:
        """A line of prose or of `key, value`, with a better header soon after it."""
        row = self.rows[at]
        for above, below in pairwise(self.rows[at : at + 30]):
            if len(below.labels) < self.width or len(below.cells) < self.fields:
                continue
            if self._names_numbers(below) if self.numeric else looks.are_labels(below.cells):
                better = len(below.cells) == self.fields and not self._is_like_body(below)
                apart = self.numeric and below.line > above.line + 1 and not self._double_spaced()
                short = (
                    row.filled[-1] < max(self.numeric, default=0) or len(row.cells) != self.fields
                )
                keyed = row.at(self.left).endswith((":", "：")) or row.at(0).startswith("# ")
                if better and not looks.are_units(below.labels):
                    return bool(apart or (short and self.numeric) or keyed)
            if self.width > 2 or (len(row.cells) == self.fields and not row.at(0).endswith(":")):
                break
        return False

    def _is_like_body(self, row: Row) -> bool:
        """Whether a row's text cells are shaped like those further down."""
        columns = [column for column in row.filled if column not in self.numeric]
        alike = (
            looks.shape(row.at(column)) == looks.shape(other.at(column))
            for column in columns
            for other in self.body
        )
        return 2 * sum(alike) > len(columns) * len(self.body)

    def _double_spaced(self) -> bool:
        return all(below.line > above.line + 1 for above, below in pairwise(self.rows))

    def _names_numbers(self, row: Row) -> bool:
        """Whether a row has labels, and nothing else, over the columns of numbers."""
        cells = [row.at(column) for column in self.numeric if row.at(column)]
        worded = not all(map(looks.stands_for_no_value, cells))
        return worded and not any(map(is_value, row.labels))

    def _spans(self, at: int) -> bool:
        """Whether the row just above the header groups its columns, and so is not a title."""
        row, below = self.rows[at], self.rows[at + 1]
        if below.line != row.line + 1 or len(row.cells) != len(below.cells):
            return False
        if any(is_value(label) or re.search("[:：]|^#", label) for label in row.labels):
            return False
        first, last = row.filled[0], row.filled[-1]
        if first > self.left:
            return len(row.labels) > 1 or bool(below.at(first))
        has_unit = any(map(looks.ends_in_unit, row.labels))
        if len(row.labels) == 1:
            return has_unit and last > first and not (row.merged and last >= below.filled[-1])
        gapped = last - first >= len(row.labels) or not all(map(below.at, row.filled))
        return has_unit or gapped

    def _continues(self, first: int, at: int) -> bool:
        """Whether the row just below the header holds units, or the labels under a group."""
        if at >= len(self.rows):
            return False
        row, above = self.rows[at], self.rows[at - 1]
        if any(map(is_value, row.labels - {"1"})):
            return False
        if row.merged and above.merged and any(row.at(c) == above.at(c) for c in row.filled):
            return True
        if len(row.filled) > 1 and not "".join(row.labels).strip("-–—"):
            return True  # Dashes for "no unit", or a ruled line.
        if looks.are_units(map(row.at, self.numeric)) and not self._is_data(row):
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
