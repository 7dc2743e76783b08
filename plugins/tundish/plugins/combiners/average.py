"""Combine detectors by averaging their scores."""

from collections.abc import Sequence

from tundish.contracts.detector import Matrix, Scores
from tundish.plugins.combiners.weighted import Weighted


class Average(Weighted):
    """Flag a row whose mean calibrated score is over the limit, so one sure detector can do it."""

    name = "average"

    def combine(self, scores: Matrix, detectors: Sequence[str]) -> Scores:
        return self.mean(scores, detectors)
