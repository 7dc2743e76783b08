"""What combiners that weigh their detectors share."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field, FiniteFloat

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import Matrix, Scores
from tundish.wording import did_you_mean, listing


class Weighted(Combiner):
    weights: dict[str, FiniteFloat] = Field(
        default={}, description="How much each detector counts, by name. The others count 1."
    )

    def objection(self, detectors: Sequence[str]) -> str | None:
        for name in self.weights:
            if name not in detectors:
                return (
                    f'It has a weight for "{name}", but the detectors are {listing(detectors)}.'
                    f"{did_you_mean(name, detectors)}"
                )
        weights = self.weigh(detectors)
        if weights.min() < 0 or not weights.any():
            return "No weight may be negative, and one must be above 0."
        return None

    def weigh(self, detectors: Sequence[str]) -> Scores:
        return np.array([self.weights.get(name, 1.0) for name in detectors])

    def mean(self, scores: Matrix, detectors: Sequence[str]) -> Scores:
        weights = self.weigh(detectors)
        # Not a matrix product, whose last digit can depend on the number of rows.
        return np.asarray(sum(map(np.multiply, scores.T, weights)) / weights.sum())
