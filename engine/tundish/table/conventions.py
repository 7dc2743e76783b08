"""Settles how a table writes things, once, from samples that no block size or engine affects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, Field

from tundish.contracts.format import Cells, ColumnType, Request, Source
from tundish.contracts.values import Note, Numbers, Value
from tundish.table.cells import Reading, is_numeric, is_text, read_column, trimmed
from tundish.table.dates import DAY_AND_MONTH

HEAD_ROWS = 2_000
_SCAN_ROWS = 50_000
_ENOUGH_CELLS = 20_000
GUESSED_BLANKS = ("NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "None", "?", "#N/A")
"""What a column of numbers or dates that no ruleset describes may write for a blank."""

_NUMBER_LIKE = r"^[^\d.,]{0,5}[\d.,' ~±–-]+([eE][-+]?\d+)?[^\d.,]{0,5}$"
_HAS_NUMBER = r"(?i)\d|^[-—/]$|^(bal|rem|余|n\.?d|tr)"
_MARKED = {
    # The mark is certain unless exactly three digits follow a group that could be thousands.
    mark: (
        rf"\d[{other}]\d{{3}}[{mark}]\d|(^|[^\d.,])(0?[{mark}]\d+|\d{{4,}}[{mark}]\d+"
        rf"|\d+[{mark}](\d{{1,2}}|\d{{4,}}))($|[^\d.,])|^-?\d{{1,3}}([{other}]\d{{3}}){{2,}}$"
    )
    for mark, other in (".,", ",.")
}


class Conventions(BaseModel):
    """How a table writes things. What is not stated is worked out from the table."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    date_order: Literal["day-first", "month-first", "year-first"] | None = Field(
        None, description="How to read a date such as 04/05/2024."
    )
    shares: Literal["percent", "fraction"] | None = Field(
        None, description="Whether the parts of a group add up to 100 or to 1."
    )


class Sample:
    """The opening rows, and the rest of the table only when those do not settle a question."""

    def __init__(self, source: Source, positions: Sequence[int]) -> None:
        self.source = source
        parts = source.parts(Request(dict.fromkeys(positions), block_rows=HEAD_ROWS))
        self.head: Mapping[int, Cells] = dict.fromkeys(positions, Cells(pa.array([], pa.string())))
        for part in parts:
            if (block := part()).rows:
                self.head = block.cells
                break
        self._has_more = next(parts, None) is not None

    def written(self, positions: Sequence[int]) -> list[int]:
        """The columns that come as text, and so depend on conventions."""
        return [at for at in positions if is_text(self.head[at].values)]

    def stretches(self, positions: Sequence[int]) -> Iterator[Mapping[int, Cells]]:
        yield {at: self.head[at] for at in positions}
        if positions and self._has_more:
            for part in self.source.parts(Request(dict.fromkeys(positions), block_rows=_SCAN_ROWS)):
                yield part().cells


