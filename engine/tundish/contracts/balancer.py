"""Balancers even out the classes of a table, by dropping rows and by making new ones."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.plugin import Plugin


@dataclass(frozen=True)
class Balanced:
    """The real rows that stay, and the rows to add."""

    kept: NDArray[np.int64]
    """Positions of real rows. The engine copies them unchanged, each once."""
    made: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Synthetic rows, with the columns of the real ones."""
    made_labels: Sequence[str] = ()
    notes: Sequence[str] = ()
    """Sentences for the user, wherever the result is not what the options asked for."""


class Balancer(Plugin):
    """Resample the classes of a table."""

    kind = "balancer"

    @abstractmethod
    def balance(self, rows: pd.DataFrame, labels: pd.Series, seed: int) -> Balanced:
        """Choose and make rows. The same seed must give the same result.

        `rows` has no blanks, and each column is float64 or categorical. `labels` holds each
        row's class as text, and there are at least two. Both are indexed by position.
        """
