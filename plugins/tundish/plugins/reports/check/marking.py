"""Colours, comments and plain text in a worksheet's cells."""

import re
from collections.abc import Sequence
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from tundish.plugins.reports.check.excerpt import Finding
from tundish.plugins.reports.check.text import for_xml, shortened

_COLOURS = {"error": "FFF8B99B", "warning": "FFFFE699", "accepted": "FFCFE5F5"}
FILLS = {severity: PatternFill("solid", fgColor=colour) for severity, colour in _COLOURS.items()}
"""The gravest comes first."""
_LONGEST_COMMENT = 2000
_OUR_WORDS = re.compile(rf"(?:^|\n\n)(?:{'|'.join(_COLOURS)}): ")
_BOLD = Font(bold=True)


def mark(cell: Any, findings: Sequence[Finding]) -> None:
    """A comment that the cell already has stays, above ours."""
    found = {finding["severity"] for finding in findings}
    cell.fill = next(fill for severity, fill in FILLS.items() if severity in found)
    lines = [f"{one['severity']}: {one['message']} ({one['rule']})" for one in findings]
    lines += dict.fromkeys(f"Perhaps {one['suggestion']}" for one in findings if one["suggestion"])
    text, author = for_xml(shortened("\n".join(lines), _LONGEST_COMMENT)), "Tundish"
    if cell.comment:
        text, author = f"{cell.comment.text}\n\n{text}", cell.comment.author
    height = sum(20 * (len(line) // 50 + 1) for line in text.splitlines()) + 20
    cell.comment = Comment(text, author, height=min(height, 500), width=380)


def unmark(cell: Any) -> None:
    """Take off what an earlier check put on, which the user may since have corrected."""
    if cell.comment and cell.fill.fgColor.rgb in _COLOURS.values():
        own, *ours = _OUR_WORDS.split(cell.comment.text, maxsplit=1)
        if ours:
            cell.fill = PatternFill()
            cell.comment = Comment(own, cell.comment.author) if own else None


def plain_cell(sheet: Any, value: str | float | None) -> Any:
    """A cell whose text cannot be taken for a formula or an error code."""
    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    cell = WriteOnlyCell(sheet, for_xml(value))
    cell.data_type = "s"
    return cell


def headed_sheet(book: Any, title: str, widths: dict[str, int]) -> Any:
    """A new sheet with a heading for each width. openpyxl numbers a title that is taken."""
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    heading = [plain_cell(sheet, name) for name in widths]
    for column, (cell, width) in enumerate(zip(heading, widths.values(), strict=True), start=1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        cell.font = _BOLD
    sheet.append(heading)
    return sheet
