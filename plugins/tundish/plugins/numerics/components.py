"""Principal components of standardised columns."""

from typing import TypedDict

import numpy as np

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector

_LEAST_RIDGE = 1e-3


class Projection(TypedDict):
    mean: Vector
    axes: Matrix


def project(projection: Projection, rows: Matrix) -> Matrix:
    return (rows - projection["mean"]) @ projection["axes"]


def leading(rows: Matrix, variance: float = 0.0, at_least: int = 1) -> Projection:
    """The fewest components that hold this share of the variance."""
    mean, axes, variances = _decompose(rows)
    needed = np.searchsorted(np.cumsum(variances), variance * variances.sum() * (1 - 1e-9)) + 1
    return Projection(mean=mean, axes=axes[:, : max(needed, at_least)])


def whitening(rows: Matrix) -> Projection:
    """All components at unit variance, so that distance is Mahalanobis distance.

    A ridge keeps collinear columns finite. It grows when there are few rows for each column,
    as the smallest variances are then mostly luck.
    """
    mean, axes, variances = _decompose(rows)
    ridge = _LEAST_RIDGE + min(rows.shape[1] / len(rows), 1) ** 4
    return Projection(mean=mean, axes=axes / np.sqrt(variances + ridge))


def _decompose(rows: Matrix) -> tuple[Vector, Matrix, Vector]:
    mean = rows.mean(axis=0)
    offsets = rows - mean
    covariance = offsets.T @ offsets / len(rows)
    spread = np.sqrt(np.diag(covariance))
    # A column that never moved keeps its scale, so that a later change in it shows.
    spread = np.where(spread > 1e-12 * (1 + np.abs(mean)), spread, 1.0)
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    return mean, axes[:, ::-1] / spread[:, None], variances[::-1].clip(min=0)
