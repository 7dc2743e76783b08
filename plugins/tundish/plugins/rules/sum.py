"""Columns add up to a constant."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from tundish.contracts.arithmetic import Total, add_up, at_most, constant
from tundish.contracts.rule import Complaint, Rule, Scope, Words
from tundish.contracts.sentences import Text, either, join, spell
from tundish.contracts.values import Floats, Truths
from tundish.wording import figure


def total_of(scope: Scope, names: list[str]) -> Total:
    return add_up(map(scope.numbers, names), scope.rows)


def rest_of(scope: Scope, names: list[str], column: str, whole: float) -> Floats | None:
    """What `column` would have to be for the parts to make the whole."""
    if column not in names:
        return None
    others = total_of(scope, [name for name in names if name != column])
    return np.where(others.incomplete | (others.balances > 0), np.nan, whole - others.stated.middle)


def sum_complaint(subject: str, total: Total, demand: Text, expected: Text) -> Complaint:
    value, twice = spell(total.stated), total.balances > 1
    stated = join(
        subject, " adds up to ", value, either(total.balances == 1, " before the balance", "")
    )
    fact = either(twice, f"{subject} has more than one balance", stated)
    return Complaint(
        subject,
        either(twice, "only one part can be the rest", demand),
        expected,
        fact=fact,
        value=value,
    )


class Sum(Rule):
    """Columns add up to a constant. One of them may say "Bal." for the rest."""

    name = "sum"
    adds_up = True

    sum: Words = Field(min_length=1, description="The columns, or a group.")
    equals: float = Field(allow_inf_nan=False, description="What they add up to.")
    tolerance: float = Field(0, ge=0, description="How far off the sum may be, either way.")

    def judge(self, scope: Scope) -> Truths:
        names = scope.expand(self.sum)
        total = total_of(scope, names)
        lowest, highest = (
            constant(self.equals + way * self.tolerance, scope.rows) for way in (-1, 1)
        )
        too_high = ~at_most(total.stated, highest)
        fails = (too_high | ~at_most(lowest, total.stated)).true
        if total.balances.any():
            fails = np.where(total.balances == 0, fails, too_high.true | (total.balances > 1))
        # An interval that reaches the target passes: a sum fails only if all of it does.
        return Truths.of(~fails, ~total.incomplete & bool(names))

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        total = total_of(scope, scope.expand(self.sum))
        yield sum_complaint(
            self._subject(scope), total, f"must add up to {self._target}", self._target
        )

    def describe(self, scope: Scope) -> str:
        return f"{self._subject(scope)} must add up to {self._target}"

    def repair(self, scope: Scope, column: str) -> Floats | None:
        return rest_of(scope, scope.expand(self.sum), column, self.equals)

    def _subject(self, scope: Scope) -> str:
        labels = [scope.called(name) for name in self.sum]
        return " + ".join(labels if len(labels) <= 8 else [*labels[:3], "...", labels[-1]])

    @property
    def _target(self) -> str:
        return figure(self.equals) + (f" ± {figure(self.tolerance)}" if self.tolerance else "")
