"""A Gaussian process guided by extra trees, and averaged with them."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State
from tundish.plugins.completers.trees import ExtraTrees
from tundish.threads import in_threads

_TREES_SAY = 0.3
_PAIRED = 6
_TYPICAL_DISTANCE = 1.2
_NOISES = (0.015, 0.1, 0.6)
_TRIAL_ROWS = 300
_BLOCK = 1024


class Kriging(Completer):
    """Interpolate smoothly between the measured rows, along the columns that trees find useful.

    Trees move in steps and a Gaussian process does not, so their errors differ and their
    average beats both.
    """

    name = "kriging"

    rows: int = Field(1500, ge=10, description="The most rows that the Gaussian process takes.")

    def fit(self, examples: Examples, seed: int) -> State:
        state = ExtraTrees().fit(examples, seed)
        graded = np.any((examples.rows > 0) & (examples.rows < 1), axis=0)
        leading = np.argsort(-_importance(state) * graded)[: min(_PAIRED, graded.sum())]
        chosen = np.random.default_rng(seed).permutation(len(examples.rows))[: self.rows]
        rows, values = _with_pairs(examples.rows[chosen], leading), examples.values[chosen]
        weights = _importance(ExtraTrees(share=0.5).fit(Examples(rows, values, rows[:0]), seed))
        weights *= _TYPICAL_DISTANCE / (np.mean(np.abs(rows - np.roll(rows, 1, 0)) @ weights) or 1)
        anchors, centre = rows * weights, values.mean(axis=0)
        pull = _solve(_similarity(anchors, anchors), values - centre)
        space = {"leading": leading, "weights": weights, "anchors": anchors}
        return {**state, **space, "centre": centre, "pull": pull}

    def predict(self, state: State, rows: Matrix) -> Estimate:
        def interpolate(block: Matrix) -> Matrix:
            placed = _with_pairs(block, state["leading"]) * state["weights"]
            return np.asarray(_similarity(placed, state["anchors"]) @ state["pull"])

        blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
        smooth = state["centre"] + np.concatenate(list(in_threads(interpolate, blocks)))
        trees = ExtraTrees().predict(state, rows)
        assert trees.spread is not None
        gap = trees.values - smooth
        return Estimate(smooth + _TREES_SAY * gap, np.hypot(trees.spread, gap))


def _importance(state: State) -> Matrix:
    return np.asarray(np.sqrt(sum(tree["gain"] for tree in state["trees"])))


def _with_pairs(rows: Matrix, leading: NDArray[np.int64]) -> Matrix:
    """Add the lesser of each two leading columns: where two act together, the scarcer rules."""
    first, second = np.triu_indices(len(leading), 1)
    return np.hstack([rows, np.minimum(rows[:, leading[first]], rows[:, leading[second]])])


def _similarity(rows: Matrix, anchors: Matrix) -> Matrix:
    from scipy.spatial.distance import cdist

    similarity: Matrix = np.exp(-cdist(rows, anchors, "cityblock"))
    return similarity


def _solve(similarity: Matrix, values: Matrix) -> Matrix:
    """Each row's pull on its surroundings."""
    from scipy.linalg import cho_factor, cho_solve

    def pull(noise: Matrix) -> Matrix:
        return np.asarray(cho_solve(cho_factor(similarity + np.diag(noise)), values))

    trial = slice(_TRIAL_ROWS)
    noise = np.full(len(values), _noise(similarity[trial, trial], values[trial]))
    # Solved twice, the second time trusting less the rows that strain the fit.
    strain = np.linalg.norm(pull(noise), axis=1)
    return pull(noise * np.clip(strain / (np.median(strain) or 1), 1, 10))


def _noise(similarity: Matrix, values: Matrix) -> float:
    """The least noise that does about as well as any when each row in turn is left out.

    The likelihood would raise it for all rows to suit the few wild ones.
    """
    inverses = (np.linalg.inv(similarity + noise * np.eye(len(values))) for noise in _NOISES)
    errors = np.array([np.abs(one @ values / one.diagonal()[:, None]).mean() for one in inverses])
    return _NOISES[np.argmax(errors <= 1.04 * errors.min())]
