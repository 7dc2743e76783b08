"""Turns a ruleset's columns and rules into checks, and tries each on no rows to find mistakes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from tundish.contracts.plugin import answering
from tundish.contracts.rule import BaseRule, OrderedRule, Rule, TableRule
from tundish.errors import TundishError
from tundish.registry import describe_fault, installed
from tundish.ruleset.document import Mistake, Place
from tundish.ruleset.expression import parsed
from tundish.ruleset.model import ColumnSpec, RuleSpec
from tundish.ruleset.phrasing import fill_in
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.ruleset.scope import RowScope
from tundish.wording import did_you_mean, listing

_RANGE = ("min", "max", "above", "below")


class Compiler:
    """Collects every mistake instead of stopping at the first."""

    def __init__(self, ruleset: Ruleset, no_rows: Callable[[], RowScope] | None = None) -> None:
        self.ruleset = ruleset
        self._no_rows = no_rows or partial(RowScope, ruleset.vocabulary, 0, {})
        self.mistakes: list[Mistake] = []
        self._rules: dict[str, NamedRule] = {}
        self._named: set[str] = set()

    def compile(self) -> list[NamedRule]:
        if not self._derived_columns_work():
            return []
        for name, column in self.ruleset.columns.items():
            for suffix, key, options in _column_rules(name, column):
                shared = {"severity": column.severity, "max_failure_rate": column.max_failure_rate}
                place = self.ruleset.place("columns", name, key)
                self._add(
                    {**shared, "name": f"{name}.{suffix}", **options}, lambda _, p=place: p, name
                )
        for at, entry in enumerate(self.ruleset.spec.rules):
            named = {**entry, "name": entry.get("name") or f"rule-{at + 1}"}
            self._add(named, lambda key, at=at: self.ruleset.place("rules", at, key), None)
        self._attach_exceptions()
        return list(self._rules.values())

    def _derived_columns_work(self) -> bool:
        known, before = self.ruleset.vocabulary, len(self.mistakes)
        needs = {name: list(table.by) for name, table in known.tables.items()}
        for name, text in known.derived.items():
            try:
                needs[name] = [used.partition(".")[0] for used in parsed(text).names]
            except TundishError as error:
                self._note(self.ruleset.place("derived", name), f'derived column "{name}":', error)
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = error.args[1][::-1]
            place = self.ruleset.place(
                "derived" if circle[0] in known.derived else "tables", circle[0]
            )
            self._note(place, "these need one another:", " → ".join(circle) + ".")
            return False
        for name in (name for name in order if name in known.derived and name in needs):
            try:
                self._no_rows()[name]
            except (TundishError, RecursionError) as error:
                self._note(self.ruleset.place("derived", name), f'derived column "{name}":', error)
        return len(self.mistakes) == before

    def _add(self, entry: dict[str, Any], place: Callable[..., Place], column: str | None) -> None:
        who = f'column "{column}"' if column else f'rule "{entry["name"]}"'
        kind = _kind_of(entry)
        shared = {key: value for key, value in entry.items() if key in RuleSpec.model_fields}
        spec = self._validate(RuleSpec, shared, who, place)
        if spec and not self._claim(spec, place("name"), is_column=column is not None):
            return
        own = {key: value for key, value in entry.items() if key not in shared}
        if kind is None:
            self._note(place(next(iter(own), "name")), who, _no_kind(own))
            return
        check = self._validate(kind, own, who, place)
        if spec and check:
            self._try(
                NamedRule(str(spec.name), check, spec, place(None), column=column), who, place
            )

    def _claim(self, spec: RuleSpec, place: Place, *, is_column: bool) -> bool:
        """Make room for a rule. A listed one replaces a column's own of the same name."""
        name = str(spec.name)
        if name in self._named:
            self._note(place, f'rule "{name}"', "has the name of an earlier rule.")
        if not is_column:
            self._named.add(name)
        self._rules.pop(name, None)
        return spec.enabled

    def _validate(
        self,
        model: type[BaseModel],
        options: Mapping[str, Any],
        who: str,
        place: Callable[..., Place],
    ) -> Any:
        try:
            return model.model_validate(options)
        except ValidationError as error:
            known = dict.fromkeys([*model.model_fields, *RuleSpec.model_fields])
            for fault in error.errors():
                self._note(place(next(iter(fault["loc"]), None)), who, describe_fault(fault, known))
        return None

    def _try(self, rule: NamedRule, who: str, place: Callable[..., Place]) -> None:
        scope, spec, before = self._no_rows(), rule.spec, len(self.mistakes)
        kind_key = next(
            (key for key in _keys(type(rule.check)) if key in rule.check.model_fields_set), None
        )
        trials: dict[str | None, Callable[[], object]] = {
            kind_key: lambda: _rehearse(rule.check, scope),
            "when": lambda: spec.when and scope.condition(spec.when),
            "reason": lambda: fill_in(spec.reason or "", self._no_rows()),
            "message": lambda: fill_in(spec.message or "", self._no_rows()),
        }
        for key, trial in trials.items():
            try:
                trial()
            except TundishError as error:
                self._note(place(key), f"{who}:" if str(error).startswith("`") else who, error)
        for other in spec.unless_failed:
            if other not in self._named and other not in self._rules and not rule.column:
                hint = did_you_mean(other, self._rules)
                self._note(
                    place("unless_failed"), who, f'names "{other}", not an earlier rule.{hint}'
                )
        if len(self.mistakes) == before:
            earlier = [self._rules[other] for other in spec.unless_failed if other in self._rules]
            unless = [other for other in earlier if isinstance(other.check, Rule)]
            self._rules[rule.name] = replace(rule, inputs=scope.asked_for, unless=unless)

    def _attach_exceptions(self) -> None:
        spec = self.ruleset.spec
        if spec.accept and not spec.key:
            self._note(
                self.ruleset.place("accept"), "`accept`", "needs a `key` that names the rows."
            )
        for name, rule in self._rules.items():
            if entries := [entry for entry in spec.accept if entry.rule == name]:
                self._rules[name] = replace(rule, accepted=entries)
        for at, entry in enumerate(spec.accept):
            if entry.rule not in {*self._rules, *self._named} and not self.mistakes:
                hint = did_you_mean(entry.rule, self._rules)
                place = self.ruleset.place("accept", at, "rule")
                self._note(place, "`accept`", f'names "{entry.rule}", which is not a rule.{hint}')

    def _note(self, place: Place, who: str, what: object) -> None:
        if isinstance(what, RecursionError):
            what = "is built on too long a chain of other derived columns."
        self.mistakes.append(Mistake(place, f"{who} {what}"))


