"""The sheet that holds the table: the user's own, or a new one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import openpyxl
import pyarrow as pa

from tundish.contracts.format import Source
from tundish.errors import TundishError
from tundish.plugins.formats.excel.sheets import is_findings_sheet
from tundish.plugins.reports.check.excerpt import Finding
from tundish.plugins.reports.check.marking import headed_sheet, mark, plain_cell, unmark

Place = tuple[int, int]
"""A sheet's row and column, from 1."""
Marks = Mapping[Place, Sequence[Finding]]

# A leading zero or a sixteenth digit would be lost in a number.
_NUMBER = re.compile(r"-?(?=.{1,15}$)(0|[1-9][0-9]*)(\.[0-9]+)?")


class OwnSheet:
    def __init__(self, source: Source) -> None:
        try:
            with source.paths[0].open("rb") as file:
                self.book = openpyxl.load_workbook(file, rich_text=True)
        except (KeyError, TypeError, ValueError) as error:
            raise TundishError(
                f"{source.name} cannot be copied for marking ({error}). Save it again in Excel."
            ) from None
        self._sheet = self.book[source.layout.sheet]
        self._forget_earlier_check()
        self._corners = {
            place: (merge.min_row, merge.min_col)
            for merge in self._sheet.merged_cells.ranges
            for place in merge.cells
        }
        self._columns = list(self._locate(source.headers, source.layout.header or ()))

    def place(self, finding: Finding, position: int) -> Place:
        place = finding["line"], self._columns[position]
        return self._corners.get(place, place)

    def fill(self, marks: Marks) -> None:
        for place, findings in marks.items():
            mark(self._sheet.cell(*place), findings)

    def _forget_earlier_check(self) -> None:
        for sheet in self.book.worksheets:
            heading = next(sheet.values, ())
            if sheet is not self._sheet and is_findings_sheet(sheet.title, heading):
                self.book.remove(sheet)
        for cell in self._sheet._cells.values():
            unmark(cell)

    def _locate(self, headers: Sequence[str], header_rows: Sequence[int]) -> Iterator[int]:
        """The table leaves out empty columns, wherever they are."""
        top = min(header_rows, default=1)
        # iter_rows would create every cell up to the furthest one that has a style.
        cells = self._sheet._cells
        filled = {place for place, cell in cells.items() if cell.value not in (None, "")}
        filled |= {place for place, corner in self._corners.items() if corner in filled}
        used = sorted({column for row, column in filled if row >= top})
        column = 0
        for position, header in enumerate(headers):
            used = [later for later in used if later > column] or [column + 1]
            candidates = used[: max(len(used) - len(headers) + position, 0) + 1]
            named = (one for one in candidates if self._is_headed(one, header_rows, header))
            yield (column := next(named, used[0]))

    def _is_headed(self, column: int, header_rows: Sequence[int], header: str) -> bool:
        places = (self._corners.get((row, column), (row, column)) for row in header_rows)
        words = " ".join(str(self._sheet.cell(*place).value or "") for place in places)
        return set(words.split()) == set(header.split())


class NewSheet:
    def __init__(self, names: Sequence[str], blocks: Sequence[list[pa.Array]], point: bool) -> None:
        """`point` says whether the table's decimal mark is a point."""
        self.book = openpyxl.Workbook(write_only=True)
        self._names, self._blocks, self._point = names, blocks, point

    def place(self, finding: Finding, position: int) -> Place:
        return finding["row"] + 1, position + 1

    def fill(self, marks: Marks) -> None:
        widths = {name: min(max(len(name) + 3, 10), 40) for name in self._names}
        sheet = headed_sheet(self.book, "Table", widths)
        for row, texts in enumerate(self._rows(), start=2):
            cells = [plain_cell(sheet, self._value(text)) for text in texts]
            for column, cell in enumerate(cells, start=1):
                if findings := marks.get((row, column)):
                    mark(cell, findings)
            sheet.append(cells)

    def _rows(self) -> Iterator[tuple[str | None, ...]]:
        for columns in self._blocks:
            yield from zip(*(column.to_pylist() for column in columns), strict=True)

    def _value(self, text: str | None) -> Any:
        if text and _NUMBER.fullmatch(text) and (self._point or "." not in text):
            return float(text)
        return text or None
