"""Detectors learn what is usual, and score each row by how far it is from that."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.plugin import Plugin
from tundish.wording import figure

Matrix = NDArray[np.float64]
Scores = NDArray[np.float64]
"""One per row. Higher is more unusual."""
State = dict[str, Any]
"""Numeric arrays and JSON values, nested in lists and dicts. It is saved without pickle."""

BLANK = -1
UNSEEN = -2


@dataclass(frozen=True)
class Features:
    """Rows in the user's own units, with their blanks and categories."""

    numbers: Matrix
    """NaN where blank."""
    categories: NDArray[np.int32]
    """Positions in `labels`, or BLANK, or UNSEEN for a label that training never met."""
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    units: Mapping[str, str] = field(default_factory=dict)
    """For the columns that have one."""

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, numbers=self.numbers[rows], categories=self.categories[rows])

    def amount(self, column: int, value: float, digits: int = 10) -> str:
        """A value of a number column as a message shows it: `580 °C`."""
        return f"{figure(value, digits)} {self.units.get(self.number_names[column], '')}".rstrip()


@dataclass(frozen=True)
class Reason:
    """Why a row is unusual, told about one of its cells."""

    column: str
    message: str
    expected: str = ""


Rows = TypeVar("Rows", Matrix, Features)


class BaseDetector(Plugin, Generic[Rows]):
    """What both kinds of detector share. Only `fit` and `score` must be written."""

    kind = "detector"

    @abstractmethod
    def fit(self, rows: Rows, seed: int) -> State:
        """Learn from rows in table order. A few of them may be wrong."""

    @abstractmethod
    def score(self, state: State, rows: Rows) -> Scores:
        """Score new rows, each independently of the others."""

    def score_held_out(self, state: State, rows: Rows, seed: int) -> Scores | None:
        """Score each training row as if it were new. None leaves that to the engine's folds."""
        return None

    def limit(self, state: State, held_out: Scores) -> float | None:
        """The score above which a row is flagged. None leaves that to the engine."""
        return None

    def refusal_of_new_rows(self, state: State) -> str | None:
        """Why this detector can judge only the table it learned from, if that is so."""
        return None

    def summary(self, state: State) -> str | None:
        """A sentence on what it has learned, which `fit` shows."""
        return None


class Detector(BaseDetector[Matrix]):
    """Works on a scaled matrix with no blanks. The engine names the columns behind a flag."""


class TableDetector(BaseDetector[Features]):
    """Works on the values as they are, with blanks and categories, and may give its own reasons."""

    def explain(self, state: State, rows: Features, *, trained: bool) -> list[list[Reason]] | None:
        """The reasons for each flagged row, best first. None leaves them to the engine.

        `trained` says that the rows come from the table that `fit` saw, so that a row
        must not be its own witness.
        """
        return None
