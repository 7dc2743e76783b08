"""The user's table as it was written, with estimates added to it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask, flat_names
from tundish.errors import TundishError
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.reconciling import Member
from tundish.pipeline.learning.target import Target
from tundish.pipeline.returning import as_written, with_true_numbers
from tundish.table.headers import split_unit
from tundish.table.marks import SYNTHETIC, own_columns
from tundish.table.roles import holds_numbers
from tundish.table.units import SAME, Conversion, conversion


class Sheet:
    """One table keeps its headers and units. Several take the shared ones, and a `source`."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._alone = data.members[0] if len(data.members) == 1 else None
        if self._alone:
            self.cells = as_written(self._alone.table)
            self._places = {name: self._alone.position(name) for name in self._alone.own}
        else:
            self.cells = _stacked(data)
            self._places = {name: self.cells.columns.get_loc(name) for name in data.frame}
        self._numeric = {at for name, at in self._places.items() if holds_numbers(data.frame[name])}

    def enter(
        self, target: Target, answers: pd.DataFrame, where: Mask, marks: Mapping[str, Mask]
    ) -> None:
        """Write the values where asked, and the other answers and the marks in new columns."""
        label, convert = self._heading(target)
        answers = answers.reindex(self.cells.index)
        if not target.classes:
            answers = answers.apply(lambda column: convert(column.to_numpy()))
        values = answers.pop("value")
        place = self._places.setdefault(target.name, self.cells.shape[1])
        if place == self.cells.shape[1]:
            self.cells.insert(place, label, values, allow_duplicates=True)
        cells = self.cells.iloc[:, place].astype(object)
        if not self._alone and convert != SAME:
            cells = _converted(cells, self._data.frame[target.name], convert)
        self.cells.isetitem(place, cells.mask(where, values))
        header = self.cells.columns[place]
        added = [f"{name}_{ending}" for name in (header, label) for ending in answers]
        if f"{header}_filled" not in self.cells and (
            taken := [n for n in added if n in self.cells]
        ):
            raise TundishError(
                f'{self._data.name} has a column "{taken[0]}" of its own, which the estimates'
                " would overwrite. Rename it."
            )
        self.cells.columns = [label if at == place else n for at, n in enumerate(self.cells)]
        for ending, column in (*answers.items(), *marks.items()):
            # The columns of an earlier run are replaced, whatever it called the target.
            self.cells = self.cells.rename(columns={f"{header}_{ending}": f"{label}_{ending}"})
            self.cells[f"{label}_{ending}"] = column.astype(int) if ending in marks else column

    def typed(self) -> pd.DataFrame:
        """The table, with numbers in place of text wherever that loses nothing."""
        return with_true_numbers(self.cells, self._numeric)

    def _heading(self, target: Target) -> tuple[str, Conversion]:
        """The column's header, and how to reach the unit that the header stands for."""
        asked = stated_unit(target.label, target.unit)
        if self._alone and target.name in self._alone.own:
            written = to_written(self._alone, target.name)
            # Only a ruleset has other names for a column. Without one, it was merely misspelt.
            if written != asked or self._alone.table.ruleset is None:
                return self._alone.header(target.name), written
        return target.label, asked


def stated_unit(header: str, unit: str) -> Conversion:
    """From `unit` to the one in a header."""
    stated = split_unit(header)[1]
    return (conversion(unit, stated) if stated and unit else None) or SAME


def to_written(member: Member, name: str) -> Conversion:
    """From the frame's unit to the one in which a table wrote the column."""
    convert = stated_unit(member.header(name), member.table.units.get(name, ""))
    is_part = name in member.table.groups.get("composition", ())
    if convert == SAME and is_part and member.table.conventions.shares == "fraction":
        return Conversion(0.01)
    return convert


def _stacked(data: Dataset) -> pd.DataFrame:
    cells = pd.concat(map(_in_shared_terms, data.members), ignore_index=True)
    for part in data.composition.parts:
        cells[part] = cells[part].mask(cells[part].isna() & (data.frame[part] == 0), 0)
    names = [table.name for table in data.tables]
    names = [
        f"{name} #{at + 1}" if names.count(name) > 1 else name for at, name in enumerate(names)
    ]
    heading = "source table" if "source" in cells else "source"
    cells.insert(0, heading, np.array(names)[data.source], allow_duplicates=True)
    return cells


def _in_shared_terms(member: Member) -> pd.DataFrame:
    """Earlier estimates are dropped, since under a new name they would pass for measurements."""
    cells = as_written(member.table).astype(object)
    headers = flat_names(cells.columns)
    names = list(headers)
    ours, marks = own_columns(names, range(len(names)))
    for name, own in member.own.items():
        place, values = member.position(name), member.frame[name]
        column = cells.iloc[:, place].mask(member.table.filled(own))
        cells.isetitem(place, _converted(column, values, SAME) if holds_numbers(values) else column)
        names[place] = name
    # With no `_filled` beside them, `temp_low` and `temp_high` are the user's own.
    estimated = marks.keys() - {SYNTHETIC}
    dropped = {at for at in ours if headers[at].rpartition("_")[0] in estimated}
    dropped |= {at for at in ours if headers[at] == "source"}
    dropped -= set(map(member.position, member.own))
    kept = [at for at in range(len(names)) if at not in dropped]
    return cells.set_axis(flat_names(names), axis=1).iloc[:, kept]


def _converted(cells: pd.Series, values: pd.Series, convert: Conversion) -> pd.Series:
    """Each cell stays as written, unless it is a plain number that now has another value."""
    written, wanted = pd.to_numeric(cells, errors="coerce"), convert(values.to_numpy())
    return cells.mask(~np.isnan(wanted + written) & ~np.isclose(written, wanted, 1e-12, 0), wanted)
