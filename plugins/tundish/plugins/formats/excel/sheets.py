"""Chooses a worksheet, and reads its cells into a grid."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import python_calamine as calamine
from numpy.typing import NDArray

from tundish.contracts.format import Positions
from tundish.errors import TundishError
from tundish.plugins.formats.excel.numformats import GENERAL
from tundish.plugins.formats.excel.package import MOST_CELLS, SheetXml, refuse_if_huge
from tundish.wording import did_you_mean, listing

Merge = tuple[int, int, int, int]
"""The first row, the row after the last, and the same for columns."""
_MOST_NOTE_ROWS = 30


@dataclass(frozen=True)
class Grid:
    """A sheet's rows that are not empty. A merged cell's value stands in each of its cells."""

    cells: NDArray[Any]
    styles: NDArray[np.int32]
    codes: Sequence[str]
    lines: Positions
    merges: Sequence[Merge]


@dataclass(frozen=True)
class _Sheet:
    values: calamine.CalamineSheet
    xml: SheetXml | None
    merged: bool


def read_sheet(path: Path, name: str, wanted: str | None) -> tuple[str, Grid, list[str]]:
    """The name and the cells of the sheet to read, and notes for the user."""
    try:
        if zipfile.is_zipfile(path):
            refuse_if_huge(path, name)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            titles = _candidates(book, name, wanted)
            sheets = {title: _load(book, title, path, name) for title in titles}
            title, notes = _choose(sheets, name)
            if not sheets[title].xml:
                notes.append(f"{name} is not .xlsx, so a cell shown as 7% is read as 0.07.")
            return title, _grid(sheets[title]), notes
    except calamine.PasswordError:
        raise TundishError(f"{name} is locked with a password. Save a copy without.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, ParseError, KeyError) as error:
        raise TundishError(
            f"{name} cannot be read as a workbook ({error}). If it is text, end its name with .csv."
        ) from None


def _candidates(book: calamine.CalamineWorkbook, name: str, wanted: str | None) -> list[str]:
    sheets = [one for one in book.sheets_metadata if one.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if wanted is None:
        return [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible] or titles
    by_key = {str(at): title for at, title in enumerate(titles, start=1)}
    by_key |= {title.strip().casefold(): title for title in titles}
    if (key := str(wanted).strip().casefold()) not in by_key:
        raise TundishError(
            f'{name} has no sheet "{wanted}".{did_you_mean(key, titles)} It has {_quoted(titles)}.'
        )
    return [by_key[key]]


def _load(book: calamine.CalamineWorkbook, title: str, path: Path, name: str) -> _Sheet:
    marked_up = zipfile.is_zipfile(path) and path.suffix.lower() not in (".ods", ".xlsb")
    xml = SheetXml(path, title) if marked_up else None
    if xml and (area := xml.area()) > MOST_CELLS:
        raise TundishError(
            f'{name}: the sheet "{title}" spans {area:,} cells. The limit is {MOST_CELLS:,}.'
            " Clear any stray cells far from the table, or save it as CSV."
        )
    merged = xml.has_merges if xml else path.suffix.lower() != ".ods"
    return _Sheet(book.get_sheet_by_name(title, load_merged_cells=merged), xml, merged)


def _choose(sheets: dict[str, _Sheet], name: str) -> tuple[str, list[str]]:
    if not sheets:
        raise TundishError(f"{name} has no worksheet.")
    used = [title for title, sheet in sheets.items() if sheet.values.start is not None]
    if len(used) <= 1:
        return (used or list(sheets))[0], []
    tables = [
        title
        for title in used
        if not _is_notes(sheets[title].values)
        and not is_findings_sheet(title, sheets[title].values.to_python(nrows=1)[0])
    ]
    if len(tables) != 1:
        raise TundishError(
            f"{name} has several sheets that could be the table: {_quoted(tables or used)}."
            " Choose one with --sheet, or with `read: {sheet: NAME}` in the ruleset."
        )
    others = _quoted([title for title in used if title != tables[0]])
    return tables[0], [f'Read the sheet "{tables[0]}", and not {others}.']


def is_findings_sheet(title: str, heading: Sequence[Any]) -> bool:
    """The list that a marked-up workbook ends with. The user corrects cells and checks again."""
    return title.startswith("Findings") and list(heading[:3]) == ["cell", "severity", "column"]


def _is_notes(sheet: calamine.CalamineSheet) -> bool:
    """A few lines of prose or of `key, value`, with no run of numbers."""
    if sheet.height > _MOST_NOTE_ROWS or sheet.width > 2:
        return sheet.height < 2
    rows = sheet.to_python()[1:]
    columns = zip(*rows, strict=True)
    return not any(2 * sum(type(cell) in (float, int) for cell in c) > len(rows) for c in columns)


def _grid(sheet: _Sheet) -> Grid:
    top, left = sheet.values.start or (0, 0)
    rows = sheet.values.to_python(preserve_errors=True, empty_as_none=True)
    cells = np.array(rows, dtype=object).reshape(len(rows), -1 if rows else 0)
    styles, codes = np.zeros(cells.shape, np.int32), [GENERAL]
    if sheet.xml:
        for row, column, formula in sheet.xml.uncalculated():
            if 0 <= row - top < cells.shape[0] and 0 <= column - left < cells.shape[1]:
                cells[row - top, column - left] = formula
        styles, codes = sheet.xml.styles(cells.shape, (top, left)), list(sheet.xml.codes)
    kept = np.flatnonzero(_has_content(cells))
    cells, styles = cells[kept], styles[kept]
    merges = []
    for (first, start), (last, end) in sheet.values.merged_cell_ranges if sheet.merged else ():
        low, high = np.searchsorted(kept + top, [first, last + 1]).tolist()
        start, stop = start - left, end + 1 - left
        if low < high and kept[low] + top == first and 0 <= start < cells.shape[1]:
            for layer in (cells, styles):
                layer[low:high, start:stop] = layer[low, start]
            merges.append((low, high, start, stop))
    return Grid(cells, styles, codes, kept + top + 1, merges)


def _has_content(cells: NDArray[Any]) -> NDArray[np.bool_]:
    found = np.zeros(len(cells), bool)
    for column in cells.T:
        doubtful = np.flatnonzero(~found)
        doubtful = doubtful[pd.notna(column[doubtful])]
        found[doubtful] = [type(cell) is not str or bool(cell.strip()) for cell in column[doubtful]]
    return found


def _quoted(titles: Sequence[str]) -> str:
    return listing(f'"{title}"' for title in titles)
