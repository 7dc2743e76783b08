"""The fitted detectors of one group of rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import BaseDetector, Features, Matrix, Scores, TableDetector
from tundish.detection.calls import blaming, checked_scores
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
    shift: float = 0.0
    """Added to the combined score so that a fixed share lies above 1, if that was asked for."""

    @classmethod
    def fit(
        cls, rows: Features, positions: NDArray[np.intp], detectors: Detectors, seed: int
    ) -> Self:
        scaler = Scaler.fit(rows.numbers)
        view = _viewer(scaler, rows)
        trained = {name: Trained.fit(each, view(each), seed) for name, each in detectors.items()}
        drawn = np.sort(np.random.default_rng(seed).permutation(len(rows))[:_WITNESSES])
        return cls(
            scaler=scaler, trained=trained, positions=positions, witnesses=rows.numbers[drawn]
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
        if positions is not None:
            places = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
            new = self.positions[places] != positions
        view = _viewer(self.scaler, rows[new])
        scores = np.empty((len(rows), len(detectors)))
        for column, (name, detector) in enumerate(detectors.items()):
            trained = self.trained[name]
            raw = trained.held_out[places]
            if new.any():
                raw[new] = trained.score(detector, view(detector))
            scores[:, column] = trained.calibrate(raw)
        return scores

    def combine(self, combiner: Combiner, scores: Matrix) -> Scores:
        with blaming(combiner, "combine the scores"):
            combined = combiner.combine(scores.copy(), list(self.trained))
            return checked_scores(combined, len(scores)) + self.shift


def _viewer(scaler: Scaler, rows: Features) -> Callable[[BaseDetector[Any]], Matrix | Features]:
    """Gives each detector the rows in the form it takes, as a copy that it is free to spoil."""
    matrix = cache(lambda: scaler.matrix(rows.numbers))

    def view(detector: BaseDetector[Any]) -> Matrix | Features:
        if isinstance(detector, TableDetector):
            return replace(rows, numbers=rows.numbers.copy(), categories=rows.categories.copy())
        return matrix().copy()

    return view
