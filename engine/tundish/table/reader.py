"""Types each block of one table in the same, settled way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tundish.contracts.arithmetic import add_up, constant, decimal, subtract
from tundish.contracts.format import Block, ColumnType, Mask, Request, Source
from tundish.contracts.values import Group, Note, Numbers, Value
from tundish.errors import TundishError
from tundish.registry import installed
from tundish.ruleset.scope import RowScope, Vocabulary
from tundish.table.cells import Reading, read_column
from tundish.table.conventions import Conventions
from tundish.table.headers import Wanted, find_header, match_headers

WHOLE = 100.0


@dataclass(frozen=True)
class Binding:
    position: int
    reading: Reading
    guessed: bool = False
    """No ruleset declares the column, so its type comes from its cells."""


@dataclass(frozen=True)
class Doubt:
    """A convention that the table leaves open, and the reading that was not taken."""

    key: str
    other: str

    def question(self) -> str:
        if self.key == "decimal":
            return 'Set `read: {decimal: ","}` or `read: {decimal: "."}` in the ruleset.'
        return "Set `read: {date_order: day-first}` or `month-first` in the ruleset."


@dataclass(frozen=True)
class Reader:
    bindings: Mapping[str, Binding]
    vocabulary: Vocabulary
    conventions: Conventions
    doubts: Sequence[Doubt] = ()
    group_converters: Mapping[str, str] = field(default_factory=dict)
    derived: Sequence[str] = ()
    """Those that are not hidden."""
    missing: Sequence[str] = ()
    """Columns that the ruleset needs and the table lacks."""
    ignored: Sequence[str] = ()
    unmatched: Sequence[str] = ()
    """Headers that no declared column answers to."""
    marks: Mapping[str, int] = field(default_factory=dict)
    """Where Tundish marked rows as synthetic (under "") or a column's cells as filled."""
    usual: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The span of most opening rows, for each column of numbers that has enough of them."""
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """The columns that were read, in the table's order, then the derived ones."""
        return [*self.bindings, *self.derived]

    def column(self, text: str, source: Source) -> str:
        """The name of the column that a user means: by that name, its header, or an alias."""
        if text in self.names:
            return text
        wanted = {name: Wanted(self.aliases.get(name, ())) for name in self.names}
        if found := match_headers([text], wanted, source.name)[0]:
            return next(iter(found))
        position = find_header(text, source.headers, source.name)
        for name in (name for name, one in self.bindings.items() if one.position == position):
            return name
        raise TundishError(
            f'{source.name}: "{text}" is ignored, or is a column that Tundish wrote.'
        )

    def request(self, block_rows: int | None = None) -> Request:
        torn = any(doubt.key == "decimal" for doubt in self.doubts)
        types: dict[int, ColumnType | None] = dict.fromkeys(self.marks.values())
        for binding in self.bindings.values():
            is_open = torn and binding.reading.type in ("number", "integer")
            types[binding.position] = None if is_open else binding.reading.type
        return Request(types, self.conventions.decimal or ".", block_rows)

    def read(self, block: Block) -> RowScope:
        columns = {
            name: read_column(block.cells[binding.position], binding.reading)
            for name, binding in self.bindings.items()
        }
        return self._scope(columns, block.rows)

    def read_otherwise(self, block: Block, scope: RowScope, doubt: Doubt) -> RowScope:
        """The same block, read the way that was not taken."""
        change: dict[str, Any] = {doubt.key: doubt.other}
        others = {
            name: read_column(block.cells[binding.position], replace(binding.reading, **change))
            for name, binding in self.bindings.items()
            if binding.reading.type
            in (("date",) if doubt.key == "date_order" else ("number", "integer"))
        }
        if doubt.key == "date_order":
            return RowScope(self.vocabulary, block.rows, {**scope.columns, **others})
        return self._scope({**scope.columns, **others}, block.rows)

    def _scope(self, columns: dict[str, Value], rows: int) -> RowScope:
        for group, members in self.vocabulary.groups.items():
            parts = _completed(Group({name: columns[name] for name in members}, rows))
            if function := self.group_converters.get(group):
                parts = installed().create("function", function).call(parts)
            columns.update(parts)
        return RowScope(self.vocabulary, rows, columns)

    def marked(self, block: Block, mark: str) -> Mask:
        flags = read_column(block.cells[self.marks[mark]], Reading("boolean"))
        return flags.true  # type: ignore[union-attr]


def _completed(parts: Group) -> Group:
    """Give "the rest" its value, and end open intervals at the whole."""
    rows = parts.rows
    parts = Group(
        {name: part if part.exact else _capped(part) for name, part in parts.items()}, rows
    )
    if not any(part.noted(Note.BALANCE).any() for part in parts.values()):
        return parts
    total = add_up(parts.values(), rows)
    rest = subtract(constant(WHOLE, rows), total.stated).map(decimal)

    def filled(part: Numbers) -> Numbers:
        if not (is_rest := part.noted(Note.BALANCE) & (total.balances == 1)).any():
            return part
        return replace(
            part,
            low=np.where(is_rest, rest.low, part.low),
            high=np.where(is_rest, rest.high, part.high),
        )

    return Group({name: filled(part) for name, part in parts.items()}, rows)


def _capped(part: Numbers) -> Numbers:
    return replace(part, high=np.where(np.isinf(part.high), np.maximum(WHOLE, part.low), part.high))
