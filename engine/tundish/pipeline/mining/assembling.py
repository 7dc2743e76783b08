"""Builds the balanced table: real rows as they were written, and new ones written like them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tundish.contracts.balancer import Balanced
from tundish.pipeline.mining.labelled import Labelled, written
from tundish.table.roles import Role, holds_numbers

MARK = "synthetic"
_FEW_SETTINGS = 12
_MOST_DECIMALS = 10
_MOST = 0.95


def assemble(labelled: Labelled, balanced: Balanced) -> pd.DataFrame:
    """Rows that were not learned from stay too. A new row has no identifier, date or remark."""
    table, examples = labelled.table, labelled.examples
    stays = np.ones(len(table.frame), dtype=bool)
    stays[np.delete(examples.positions, balanced.kept)] = False
    new = np.arange(len(balanced.made))
    names = {position: name for name, position in table.positions.items()}

    headers, columns = [], []
    for position, (header, cells) in enumerate(table.written.items()):
        if header == MARK and position not in names:
            continue
        name = names.get(position)
        if name == labelled.name:
            made = labelled.cells(balanced.made_labels)
        elif name and name in examples.rows:
            made = _cells_like(labelled, name, balanced.made[name])
        elif labelled.left_out.get(name or "") is Role.CONSTANT:
            made = cells.iloc[
                np.repeat(table.frame[name].iloc[examples.positions].first_valid_index(), len(new))
            ]
        else:
            cells = cells.convert_dtypes() if len(new) and cells.dtype.kind in "iub" else cells
            made = cells.iloc[:0].reset_index(drop=True).reindex(new)
        headers.append(header)
        columns.append(pd.concat([cells[stays], made.astype(cells.dtype)], ignore_index=True))
    marks = pd.Series(np.append(table.synthetic[stays], np.ones(len(new))), dtype=np.int64)
    return pd.concat([*columns, marks], axis=1).set_axis([*headers, MARK], axis=1)


def with_true_numbers(cells: pd.DataFrame, labelled: Labelled) -> pd.DataFrame:
    """Numbers in place of text, wherever that loses nothing."""
    table, typed = labelled.table, cells.copy()
    for name, position in table.positions.items():
        if holds_numbers(table.frame[name]):
            # An earlier run's mark has moved to the end.
            place = position - (
                MARK in table.written.columns[:position] and MARK not in table.frame
            )
            column = cells.iloc[:, place]
            numbers = _numbers(column, table.conventions.decimal)
            if numbers.count() == (column.notna() & (column != "")).sum():
                typed.isetitem(place, numbers)
    return typed


def _cells_like(labelled: Labelled, name: str, made: pd.Series) -> pd.Series:
    real = labelled.examples.rows[name]
    cells = written(labelled.table, name).iloc[labelled.examples.positions].reset_index(drop=True)
    if isinstance(real.dtype, pd.CategoricalDtype):
        firsts = real.drop_duplicates().dropna().sort_values().index
        return cells.iloc[firsts[made.cat.codes]]
    mark = labelled.table.conventions.decimal
    values, shown = made.to_numpy(), real.dropna().drop_duplicates().sort_values()
    if (plain := _numbers(cells[shown.index], mark).dropna()).size:
        # A ruleset may have converted the unit.
        if not np.array_equal(plain, shown[plain.index]):
            values = np.interp(values, shown[plain.index], plain)
        values = _as_precise_as(values, plain.to_numpy(dtype=np.float64), real.count())
    if cells.dtype != "str":
        return pd.Series(values)
    texts = pd.Series(pa.array(values + 0.0).cast(pa.string()), dtype="str")
    return texts.str.replace(".", ",") if mark == "," else texts


def _as_precise_as(values: NDArray[Any], levels: NDArray[Any], rows: int) -> NDArray[Any]:
    """A column of a few settings gets no new one, and no column gets more decimals."""
    if len(levels) <= min(_FEW_SETTINGS, rows / 4):
        return np.asarray(levels[np.abs(values[:, None] - levels).argmin(axis=1)])
    for decimals in range(_MOST_DECIMALS + 1):
        # A few long values, such as a mean that once filled the gaps, do not set the precision.
        if np.mean(levels.round(decimals) == levels) > _MOST:
            return np.where(np.isin(values, levels), values, values.round(decimals))
    return values


def _numbers(cells: pd.Series, decimal_mark: str | None) -> pd.Series:
    if decimal_mark == "," and cells.dtype == "str":
        cells = cells.str.replace(".", "").str.replace(",", ".")
    return pd.to_numeric(cells, errors="coerce")
