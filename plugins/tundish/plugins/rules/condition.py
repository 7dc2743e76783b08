"""Any condition that an expression can state."""

from collections.abc import Iterator

from pydantic import Field

from tundish.contracts.rule import Complaint, Rule, Scope, Word
from tundish.contracts.values import Truths


class Condition(Rule):
    """An expression is true. Its findings name the column that it mentions first."""

    name = "check"

    check: Word = Field(description="Such as pour_temp > liquidus.")

    def judge(self, scope: Scope) -> Truths:
        return scope.condition(self.check)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        yield Complaint(*scope.phrase(self.check))

    def describe(self, scope: Scope) -> str:
        return scope.in_words(self.check)
