"""Chooses the cell to blame, since one wrong cell makes those predicted from it look odd too."""

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, State
from tundish.plugins.detectors.cellwise.hearing import Hearing, hear
from tundish.plugins.detectors.cellwise.trees import Cells, Folds

NOBODY = -1
_SUSPECTS = 4
_CLOSE_CALL = 0.85


def culprits(
    state: State, cells: Cells, folds: Folds, hearing: Hearing
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
    """By row: the column whose repair helps most, a second one or NOBODY, and whether that
    second is a rival explanation rather than a further error."""
    rows = np.arange(cells.shape[1])
    doubtful = (cells < hearing.low) | (cells > hearing.high) | (hearing.oddness > 0.5)
    doubtful &= hearing.oddness > 0
    suspects = _suspects(cells, hearing, doubtful)
    strain, remaining = _strain(hearing), []
    relief = np.empty(suspects.shape)
    for rank, columns in enumerate(suspects):
        repaired = cells.copy()
        repaired[columns, rows] = hearing.expected[columns, rows]
        retrial = hear(state, repaired, folds)
        relief[rank] = np.where(doubtful[columns, rows], strain - _strain(retrial), -np.inf)
        remaining.append(np.minimum(retrial.oddness, hearing.oddness))
    ranks = np.argsort(-relief, axis=0, kind="stable")
    best, next_best = ranks[0], ranks[min(1, len(ranks) - 1)]
    first, left = suspects[best, rows], np.array(remaining)[best, :, rows]
    left[rows, first] = 0
    further = left.max(axis=1) > 1
    rival = ~further & (next_best != best)
    rival &= relief[next_best, rows] > _CLOSE_CALL * relief[best, rows]
    second = np.select([further, rival], [left.argmax(axis=1), suspects[next_best, rows]], NOBODY)
    return first, second, rival


def _suspects(cells: Cells, hearing: Hearing, doubtful: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The oddest cells, leaving out those whose repair would be odder still to the witnesses."""
    closer = np.abs(cells - hearing.witnessed) - np.abs(hearing.expected - hearing.witnessed)
    promise = hearing.by_witnesses + np.minimum(hearing.by_relation, 1) * np.tanh(closer)
    return np.lexsort((-promise, ~doubtful), axis=0)[:_SUSPECTS]


def _strain(hearing: Hearing) -> Matrix:
    """How badly a row fits. A broken relation counts once, however many columns it has."""
    parts = np.vstack([hearing.by_witnesses, hearing.by_relation.max(axis=0)])
    return np.asarray(np.log1p((3 * parts.astype(np.float64)) ** 2).cumsum(axis=0)[-1])
