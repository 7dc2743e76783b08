"""Nearest neighbours."""

import numpy as np
from pydantic import Field

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State
from tundish.plugins.numerics.neighbours import nearest


class Knn(Completer):
    """Average the nearest measured rows, the nearer ones counting for more."""

    name = "knn"

    neighbours: int = Field(7, ge=1, description="Number of rows to average.")

    def fit(self, examples: Examples, seed: int) -> State:
        return {"rows": examples.rows, "values": examples.values}

    def predict(self, state: State, rows: Matrix) -> Estimate:
        distances, indices = nearest(state["rows"], rows, k=self.neighbours)
        weights = 1 / (distances[..., None] + 1e-9)
        weights /= weights.sum(axis=1, keepdims=True)
        around = state["values"][indices]
        return Estimate(np.sum(weights * around, axis=1), around.std(axis=1))
