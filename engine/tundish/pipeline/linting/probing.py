"""Makes rows that cover every case some rules can tell apart.

A rule that only compares columns with constants and with each other gives the same verdict
anywhere between two neighbouring constants. A few points in each stretch therefore prove what it
can and cannot do. Nothing is claimed of any other rule.
"""

import ast
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from tundish.contracts.format import Mask
from tundish.contracts.values import Numbers, Texts, Truths, Value
from tundish.pipeline.linting.names import expressions_of
from tundish.ruleset.assessing import judge
from tundish.ruleset.expression import names_in
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.ruleset.scope import RowScope

_MOST_ROWS = 300_000
_KINDS = ("range", "values", "never", "check", "required")
_OPAQUE = (ast.BinOp, ast.Attribute)


@dataclass(frozen=True)
class Cases:
    scope: RowScope
    possible: Mask
    """The rows that their columns' own checks let through."""

    def applies(self, rule: NamedRule) -> Mask:
        when = rule.spec.when
        return self.possible & self.scope.condition(when).true if when else self.possible

    def verdicts(self, rule: NamedRule) -> Truths:
        truths, applies = judge(rule, self.scope), self.applies(rule)
        return Truths(truths.true & applies, truths.false & applies)


class Prober:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._own: dict[str | None, list[NamedRule]] = {}
        for rule in ruleset.rules:
            if rule.column and rule.spec.severity == "error" and rule.check.name in _KINDS:
                self._own.setdefault(rule.column, []).append(rule)

    def parts(self, rule: NamedRule) -> list[NamedRule]:
        """The rule for one column at a time, or nothing if its cases cannot be listed."""
        if rule.check.name not in _KINDS:
            return []
        groups, named = self._ruleset.vocabulary.groups, getattr(rule.check, "column", ())
        names = [part for name in named for part in groups.get(name, [name])]
        each = [replace(rule, check=rule.check.model_copy(update={"column": (n,)})) for n in names]
        parts = each or [rule]
        return parts if all(self._is_plain(part) for part in parts) else []

    def cases(self, rules: Sequence[NamedRule]) -> Cases | None:
        """None if there would be too many."""
        names = list(dict.fromkeys(name for rule in rules for name in columns_of(rule)))
        tried = {rule.name for rule in rules}
        own = [rule for name in names for rule in self._own.get(name, ()) if rule.name not in tried]
        constants = [constant for rule in (*rules, *own) for constant in _constants(rule)]
        axes = [self._axis(name, constants, len(names)) for name in names]
        if not axes or (rows := math.prod(map(len, axes))) > _MOST_ROWS:
            return None
        grid = np.indices([len(axis) for axis in axes]).reshape(len(axes), rows)
        columns = {name: axis.take(at) for name, axis, at in zip(names, axes, grid, strict=True)}
        scope, possible = RowScope(self._ruleset.vocabulary, rows, columns), np.ones(rows, bool)
        for rule in own:
            possible &= ~judge(rule, scope).false
        return Cases(scope, possible)

    def _is_plain(self, rule: NamedRule) -> bool:
        for node in (node for tree in expressions_of(rule) for node in ast.walk(tree)):
            calls = isinstance(node, ast.Call) and ast.unparse(node.func) != "is_blank"
            negates = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
            if calls or isinstance(node, _OPAQUE) or (negates and any(names_in(node))):
                return False
        types = self._ruleset.vocabulary.types
        return all(types.get(name, "date") != "date" for name in columns_of(rule))

    def _axis(self, name: str, constants: Sequence[Any], columns: int) -> Value:
        """Every kind of cell that the constants set apart, and a blank."""
        held = self._ruleset.vocabulary.types[name]
        if held == "boolean":
            return Truths(np.array([True, False, False]), np.array([False, True, False]))
        if held == "text":
            texts = {constant for constant in constants if isinstance(constant, str)}
            return Texts.of([*sorted(texts), "!", "\uffff", None])
        marks = sorted({way * mark for mark in _numbers(constants) for way in (1, -1)} | {0.0})
        far = 2 * marks[-1] + columns + 2
        edges = pairwise([-far, *marks, far])
        points = np.concatenate([np.linspace(low, high, columns + 2) for low, high in edges])
        if held == "integer":
            points = np.concatenate([np.floor(points), np.ceil(points)])
        return Numbers.of(np.append(np.unique(points), np.nan))


def columns_of(rule: NamedRule) -> list[str]:
    stated = [*getattr(rule.check, "column", ()), getattr(rule.check, "required", None)]
    used = (name for tree in expressions_of(rule) for name in names_in(tree))
    return list(dict.fromkeys([*filter(None, stated), *used]))


def _constants(rule: NamedRule) -> list[Any]:
    nodes = (node for tree in expressions_of(rule) for node in ast.walk(tree))
    limits = (getattr(rule.check, key, None) for key in ("min", "max", "above", "below"))
    return [
        *(node.value for node in nodes if isinstance(node, ast.Constant)),
        *(limit for limit in limits if limit is not None),
        *(value for key in ("values", "never") for value in getattr(rule.check, key, ())),
    ]


def _numbers(constants: Iterable[Any]) -> list[float]:
    numbers = []
    for constant in constants:
        try:
            numbers.append(float(constant))
        except ValueError:
            continue
    return list(filter(math.isfinite, numbers))
