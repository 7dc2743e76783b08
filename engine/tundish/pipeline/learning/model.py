"""Picks the best completer by cross-validation, calibrates it and fits it to every row."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from tundish.contracts.completer import Completer, Estimate
from tundish.contracts.detector import Matrix, State
from tundish.contracts.format import Mask
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.calibration import Intervals, Probabilities
from tundish.pipeline.learning.study import FOLDS, Study
from tundish.pipeline.learning.support import is_remote
from tundish.progress import track
from tundish.results.validation import Validation
from tundish.threads import in_threads, one_blas_thread

FORWARD_MODELS = ("kriging", "extra_trees", "forest", "network", "knn")
_ENOUGH_HELD_OUT = 2000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    study: Study
    completer: Completer
    state: State
    calibration: Intervals | Probabilities
    validation: Validation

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

    def is_outside(self, frame: pd.DataFrame) -> Mask:
        """Rows unlike any that were learned from, for which the intervals promise nothing."""
        encoder = self.study.encoder
        return encoder.is_strange(frame) | is_remote(self.study, encoder.encode(frame))


def train(study: Study, completers: Sequence[Completer], seed: int) -> Model:
    # The folds already fill the cores.
    with one_blas_thread():
        held_out, truth = _cross_validate(study, completers, seed)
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
    return Model(
        study, winner, trials.learn(winner, study.examples(), seed), calibration, validation
    )


def _cross_validate(
    study: Study, completers: Sequence[Completer], seed: int
) -> tuple[list[Estimate], Matrix]:
    """Each completer's estimates for rows that it did not see, and those rows' values."""
    folds = study.deal(FOLDS, np.random.default_rng(seed))
    # A large table tells all there is to know after a fold or two.
    needed = int(np.ceil(FOLDS * _ENOUGH_HELD_OUT / len(study.rows)))
    splits = [study.split(fold) for fold in folds[:needed]]

    def run(job: tuple[Completer, tuple[Study, Study]]) -> Estimate:
        completer, (training, test) = job
        return trials.try_out(completer, training.examples(), test.veiled, seed)

    jobs = list(product(completers, splits))
    done = list(track(in_threads(run, jobs), f"Testing models of {study.target.label}", len(jobs)))
    each = range(0, len(done), len(splits))
    held_out = [trials.joined(done[start : start + len(splits)]) for start in each]
    return held_out, np.concatenate([test.values for _, test in splits])


def _plain(values: Matrix) -> Matrix:
    return values[:, 0] if values.shape[1] == 1 else values.argmax(axis=1).astype(np.float64)
