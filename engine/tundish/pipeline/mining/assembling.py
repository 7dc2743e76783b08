"""Builds the balanced table: real rows as they were written, and new ones written like them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tundish.contracts.balancer import Balanced
from tundish.errors import TundishError
from tundish.pipeline.loading import Table
from tundish.pipeline.mining.labelled import Labelled
from tundish.pipeline.returning import as_written, with_true_numbers
from tundish.table.roles import Role, holds_numbers

MARK = "synthetic"
_MARKS = {"", "0", "1", "0.0", "1.0", "false", "true"}
_FEW_SETTINGS = 12
_MOST_DECIMALS = 10
_MOST = 0.95


def refuse_other_mark(table: Table) -> None:
    """A column of the user's own under the mark's name would be overwritten."""
    for header, cells in table.written.items():
        values = cells.dropna().astype(str).str.strip().str.lower() if header == MARK else ()
        if not set(values) <= _MARKS:
            raise TundishError(
                f'{table.name} has a column "{MARK}" of its own, and balance needs that name to'
                " mark new rows. Rename it."
            )


def assemble(labelled: Labelled, balanced: Balanced) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells, and the same with true numbers.

    Rows that were not learned from stay too. A new row has no identifier, date or remark.
    """
    table, examples = labelled.table, labelled.examples
    stays = np.ones(len(table.frame), dtype=bool)
    stays[np.delete(examples.positions, balanced.kept)] = False
    new = np.arange(len(balanced.made))
    names = {position: name for name, position in table.positions.items()}

    headers: list[str] = []
    columns, numeric = [], []
    for position, (header, cells) in enumerate(as_written(table).items()):
        if header == MARK:
            continue
        name = names.get(position)
        if name == labelled.name:
            made = labelled.cells(balanced.made_labels)
        elif name and name in examples.rows:
            made = _cells_like(
                cells.iloc[examples.positions], examples.rows[name], balanced.made[name]
            )
        elif labelled.left_out.get(name or "") is Role.CONSTANT:
            made = cells.iloc[
                np.repeat(table.frame[name].iloc[examples.positions].first_valid_index(), len(new))
            ]
        else:
            cells = cells.convert_dtypes() if len(new) and cells.dtype.kind in "iub" else cells
            made = cells.iloc[:0].reset_index(drop=True).reindex(new)
        if name and holds_numbers(table.frame[name]):
            numeric.append(len(headers))
        headers.append(header)
        columns.append(pd.concat([cells[stays], made.astype(cells.dtype)], ignore_index=True))
    marks = pd.Series(np.append(table.synthetic[stays], np.ones(len(new))), dtype=np.int64)
    whole = pd.concat([*columns, marks], axis=1).set_axis([*headers, MARK], axis=1)
    return whole, with_true_numbers(whole, numeric)


def _cells_like(cells: pd.Series, real: pd.Series, made: pd.Series) -> pd.Series:
    """The `made` values, written as `cells` writes the `real` ones."""
    cells = cells.reset_index(drop=True)
    if isinstance(real.dtype, pd.CategoricalDtype):
        firsts = real.drop_duplicates().dropna().sort_values().index
        return cells.iloc[firsts[made.cat.codes]]
    values, shown = made.to_numpy(), real.dropna().drop_duplicates().sort_values()
    if (plain := pd.to_numeric(cells[shown.index], errors="coerce").dropna()).size:
        # A ruleset may have converted the unit.
        if not np.array_equal(plain, shown[plain.index]):
            values = np.interp(values, shown[plain.index], plain)
        values = _as_precise_as(values, plain.to_numpy(dtype=np.float64), real.count())
    if cells.dtype != "str":
        return pd.Series(values)
    return pd.Series(pa.array(values + 0.0).cast(pa.string()), dtype="str")


def _as_precise_as(values: NDArray[Any], levels: NDArray[Any], rows: int) -> NDArray[Any]:
    """A column of a few settings gets no new one, and no column gets more decimals."""
    if len(levels) <= min(_FEW_SETTINGS, rows / 4):
        return np.asarray(levels[np.abs(values[:, None] - levels).argmin(axis=1)])
    for decimals in range(_MOST_DECIMALS + 1):
        # A few long values, such as a mean that once filled the gaps, do not set the precision.
        if np.mean(levels.round(decimals) == levels) > _MOST:
            return np.where(np.isin(values, levels), values, values.round(decimals))
    return values
