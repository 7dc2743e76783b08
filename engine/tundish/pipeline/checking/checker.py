"""Judges one block by the rules that need no other block. It runs on any thread or machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import Block, Mask, Part, Positions
from tundish.contracts.outcome import ERROR, WARNING, CheckedBlock, Outcome
from tundish.contracts.rule import Rule
from tundish.contracts.sentences import join
from tundish.contracts.values import Numbers
from tundish.errors import TundishError
from tundish.ruleset.assessing import assess, excused
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope
from tundish.table.reader import Doubt, Reader


@dataclass(frozen=True)
class Checker:
    table: str
    reader: Reader
    rules: Sequence[NamedRule]
    key: Sequence[str] = ()
    strict: bool = False

    def __call__(self, part: Part) -> CheckedBlock:
        return self.check(part())

    def check(self, block: Block) -> CheckedBlock:
        checked = CheckedBlock(
            block, self.reader.read(block), trusted_rows(block), np.zeros(block.rows, bool), {}
        )
        for flaw in block.flaws:
            checked.rejected[flaw.position] |= flaw.severity == "error" or self.strict
        for rule in self.rules:
            if isinstance(rule.check, Rule):
                self.enter(checked, rule, assess(rule, checked.scope, checked.trusted))
        for doubt in self.reader.doubts:
            self._refuse_if_it_matters(doubt, checked)
        return checked

    def enter(self, checked: CheckedBlock, rule: NamedRule, outcome: Outcome) -> None:
        """Record a rule's outcome, after the known exceptions and `strict` have had their say."""
        if len(outcome.failed):
            if rule.accepted:
                failed = self.as_written(checked, outcome.failed, rule.inputs)
                outcome = excused(rule, outcome, self.keys(failed), failed)
            if self.strict:
                severities = np.where(outcome.severities == WARNING, ERROR, outcome.severities)
                outcome = replace(outcome, severities=severities.astype(np.int8))
            checked.rejected[outcome.errors] = True
        checked.outcomes[rule.name] = outcome

    def as_written(self, checked: CheckedBlock, rows: Positions, names: Iterable[str]) -> RowScope:
        """Some rows, with the cells of the key and of these columns as the user wrote them."""
        bindings = self.reader.bindings
        wanted = [name for name in dict.fromkeys([*self.key, *names]) if name in bindings]
        cells = checked.block.written(rows, [bindings[name].position for name in wanted])
        written = {name: cell.cast(pa.string()) for name, cell in zip(wanted, cells, strict=True)}
        return RowScope(
            self.reader.vocabulary, len(rows), checked.scope.take(rows).columns, written
        )

    def keys(self, scope: RowScope) -> pa.Array:
        parts = [
            pc.utf8_trim_whitespace(scope.written[name])
            for name in self.key
            if name in scope.written
        ]
        if not parts:
            return pa.nulls(scope.rows, pa.string())
        return reduce(lambda left, right: join(left, ", ", right), parts)

    def insist_on_values(self, checked: CheckedBlock, *, every_date: bool) -> None:
        """For a caller that hands the typed values on: no open convention may change them."""
        for doubt in self.reader.doubts:
            torn = self._torn(
                checked, self.reader.read_otherwise(checked.block, checked.scope, doubt)
            )
            for name, rows in torn.items():
                if every_date or doubt.key == "decimal" or not self.reader.bindings[name].guessed:
                    self._refuse(doubt, checked, name, rows)

    def _refuse_if_it_matters(self, doubt: Doubt, checked: CheckedBlock) -> None:
        other = self.reader.read_otherwise(checked.block, checked.scope, doubt)
        torn = self._torn(checked, other)
        for rule in self.rules:
            if isinstance(rule.check, Rule) and (names := [n for n in rule.inputs if n in torn]):
                otherwise = assess(rule, other, checked.trusted).failed
                rows = np.setxor1d(checked.outcomes[rule.name].failed, otherwise)
                for name in names:
                    self._refuse(doubt, checked, name, np.intersect1d(rows, torn[name]))

    def _torn(self, checked: CheckedBlock, other: RowScope) -> dict[str, Positions]:
        differing = {name: _differing(checked.scope[name], other[name]) for name in other.columns}
        return {name: rows for name, rows in differing.items() if len(rows)}

    def _refuse(self, doubt: Doubt, checked: CheckedBlock, name: str, rows: Positions) -> None:
        if len(rows):
            scope = self.as_written(checked, rows[:1], [name])
            raise TundishError(
                f'{self.table}: "{scope.written[name][0]}" in {scope.label(name)} can be read in'
                " two ways, no other cell says which, and the result depends on it."
                f" {doubt.question()}"
            )


def trusted_rows(block: Block) -> Mask | None:
    if not (broken := [flaw.position for flaw in block.flaws if flaw.severity == "error"]):
        return None
    trusted = np.ones(block.rows, bool)
    trusted[broken] = False
    return trusted


def _differing(one: object, other: object) -> Positions:
    if one is not other and isinstance(one, Numbers) and isinstance(other, Numbers):
        return np.flatnonzero((one.known | other.known) & (one.middle != other.middle))
    return np.zeros(0, np.int64)
