"""Tests whether filled rows help models other than the one that filled them."""

from dataclasses import replace

import numpy as np

from tundish.contracts.completer import Completer, Examples
from tundish.contracts.detector import Matrix
from tundish.contracts.format import Positions
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.confidence import Confidence
from tundish.pipeline.learning.model import Model
from tundish.pipeline.learning.study import Study
from tundish.progress import track
from tundish.registry import Choice
from tundish.results.complete import Comparison, Transfer
from tundish.threads import in_threads, one_blas_thread

_JUDGES: list[Choice] = [{"network": {"steps": 200}}, {"forest": {"trees": 16}}, "knn"]
_FOLDS = (5, 10)
_ROWS_IN_ALL = 1500
_FEWEST_ROWS, _MOST_ROWS = 400, 1200


def check_transfer(
    model: Model, confidence: Confidence, *, repeats: int, targets: int, seed: int
) -> Transfer:
    """Train each judge with and without filled rows, and score it on measured rows alone.

    The `targets` of a run share a budget of rows, since each takes hundreds of fits.
    """
    random = np.random.default_rng(seed)
    study = model.study.sample(min(max(_ROWS_IN_ALL // targets, _FEWEST_ROWS), _MOST_ROWS), random)
    judges = trials.create(_JUDGES)
    jobs = [
        (folds, repeat, fold)
        for folds in _FOLDS
        for repeat in range(repeats)
        for fold in study.deal(folds, random)
    ]

    def run(job: tuple[int, int, Positions]) -> Matrix:
        _, repeat, fold = job
        training, test = study.split(fold)
        return _summed_errors(model, confidence, judges, training, test, seed + repeat)

    description = f"Testing whether filling {study.target.label} helps"
    with one_blas_thread():
        sums = np.array(list(track(in_threads(run, jobs), description, len(jobs))))
    comparisons = []
    for folds in _FOLDS:
        own = sums[[job[0] == folds for job in jobs]]
        own = own.reshape(repeats, -1, len(judges), 2) / len(study.rows)
        comparisons += [
            _compare(judge.name, folds, own[:, :, at]) for at, judge in enumerate(judges)
        ]
    return Transfer(comparisons, len(study.rows), repeats)


def _summed_errors(
    model: Model,
    confidence: Confidence,
    judges: list[Completer],
    training: Study,
    test: Study,
    seed: int,
) -> Matrix:
    """A row per judge: its error without the filled rows, and with them."""
    # Filled afresh, or the held-out values would reach the judges by way of the filled ones.
    guesses = trials.try_out(model.completer, training.examples(), training.unlabelled, seed)
    sure = confidence.accepts(model, guesses)
    values, classes = guesses.values[sure], training.target.classes
    if classes:
        values = np.eye(len(classes))[values.argmax(axis=1)]
    plain = Examples(training.rows, training.values, training.rows[:0], bool(classes))
    filled = replace(
        plain,
        rows=np.concatenate([plain.rows, training.unlabelled[sure]]),
        values=np.concatenate([plain.values, values]),
    )

    def error(judge: Completer, examples: Examples) -> float:
        estimate = trials.try_out(judge, examples, test.rows, seed)
        return float(trials.errors(estimate.values, test.values).sum())

    return np.array([[error(judge, plain), error(judge, filled)] for judge in judges])


def _compare(judge: str, folds: int, shares: Matrix) -> Comparison:
    """`shares` is each fold's part of the mean error: by repeat, by fold, without and with."""
    without, with_filled = shares.sum(axis=1).mean(axis=0)
    repeats, dealt, _ = shares.shape
    changes = (shares[..., 1] - shares[..., 0]) * dealt
    # Folds share training rows, so their changes are not independent (Nadeau and Bengio).
    noise = changes.std(ddof=1) * np.sqrt(1 / (repeats * dealt) + 1 / (dealt - 1))
    return Comparison(judge, folds, float(without), float(with_filled), 2 * float(noise))
