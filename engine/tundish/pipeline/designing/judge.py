"""Rates candidates: how likely each is to meet the target, and how well the data supports it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tundish.contracts.completer import Estimate
from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask
from tundish.pipeline.designing.condition import Condition
from tundish.pipeline.designing.space import Space
from tundish.pipeline.learning.calibration import Probabilities
from tundish.pipeline.learning.model import Model
from tundish.pipeline.learning.support import closest

NOVEL = 0.05
"""A row nearer than this to a known one is a copy. Two known rows are typically 1 apart."""
_DRAWS = 100
_STRAYING = 0.1
_BARRED = 10.0


@dataclass(frozen=True)
class Judge:
    space: Space
    models: Sequence[Model]
    want: Condition
    limits: Sequence[Condition]
    passes_rules: Callable[[pd.DataFrame], Mask]

    def rate(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A line per row: `chance`, `meets`, `allowed`, `new`, `series`, and `merit` to rank by."""
        estimates = [model.estimate(rows) for model in self.models]
        predicted = self.predicted(rows, estimates)
        distance = closest(self._landmarks, self.space.place(rows))[0] / self._reach
        chance = self._chance(rows, estimates)
        allowed = self.passes_rules(predicted) & (distance <= 2)
        if self.space.composition.total:
            allowed &= self.space.composition.amounts(rows).min(axis=1) >= 0
        shortfall = self.want.shortfall(predicted)
        for limit in self.limits:
            allowed &= limit.holds(predicted)
            shortfall += _BARRED * limit.shortfall(predicted)
        # A search exploits its model's mistakes, and those grow with the distance from the data.
        merit = chance - shortfall - _STRAYING * distance - _BARRED * ~allowed
        return pd.DataFrame(
            {
                "chance": chance,
                "meets": self.want.holds(predicted),
                "allowed": allowed,
                "new": distance * self._reach >= NOVEL,
                "series": self.space.series(rows).to_numpy(),
                "merit": merit,
            }
        )

    def predicted(self, rows: pd.DataFrame, estimates: Sequence[Estimate]) -> pd.DataFrame:
        rows = rows.reset_index(drop=True)
        for model, estimate in zip(self.models, estimates, strict=True):
            rows[model.study.target.name] = model.answers(estimate)["value"]
        return rows

    @cached_property
    def _landmarks(self) -> Matrix:
        return np.unique(self.space.place(self.space.known), axis=0)

    @cached_property
    def _reach(self) -> float:
        """How far the lonelier known rows are from their closest neighbour."""
        gaps = cdist(
            self._landmarks[:: len(self._landmarks) // 500 + 1], self._landmarks, "cityblock"
        )
        gaps[gaps == 0] = np.inf
        return float(np.clip(np.quantile(gaps.min(axis=1), 0.9, method="lower"), 3 * NOVEL, 1))

    def _chance(self, rows: pd.DataFrame, estimates: Sequence[Estimate]) -> Matrix:
        """The share of plausible outcomes that meet the target. Every row gets the same luck."""
        random = np.random.default_rng(0)
        named = [name for name in dict.fromkeys(self.want.columns.values()) if name in rows]
        outcomes = rows[named].iloc[np.repeat(np.arange(len(rows)), _DRAWS)].reset_index(drop=True)
        for model, estimate in zip(self.models, estimates, strict=True):
            luck = random.permutation(np.arange(_DRAWS) + 0.5) / _DRAWS
            outcomes[model.study.target.name] = _outcomes(model, estimate, luck).ravel()
        return np.asarray(self.want.holds(outcomes).reshape(len(rows), _DRAWS).mean(axis=1))


def _outcomes(model: Model, estimate: Estimate, luck: Matrix) -> np.ndarray:
    """For each row, the value at each of the quantiles in `luck`."""
    if isinstance(model.calibration, Probabilities):
        steps = model.calibration.of(estimate).cumsum(axis=1)[:, None, :-1]
        return np.asarray(model.study.target.classes)[np.sum(luck[:, None] > steps, axis=2)]
    # A logistic curve, scaled so that the interval holds 90% of it.
    offsets = np.log(luck / (1 - luck)) / np.log(0.95 / 0.05)
    return np.asarray(estimate.values + np.outer(model.calibration.margin(estimate), offsets))
