"""Chooses the columns that detectors see, and turns a table into their arrays."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.detector import BLANK, UNSEEN, Features
from tundish.contracts.format import ColumnType
from tundish.detection.record import Record
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.table.roles import Role, column_roles, holds_numbers, role_by_name
from tundish.wording import did_you_mean, figure, listing

# Beyond this, a value's square would overflow.
_LARGEST = 1e150


class Encoding(Record):
    """The chosen columns, as the training table had them."""

    numbers: list[str]
    labels: dict[str, list[str]]
    """The values of each category column."""
    by: list[str]
    types: dict[str, ColumnType]
    units: dict[str, str]
    left_out: dict[str, str]
    """Why each other column is not used."""

    def features(self, frame: pd.DataFrame) -> Features:
        """The rows as arrays. An infinite value becomes a blank."""
        numbers = np.empty((len(frame), len(self.numbers)))
        numbers[:] = frame[self.numbers].to_numpy(dtype=np.float64, na_value=np.nan)
        if (huge := (numbers > _LARGEST) | (numbers < -_LARGEST)).any():
            numbers[huge] = np.where(
                np.isinf(numbers[huge]), np.nan, np.sign(numbers[huge]) * _LARGEST
            )
        categories = np.empty((len(frame), len(self.labels)), dtype=np.int32)
        for place, (name, known) in enumerate(self.labels.items()):
            codes, found = labelled(frame[name])
            places = {label: code for code, label in enumerate(known)}
            lookup = [*(places.get(label, UNSEEN) for label in found), BLANK]
            categories[:, place] = np.array(lookup)[codes]
        return Features(
            numbers,
            categories,
            tuple(self.numbers),
            tuple(self.labels),
            tuple(map(tuple, self.labels.values())),
            self.units,
        )

    def blank_row(self) -> Features:
        return self.features(pd.DataFrame(np.nan, [0], [*self.numbers, *self.labels]))

    def split(self, frame: pd.DataFrame) -> dict[str, NDArray[np.intp]]:
        """The positions of each group's rows, by its name: `series = Al-Si`, or "" for all."""
        if not self.by or frame.empty:
            return {"": np.arange(len(frame))} if len(frame) else {}
        codes, labels = zip(*(labelled(frame[name]) for name in self.by), strict=True)
        order = np.lexsort(codes[::-1])
        starts = np.flatnonzero(np.diff(np.array(codes)[:, order]).any(axis=0)) + 1

        def title(row: int) -> str:
            return ", ".join(
                f"{name} = {known[code[row]]}" if code[row] != BLANK else f"no {name}"
                for name, known, code in zip(self.by, labels, codes, strict=True)
            )

        return {title(rows[0]): rows for rows in np.split(order, starts)}


def choose_columns(
    frame: pd.DataFrame, detection: Detection, units: Mapping[str, str], *, for_new_rows: bool
) -> Encoding:
    by = detection.grouping
    for name in [*by, *(detection.columns or ()), *detection.categories]:
        if name not in frame:
            raise TundishError(
                f'The detection asks for the column "{name}", which the table does not have.'
                f"{did_you_mean(name, frame.columns)} It has {listing(frame.columns)}."
            )
    offered = dict.fromkeys(detection.columns or frame.columns)
    roles = column_roles(frame[[name for name in offered if name not in (*by, *detection.ignore)]])
    for name, role in roles.items():
        stated = detection.columns is not None or bool(units.get(name))
        if name in detection.categories:
            roles[name] = Role.CATEGORY
        elif _is_quantity(frame[name], role, stated=stated, for_new_rows=for_new_rows):
            roles[name] = Role.MEASUREMENT
    numbers = [name for name, role in roles.items() if role is Role.MEASUREMENT]
    categories = [name for name, role in roles.items() if role is Role.CATEGORY and numbers]
    return Encoding(
        numbers=numbers,
        labels={name: labelled(frame[name])[1] for name in categories},
        by=by if numbers else [],
        types={name: _type(frame[name]) for name in (*numbers, *categories, *by) if numbers},
        units={name: units[name] for name in numbers if units.get(name)},
        left_out={name: role.value for name, role in roles.items() if not role.usable},
    )


def _is_quantity(column: pd.Series, role: Role, *, stated: bool, for_new_rows: bool) -> bool:
    """Whether numbers that do not look like measurements should be used as such."""
    if not holds_numbers(column) or role in (Role.EMPTY, Role.CATEGORY):
        return False
    if role is Role.CONSTANT:
        # It says nothing about its own table, but a later row may differ from it.
        return for_new_rows and role_by_name(str(column.name)) is None
    return stated


def labelled(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each cell's place among the sorted values, or BLANK, and those values as text."""
    codes, values = pd.factorize(column, sort=True)
    return codes, [figure(value, 17) if holds_numbers(column) else str(value) for value in values]


def _type(column: pd.Series) -> ColumnType:
    if holds_numbers(column):
        return "number"
    return "boolean" if column.dtype.kind == "b" else "date" if column.dtype.kind == "M" else "text"
