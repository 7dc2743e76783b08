"""Limits that depend on a category, such as an alloy's grade."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from tundish.contracts.arithmetic import at_most, decimal
from tundish.contracts.rule import Complaint, Limits, Rule, Scope, Word
from tundish.contracts.sentences import either, join, numerals, with_unit
from tundish.contracts.values import Floats, Note, Numbers, Truths
from tundish.plugins.rules.cellular import all_that_are_known
from tundish.wording import listing


class TableLimits(Rule):
    """Each column lies within the limits that a table gives for the row's category."""

    name = "limits"

    limits: Word = Field(description="A name under `tables`.")
    rounded: bool = Field(
        False, description="Round to the limit's own decimals first, so that 0.204 meets 0.20."
    )
    usual: bool = Field(False, description="Word the limits as what is usual, not as a must.")

    def judge(self, scope: Scope) -> Truths:
        _, each = scope.limits(self.limits)
        return all_that_are_known([self._within(scope, limits) for limits in each], scope.rows)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        by, each = scope.limits(self.limits)
        category = [
            part
            for name in by
            for part in (
                " and ",
                scope.called(name),
                " ",
                scope.texts(name).strings.fill_null("blank"),
            )
        ]
        for limits in each:
            if (failed := self._within(scope, limits).false).any():
                low, high = numerals(limits.min), numerals(limits.max)
                span = either(np.isnan(limits.max), join("at least ", low), join(low, " to ", high))
                span = either(np.isnan(limits.min), join("at most ", high), span)
                expected = with_unit(span, scope.unit(limits.column))
                verb = "is usually " if self.usual else "must be "
                yield Complaint(
                    limits.column, join(verb, expected, " for ", *category[1:]), expected, failed
                )

    def describe(self, scope: Scope) -> str:
        by, each = scope.limits(self.limits)
        columns = listing((scope.called(limits.column) for limits in each), most=6)
        return f"{columns} must be within the limits for the row's {listing(map(scope.called, by))}"

    def _within(self, scope: Scope, limits: Limits) -> Truths:
        values = scope.numbers(limits.column).without(Note.BALANCE)
        low = Numbers.of(np.nan_to_num(limits.min, nan=-np.inf))
        high = Numbers.of(np.nan_to_num(limits.max, nan=np.inf))
        within = at_most(low, self._as_compared(values, limits.min_decimals))
        within &= at_most(self._as_compared(values, limits.max_decimals), high)
        limited = ~(np.isnan(limits.min) & np.isnan(limits.max))
        return Truths(within.true & limited, within.false)

    def _as_compared(self, values: Numbers, decimals: Floats) -> Numbers:
        if not self.rounded:
            return values
        # Halves go to the even digit, as standards for test data ask.
        return values.map(lambda ends: np.rint(decimal(ends * 10**decimals)) / 10**decimals)
