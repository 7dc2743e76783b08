"""Reads the sheets that a ruleset refers to: limit tables and accepted exceptions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from tundish.contracts.format import Layout, Request, flat_names
from tundish.errors import TundishError
from tundish.ruleset.document import Items, Place, located
from tundish.ruleset.lookup import NUMBER, Entry, Key, LookupTable
from tundish.table.headers import split_unit
from tundish.table.sources import open_source
from tundish.table.spelling import folded
from tundish.wording import listing

MAX_ENTRIES = 20_000
_END = r"(min|max)(?:imum)?\.?"
_LIMIT = re.compile(rf"(?i)(?:(.*)[\s_]+)?{_END}(?:_pct)?|{_END}[\s_]+(.*)")
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+")
_NO_VALUE = ("-", "–", "—")


def read_sheet(path: Path, sheet: str | None) -> Items:
    """Each row's filled cells as the user sees them, under their headers."""
    rows = Items()
    with closing(open_source(path, Layout(sheet=sheet))) as source:
        names, first_line = flat_names(source.headers), 0
        for part in source.parts(Request({}, block_rows=MAX_ENTRIES + 1)):
            block = part()
            if len(rows) + block.rows > MAX_ENTRIES:
                raise TundishError(f"{path} has more than {MAX_ENTRIES:,} rows.")
            everything = np.arange(block.rows)
            lines = block.lines(everything) + first_line
            if ragged := [flaw for flaw in block.flaws if flaw.severity == "error"]:
                line = lines[ragged[0].position]
                raise TundishError(f"{path}:{line}: the cells do not line up with the header.")
            columns = [cells.to_pylist() for cells in block.written(everything, range(len(names)))]
            for line, *cells in zip(lines.tolist(), *columns, strict=True):
                place = Place(str(path), line)
                row = {name: (cell or "").strip() for name, cell in zip(names, cells, strict=True)}
                rows.put(located(row, place), place)
            first_line += block.line_count
    return rows


def lookup_table(
    name: str, by: Sequence[str], rows: Sequence[Mapping[str, str | None]], places: Sequence[Place]
) -> LookupTable:
    headers = {folded(split_unit(header)[0]): header for row in rows for header in row}
    headers |= {folded(header): header for row in rows for header in row}
    for column in by:
        if not {folded(column + end) for end in ("", "from", "to")} & headers.keys():
            raise TundishError(
                f'has no column "{column}" (or "{column} from" and "{column} to").'
                f" It has {listing(dict.fromkeys(headers.values())) or 'no rows'}."
            )
    entries = []
    for row, place in zip(rows, places, strict=True):
        cells = {header: _plain(cell or "") for header, cell in row.items()}
        by_key = {key: cells.get(header, "") for key, header in headers.items()}
        try:
            keys = tuple(_key(column, by_key, is_first=column == by[0]) for column in by)
            entries.append(Entry(keys, cells, _bounds(cells, by_key), str(place)))
        except TundishError as error:
            raise TundishError(f"has a bad entry at {place}: {error}") from None
    return LookupTable(name, by, entries)


def _plain(cell: str) -> str:
    if cell in _NO_VALUE:
        return ""
    if not _COMMA_NUMBER.fullmatch(cell):
        return cell
    # "1,500" stays as it is, and is then refused as a limit, since it can be read two ways.
    return cell if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) else cell.replace(",", ".")


def _key(column: str, cells: Mapping[str, str], *, is_first: bool) -> Key:
    low, high = (cells.get(folded(column + end)) for end in ("from", "to"))
    if low or high:
        return float(_number(low or "") or "-inf"), float(_number(high or "") or "inf")
    if not (spelling := cells.get(folded(column))):
        return None
    aliases = cells.get("aliases", "").split(";") if is_first else []
    return frozenset(filter(None, map(folded, [spelling, *map(str.strip, aliases)])))


def _bounds(cells: Mapping[str, str], by_key: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Limits stand under `Si min` and `Si max`, or under `min` and `max` beside `column`."""
    ends: dict[str, dict[str, str]] = {}
    for header, cell in cells.items():
        if cell and (limit := _LIMIT.fullmatch(header)):
            column = limit[1] or limit[4] or by_key.get("column") or by_key.get("element")
            if not column:
                raise TundishError(f'nothing says whose "{header}" this is. Add a column "column".')
            ends.setdefault(column.strip(), {})[(limit[2] or limit[3]).lower()] = _number(cell)
    return {column: (end.get("min", ""), end.get("max", "")) for column, end in ends.items()}


def _number(cell: str) -> str:
    digits = cell.removesuffix("%").strip()
    if digits and not NUMBER.fullmatch(digits):
        raise TundishError(f'"{cell}" is not a plain number.')
    return digits
