"""Kinds of check. A ruleset picks one by its key, such as `sum:` or `check:`."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, PrivateAttr

from tundish.contracts.format import Mask, Positions
from tundish.contracts.plugin import Plugin
from tundish.contracts.sentences import Text, either, join, spell, with_unit
from tundish.contracts.values import Floats, Group, Numbers, Texts, Truths, Value, type_of
from tundish.errors import TundishError


def _as_word(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _as_share(value: Any) -> Any:
    if isinstance(value, str) and value.endswith("%"):
        return float(value.removesuffix("%")) / 100
    return value


Word = Annotated[str, BeforeValidator(_as_word)]
"""Text that YAML may have taken for a number, such as the grade 6061."""
Words = Annotated[
    tuple[Word, ...], BeforeValidator(lambda one: one if isinstance(one, list | tuple) else [one])
]
"""A list of words, or a single one."""
Share = Annotated[float, BeforeValidator(_as_share), Field(ge=0, le=1)]
"""A number from 0 to 1, which may be written as 5%."""
Bound = Annotated[float | str | None, Field(union_mode="left_to_right")]
"""A number, or a date as text."""


@dataclass(frozen=True)
class Limits:
    """Each row's limits for one column, from a limit table. NaN means no limit."""

    column: str
    min: Floats
    max: Floats
    min_decimals: Floats
    max_decimals: Floats


class Scope(ABC):
    """Some rows of a table, under the ruleset's names. A wrong name or type raises TundishError."""

    rows: int

    @abstractmethod
    def __getitem__(self, name: str) -> Value:
        """A column, stated or derived."""

    @abstractmethod
    def expand(self, names: Iterable[str]) -> list[str]:
        """Replace each group's name by those of its columns that the table has."""

    @abstractmethod
    def evaluate(self, expression: str) -> Value: ...

    @abstractmethod
    def condition(self, expression: str) -> Truths: ...

    @abstractmethod
    def in_words(self, expression: str) -> str: ...

    @abstractmethod
    def phrase(self, expression: str) -> tuple[str, Text, Text]:
        """For a failed condition: the column at fault, what it must do, and what was expected."""

    @abstractmethod
    def limits(self, table: str) -> tuple[Sequence[str], Sequence[Limits]]:
        """The columns that pick a limit table's rows, and the limits that they pick."""

    @abstractmethod
    def label(self, name: str) -> str:
        """A column's header in the user's table."""

    @abstractmethod
    def called(self, name: str) -> str:
        """What a message calls a column: its header, without the unit."""

    @abstractmethod
    def unit(self, name: str) -> str: ...

    def numbers(self, name: str) -> Numbers:
        """A column of numbers or dates."""
        if not isinstance(value := self[name], Numbers):
            raise TundishError(f'needs numbers, but "{name}" holds {type_of(value)}.')
        return value

    def group(self, name: str) -> Group:
        return Group({part: self.numbers(part) for part in self.expand([name])}, self.rows)

    def texts(self, name: str) -> Texts:
        """A column of any type, as text."""
        value = self[name]
        return value if isinstance(value, Texts) else Texts.of(spell(value))

    def show(self, name: str) -> Text:
        """A column as a message gives it: `580 °C`, `"sand"` or `blank`."""
        value = self[name]
        text = spell(value)
        shown = (
            join('"', text, '"') if isinstance(value, Texts) else with_unit(text, self.unit(name))
        )
        return either(value.known, shown, "blank")


@dataclass(frozen=True)
class Complaint:
    """What a rule has to say about one column of the rows that failed it."""

    column: str
    demand: Text
    """What follows "x is 5, but" in the message, unless the ruleset gives its own reason."""
    expected: Text = ""
    rows: Mask | None = None
    """Where it applies, if not to every row."""
    fact: Text = None
    """Replaces "x is 5"."""
    value: Text = None
    """Replaces the cell as written, when `column` is not one cell."""


class BaseRule(Plugin):
    """What every kind of check shares."""

    kind = "rule"

    keys: ClassVar[tuple[str, ...]] = ()
    """The keys that select this kind in a ruleset, if not its name."""

    @abstractmethod
    def describe(self, scope: Scope) -> str:
        """What must hold, in plain words."""

    def bounds(self, scope: Scope) -> dict[str, list[float]]:
        """The constant limits on each column, for charts."""
        return {}


class Rule(BaseRule):
    """Judges each row on its own."""

    adds_up: ClassVar[bool] = False
    """Whether a cell of its columns may say "the rest"."""
    repairable: ClassVar[bool] = True
    """Whether a value that fails it may be a slip, for which a better one can be suggested."""

    @abstractmethod
    def judge(self, scope: Scope) -> Truths:
        """True where a row passes, false where it fails, neither where it cannot be told."""

    @abstractmethod
    def explain(self, scope: Scope) -> Iterator[Complaint]:
        """Called with the rows that failed."""

    def repair(self, scope: Scope, column: str) -> Floats | None:
        """The value of `column` that would balance this rule, if there is one."""
        return None


class SurveyingRule(Rule):
    """Judges each row in the light of counts over the whole table, which cost an extra pass."""

    _totals: Counter[str] = PrivateAttr(default_factory=Counter)

    @abstractmethod
    def tally(self, scope: Scope) -> Mapping[str, int]:
        """Counts that add up across blocks."""

    def informed(self, totals: Counter[str]) -> Self:
        copy = self.model_copy()
        copy._totals = totals
        return copy


class TableRule(BaseRule):
    """Judges the table as a whole, and rejects no row."""

    @abstractmethod
    def tally(self, scope: Scope) -> Mapping[str, int]:
        """Counts that add up across blocks."""

    @abstractmethod
    def conclude(self, totals: Counter[str], scope: Scope) -> Iterator[Complaint]:
        """Complaints, each with its `fact`. The scope has no rows; it serves for names."""


class Memory(ABC):
    """What an ordered rule remembers of earlier rows."""

    @abstractmethod
    def judge(self, scope: Scope, row_numbers: Positions) -> tuple[Truths, Complaint]:
        """Judge the next rows. The complaint covers just those that fail."""


class OrderedRule(BaseRule):
    """Judges each row against those before it. It sees the blocks one after another."""

    @abstractmethod
    def start(self) -> Memory: ...
