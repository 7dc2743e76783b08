"""A cell must be there, and must be readable."""

from collections.abc import Iterator

from pydantic import Field

from tundish.contracts.format import ColumnType
from tundish.contracts.rule import Complaint, Rule, Scope, Word
from tundish.contracts.values import Note, Truths
from tundish.plugins.rules.cellular import CellRule

_TYPES = {
    "number": "a number",
    "integer": "a whole number",
    "text": "text",
    "date": "a date",
    "boolean": "yes or no",
}


class Readable(CellRule):
    """Each cell can be read as its column's type. Every declared column gets this check."""

    name = "readable"

    readable: ColumnType = Field(description="The type that the column is declared with.")

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        column = scope[name]
        if column.complete:
            return Truths.everywhere(scope.rows)
        return Truths.of(~column.noted(Note.UNREADABLE), ~column.blank)

    def expected(self, scope: Scope, name: str) -> str:
        return _TYPES[self.readable]


class Required(Rule):
    """No cell is blank. With `when`, a column can be required of some rows only."""

    name = "required"

    required: Word = Field(description="The column.")

    def judge(self, scope: Scope) -> Truths:
        if (column := scope[self.required]).complete:
            return Truths.everywhere(scope.rows)
        return Truths(~(blank := column.blank) & ~column.noted(Note.UNREADABLE), blank)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        yield Complaint(self.required, "is required", "a value")

    def describe(self, scope: Scope) -> str:
        return f"{scope.called(self.required)} must not be blank"
