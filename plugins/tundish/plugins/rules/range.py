"""A number or date lies within constant limits."""

import operator
from functools import reduce
from typing import Self

from pydantic import Field, model_validator

from tundish import TundishError
from tundish.contracts.arithmetic import at_most, constant
from tundish.contracts.rule import Bound, Scope
from tundish.contracts.sentences import iso_day, with_unit
from tundish.contracts.values import Note, Truths
from tundish.plugins.rules.cellular import CellRule
from tundish.wording import figure

_WORDS = {"min": "at least", "above": "above", "max": "at most", "below": "below"}


class Range(CellRule):
    """A number or date lies within limits. `min` and `max` themselves pass."""

    name = "range"
    keys = tuple(_WORDS)

    min: Bound = Field(None, description="The lowest value or earliest date that passes.")
    max: Bound = Field(None, description="The highest value or latest date that passes.")
    above: Bound = Field(None, description="Values must be greater than this.")
    below: Bound = Field(None, description="Values must be less than this.")
    usual: bool = Field(False, description="Word the limits as what is usual, not as a must.")

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not self._limits:
            raise ValueError("it needs a limit")
        return self

    @property
    def _limits(self) -> dict[str, float | str]:
        return {key: limit for key in _WORDS if (limit := getattr(self, key)) is not None}

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        values = scope.numbers(name).without(Note.BALANCE)
        ends = {key: self._end(key, is_date=values.is_date) for key in self._limits}
        if ends.get("min", float("-inf")) > ends.get("max", float("inf")):
            raise TundishError("has a min above its max, so no value could pass.")
        each = []
        for key, end in ends.items():
            limit = constant(end, scope.rows)
            holds = at_most(limit, values) if key in ("min", "below") else at_most(values, limit)
            each.append(holds if key in ("min", "max") else ~holds)
        return reduce(operator.and_, each)

    def expected(self, scope: Scope, name: str) -> str:
        shown = {
            key: end if isinstance(end, str) else figure(end) for key, end in self._limits.items()
        }
        if shown.keys() == {"min", "max"}:
            return str(with_unit(f"{shown['min']} to {shown['max']}", scope.unit(name)))
        return " and ".join(
            f"{_WORDS[k]} {with_unit(end, scope.unit(name))}" for k, end in shown.items()
        )

    def demand(self, scope: Scope, name: str) -> str:
        return f"{'is usually' if self.usual else 'must be'} {self.expected(scope, name)}"

    def bounds(self, scope: Scope) -> dict[str, list[float]]:
        ends = [end for end in self._limits.values() if isinstance(end, float)]
        return dict.fromkeys(scope.expand(self.column), ends)

    def _end(self, key: str, *, is_date: bool) -> float:
        limit = self._limits[key]
        if not is_date:
            if isinstance(limit, str) or limit != limit:
                raise TundishError(f'has "{limit}" as its {key}, which is not a plain number.')
            return limit
        day = iso_day(limit if isinstance(limit, str) else figure(limit))
        # A day with no time runs until its last moment.
        return day + (1 - 1e-8 if key in ("max", "above") and ":" not in str(limit) else 0)
