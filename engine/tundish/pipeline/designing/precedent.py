"""Asks the known rows around a candidate whether they met the target themselves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask
from tundish.pipeline.designing.space import typical_distance
from tundish.pipeline.learning.model import Model

_WITNESSES = 10
_SPARSENESS = 1.5


class Precedent:
    def __init__(self, models: Sequence[Model], known: pd.DataFrame, succeeded: Mask) -> None:
        self._encoders = [model.study.encoder for model in models]
        self._succeeded = succeeded
        self._weights = np.concatenate([_relevance(model) for model in models])
        self._weights /= typical_distance(self._place(known))
        self._known = self._place(known)

    def backing(self, rows: pd.DataFrame) -> Matrix:
        """The share of the nearest known rows that met the target, less for their being far."""
        distances = cdist(self._place(rows), self._known, "cityblock")
        nearest = np.argpartition(distances, _WITNESSES, axis=1)[:, :_WITNESSES]
        remoteness = np.take_along_axis(distances, nearest, axis=1).mean(axis=1)
        return np.asarray(self._succeeded[nearest].mean(axis=1) - _SPARSENESS * remoteness)

    def _place(self, rows: pd.DataFrame) -> Matrix:
        return np.hstack([encoder.encode(rows) for encoder in self._encoders]) * self._weights


def _relevance(model: Model) -> Matrix:
    """How closely each input follows the property."""
    rows, values = (one - one.mean(axis=0) for one in (model.study.rows, model.study.values))
    sizes = np.outer(np.linalg.norm(rows, axis=0), np.linalg.norm(values, axis=0))
    return np.asarray(np.abs(rows.T @ values / (sizes + 1e-12)).max(axis=1))
