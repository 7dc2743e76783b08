"""Gathers what marked.xlsx shows, and writes it."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from openpyxl.utils import get_column_letter

from tundish.contracts.destination import Destination
from tundish.contracts.format import Source, flat_names
from tundish.contracts.outcome import CheckedBlock
from tundish.errors import TundishError
from tundish.plugins.reports.check.excerpt import Finding
from tundish.plugins.reports.check.marking import FILLS, headed_sheet, plain_cell
from tundish.plugins.reports.check.sheets import NewSheet, OwnSheet
from tundish.results.check import CheckResult

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
_WIDTHS = {
    "cell": 9,
    "severity": 10,
    "column": 24,
    "value": 14,
    "message": 80,
    "suggestion": 40,
    "expected": 24,
    "blame": 24,
    "rule": 26,
    "key": 14,
    "row": 8,
    "line": 8,
    "file": 20,
}


class WorkbookWriter(Destination):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._blocks: list[list[pa.Array]] = []
        self._findings: list[Finding] = []

    def begin(self, source: Source) -> None:
        self._source, self._names = source, flat_names(source.headers)
        self._refuse_beyond(MOST_COLUMNS, len(self._names), "columns")
        # The ruleset's own files follow the table's.
        suffixes = [path.suffix.lower() for path in source.paths[:1]]
        self._is_own = bool(source.layout.sheet) and suffixes in ([".xlsx"], [".xlsm"])

    def rows(self, checked: CheckedBlock) -> None:
        self._refuse_beyond(MOST_ROWS, checked.start + checked.rows, "rows")
        self._is_own &= checked.block.file is None
        if not self._is_own:
            cells = checked.block.written(np.arange(checked.rows), range(len(self._names)))
            self._blocks.append(cells)

    def findings(self, findings: pa.Table) -> None:
        self._refuse_beyond(MOST_ROWS, len(self._findings) + len(findings), "findings")
        self._findings += findings.to_pylist()

    def finish(self, result: CheckResult) -> None:
        point = result.summary.conventions.get("decimal") != ","
        table = (
            OwnSheet(self._source) if self._is_own else NewSheet(self._names, self._blocks, point)
        )
        positions = {name: position for position, name in enumerate(self._names)}
        marks = defaultdict(list)
        for finding in self._findings:
            if finding["row"]:
                # A finding about no one cell, such as a sum, goes on the row's first.
                position = positions.get(finding["column"], positions.get(finding["blame"], 0))
                row, column = place = table.place(finding, position)
                finding["cell"] = f"{get_column_letter(column)}{row}"
                marks[place].append(finding)
        table.fill(marks)
        self._list_findings(table.book)
        table.book.save(self._path)

    def _list_findings(self, book: Any) -> None:
        sheet = headed_sheet(book, "Findings", _WIDTHS)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(_WIDTHS))}{len(self._findings) + 1}"
        for finding in self._findings:
            cells = {name: plain_cell(sheet, finding.get(name)) for name in _WIDTHS}
            cells["severity"].fill = FILLS[finding["severity"]]
            sheet.append(list(cells.values()))

    def _refuse_beyond(self, most: int, size: int, things: str) -> None:
        if size > most:
            raise TundishError(
                f"{self._source.name} has more than {most:,} {things}, which a worksheet cannot"
                " hold. Leave out --report workbook: findings.csv has no limit."
            )
