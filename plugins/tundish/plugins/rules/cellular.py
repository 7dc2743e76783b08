"""The base of rules that judge each cell of their columns alone."""

import operator
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import reduce

from pydantic import Field

from tundish.contracts.rule import Complaint, Rule, Scope, Words
from tundish.contracts.values import Truths, unknown
from tundish.wording import listing


def all_that_are_known(each: Sequence[Truths], rows: int) -> Truths:
    """A row fails if any cell does, and passes if at least one could be judged."""
    if len(each) == 1:
        return each[0]
    nothing = unknown("boolean", rows)
    assert isinstance(nothing, Truths)
    false = reduce(operator.or_, (one.false for one in each), nothing.false)
    return Truths(reduce(operator.or_, (one.true for one in each), nothing.true) & ~false, false)


class CellRule(Rule):
    column: Words = Field(min_length=1, description="A column, a list of them, or a group.")

    @abstractmethod
    def judge_cells(self, scope: Scope, name: str) -> Truths: ...

    @abstractmethod
    def expected(self, scope: Scope, name: str) -> str: ...

    def demand(self, scope: Scope, name: str) -> str:
        return f"must be {self.expected(scope, name)}"

    def judge(self, scope: Scope) -> Truths:
        each = [self.judge_cells(scope, name) for name in scope.expand(self.column)]
        return all_that_are_known(each, scope.rows)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        for name in scope.expand(self.column):
            if (failed := self.judge_cells(scope, name).false).any():
                yield Complaint(name, self.demand(scope, name), self.expected(scope, name), failed)

    def describe(self, scope: Scope) -> str:
        names = scope.expand(self.column) or self.column
        subject = listing(map(scope.called, self.column))
        return f"{'each of ' * (len(names) > 1)}{subject} {self.demand(scope, names[0])}"
