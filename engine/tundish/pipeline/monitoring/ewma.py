"""Smooths the scores, to catch a drift that is too small to show in any one row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.contracts.detector import Features, Matrix, Scores
from tundish.contracts.outcome import CheckedBlock
from tundish.detection.group import Group
from tundish.detection.model import Model
from tundish.errors import TundishError
from tundish.pipeline.tuning import false_alarms_of

COLUMN = "ewma"
_SIMULATED_ROWS = 50_000
_PERIODS = 5
_SIMILAR_SHARE = 0.15
_ROWS_AT_ONCE = 2000
_LARGEST_STEP = 4.0


class Smoother:
    """Takes blocks in order. Each group of the model has an average of its own."""

    def __init__(self, model: Model, weight: float) -> None:
        if not 0 < weight < 1:
            raise TundishError(
                "The EWMA weight is the newest row's share of the average, between 0 and 1."
                f" Try 0.1, not {weight:g}."
            )
        self._model, self._weight = model, weight
        self._rate = false_alarms_of(model.detection)
        self._averages: dict[str, _Average] = {}

    def __call__(self, checked: CheckedBlock) -> CheckedBlock:
        """Add the smoothed score, which is 1 at its limit, and an alarm wherever it is above."""
        assert checked.features is not None and checked.scores is not None
        frame, judgement, encoding = checked.features, checked.judgement, self._model.encoding
        single, rows = judgement.scores["score"].to_numpy(), encoding.features(frame)
        smoothed, lines = np.full(len(frame), np.nan), {}
        for name, members in encoding.split(frame).items():
            if len(members := members[~np.isnan(single[members])]):
                average = self._average(name)
                smoothed[members], leanings = average.advance(single[members], rows[members])
                for at in np.flatnonzero((smoothed[members] > 1) & (single[members] <= 1)):
                    lines[frame.index[members[at]]] = _reason(rows, leanings[at])
        places = frame.index.to_numpy() - checked.start
        checked.scores.insert(len(checked.scores.columns) - 1, COLUMN, np.nan)
        checked.scores.loc[places, COLUMN] = smoothed
        if lines:
            checked.scores.loc[places[smoothed > 1], "flagged"] = 1
            drifts = pd.DataFrame(lines.values(), list(lines), judgement.findings.columns, "str")
            checked.judgement = replace(
                judgement,
                scores=judgement.scores.assign(flagged=checked.scores["flagged"].array[places]),
                findings=pd.concat([judgement.findings, drifts]).sort_index(kind="stable"),
            )
        return checked

    def _average(self, name: str) -> "_Average":
        if name not in self._averages:
            group = self._model.groups[name]
            usual = group.combine(self._model.plugins[1], group.held_out())
            self._averages[name] = _Average(group, usual, self._weight, self._rate)
        return self._averages[name]


class _Average:
    """The running average of one group's scores, and of its columns to say which has moved."""

    def __init__(self, group: Group, usual: Scores, weight: float, rate: float) -> None:
        self._scaler, self._weight = group.scaler, weight
        self._witnesses = group.scaler.matrix(group.witnesses)
        self._scatter = self._residuals(self._witnesses).std(axis=0) + 1e-3
        usual = _capped(usual)
        self._centre = float(usual.mean())
        self._last = np.r_[self._centre, np.zeros(self._witnesses.shape[1])]
        simulated = self._smooth(self._last[:1], _resampled(usual, round(3 / weight))[:, None])
        # The usual level is itself uncertain, the more so if it wandered during training.
        levels = [period.mean() for period in np.array_split(usual, _PERIODS)]
        doubt = 2 * np.std(levels, ddof=1) / np.sqrt(_PERIODS)
        self._reach = float(np.quantile(simulated, 1 - rate) - self._centre + doubt) + 1e-9

    def advance(self, scores: Scores, rows: Features) -> tuple[Scores, Matrix]:
        """After each row: the smoothed score, and how far each column has been leaning."""
        steps = self._residuals(self._scaler.matrix(rows.numbers)) / self._scatter
        steps = steps.clip(-_LARGEST_STEP, _LARGEST_STEP)
        means = self._smooth(self._last, np.column_stack([_capped(scores), steps]))
        self._last = means[-1].copy()
        leanings = np.zeros_like(rows.numbers)
        leanings[:, self._scaler.known] = means[:, 1:]
        return (means[:, 0] - self._centre) / self._reach, leanings

    def _residuals(self, rows: Matrix) -> Matrix:
        """Against similar training rows, so that a change of mode is not taken for the drift."""
        known, residuals = self._witnesses, np.empty_like(rows)
        similar = int(_SIMILAR_SHARE * len(known)) + 2
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            distances = np.square(known).sum(axis=1) - 2 * rows[some] @ known.T
            near = distances <= np.partition(distances, similar, axis=1)[:, [similar]]
            residuals[some] = rows[some] - near / near.sum(axis=1, keepdims=True) @ known
        return residuals

    def _smooth(self, start: Scores, values: Matrix) -> Matrix:
        series = pd.DataFrame(np.vstack([start, values]))
        return np.asarray(series.ewm(alpha=self._weight, adjust=False).mean())[1:]


def _reason(rows: Features, leanings: Scores) -> tuple[str, str, str, str]:
    at = int(np.abs(leanings).argmax())
    name, side = rows.number_names[at], "higher" if leanings[at] > 0 else "lower"
    message = f"the process is drifting: {name} has lately run {side} than in similar training rows"
    return name, COLUMN, message, ""


def _capped(scores: Scores) -> Scores:
    """A row past the limit has its own alarm, and must not drag the next rows over theirs."""
    return np.minimum(scores, 1)


def _resampled(scores: Scores, run: int) -> Scores:
    """A long series made of runs of these scores, which keeps the likeness of neighbours."""
    run = max(min(run, len(scores) // 10), 1)
    starts = np.random.default_rng(0).integers(len(scores), size=_SIMULATED_ROWS // run)
    return scores.take(starts[:, None] + np.arange(run), mode="wrap").ravel()
