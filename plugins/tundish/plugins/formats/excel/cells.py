"""A column of a sheet, in which each cell has its own kind and number format."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tundish.contracts.format import Cells, ColumnType, Mask, Positions
from tundish.plugins.formats.columns import as_text
from tundish.plugins.formats.excel import numformats

DAY_ZERO = np.datetime64("1899-12-30", "ms")
_DAY = np.timedelta64(86_400_000, "ms")


class Kind(IntEnum):
    BLANK = 0
    NUMBER = 1
    TEXT = 2
    BOOLEAN = 3
    DATE = 4
    TIME = 5
    ERROR = 6


class _Kinds(dict[type, int]):
    def __missing__(self, cell_type: type) -> int:
        return Kind.ERROR if cell_type.__name__ == "CellError" else Kind.TEXT


_KINDS = _Kinds(
    {
        type(None): Kind.BLANK,
        float: Kind.NUMBER,
        int: Kind.NUMBER,
        str: Kind.TEXT,
        bool: Kind.BOOLEAN,
        dt.date: Kind.DATE,
        dt.datetime: Kind.DATE,
        pd.Timestamp: Kind.DATE,
        dt.time: Kind.TIME,
        dt.timedelta: Kind.TIME,
    }
)


@dataclass(frozen=True)
class Column:
    kinds: NDArray[np.int8]
    stored: NDArray[np.float64]
    """The number that Excel keeps: 0.07 for 7%, days for dates and times, NaN for text."""
    texts: pa.Array
    """Null for blanks and numbers."""
    styles: NDArray[np.int32]
    """Positions in `codes`."""
    codes: Sequence[str]

    @classmethod
    def of(
        cls, cells: NDArray[Any], styles: NDArray[np.int32] | None = None, codes: Sequence[str] = ()
    ) -> "Column":
        """Build a column from Python objects, with None for blanks."""
        kinds = np.frombuffer(bytes(map(_KINDS.__getitem__, map(type, cells))), np.int8)
        stored = np.full(len(cells), np.nan)
        texts = np.full(len(cells), None)
        for kind in np.unique(kinds[kinds != Kind.BLANK]):
            chosen = kinds == kind
            stored[chosen], texts[chosen] = _split(cells[chosen], Kind(kind))
        styles = np.zeros(len(cells), np.int32) if styles is None else styles
        return cls(
            kinds, stored, pa.array(texts, pa.string()), styles, codes or [numformats.GENERAL]
        )

    def take(self, rows: Positions) -> "Column":
        return replace(
            self,
            kinds=self.kinds[rows],
            stored=self.stored[rows],
            texts=self.texts.take(rows),
            styles=self.styles[rows],
        )

    def numbers(self) -> NDArray[np.float64]:
        """The true numbers as the user sees them, so 7 for 7%."""
        numbers = np.where(self.kinds == Kind.NUMBER, self.stored, np.nan)
        for code, chosen in self._formatted():
            numbers[chosen] = numformats.seen(numbers[chosen], code)
        return numbers

    def shown(self) -> pa.Array:
        shown = self.texts
        for code, chosen in self._formatted():
            shown = pc.replace_with_mask(shown, chosen, numformats.spell(self.stored[chosen], code))
        return shown

    def cells(self, wanted: ColumnType | None) -> Cells:
        if wanted == "text":
            return Cells(self.shown())
        kinds = set(np.unique(self.kinds).tolist()) - {Kind.BLANK}
        blank = self.kinds == Kind.BLANK
        coded = wanted is None and any(numformats.is_code(code) for code, _ in self._formatted())
        # The engine needs to see a percent sign, which is a unit.
        signed = wanted is not None and any("%" in code for code, _ in self._formatted())
        if kinds == {Kind.NUMBER} and not coded and not signed:
            return Cells(pa.array(self.numbers()))
        if kinds == {Kind.DATE}:
            return Cells(_moments(self.stored))
        if kinds == {Kind.BOOLEAN}:
            return Cells(pa.array(self.stored == 1, mask=blank))
        return Cells(self.shown(), self.numbers() if Kind.NUMBER in kinds and not coded else None)

    def plain_type(self) -> pa.DataType:
        """The type that every cell fits just as it is shown."""
        dressed = any(numformats.is_code(code) or "%" in code for code, _ in self._formatted())
        return pa.string() if dressed else self.cells(None).values.type

    def _formatted(self) -> list[tuple[str, Mask]]:
        """Each number format in use, with the numbers that have it."""
        numeric = self.kinds == Kind.NUMBER
        styles = np.unique(self.styles[numeric])
        return [(self.codes[style], numeric & (self.styles == style)) for style in styles]


def _split(cells: NDArray[Any], kind: Kind) -> tuple[Any, Any]:
    """The stored numbers and the texts of cells of one kind."""
    match kind:
        case Kind.NUMBER:
            return cells.astype(np.float64), None
        case Kind.BOOLEAN:
            return cells.astype(np.float64), np.where(cells.astype(bool), "TRUE", "FALSE")
        case Kind.DATE:
            days = (pd.DatetimeIndex(cells).to_numpy("datetime64[ms]") - DAY_ZERO) / _DAY
            return days, as_text(_moments(days)).to_numpy(zero_copy_only=False)
        case Kind.TIME:
            seconds = [_seconds(cell) for cell in cells]
            return np.array(seconds) / 86_400, [_clock(span) for span in seconds]
        case Kind.ERROR:
            return np.nan, [cell.value for cell in cells]
    return np.nan, list(map(str, cells))


def _moments(days: NDArray[np.float64]) -> pa.Array:
    steps = np.round(np.nan_to_num(days) * 86_400_000).astype("timedelta64[ms]")
    return pa.array((DAY_ZERO + steps).astype("datetime64[us]"), mask=np.isnan(days))


def _seconds(cell: dt.time | dt.timedelta) -> float:
    if isinstance(cell, dt.time):
        cell = dt.datetime.combine(dt.date.min, cell, None) - dt.datetime.min
    return cell.total_seconds()


def _clock(seconds: float) -> str:
    minutes, rest = divmod(abs(seconds), 60)
    clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:06.3f}".removesuffix(".000")
    return "-" * (seconds < 0) + clock
