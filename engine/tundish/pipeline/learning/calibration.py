"""Turns a completer's raw estimates into intervals and probabilities that hold on new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tundish.contracts.completer import Estimate
from tundish.contracts.detector import Matrix

COVERAGE = 0.9
_SHARPNESS = np.geomspace(0.2, 8, 25)
_DOUBT = 0.02


@dataclass(frozen=True)
class Intervals:
    """Conformal intervals: a row's spread, times the factor that covered 90% of held-out rows."""

    floor: float
    """Added to each spread, since a model can be unanimous and wrong."""
    factor: float

    @classmethod
    def fit(cls, held_out: Estimate, truth: Matrix) -> Self:
        floor = 0.7 * float(_spread(held_out).mean()) or 1.0
        ratios = np.abs(held_out.values - truth)[:, 0] / (_spread(held_out) + floor)
        level = min(1, COVERAGE * (1 + 1 / len(ratios)))
        return cls(floor, float(np.quantile(ratios, level)))

    def margin(self, estimate: Estimate) -> Matrix:
        return self.factor * (_spread(estimate) + self.floor)


@dataclass(frozen=True)
class Probabilities:
    """Temperature scaling: votes are raised to the power that suited held-out rows best."""

    sharpness: float

    @classmethod
    def fit(cls, held_out: Estimate, truth: Matrix) -> Self:
        def surprise(option: Self) -> float:
            chances = option.of(held_out)
            # One imagined miss, or a few lucky rows would make every answer certain.
            miss = np.log(chances.min(axis=1)).mean()
            return -float(np.sum(truth * np.log(chances)) + miss)

        return min((cls(float(power)) for power in _SHARPNESS), key=surprise)

    def of(self, estimate: Estimate) -> Matrix:
        weights = (estimate.values.clip(0, 1) + _DOUBT) ** self.sharpness
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _spread(estimate: Estimate) -> Matrix:
    return np.zeros(len(estimate.values)) if estimate.spread is None else estimate.spread[:, 0]
