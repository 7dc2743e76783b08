"""Reads a table's classes, and chooses the rows and columns to learn from."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.categories import categorical, gist
from tundish.pipeline.loading import Table
from tundish.pipeline.mining.examples import Examples, usable
from tundish.pipeline.mining.passing import passing
from tundish.ruleset.expression import Expression
from tundish.table.roles import holds_numbers
from tundish.wording import count, did_you_mean, listing

MOST_CLASSES = 50
_CLEAR_MAJORITY = 0.75


class Labelled:
    """A table with an outcome. Each class goes by its commonest spelling."""

    def __init__(self, table: Table, label: str) -> None:
        self.table, self.name = table, table.column(label)
        classes = categorical(table.frame[self.name], gist)
        self._refuse_many(len(classes.cat.categories))
        usual = classes[table.frame[self.name].isin(classes.cat.categories)]
        firsts = usual.drop_duplicates().sort_values().index
        self._cells = {str(cell).strip(): cell for cell in written(table, self.name).iloc[firsts]}
        self._names = dict(zip(map(gist, classes.cat.categories), self._cells, strict=True))
        labels = classes.cat.rename_categories(list(self._cells))

        blank = labels.isna().to_numpy()
        used = np.flatnonzero(~blank & ~table.rejected)
        inputs = table.frame.drop(columns=self.name)
        # An estimate is no reading, so no rule is learned from it or counted on it.
        filled = {name: cells for name in inputs if (cells := table.filled(name)).any()}
        inputs = inputs.assign(**{name: inputs[name].mask(filled[name]) for name in filled})
        rows, self.left_out = usable(inputs.iloc[used])
        rows, labels = rows.reset_index(drop=True), labels.iloc[used].reset_index(drop=True)
        self.examples = Examples(
            rows, labels, (table.synthetic | table.filled(self.name))[used], used
        )
        self.real = self.examples.real
        self.notes = [*table.notes, *self._omissions(int((blank & ~table.rejected).sum()))]
        self._refuse_few()

    def holds(self, when: str) -> Mask:
        """Which real rows meet an expression, judged as `check` judges them.

        That differs from the frame for a cell such as `<0.01`, which is a range and not a number.
        """
        each = [checked.scope.condition(when).true for checked in self.table.blocks]
        filled = np.any([self.table.filled(name) for name in Expression(when).names], axis=0)
        return np.asarray(np.concatenate(each) & ~filled)[self.real.positions]

    def cells(self, labels: Any) -> pd.Series:
        """Classes as the table writes them."""
        return pd.Series(labels, dtype=object).map(self._cells).infer_objects()

    def failures(self, named: object | Sequence[object]) -> list[str]:
        classes = list(self.real.sizes)
        asked = named if isinstance(named, list | tuple) else [named]
        if asked:
            return list(dict.fromkeys(self._class_named(str(one), classes) for one in asked))
        passes = passing(self.name, classes)
        if not passes and self.real.sizes[classes[0]] < _CLEAR_MAJORITY * len(self.real.labels):
            self.notes.append(
                f'The largest class, "{classes[0]}", is taken to pass. If that is wrong, name the'
                " failing classes with --failure."
            )
        passes = passes or classes[:1]
        return [label for label in classes if label not in passes] or classes[1:]

    def typed_alike(self, other: Table, needed: Collection[str]) -> pd.DataFrame:
        """Another table's rows under this one's names and types, since each is typed on its own."""
        columns = {}
        for name in self.examples.rows:
            try:
                theirs = other.column(name)
            except TundishError as error:
                if name in needed:
                    raise TundishError(f"{error} The rules need it.") from None
                theirs = None
            column = other.frame[theirs] if theirs else pd.Series(np.nan, other.frame.index)
            ours = self.table.frame[name]
            if holds_numbers(ours):
                column = pd.to_numeric(column, errors="coerce").astype(np.float64)
            elif column.dtype != ours.dtype and column.isna().all():
                column = pd.Series(None, column.index, dtype=ours.dtype)
            elif theirs and column.dtype != ours.dtype:
                column = written(other, theirs).astype(str).str.strip().where(column.notna())
            columns[name] = column
        return pd.DataFrame(columns, index=other.frame.index)

    def held_out(self, other: Table, frame: pd.DataFrame) -> Examples | None:
        """The real, labelled rows of another table, if it has any."""
        try:
            name = other.column(self.name)
        except TundishError:
            return None
        classes = categorical(other.frame[name], gist)
        known = {
            level: self._names.get(gist(level), str(level)) for level in classes.cat.categories
        }
        if known and not set(known.values()) & set(self.real.sizes):
            raise TundishError(
                f'{other.name}: "{name}" holds {listing(known.values())}, but the rules were'
                f" learned for {listing(self.real.sizes)}. Spell the classes alike in both tables."
            )
        made_up = other.synthetic | other.filled(name)
        rows = Examples(frame, classes.map(known), made_up, np.arange(len(frame)))
        rows = rows[classes.notna().to_numpy() & ~other.rejected].real
        return rows if len(rows.labels) else None

    def predictions(self, predicted: NDArray[np.object_]) -> pd.DataFrame:
        rows = np.arange(1, len(predicted) + 1)
        return pd.DataFrame({"row": rows, "predicted": self.cells(predicted)})

    def _class_named(self, text: str, classes: list[str]) -> str:
        if (label := self._names.get(gist(text), text)) in classes:
            return label
        raise TundishError(
            f'{self.table.name}: "{self.name}" has no class "{text}".'
            f"{did_you_mean(text, classes)} It has {listing(classes)}."
        )

    def _omissions(self, unlabelled: int) -> list[str]:
        rows = {"rejected row": int(self.table.rejected.sum()), "unlabelled row": unlabelled}
        notes = [f"Did not learn from {count(n, what)}." for what, n in rows.items() if n]
        for name in self.examples.rows:
            if len(unread := np.flatnonzero(self.table.unreadable(name) & ~self.table.rejected)):
                notes.append(
                    f'Took {count(len(unread), "unreadable cell")} of "{name}" for blank, such as'
                    f' "{written(self.table, name).iloc[unread[0]]}" in row {unread[0] + 1}.'
                )
        if made_up := int(self.examples.synthetic.sum()):
            notes.append(f"Did not count {count(made_up, 'synthetic or filled row')} as real.")
        sizes = self.real.sizes
        if strays := [
            f'"{label}"' for label, size in sizes.items() if size == 1 and len(sizes) > 2
        ]:
            notes.append(f"Classes of a single row, which may be slips: {listing(strays)}.")
        if columns := [f"{name} ({role})" for name, role in self.left_out.items()]:
            notes.append(f"Left out {listing(columns)}.")
        return notes

    def _refuse_many(self, classes: int) -> None:
        if classes > MOST_CLASSES:
            raise TundishError(
                f'{self.table.name}: "{self.name}" has {classes:,} different values, and a label'
                f" can have at most {MOST_CLASSES}. Give --label a column of classes, such as pass"
                " and fail."
            )

    def _refuse_few(self) -> None:
        if len(classes := list(self.real.sizes)) < 2:
            found = f'only one class, "{classes[0]}",' if classes else "no class"
            raise TundishError(
                f'{self.table.name}: "{self.name}" has {found} in its'
                f" {count(len(self.real.labels), 'usable row')}, and at least two are needed."
                " Add rows of another class, or give --label another column."
                + "".join(f" {note}" for note in self.notes if note.startswith("Did not learn"))
            )


def written(table: Table, name: str) -> pd.Series:
    """A column's cells as they were written. A derived column has only its values."""
    if name in table.positions:
        return table.written.iloc[:, table.positions[name]].reset_index(drop=True)
    return table.frame[name]
