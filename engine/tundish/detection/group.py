"""The fitted detectors of one group of rows."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import BaseDetector, Features, Matrix, Scores, TableDetector
from tundish.detection.calls import blaming, checked_scores
from tundish.detection.drift import Drift
from tundish.detection.record import Floats, Positions, Record
from tundish.detection.scaling import Scaler
from tundish.detection.spec import Detectors
from tundish.detection.trained import Trained

_WITNESSES = 500


class Group(Record):
    scaler: Scaler
    trained: dict[str, Trained]
    positions: Positions
    """Where its training rows stood in their table, in the order of the held-out scores."""
    witnesses: Floats
    """A few of those rows, from which reasons are drawn."""
    drift: Drift | None = None
    shift: float = 0.0
    """Added to the combined score so that a fixed share lies above 1, if that was asked for."""

    @classmethod
    def fit(
        cls, rows: Features, positions: NDArray[np.intp], detectors: Detectors, seed: int
    ) -> Self:
        scaler = Scaler.fit(rows.numbers)
        trained = {
            name: Trained.fit(each, _view(each, scaler, rows), seed)
            for name, each in detectors.items()
        }
        drawn = np.sort(np.random.default_rng(seed).permutation(len(rows))[:_WITNESSES])
        return cls(
            scaler=scaler, trained=trained, positions=positions, witnesses=rows.numbers[drawn]
        )

    def is_whole(self, width: int) -> bool:
        """Whether its arrays have the shapes that so many number columns call for."""
        scaler, rows = self.scaler, self.positions.size
        return (
            rows > 1
            and {each.held_out.shape for each in self.trained.values()} == {self.positions.shape}
            and self.witnesses.shape == (min(rows, _WITNESSES), width)
            and scaler.centre.shape == scaler.spread.shape == (width,)
            and scaler.partners.shape == scaler.slopes.shape == (width, scaler.slopes.shape[-1])
            and {*scaler.known.tolist(), *scaler.partners.flat} <= set(range(width))
        )

    def held_out(self) -> Matrix:
        """The calibrated scores of the training rows, a column per detector."""
        return np.column_stack([each.calibrate(each.held_out) for each in self.trained.values()])

    def score(
        self, detectors: Detectors, rows: Features, positions: NDArray[np.intp] | None
    ) -> Matrix:
        """Calibrated scores. Rows at the `positions` of training rows get their held-out ones."""
        places = np.zeros(len(rows), dtype=np.intp)
        new = np.ones(len(rows), dtype=bool)
        if positions is not None and positions.min() <= self.positions[-1]:
            places = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
            new = self.positions[places] != positions
        unknown = rows if new.all() else rows[new]
        scores = np.empty((len(rows), len(detectors)))
        for column, (name, detector) in enumerate(detectors.items()):
            trained = self.trained[name]
            raw = trained.held_out[places]
            if new.any():
                raw[new] = trained.score(detector, _view(detector, self.scaler, unknown))
            scores[:, column] = trained.calibrate(raw)
        return scores

    def combine(self, combiner: Combiner, scores: Matrix) -> Scores:
        with blaming(combiner, "combine the scores"):
            combined = combiner.combine(scores.copy(), list(self.trained))
            return checked_scores(combined, len(scores)) + self.shift


def _view(detector: BaseDetector[Any], scaler: Scaler, rows: Features) -> Matrix | Features:
    """The rows in the form that a detector takes, as a copy that it is free to spoil."""
    if isinstance(detector, TableDetector):
        return replace(rows, numbers=rows.numbers.copy(), categories=rows.categories.copy())
    return scaler.matrix(rows.numbers)
