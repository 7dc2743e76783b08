"""Resolves a ruleset's names on some rows: columns, groups, derived columns and table look-ups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from tundish.contracts.format import Positions
from tundish.contracts.rule import Complaint, Limits, Scope
from tundish.contracts.sentences import Text, either, join, per_row, spell
from tundish.contracts.values import Note, Numbers, Truths, Value, unknown
from tundish.errors import TundishError
from tundish.ruleset.evaluation import Walker
from tundish.ruleset.expression import parsed
from tundish.ruleset.lookup import LookupTable, Matches
from tundish.ruleset.phrasing import demand, in_words
from tundish.table.headers import without_unit
from tundish.wording import did_you_mean


@dataclass(frozen=True)
class Vocabulary:
    """What each name means for one table."""

    types: Mapping[str, str]
    """Every declared column, whether the table has it or not."""
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    derived: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, LookupTable] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    allowed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column with allowed values, every spelling and the value that it stands for."""


class RowScope(Scope):
    """Works out each name when it is first asked for."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        rows: int,
        columns: Mapping[str, Value],
        written: Mapping[str, Any] | None = None,
    ) -> None:
        self.vocabulary, self.rows, self.columns = vocabulary, rows, columns
        self.written = written or {}
        self._worked_out: dict[str, Value] = {}
        self._matches: dict[str, Matches] = {}

    def __getitem__(self, name: str) -> Value:
        if name in self.columns:
            return self.columns[name]
        if name not in self._worked_out:
            self._worked_out[name] = self._work_out(name)
        return self._worked_out[name]

    def take(self, rows: Positions, replaced: Mapping[str, Value] | None = None) -> "RowScope":
        columns = _Taken(self.columns, rows, dict(replaced or {}))
        return RowScope(self.vocabulary, len(rows), columns, _Taken(self.written, rows, {}))

    @property
    def asked_for(self) -> list[str]:
        """The declared columns that were used but not given: on no rows, a rule's inputs."""
        return [name for name in self._worked_out if name in self.vocabulary.types]

    def show(self, name: str) -> Text:
        value, shown = self[name], super().show(name)
        if name not in self.written:
            return shown
        notation = ~value.noted(Note.NONE) if value.notes is not None else np.zeros(self.rows, bool)
        if isinstance(value, Numbers):
            notation |= value.low < value.high
        quoted = join('"', pc.utf8_slice_codeunits(self.written[name], 0, 80), '"')
        return either(notation, quoted, shown) if notation.any() else shown

    def cell_value(self, complaint: Complaint) -> Any:
        """The `value` of a complaint's findings: its cell as written, where it has one."""
        if complaint.value is not None:
            return per_row(complaint.value, self.rows)
        if complaint.column in self.written:
            return self.written[complaint.column]
        return spell(self[complaint.column]) if complaint.column else per_row("", self.rows)

    def expand(self, names: Iterable[str]) -> list[str]:
        return [member for name in names for member in self.vocabulary.groups.get(name, [name])]

    def evaluate(self, expression: str) -> Value:
        return self._walk(expression, "any")  # type: ignore[no-any-return]

    def condition(self, expression: str) -> Truths:
        return self._walk(expression, "boolean")  # type: ignore[no-any-return]

    def phrase(self, expression: str) -> tuple[str, Text, Text]:
        return demand(expression, self, self._walker())

    def in_words(self, expression: str) -> str:
        return in_words(expression, self)

    def limits(self, table: str) -> tuple[Sequence[str], Sequence[Limits]]:
        matches = self._match(table)
        return matches.table.by, matches.limits()

    def label(self, name: str) -> str:
        return self.vocabulary.labels.get(name, name)

    def called(self, name: str) -> str:
        return without_unit(self.label(name)) if self.unit(name) else self.label(name)

    def unit(self, name: str) -> str:
        return self.vocabulary.units.get(name, "")

    def _walker(self) -> Walker:
        return Walker(self._column_or_group, self.rows, self.vocabulary.allowed)

    def _walk(self, expression: str, wanted: str) -> Any:
        checked = parsed(expression)
        try:
            return self._walker()(checked.tree, wanted)
        except TundishError as error:
            raise TundishError(f"{checked.quoted} {error}") from None

    def _column_or_group(self, name: str) -> Any:
        if name in self.vocabulary.groups:
            return self.group(name)
        return self[name]

    def _work_out(self, name: str) -> Value:
        known = self.vocabulary
        if name in known.derived:
            return self.evaluate(known.derived[name])
        if name in known.types:
            return unknown(known.types[name], self.rows)
        table, dot, column = name.partition(".")
        if dot and table in known.tables:
            return self._match(table).column(column)
        if name in known.groups:
            raise TundishError(f'needs a single column, but "{name}" is a group.')
        hint = did_you_mean(name, [*known.types, *known.derived, *known.groups])
        hint += " If it is one, declare it under `columns`; if it is text, put quotes round it."
        raise TundishError(f'uses "{name}", which is not a known column.{hint}')

    def _match(self, name: str) -> Matches:
        tables = self.vocabulary.tables
        if name not in tables:
            hint = did_you_mean(name, tables)
            raise TundishError(f'uses "{name}", which is not under `tables`.{hint}')
        if name not in self._matches:
            self._matches[name] = tables[name].match(self)
        return self._matches[name]


class _Taken(Mapping[str, Any]):
    """Some rows of each column, copied only for the columns that are used."""

    def __init__(self, whole: Mapping[str, Any], rows: Positions, done: dict[str, Any]) -> None:
        self._whole, self._rows, self._done = whole, rows, done

    def __getitem__(self, name: str) -> Any:
        if name not in self._done:
            self._done[name] = self._whole[name].take(self._rows)
        return self._done[name]

    def __contains__(self, name: object) -> bool:
        return name in self._whole

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)
