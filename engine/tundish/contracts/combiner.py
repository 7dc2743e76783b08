"""Combiners turn the detectors' verdicts on a row into one."""

from abc import abstractmethod
from collections.abc import Sequence

from tundish.contracts.detector import Matrix, Scores
from tundish.contracts.plugin import Plugin


class Combiner(Plugin):
    """Works on calibrated scores: 0 is a typical row, and a row above 1 is flagged."""

    kind = "combiner"

    @abstractmethod
    def combine(self, scores: Matrix, detectors: Sequence[str]) -> Scores:
        """One score for each row, on the same scale. `scores` has a column per detector."""

    def objection(self, detectors: Sequence[str]) -> str | None:
        """Why the options do not suit these detectors, as a sentence, if they do not."""
        return None
