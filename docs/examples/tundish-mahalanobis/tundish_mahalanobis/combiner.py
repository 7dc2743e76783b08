"""Trust one detector, as long as another backs it."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from tundish import Combiner, Matrix, Scores


class Seconded(Combiner):
    """Flag a row that one detector flags and a second finds at least suspicious."""

    name = "seconded"

    backing: float = Field(0.5, gt=0, le=1, description="The score that the second must exceed.")

    def objection(self, detectors: Sequence[str]) -> str | None:
        return "It needs two detectors or more." if len(detectors) < 2 else None

    def combine(self, scores: Matrix, detectors: Sequence[str]) -> Scores:
        ranked = np.sort(scores, axis=1)
        return np.minimum(ranked[:, -1], ranked[:, -2] / self.backing)
