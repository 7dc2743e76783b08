"""One detector after training: its state, its limit, and its scores on a scale that all share."""

from typing import Any, Self

import numpy as np

from tundish.contracts.detector import BaseDetector, Features, Matrix, Scores, State
from tundish.detection.calls import blaming, checked_scores
from tundish.detection.record import Floats, Record
from tundish.errors import TundishError

_FOLDS = 5


class Trained(Record):
    state: State
    held_out: Floats
    """The raw score of each training row, as if it were new."""
    typical: float
    limit: float

    @classmethod
    def fit(cls, detector: BaseDetector[Any], rows: Matrix | Features, seed: int) -> Self:
        with blaming(detector, "learn from the table"):
            state = detector.fit(rows, seed)
            if not isinstance(state, dict):
                raise TundishError(f"its `fit` returned a {type(state).__name__}, not a dict.")
            own = detector.score_held_out(state, rows, seed)
            held_out = checked_scores(
                _folded(detector, rows, seed) if own is None else own, len(rows)
            )
            limit = detector.limit(state, held_out)
            limit = _quiet_limit(held_out) if limit is None else float(limit)
            if not np.isfinite(limit):
                raise TundishError(f"its limit is {limit}.")
            typical = float(np.median(held_out))
            if typical >= limit:
                typical = limit - (abs(limit) or 1) / 2
            return cls(state=state, held_out=held_out, typical=typical, limit=limit)

    def score(self, detector: BaseDetector[Any], rows: Matrix | Features) -> Scores:
        with blaming(detector, "score the rows"):
            return checked_scores(detector.score(self.state, rows), len(rows))

    def calibrate(self, raw: Scores) -> Scores:
        """0 for a typical row and 1 at the limit. Beyond those, it grows only as a logarithm."""
        linear = (raw - self.typical) / (self.limit - self.typical)
        inside = linear.clip(0, 1)
        return np.asarray(inside + np.sign(linear) * np.log1p(np.abs(linear - inside)))


def _folded(detector: BaseDetector[Any], rows: Matrix | Features, seed: int) -> Scores:
    # Folds are drawn at random: in a sorted table, a run of rows is unlike all the others.
    folds = np.random.default_rng(seed).permutation(len(rows)) % _FOLDS
    scores = np.empty(len(rows))
    for fold in range(_FOLDS):
        held = folds == fold
        answer = detector.score(detector.fit(rows[~held], seed), rows[held])
        scores[held] = checked_scores(answer, int(held.sum()))
    return scores


def _quiet_limit(held_out: Scores) -> float:
    """Extends the tail of the bulk, which the wrong rows in training do not reach."""
    middle, high = np.quantile(held_out, [0.5, 0.9], method="lower")
    if high > middle:
        return float(high + 4 * (1 + 10 / len(held_out)) * (high - middle))
    # Most rows tie, so only the few that differ can give a scale.
    above = held_out[held_out > middle] - middle
    return float(middle + (4 * np.median(above) if len(above) > 2 else 1e-6 * (abs(middle) or 1)))
