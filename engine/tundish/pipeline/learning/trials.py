"""Runs completers on folds, and holds them to their contract."""

from collections.abc import Mapping, Sequence

import numpy as np

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State
from tundish.detection.calls import blaming
from tundish.errors import TundishError
from tundish.registry import Choice, installed


def create(choices: Choice | Sequence[Choice]) -> list[Completer]:
    many = [choices] if isinstance(choices, str | Mapping) else choices
    return [installed().create("completer", choice) for choice in many]


def learn(completer: Completer, examples: Examples, seed: int) -> State:
    with blaming(completer, "learn"):
        return completer.fit(examples, seed)


def estimate(completer: Completer, state: State, rows: Matrix, outputs: int) -> Estimate:
    shape = (len(rows), outputs)
    if not len(rows):
        return Estimate(np.empty(shape), np.empty(shape))
    with blaming(completer, "predict"):
        answer = completer.predict(state, rows)
        values = np.asarray(answer.values, dtype=np.float64)
        spread = np.zeros(shape) if answer.spread is None else np.abs(answer.spread)
        if values.shape != shape or spread.shape != shape:
            raise TundishError(f"its values and spread must have the shape {shape}.")
        if not np.isfinite(values + spread).all():
            raise TundishError("it gave NaN or infinity.")
    return Estimate(values, spread)


def try_out(completer: Completer, examples: Examples, rows: Matrix, seed: int) -> Estimate:
    return estimate(completer, learn(completer, examples, seed), rows, examples.values.shape[1])


def joined(estimates: Sequence[Estimate]) -> Estimate:
    values = np.concatenate([piece.values for piece in estimates])
    return Estimate(values, np.concatenate([np.asarray(piece.spread) for piece in estimates]))


def errors(values: Matrix, truth: Matrix) -> Matrix:
    """Per row: the absolute error of a number, or 1 for a wrong class."""
    if truth.shape[1] > 1:
        return np.asarray(values.argmax(axis=1) != truth.argmax(axis=1), dtype=np.float64)
    return np.asarray(np.abs(values - truth)[:, 0])
