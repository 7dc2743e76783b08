"""Find rows that break the correlations between columns."""

import numpy as np
from pydantic import Field

from tundish import Detector, Matrix, Scores, State


class Mahalanobis(Detector):
    """Score a row by its distance from the centre, in units of the data's own spread."""

    name = "mahalanobis"

    trusted: float = Field(0.9, gt=0.5, le=1, description="Share of rows taken to be sound.")

    def fit(self, rows: Matrix, seed: int) -> State:
        # A covariance of all rows would stretch to fit the very errors we look for.
        distances = self.score(_shape_of(rows), rows)
        return _shape_of(rows[distances <= np.quantile(distances, self.trusted)])

    def score(self, state: State, rows: Matrix) -> Scores:
        offsets = rows - state["centre"]
        return np.sqrt(np.sum(offsets @ state["precision"] * offsets, axis=1))


def _shape_of(rows: Matrix) -> State:
    # The ridge keeps a constant column, or parts that add up to 100, from making it singular.
    covariance = np.cov(rows, rowvar=False) + 0.01 * np.eye(rows.shape[1])
    return {"centre": rows.mean(axis=0), "precision": np.linalg.inv(covariance)}
