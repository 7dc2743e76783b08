"""Draws the values that a property might turn out to have."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.completer import Estimate
from tundish.contracts.detector import Matrix, State
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.calibration import Probabilities
from tundish.pipeline.learning.model import Model

DRAWS = 128
_PANEL = 24
_MODELS_SEATS = 8
_PANELLIST = {"forest": {"trees": 8}}
_MOST_ROWS = 4000


class Outcomes:
    """Most draws come from a panel of forests that each saw half of the compositions.

    A search is drawn to the one freak measurement that its model has memorised. Half of the
    panel has never seen that row, so only what several sources bear out looks likely.
    """

    def __init__(self, model: Model, seed: int) -> None:
        self.model = model
        random = np.random.default_rng([seed, *model.study.target.name.encode()])
        study = model.study.sample(_MOST_ROWS, random)
        [self._panellist] = trials.create(_PANELLIST)
        halves = (
            study.split(half)[0] for _ in range(_PANEL // 2) for half in study.deal(2, random)
        )
        self._panel: list[State] = [
            trials.learn(self._panellist, half.examples(), seed + number)
            for number, half in enumerate(halves)
        ]
        # Every row gets the same luck, so that a comparison of two rows is fair.
        quantiles = random.permutation(np.arange(DRAWS) + 0.5) / DRAWS
        self._luck = np.array_split(quantiles, _PANEL + _MODELS_SEATS)

    def draw(self, rows: pd.DataFrame, estimate: Estimate) -> NDArray[np.generic]:
        """DRAWS values for each row, given the model's own estimate."""
        encoded, outputs = self.model.study.encoder.encode(rows), estimate.values.shape[1]
        votes = [
            trials.estimate(self._panellist, one, encoded, outputs).values for one in self._panel
        ]
        opinions = (
            Estimate(vote, estimate.spread) for vote in votes + [estimate.values] * _MODELS_SEATS
        )
        return np.hstack(list(map(self._quantiles, opinions, self._luck)))

    def _quantiles(self, estimate: Estimate, luck: Matrix) -> NDArray[np.generic]:
        calibration = self.model.calibration
        if isinstance(calibration, Probabilities):
            steps = calibration.of(estimate).cumsum(axis=1)[:, None, :-1]
            drawn = np.sum(luck[:, None] > steps, axis=2)
            return np.asarray(np.take(self.model.study.target.classes, drawn))
        # A logistic curve, scaled so that the interval holds 90% of it.
        offsets = np.log(luck / (1 - luck)) / np.log(0.95 / 0.05)
        return np.asarray(estimate.values + np.outer(calibration.margin(estimate), offsets))
