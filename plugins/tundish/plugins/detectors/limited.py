"""The option to flag a fixed share of the rows, which several detectors offer."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Detector, Scores, State


class Limited(Detector):
    share: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="Flag this share of the training rows. By default, clean rows go unflagged.",
    )

    def limit(self, state: State, held_out: Scores) -> float | None:
        if self.share is None:
            return self.quiet_limit(state, held_out)
        return float(np.quantile(held_out, 1 - self.share))

    @abstractmethod
    def quiet_limit(self, state: State, held_out: Scores) -> float | None:
        """A limit that clean rows seldom pass. None leaves it to the engine."""
