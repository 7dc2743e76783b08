"""Turns one column's cells into a typed column. A cell that does not fit is noted as unreadable."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tundish.contracts.format import Cells, ColumnType, Mask
from tundish.contracts.values import Floats, Note, Numbers, Texts, Truths, Value
from tundish.table.dates import days_of_serials, days_of_stamps, days_of_texts
from tundish.table.notation import read_notation
from tundish.table.spelling import folded
from tundish.table.units import SAME, Conversion, conversion

SPREADSHEET_ERRORS = pa.array(
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"]
)
TRUE_WORDS = ("true", "yes", "y", "t", "on", "1", "1.0", "是", "wahr")
FALSE_WORDS = ("false", "no", "n", "f", "off", "0", "0.0", "否", "falsch")
_PLAIN = r"^[-+]?(\d+[%s]?\d*|[%s]\d+)([eE][-+]?\d+)?$"
_WHOLE = r"^-?\d{1,19}$"


@dataclass(frozen=True)
class Reading:
    """How to read one column."""

    type: ColumnType
    unit: str = ""
    convert: Conversion = SAME
    blanks: tuple[str, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)
    """Each spelling of an allowed value, and that value."""
    takes_balance: bool = False
    decimal: str = "."
    date_order: str = "day-first"

    @cached_property
    def loose_values(self) -> dict[str, str | None]:
        loose: dict[str, str | None] = {}
        for spelling, value in self.values.items():
            key = folded(spelling)
            loose[key] = value if loose.get(key, value) == value else None
        return loose

    def allowed_spelling(self, text: str) -> str:
        return self.values.get(text) or self.loose_values.get(folded(text)) or text


def read_column(cells: Cells, how: Reading) -> Value:
    if pa.types.is_dictionary(cells.values.type):
        cells = replace(cells, values=cells.values.dictionary_decode())
    if how.type == "text":
        return _read_text(cells.values, how)
    if how.type == "boolean":
        return _read_truths(cells.values, how)
    if how.type == "date":
        return _read_dates(cells, how)
    numbers = _read_numbers(cells, how)
    return _keep_whole(numbers, cells.values, how) if how.type == "integer" else numbers


def is_text(values: pa.Array) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def is_numeric(values: pa.Array) -> bool:
    kind = values.type
    return bool(
        pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    )


def trimmed(values: pa.Array, blanks: tuple[str, ...] = ()) -> Texts:
    """Any column as text without outer spaces, unknown where it is blank."""
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    texts = Texts.of(values if is_text(values) else values.cast(pa.string()))
    labels = pc.utf8_trim_whitespace(texts.labels)
    return _hide(replace(texts, labels=labels), pc.is_in(labels, pa.array(["", *blanks])))


def _hide(texts: Texts, per_label: pa.Array, note: Note = Note.NONE) -> Texts:
    if not per_label.true_count:
        return texts
    hidden = texts.spread(per_label, False)
    codes = np.where(hidden, np.int32(-1), texts.codes)
    return replace(texts, codes=codes, notes=_notes(hidden, note))


def _notes(where: Mask, note: Note = Note.UNREADABLE) -> NDArray[np.int8] | None:
    return where * np.int8(note) if note and where.any() else None


def _read_text(values: pa.Array, how: Reading) -> Texts:
    texts = trimmed(values, how.blanks)
    if how.values:
        labels = pa.array(map(how.allowed_spelling, texts.labels.to_pylist()), pa.string())
        texts = replace(texts, labels=labels, cased=None in how.loose_values.values())
    return _hide(texts, pc.is_in(texts.labels, SPREADSHEET_ERRORS), Note.UNREADABLE)


def _read_truths(values: pa.Array, how: Reading) -> Truths:
    texts = trimmed(values, how.blanks)
    words = pc.utf8_lower(texts.labels)
    true, false = (
        texts.spread(pc.is_in(words, pa.array(side)), False) for side in (TRUE_WORDS, FALSE_WORDS)
    )
    return Truths(true, false, notes=_notes(texts.known & ~true & ~false))


def _read_dates(cells: Cells, how: Reading) -> Numbers:
    if pa.types.is_timestamp(cells.values.type) or pa.types.is_date(cells.values.type):
        return Numbers.of(days_of_stamps(cells.values), is_date=True)
    texts = trimmed(cells.values, how.blanks)
    days = days_of_texts(texts.labels, how.date_order)
    if np.isnan(days).any():
        days = np.fmax(days, days_of_serials(_plain_numbers(texts.labels, how.decimal)))
    days = texts.spread(days, np.nan)
    return Numbers(days, days, is_date=True, notes=_notes(texts.known & np.isnan(days)))


def _read_numbers(cells: Cells, how: Reading) -> Numbers:
    floats = _floats(cells.values, how)
    numbers = _read_mixed(cells, how) if floats is None else _measured(how.convert(floats))
    if not how.blanks:
        return numbers
    # -999 is the same code when it is written -999.0.
    codes = how.convert(_plain_numbers(pa.array(how.blanks), "."))
    if (
        np.isnan(codes).all()
        or not (is_code := np.isin(numbers.low, codes) & (numbers.low == numbers.high)).any()
    ):
        return numbers
    return numbers.map(lambda ends: np.where(is_code, np.nan, ends))


def _read_mixed(cells: Cells, how: Reading) -> Numbers:
    texts = trimmed(cells.values, how.blanks)
    if cells.numbers is None:
        return _read_notation(texts, how)
    is_number = np.isfinite(cells.numbers) & texts.known
    is_percent = texts.spread(pc.ends_with(texts.labels, "%"), False)
    if (from_percent := conversion("%", how.unit or "%")) is None:
        is_number &= ~is_percent
    numbers = _read_notation(replace(texts, codes=np.where(is_number, -1, texts.codes)), how)
    true = np.where(is_percent, (from_percent or SAME)(cells.numbers), how.convert(cells.numbers))
    return numbers.map(lambda ends: np.where(is_number, true, ends))


def _measured(floats: Floats) -> Numbers:
    if len(floats) and math.isfinite(sum(span := (float(floats.min()), float(floats.max())))):
        return Numbers(floats, floats, span=span)
    if (infinite := np.isinf(floats)).any():
        floats = np.where(infinite, np.nan, floats)
    return Numbers(floats, floats, notes=_notes(infinite))


def _floats(values: pa.Array, how: Reading) -> Floats | None:
    """The quick way, for a column that holds nothing but numbers."""
    if values.type in (pa.float32(), pa.float16()) or pa.types.is_decimal(values.type):
        # Through their digits, or 0.3 would become 0.30000001.
        values = values.cast(pa.string()).cast(pa.float64())
    elif is_text(values) and how.decimal == ".":
        try:
            values = values.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        if pc.is_nan(values).true_count or (how.blanks and pc.is_inf(values).true_count):
            return None
    elif not is_numeric(values):
        return None
    return np.asarray(values.to_numpy(zero_copy_only=False), np.float64)


def _plain_numbers(labels: pa.Array, mark: str) -> Floats:
    plain = pc.if_else(pc.match_substring_regex(labels, _PLAIN % (mark, mark)), labels, None)
    floats = pc.replace_substring(plain, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(floats), np.nan, floats)


def _read_notation(texts: Texts, how: Reading) -> Numbers:
    low = how.convert(_plain_numbers(texts.labels, how.decimal))
    high, notes = low.copy(), np.zeros(len(low), np.int8)
    odd = np.flatnonzero(np.isnan(low))
    for at, label in zip(odd, texts.labels.take(odd).to_pylist(), strict=True):
        low[at], high[at], notes[at] = read_notation(label, how.decimal, how.unit, how.convert)
    if not how.takes_balance:
        notes[notes == Note.BALANCE] = Note.UNREADABLE
    lows = texts.spread(low, np.nan)
    highs = texts.spread(high, np.nan) if (low < high).any() else lows
    return Numbers(lows, highs, notes=texts.spread(notes, np.int8(0)) if notes.any() else None)


def _keep_whole(numbers: Numbers, values: pa.Array, how: Reading) -> Numbers:
    if pa.types.is_integer(values.type) and how.convert == SAME:
        whole = values.fill_null(0) if values.null_count else values
        return replace(numbers, whole=whole.to_numpy().astype(np.int64, copy=False))
    broken = numbers.known & ((numbers.low != numbers.high) | (numbers.low % 1 != 0))
    broken |= np.abs(numbers.low) >= 2.0**63
    if numbers.notes is not None:
        broken |= numbers.notes != Note.NONE
    floats = np.where(broken, np.nan, numbers.low)
    whole = np.nan_to_num(floats).astype(np.int64)
    if is_text(values) and (long := np.abs(floats) >= 2.0**53).any():
        digits = pc.utf8_trim(values.filter(long), " \t+")
        exact = pc.if_else(pc.match_substring_regex(digits, _WHOLE), digits, None).cast(pa.int64())
        whole[long] = pc.coalesce(exact, pa.array(whole[long])).to_numpy()
    return Numbers(floats, floats, whole=whole, notes=_notes(broken))
