"""Measures how far rows lie from those that were measured."""

import numpy as np
from scipy.spatial.distance import cdist

from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask, Positions
from tundish.pipeline.learning.study import Study
from tundish.threads import in_threads

_LANDMARKS = 1500
_BLOCK = 1000
_LEEWAY = 1.25


def closest(known: Matrix, rows: Matrix) -> tuple[Matrix, Positions]:
    """The Manhattan distance to each row's closest known row, and which row that is."""

    def search(block: Matrix) -> tuple[Matrix, Positions]:
        distances = cdist(block, known, "cityblock")
        return distances.min(axis=1), distances.argmin(axis=1)

    blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
    distances, positions = zip(*in_threads(search, blocks), strict=True)
    return np.concatenate(distances), np.concatenate(positions)


def is_remote(study: Study, rows: Matrix) -> Mask:
    """Rows that lie farther from the measured ones than nearly any measured group does."""
    sample = study.sample(_LANDMARKS, np.random.default_rng(0))
    gaps = cdist(sample.veiled, sample.rows, "cityblock")
    gaps[sample.groups[:, None] == sample.groups] = np.inf
    reach = _LEEWAY * np.quantile(gaps.min(axis=1), 0.99, method="higher")
    return np.asarray(closest(sample.rows, rows)[0] > reach)
