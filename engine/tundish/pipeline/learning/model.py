"""Picks the best completer by cross-validation, calibrates it and fits it to every row."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Self

import numpy as np
import pandas as pd

from tundish.contracts.completer import Completer, Estimate
from tundish.contracts.detector import Matrix, State
from tundish.contracts.format import Mask
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.calibration import Intervals, Probabilities
from tundish.pipeline.learning.study import FOLDS, Study, alike
from tundish.pipeline.learning.support import is_remote
from tundish.progress import track
from tundish.results.validation import Validation
from tundish.threads import in_threads, one_blas_thread

FORWARD_MODELS = ("kriging", "extra_trees", "forest", "network", "knn")
_ENOUGH_HELD_OUT = 2000
_MOST_PATTERNS = 20
_FEWEST_TO_CALIBRATE = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    study: Study
    completer: Completer
    state: State
    calibration: Intervals | Probabilities
    validation: Validation
    folds: Sequence[tuple[State, Study]]
    """What the completer learned in each fold, and the rows that it did not see."""

    def estimate(self, frame: pd.DataFrame) -> Estimate:
        rows = self.study.encoder.encode(frame)
        return trials.estimate(self.completer, self.state, rows, self.study.values.shape[1])

    def answers(self, estimate: Estimate) -> pd.DataFrame:
        """The columns `value`, and `low` and `high` or else `probability`, rounded for reading."""
        if isinstance(self.calibration, Probabilities):
            chances = self.calibration.of(estimate)
            value = pd.Series(self.study.target.classes).to_numpy()[chances.argmax(axis=1)]
            return pd.DataFrame({"value": value, "probability": chances.max(axis=1).round(3)})
        value, margin = estimate.values[:, 0], self.calibration.margin(estimate)
        table = pd.DataFrame({"value": value, "low": value - margin, "high": value + margin})
        measured = self.study.values
        # What was never measured below zero, such as a strength, presumably cannot be.
        table = table.clip(lower=0) if measured.min() >= 0 else table
        fine = min(measured.std(), 10 * margin.min(initial=np.inf) or np.inf)
        return table.round(max(0, 2 - int(np.floor(np.log10(fine or 1)))))

    def by_blanks(self, frame: pd.DataFrame) -> Iterator[tuple[Mask, Self]]:
        """The rows that lack the same inputs, each time with the model calibrated for such rows.

        One scale for all would be too wide for full rows, and too narrow for those with gaps.
        """
        blanks = frame[list(self.study.encoder.columns)].isna().to_numpy()
        kinds = alike(blanks.astype(np.float64))
        sizes, rest = np.bincount(kinds), np.ones(len(frame), bool)
        for kind in np.argsort(-sizes, kind="stable")[: _MOST_PATTERNS * (len(sizes) > 1)]:
            rows = kinds == kind
            rest &= ~rows
            yield rows, self._calibrated_without(blanks[rows.argmax()])
        if rest.any():
            yield rest, self

    def _calibrated_without(self, blank: Mask) -> Self:
        tests = [~(test.blanks & ~blank).any(axis=1) for _, test in self.folds]
        if sum(rows.sum() for rows in tests) < _FEWEST_TO_CALIBRATE:
            return self
        encoder, outputs = self.study.encoder, self.study.values.shape[1]
        names, estimates, truth = set(compress(encoder.columns, blank)), [], []
        for (state, test), rows in zip(self.folds, tests, strict=True):
            emptied = encoder.emptied(test.rows[rows], names)
            estimates.append(trials.estimate(self.completer, state, emptied, outputs))
            truth.append(test.values[rows])
        fitted = self.calibration.fit(trials.joined(estimates), np.concatenate(truth))
        return replace(self, calibration=fitted)

    def is_outside(self, frame: pd.DataFrame) -> Mask:
        """Rows unlike any that were learned from, for which the intervals promise nothing."""
        encoder = self.study.encoder
        return encoder.is_strange(frame) | is_remote(self.study, encoder.encode(frame))


def train(study: Study, completers: Sequence[Completer], seed: int) -> Model:
    # The folds already fill the cores.
    with one_blas_thread():
        held_out, states, tests = _cross_validate(study, completers, seed)
    truth = np.concatenate([test.values for test in tests])
    errors = [float(trials.errors(estimate.values, truth).mean()) for estimate in held_out]
    best = int(np.argmin(errors))
    target, winner = study.target, completers[best]
    calibration = (Probabilities if target.classes else Intervals).fit(held_out[best], truth)
    margins = calibration.margin(held_out[best]) if isinstance(calibration, Intervals) else [0.0]
    guess = truth.mean(axis=0) if target.classes else np.median(truth, axis=0)
    validation = Validation(
        target=target.label,
        unit=target.unit,
        classes=target.class_names,
        inputs=list(study.encoder.columns),
        rows=len(study.rows),
        by_composition=study.by_composition,
        errors={completer.name: error for completer, error in zip(completers, errors, strict=True)},
        winner=winner.name,
        blind_error=float(trials.errors(np.broadcast_to(guess, truth.shape), truth).mean()),
        margin=float(np.median(margins)),
        measured=_plain(truth),
        predicted=_plain(held_out[best].values),
    )
    log.debug("Errors on %s: %s", target.label, validation.errors)
    state = trials.learn(winner, study.examples(), seed)
    folds = list(zip(states[best], tests, strict=True))
    return Model(study, winner, state, calibration, validation, folds)


def _cross_validate(
    study: Study, completers: Sequence[Completer], seed: int
) -> tuple[list[Estimate], list[Sequence[State]], list[Study]]:
    """Each completer's estimates for rows that it did not see, its states, and those rows."""
    folds = study.deal(FOLDS, np.random.default_rng(seed))
    # A large table tells all there is to know after a fold or two.
    needed = int(np.ceil(FOLDS * _ENOUGH_HELD_OUT / len(study.rows)))
    splits = [study.split(fold) for fold in folds[:needed]]

    def run(job: tuple[Completer, tuple[Study, Study]]) -> tuple[Estimate, State]:
        completer, (training, test) = job
        state = trials.learn(completer, training.examples(), seed)
        return trials.estimate(completer, state, test.veiled, test.values.shape[1]), state

    jobs = list(product(completers, splits))
    done = list(track(in_threads(run, jobs), f"Testing models of {study.target.label}", len(jobs)))
    each = [done[start : start + len(splits)] for start in range(0, len(done), len(splits))]
    held_out = [trials.joined([estimate for estimate, _ in own]) for own in each]
    return held_out, [[state for _, state in own] for own in each], [test for _, test in splits]


def _plain(values: Matrix) -> Matrix:
    return values[:, 0] if values.shape[1] == 1 else values.argmax(axis=1).astype(np.float64)
