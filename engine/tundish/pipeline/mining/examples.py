"""The labelled rows of a table, in the form that balancers and miners learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from tundish.contracts.balancer import Balanced
from tundish.contracts.format import Mask, Positions
from tundish.pipeline.categories import categorical
from tundish.pipeline.mining.conditions import Columns
from tundish.table.roles import Role, column_roles, holds_numbers

_RECURRING = 5
_LARGEST_CYCLE = 1000


@dataclass(frozen=True)
class Examples:
    rows: pd.DataFrame
    """The usable columns, each float64 or categorical, with their blanks."""
    labels: pd.Series
    synthetic: Mask
    positions: Positions
    """Where each row stands in the table, or -1."""

    def __getitem__(self, chosen: Any) -> Self:
        rows, labels = (t.iloc[chosen].reset_index(drop=True) for t in (self.rows, self.labels))
        return type(self)(rows, labels, self.synthetic[chosen], self.positions[chosen])

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The rows of each class, largest first."""
        sizes = sorted(self.labels.value_counts().items(), key=lambda size: (-size[1], size[0]))
        return {label: int(size) for label, size in sizes if size}

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.rows)

    @cached_property
    def real(self) -> Self:
        return self[~self.synthetic] if self.synthetic.any() else self

    def members(self, label: str) -> Mask:
        return np.asarray(self.labels == label)

    def joined(self, balanced: Balanced) -> Self:
        """With the rows that a balancer made."""
        if not (made := len(balanced.made)):
            return self
        labels = pd.Series(balanced.made_labels, dtype=self.labels.dtype)
        return replace(
            self,
            rows=pd.concat([self.rows, balanced.made], ignore_index=True),
            labels=pd.concat([self.labels, labels], ignore_index=True),
            synthetic=np.append(self.synthetic, np.ones(made, dtype=bool)),
            positions=np.append(self.positions, np.full(made, -1)),
        )


def usable(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Role]]:
    """The columns to learn from, and the role of each one that is left out."""
    columns = {}
    left_out: dict[str, Role] = {}
    for name, role in column_roles(frame).items():
        column = frame[name]
        if holds_numbers(column):
            column = column.astype(np.float64).where(np.isfinite)
        if role is Role.CATEGORY:
            columns[name] = categorical(column)
        elif role is Role.MEASUREMENT or _is_cycle(column, role):
            columns[name] = column
        else:
            left_out[name] = role
    return pd.DataFrame(columns, index=frame.index), left_out


def _is_cycle(column: pd.Series, role: Role) -> bool:
    """The hour, or the shots since a restart: a count that comes round again can be a cause."""
    if role not in (Role.COUNTER, Role.TIMESTAMP) or not holds_numbers(column):
        return False
    is_date = role is Role.TIMESTAMP and column.max() > _LARGEST_CYCLE
    return bool(column.nunique() * _RECURRING <= column.count() and not is_date)
