"""The rules that were learned, and what they predict."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.pipeline.mining.conditions import Condition
from tundish.ruleset.expression import Expression


def expression(conditions: Sequence[Condition]) -> str:
    return " and ".join(condition.expression for condition in conditions)


def matching(conditions: Sequence[Condition], frame: pd.DataFrame) -> Mask:
    """Judged in the ruleset language, so that a prediction agrees with `check`."""
    when = Expression(expression(conditions))
    return when.holds(pd.DataFrame({name: _plain(frame[name]) for name in when.names}))


def _plain(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    levels = column.cat.categories.dtype
    return column.astype("boolean" if levels.kind == "b" else levels)


@dataclass(frozen=True)
class Learned:
    """One rule, with its counts on the real rows."""

    conditions: Sequence[Condition]
    then: str
    worth: float
    """Its evidence on the rows that better rules leave, less the cost of its conditions."""
    hits: int
    matches: int


@dataclass(frozen=True)
class RuleBase:
    rules: Sequence[Learned]
    sizes: Mapping[str, int]
    """The real rows of each class, largest first."""
    notes: Sequence[str] = ()

    def columns(self, classes: Collection[str]) -> list[str]:
        """Those that the rules for these classes read."""
        conditions = (c for rule in self.rules if rule.then in classes for c in rule.conditions)
        return list(dict.fromkeys(name for c in conditions for name in c.quantity.names))

    def predict(self, frame: pd.DataFrame) -> NDArray[np.object_]:
        """The class with the highest score, or the largest class where no rule matches.

        A rule scores the log of its lift. Scored by confidence, a common class would always win.
        """
        classes = list(self.sizes)
        total = sum(self.sizes.values())
        scores = np.zeros((len(classes), len(frame)))
        for rule in self.rules:
            share = self.sizes[rule.then] / total
            # As if one more ordinary row had matched, so that few rows count for less than many.
            lift = (rule.hits + share) / (rule.matches + 1) / share
            score = scores[classes.index(rule.then)]
            np.maximum(score, math.log(lift) * matching(rule.conditions, frame), out=score)
        return np.asarray(np.array(classes, dtype=object)[scores.argmax(axis=0)])