def type_rule(name: str, column_type: str, severity: str) -> NamedRule:
    """The check that a column which no ruleset declares can be read as its type."""
    check = installed().create("rule", {"readable": {"column": name, "readable": column_type}})
    spec = RuleSpec.model_validate({"severity": severity})
    return NamedRule(f"{name}.type", check, spec, Place(""), [name], name)


def _column_rules(name: str, column: ColumnSpec) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """For each check that a column's entry stands for: its suffix, its key, and its options."""
    own = {"column": name}
    yield "type", "type", {**own, "readable": column.held}
    if column.required:
        yield "required", "required", {"required": name}
    if limits := {key: bound for key in _RANGE if (bound := getattr(column, key)) is not None}:
        yield "range", next(iter(limits)), own | limits
    if column.warn_below is not None or column.warn_above is not None:
        usual = {"min": column.warn_below, "max": column.warn_above, "usual": True}
        softly = {"severity": "warning", "unless_failed": f"{name}.range"}
        yield (
            "usual",
            "warn_above" if column.warn_below is None else "warn_below",
            own | usual | softly,
        )
    if column.values is not None:
        yield "values", "values", {**own, "values": list(column.values)}
    if column.pattern is not None:
        yield "pattern", "pattern", {**own, "pattern": column.pattern}
    if column.min_length is not None or column.max_length is not None:
        lengths = {"min_length": column.min_length, "max_length": column.max_length}
        yield "length", "max_length" if column.min_length is None else "min_length", own | lengths
    if column.unique:
        yield "unique", "unique", {"unique": name}


def _keys(kind: type[BaseRule]) -> tuple[str, ...]:
    return kind.keys or (kind.name,)


def _kind_of(entry: Mapping[str, Any]) -> type[BaseRule] | None:
    """The kind whose own key the entry has, and of those the one that takes most of its keys."""
    kinds = [kind for kind in installed().of(BaseRule) if entry.keys() & set(_keys(kind))]
    return max(kinds, key=lambda kind: len(entry.keys() & kind.model_fields.keys()), default=None)


def _no_kind(options: Mapping[str, Any]) -> str:
    keys = [key for kind in installed().of(BaseRule) for key in _keys(kind)]
    hints = (f' It has "{key}".{hint}' for key in options if (hint := did_you_mean(key, keys)))
    failures = "".join(
        f" {point} failed to load: {why}" for point, why in installed().broken.items()
    )
    return (
        f"does not say what to check.{next(hints, '')}"
        f" A rule needs one of {listing(keys, 'or', most=40)}.{failures}"
    )


def _rehearse(check: BaseRule, scope: RowScope) -> None:
    with answering(check):
        if isinstance(check, Rule):
            check.judge(scope)
        elif isinstance(check, OrderedRule):
            check.start().judge(scope, np.zeros(0, np.int64))
        elif isinstance(check, TableRule):
            list(check.conclude(Counter(check.tally(scope)), scope))
