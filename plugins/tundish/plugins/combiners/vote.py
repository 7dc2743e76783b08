"""Combine detectors by counting their flags."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Matrix, Scores
from tundish.plugins.combiners.weighted import Weighted
from tundish.wording import figure

# Weights of 0.1 and 0.7 reach 0.8.
_SLACK = 1e-9


class Vote(Weighted):
    """Flag a row that enough detectors flag."""

    name = "vote"

    at_least: float | None = Field(
        default=None, gt=0, description="The votes needed. By default, half of them or more."
    )

    def objection(self, detectors: Sequence[str]) -> str | None:
        votes = self.weigh(detectors).sum()
        if self.at_least and self.at_least > votes + _SLACK:
            return f"It needs {figure(self.at_least)} votes, but there are only {figure(votes)}."
        return super().objection(detectors)

    def combine(self, scores: Matrix, detectors: Sequence[str]) -> Scores:
        weights = self.weigh(detectors)
        needed = self.at_least or weights.sum() / 2
        order = np.argsort(-scores, axis=1, kind="stable")
        carried = (weights[order].cumsum(axis=1) >= needed - _SLACK).argmax(axis=1)
        rows = np.arange(len(scores))
        deciding = scores[rows, order[rows, carried]]
        # Below the limit every detector has a say, which ranks rows better than any one of them.
        return np.where(
            deciding > 1, deciding, self.mean(scores.clip(max=1), detectors).clip(max=1)
        )
