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
from tundish.pipeline.designing.outcomes import DRAWS, Outcomes
from tundish.pipeline.designing.precedent import Precedent
from tundish.pipeline.designing.space import Space
from tundish.pipeline.learning.model import Model
from tundish.pipeline.learning.support import closest

NOVEL = 0.03
"""A row nearer than this to a known one is a copy. Two known rows are typically 1 apart."""
_STRAYING = 0.1
_BACKING = 0.1
_BARRED = 10.0


@dataclass(frozen=True)
class Judge:
    space: Space
    models: Sequence[Model]
    want: Condition
    limits: Sequence[Condition]
    passes_rules: Callable[[pd.DataFrame], Mask]
    measured: pd.DataFrame
    """The targets of the known rows, blank where they were not measured."""
    seed: int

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
        support = _BACKING * self._precedent.backing(rows) - _STRAYING * distance
        merit = chance + support - shortfall - _BARRED * ~allowed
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
    def completed(self) -> pd.DataFrame:
        """The known rows with every target: as measured, or else as predicted."""
        known = self.space.known
        rows = self.predicted(known, [model.estimate(known) for model in self.models])
        rows.update(self.measured.reset_index(drop=True))
        return rows

    @cached_property
    def _precedent(self) -> Precedent:
        return Precedent(self.models, self.completed, self.want.holds(self.completed))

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
        return float(np.clip(np.quantile(gaps.min(axis=1), 0.9, method="lower"), 5 * NOVEL, 1))

    @cached_property
    def _outcomes(self) -> list[Outcomes]:
        return [Outcomes(model, self.seed) for model in self.models]

    def _chance(self, rows: pd.DataFrame, estimates: Sequence[Estimate]) -> Matrix:
        """The share of plausible outcomes that meet the target."""
        named = [name for name in dict.fromkeys(self.want.columns.values()) if name in rows]
        drawn = rows[named].iloc[np.repeat(np.arange(len(rows)), DRAWS)].reset_index(drop=True)
        for outcomes, estimate in zip(self._outcomes, estimates, strict=True):
            drawn[outcomes.model.study.target.name] = outcomes.draw(rows, estimate).ravel()
        return np.asarray(self.want.holds(drawn).reshape(len(rows), DRAWS).mean(axis=1))