def decimal_marks(sample: Sample, positions: Sequence[int]) -> list[str]:
    """The mark that most numbers show. Both if the numbers fit both; none if they have none."""
    marks: list[str] = []
    continental = sample.source.layout.delimiter == ";"
    for stretch in sample.stretches(sample.written(positions)):
        texts = _written(stretch)
        # In a wide table, a part of the cells usually settles it.
        for some in (texts[:: len(texts) // _ENOUGH_CELLS + 1], texts):
            numbers = _matching(some, _NUMBER_LIKE)
            votes = {mark: len(_matching(numbers, form)) for mark, form in _MARKED.items()}
            if any(votes.values()):
                return [max(votes, key=votes.__getitem__)]
        if len(_matching(numbers, r"\d[.,]\d{3}" if continental else r"\d,\d{3}")):
            marks = [",", "."] if continental and len(_matching(numbers, ",")) else [".", ","]
        # Between commas, decimal commas would have needed quotes from the first rows on.
        if not marks and sample.source.layout.delimiter in (",", None):
            break
    return marks


def date_orders(sample: Sample, positions: Sequence[int]) -> list[str]:
    """The order that most dates need. Both if the dates fit both; none if there are no dates."""
    orders: list[str] = []
    for at, stretch in enumerate(sample.stretches(sample.written(positions))):
        texts = _written(stretch)
        parts = pc.extract_regex(_matching(texts, DAY_AND_MONTH), DAY_AND_MONTH)
        first, second = (parts.field(end).cast(pa.int8()).to_numpy() > 12 for end in (0, 1))
        if _are_year_first(texts):
            return ["year-first"]
        if (first != second).any():
            return ["day-first" if first.sum() >= second.sum() else "month-first"]
        if len(parts) and len(_matching(texts, r"^\d\d?\.")) == len(parts):
            return ["day-first"]
        orders = ["day-first", "month-first"] if len(texts) else orders
        # Dates that need no order are not searched to the end, but the question stays open.
        if len(texts) and not len(parts) and not at:
            break
    return orders


def _are_year_first(texts: pa.Array) -> bool:
    """In `24-03-05`, the year is the part that hardly varies."""
    form = r"^(?P<first>[1-9]\d)[/.-](?:0\d|1[0-2])[/.-](?P<last>[0-3]\d)(?: |$)"
    parts = pc.extract_regex(_matching(texts, form), form)
    if len(parts) <= len(texts) / 2:
        return False
    first, last = (np.ptp(parts.field(end).cast(pa.int16()).to_numpy()) for end in (0, 1))
    return bool(last > max(first, 1))


def guess_types(sample: Sample, positions: Sequence[int], mark: str) -> dict[int, ColumnType]:
    """The type of each undeclared column, from the first stretch in which it is not blank."""
    types = {at: guess for at in positions if (guess := _guess_type(sample.head[at], mark))}
    for stretch in sample.stretches([at for at in positions if at not in types]):
        waiting = {at: cells for at, cells in stretch.items() if at not in types}
        types |= {at: guess for at, cells in waiting.items() if (guess := _guess_type(cells, mark))}
        if len(types) == len(positions):
            break
    return {at: types.get(at, "text") for at in positions}


def are_fractions(parts: Mapping[str, Numbers], main: Sequence[str]) -> bool:
    """Whether the parts of most rows add up to 1. `main` are those that can be most of a whole."""
    amounts = np.column_stack([part.middle for part in parts.values()])
    has_balance = any(part.noted(Note.BALANCE).any() for part in parts.values())
    amounts = np.nan_to_num(amounts[(amounts > 0).any(axis=1)])
    if has_balance or not len(amounts):
        return False
    gap, largest = np.abs(amounts.sum(axis=1) - 1), amounts.max(axis=1)
    can_be_main = np.isin(list(parts), main or list(parts))[amounts.argmax(axis=1)]
    # Minor parts in percent, such as Mg 0.6 and Si 0.4, come near 1 by chance. They rarely have so
    # large a part, or hit 1 exactly in many different ways.
    by_size = can_be_main & (largest >= 0.8) & (largest <= 1) & (gap <= 0.1)
    exact = gap <= 0.0051
    is_no_chance = len(parts) >= 4 or len(np.unique(amounts[exact], axis=0)) >= 5
    return bool(np.mean(by_size | (exact & is_no_chance & (can_be_main | (gap < 1e-4)))) >= 0.5)


def usual_span(column: Value) -> tuple[float, float] | None:
    """The values between the extremes, with some room on either side."""
    if not isinstance(column, Numbers) or len(values := np.sort(column.middle[column.known])) < 8:
        return None
    extremes = max(1, len(values) // 20)
    low, high = values[extremes], values[-1 - extremes]
    room = max((high - low) / 2, abs(high) / 10)
    return low - room, high + room


def _guess_type(cells: Cells, mark: str) -> ColumnType | None:
    values = cells.values
    if is_numeric(values):
        return "number"
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return "date"
    if pa.types.is_boolean(values.type):
        return "boolean"
    texts = trimmed(values, GUESSED_BLANKS)
    if not (filled := np.count_nonzero(texts.known)):
        return None
    strings = texts.strings
    padded, numeric = (
        len(_matching(strings, r"^(0\d+|\d{16,})$")),
        len(_matching(strings, _HAS_NUMBER)),
    )
    if (
        padded > filled / 20
        or len(_matching(strings, r"^\d+[-E]\d+$")) > filled / 2
        or numeric < filled / 2
    ):
        return "text"
    for guess in ("number", "date"):
        how = Reading(guess, blanks=GUESSED_BLANKS, takes_balance=True, decimal=mark)
        readings = [how] if guess == "number" else [how, replace(how, date_order="month-first")]
        unreadable = min(
            (read_column(cells, one).noted(Note.UNREADABLE) for one in readings), key=np.sum
        )
        # A remark such as "not measured" may stand in many cells of a true column of numbers.
        is_remark = len(np.unique(texts.codes[unreadable])) <= 2 and len(texts.labels) > filled / 4
        if unreadable.sum() <= (
            filled / 2 if is_remark and filled >= 20 else max(filled / 10, filled > 3)
        ):
            return guess
    return "text"


def _written(stretch: Mapping[int, Cells]) -> pa.Array:
    """Every cell that is text, as opposed to a number that a spreadsheet shows as text."""
    columns = [pa.array([], pa.string())]
    for cells in stretch.values():
        if is_text(cells.values):
            typed = (
                cells.values
                if cells.numbers is None
                else cells.values.filter(np.isnan(cells.numbers))
            )
            columns.append(pc.utf8_trim_whitespace(typed.drop_null().cast(pa.string())))
    texts = pa.concat_arrays(columns)
    return texts.filter(pc.not_equal(texts, ""))


def _matching(texts: pa.Array, pattern: str) -> pa.Array:
    return texts.filter(pc.match_substring_regex(texts, pattern))
