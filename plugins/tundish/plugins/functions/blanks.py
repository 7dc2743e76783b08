"""Functions that deal with blank cells."""

from tundish import Function, TundishError
from tundish.contracts.values import Note, Truths, Value, choose, type_of


class IsBlank(Function):
    """Whether a cell is blank. An unreadable one cannot be told."""

    name = "is_blank"
    takes = ("any",)

    def call(self, x: Value) -> Truths:
        return Truths.of(x.blank, ~x.noted(Note.UNREADABLE))


class FirstKnown(Function):
    """The first of its arguments that has a value."""

    name = "first_known"
    takes = ("any", "...")

    def call(self, *choices: Value) -> Value:
        if len(set(map(type_of, choices))) > 1:
            raise TundishError("gives first_known arguments of different types.")
        return choose([choice.known for choice in choices], choices)
