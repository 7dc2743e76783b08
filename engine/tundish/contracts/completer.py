"""Completers learn a property from the rows that have it, and estimate it for the others."""

from abc import abstractmethod
from dataclasses import dataclass

from tundish.contracts.detector import Matrix, State
from tundish.contracts.plugin import Plugin


@dataclass(frozen=True)
class Examples:
    """What there is to learn from. Inputs are scaled to about 0..1 and have no blanks."""

    rows: Matrix
    values: Matrix
    """A column for a number. For classes, a column each, with 1 for the row's class and else 0."""
    unlabelled: Matrix
    """Rows whose value is missing. Only semi-supervised methods have a use for them."""
    classes: bool = False


@dataclass(frozen=True)
class Estimate:
    values: Matrix
    """Laid out like `Examples.values`. For classes, each one's share of the vote."""
    spread: Matrix | None = None
    """Optional, of the same shape, in any unit: larger where the value is less sure."""


class Completer(Plugin):
    """A model of one property. The engine adds validation, intervals and probabilities."""

    kind = "completer"

    @abstractmethod
    def fit(self, examples: Examples, seed: int) -> State:
        """Learn from the examples. Several folds may be fitted at once, on threads."""

    @abstractmethod
    def predict(self, state: State, rows: Matrix) -> Estimate:
        """Estimate each row independently of the others."""
