"""A composition adds up, however much of it the table lists."""

from collections.abc import Iterator, Mapping

import numpy as np
from pydantic import Field

from tundish.contracts.arithmetic import Total, at_most, constant
from tundish.contracts.format import Mask, Positions
from tundish.contracts.rule import Complaint, Scope, SurveyingRule, Word
from tundish.contracts.sentences import either
from tundish.contracts.values import Floats, Truths
from tundish.plugins.metallurgy.elements import BASE_METALS, MAJORITY, amounts, largest, lists_base
from tundish.plugins.rules.sum import rest_of, sum_complaint, total_of
from tundish.wording import figure

_ROWS_THAT_SHOW = 3


class CompositionSum(SurveyingRule):
    """A composition adds up to 100, whether its base metal is a number, "Bal." or left out."""

    name = "composition"
    adds_up = True

    composition: Word = Field(description="A group of elements in wt%.")
    lowest: float = Field(description="The lowest sum that passes when the base is a number.")
    highest: float = Field(description="The highest sum that passes when the base is a number.")
    others_below: float = Field(description="The limit on the other elements when it is not.")
    excuse_gaps: bool = Field(
        False,
        description="Pass a low sum if an element is blank or most of the table's sums are low.",
    )

    def tally(self, scope: Scope) -> Mapping[str, int]:
        total, main, listed = self._parts(scope)
        names, _ = amounts(scope.group(self.composition))
        bases = {name: int(np.sum(listed & (main == at))) for at, name in enumerate(names)}
        low = (total.stated.high < 99) & (total.balances == 0) & (main >= 0)
        return {"rows": int(np.sum(main >= 0)), "low": int(low.sum()), **bases}

    def judge(self, scope: Scope) -> Truths:
        total, main, _ = self._parts(scope)
        stated = total.stated

        def limit(value: float) -> Truths:
            return at_most(stated, constant(value, scope.rows))

        too_low = at_most(constant(self.lowest, scope.rows), stated).false
        if self.excuse_gaps:
            lists_some = self._totals["low"] >= max(self._totals["rows"] / 2, _ROWS_THAT_SHOW)
            too_low = too_low & ~total.incomplete & ~(lists_some & (stated.high >= MAJORITY))
        reaches = at_most(constant(self.others_below, scope.rows), stated).true
        too_much = limit(self.others_below).false | (reaches & (self.others_below >= 100))
        wrong = np.where(self._has_base(scope), too_low | limit(self.highest).false, too_much)
        return Truths.of(~(wrong | (total.balances > 1)), (main >= 0) | (total.balances > 0))

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        total, has_base = self._parts(scope)[0], self._has_base(scope)
        room = f"below {figure(self.others_below)}"
        yield sum_complaint(
            self.composition,
            total,
            either(
                has_base,
                "should add up to 100",
                f"should stay {room} to leave room for the base metal",
            ),
            either(has_base, self._span, room),
        )

    def describe(self, scope: Scope) -> str:
        return (
            f"the {self.composition} must add up to {self._span},"
            f" or stay below {figure(self.others_below)} without its base metal"
        )

    def repair(self, scope: Scope, column: str) -> Floats | None:
        return rest_of(scope, scope.expand([self.composition]), column, 100)

    @property
    def _span(self) -> str:
        return f"{figure(self.lowest)} to {figure(self.highest)}"

    def _parts(self, scope: Scope) -> tuple[Total, Positions, Mask]:
        """The sum, each row's largest element, and whether the row seems to list its base."""
        total = total_of(scope, scope.expand([self.composition]))
        _, lines = amounts(scope.group(self.composition))
        return total, largest(lines)[0], lists_base(lines) & (total.balances == 0)

    def _has_base(self, scope: Scope) -> Mask:
        """Where the base metal is given as a number, be it a wrong one."""
        total, main, listed = self._parts(scope)
        names, lines = amounts(scope.group(self.composition))
        has_base = listed & np.isin(
            main, [at for at, name in enumerate(names) if name in BASE_METALS]
        )
        if sum(self._totals[name] for name in names) * 2 >= self._totals["rows"] > 0:
            usual = max(range(len(names)), key=lambda at: self._totals[names[at]])
            has_base |= listed | ~np.isnan(lines[usual])
        return has_base & (total.balances == 0)  # type: ignore[no-any-return]
