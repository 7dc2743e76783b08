"""Decides which estimates are sure enough to be written into a table."""

from dataclasses import dataclass

import numpy as np

from tundish.contracts.completer import Estimate
from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.learning.calibration import Probabilities
from tundish.pipeline.learning.model import Model


@dataclass(frozen=True)
class Confidence:
    max_width: float
    """Of an interval, as a share of the range that holds 90% of the measured values."""
    min_probability: float

    def __post_init__(self) -> None:
        if not (self.max_width > 0 and 0 <= self.min_probability <= 1):
            raise TundishError("--max-width must be above 0, and --min-probability from 0 to 1.")

    def accepts(self, model: Model, estimate: Estimate) -> Mask:
        if isinstance(model.calibration, Probabilities):
            return np.asarray(model.calibration.of(estimate).max(axis=1) >= self.min_probability)
        low, high = np.quantile(model.study.values, [0.05, 0.95])
        return np.asarray(2 * model.calibration.margin(estimate) <= self.max_width * (high - low))
