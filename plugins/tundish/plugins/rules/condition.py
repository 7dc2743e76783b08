"""Any condition that an expression can state."""

from collections.abc import Iterator

from pydantic import Field

from tundish.contracts.rule import Complaint, Rule, Scope, Word
from tundish.contracts.values import Truths


class Condition(Rule):
    """An expression is true."""

    name = "check"

    check: Word = Field(description="Such as pour_temp > liquidus.")
    about: Word | None = Field(None, description="The column that findings name, if not the first.")

    def judge(self, scope: Scope) -> Truths:
        if self.about:
            scope[self.about]
        return scope.condition(self.check)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        column, demand, expected = scope.phrase(self.check)
        if self.about not in (None, column):
            demand, expected = f"the rule is that {self.describe(scope)}", ""
        yield Complaint(self.about or column, demand, expected)

    def describe(self, scope: Scope) -> str:
        return scope.in_words(self.check)
