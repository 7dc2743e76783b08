"""One or more tables, stacked, with the rows and columns that may be learned from."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.learning.composition import Composition
from tundish.pipeline.learning.reconciling import Member
from tundish.pipeline.loading import load
from tundish.ruleset.model import ReadSpec
from tundish.table.roles import Role, column_roles
from tundish.table.spelling import folded
from tundish.table.units import shown
from tundish.wording import count, figure, listing

_ABSURD = 10


class Dataset:
    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.tables = [member.table for member in members]
        self.name = listing(table.name for table in self.tables)
        self.source = np.repeat(range(len(members)), [len(member.frame) for member in members])
        """For each row, the position of its table."""
        self.rejected = np.concatenate([table.rejected for table in self.tables])
        self.synthetic = np.concatenate([table.synthetic for table in self.tables])
        self.learnable = ~self.rejected & ~self.synthetic
        self._set_aside: list[str] = []

        parts = dict.fromkeys(name for member in members for name in member.composition.parts)
        total = next(filter(None, (member.composition.total for member in members)), None)
        self.composition = Composition(list(parts), total)
        stacked = pd.concat([member.frame for member in members], ignore_index=True)
        self.frame = self.composition.with_absent_parts(stacked)

        roles = column_roles(self.frame[self.learnable])
        self.inputs = [name for name, role in roles.items() if role.usable or name in parts]
        self.categories = {
            name for name, role in roles.items() if role is Role.CATEGORY and name not in parts
        }

    @property
    def remarks(self) -> list[str]:
        """On how the tables were read."""
        said = [f"{table.name}: {note}" for table in self.tables for note in table.notes]
        for member in self.members:
            said += [
                f'Took "{own}" in {member.table.name} for "{shared}".'
                for shared, own in member.own.items()
                if folded(shared) != folded(own)
            ]
        return said

    @property
    def notes(self) -> list[str]:
        said = self.remarks
        for rows, what in ((self.rejected, "rejected row"), (self.synthetic, "synthetic row")):
            if rows.any():
                said.append(f"Did not learn from {count(int(rows.sum()), what)}.")
        return list(dict.fromkeys(said + self._set_aside))

    def column(self, text: str) -> str:
        """The frame's name for a column, as any of the tables or the ruleset calls it."""
        for member in self.members:
            with suppress(TundishError):
                own = member.table.column(text)
                if shared := [name for name in member.own if member.own[name] == own]:
                    return shared[0]
        self.tables[0].column(text)
        raise TundishError(f'{self.name}: "{text}" is worked out by the ruleset, not measured.')

    def blank(self, name: str) -> Mask:
        """Where a column has no measured value, and no text that must not be overwritten."""

        def cells(member: Member) -> Mask:
            if name not in member.own:
                return np.ones(len(member.frame), bool)
            empty: Mask = member.frame[name].isna().to_numpy()
            return empty & ~member.table.unreadable(member.own[name])

        return np.concatenate([cells(member) for member in self.members])

    def rejected_apart_from(self, names: Collection[str]) -> Mask:
        """The rejected rows, but for those whose only fault is a blank that is to be filled."""
        return np.concatenate([member.rejected_apart_from(names) for member in self.members])

    def passes_rules(self, rows: pd.DataFrame) -> Mask:
        """For rows in the frame's terms, which may lack columns such as a heat number."""
        ruleset = self.tables[0].ruleset
        if ruleset is None or rows.empty:
            return np.ones(len(rows), bool)
        as_they_are = ruleset.spec.model_copy(update={"read": ReadSpec.model_validate({})})
        absent = [
            n for n, column in ruleset.columns.items() if n not in rows and not column.optional
        ]
        return ~load(rows, rules=replace(ruleset, spec=as_they_are), ignore=absent).rejected

    def set_aside_absurd(self, name: str) -> None:
        """One total or misprint, such as 45,000 among hundreds, would spoil every model."""
        values = self.frame[name].where(self.learnable)
        ordered = np.sort(values.dropna())
        skipped = max(1, len(ordered) // 100)
        low, high = ordered[skipped], ordered[-1 - skipped]
        reach = _ABSURD * (high - low) or np.inf
        absurd = np.asarray((values < low - reach) | (values > high + reach))
        if absurd.any():
            self.learnable &= ~absurd
            self._set_aside.append(
                f"Did not learn from {count(int(absurd.sum()), 'row')} where {name} is far beyond"
                f" all the others: {listing(map(figure, values[absurd]))}."
            )

    def unit(self, name: str) -> str:
        return shown(next(filter(None, (table.units.get(name) for table in self.tables)), ""))

    def require_readable(self, names: Iterable[str]) -> None:
        """Without a ruleset to reject its row, text among quantities stops the run."""
        quantities = (name for name in names if name not in self.categories)
        for name, member in product(quantities, self.members):
            if name not in member.own or member.table.ruleset is not None:
                continue
            if len(rows := np.flatnonzero(member.table.unreadable(member.own[name]))):
                more = f" ({count(len(rows), 'such cell')} in all)" if len(rows) > 1 else ""
                raise TundishError(
                    f"{member.table.name}: row {rows[0] + 1} has the text"
                    f' "{member.table.written.iat[rows[0], member.position(name)]}" in'
                    f' "{member.header(name)}", a column of numbers{more}. Correct or empty it,'
                    " or give --rules to set such rows aside."
                )
