"""Principal components of standardised columns."""

from typing import TypedDict

import numpy as np

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector

_LEAST_RIDGE = 1e-3
_MOST_STEPS = 8
_ROWS_AT_ONCE = 1000


class Projection(TypedDict):
    mean: Vector
    axes: Matrix


def project(projection: Projection, rows: Matrix) -> Matrix:
    return (rows - projection["mean"]) @ projection["axes"]


def leading(rows: Matrix, variance: float = 0.0, at_least: int = 1) -> Projection:
    """The fewest components that hold this share of the variance."""
    mean, axes, variances = _decompose(rows)
    needed = (
        np.searchsorted(np.cumsum(variances.clip(min=0)), variance * variances.sum() * (1 - 1e-9))
        + 1
    )
    return Projection(mean=mean, axes=axes[:, : max(needed, at_least)])


def whitening(rows: Matrix) -> Projection:
    """All components at unit variance, so that distance is Mahalanobis distance.

    A ridge keeps collinear columns finite. It grows when there are few rows for each column,
    as the smallest variances are then mostly luck. Rows may have blanks.
    """
    if (blanks := np.isnan(rows)).any():
        whole = rows[~blanks.any(axis=1)]
        rows = whole if len(whole) > max(len(rows) / 2, 5 * rows.shape[1]) else rows
    mean, axes, variances = _decompose(rows)
    # Covariances from different rows can disagree, which shows as a variance below 0.
    ridge = _LEAST_RIDGE + min(rows.shape[1] / len(rows), 1) ** 4 - min(variances[-1], 0)
    logs = np.log(variances.clip(min=0) + ridge)
    # Chance alone spreads the variances by about columns / rows, and that much is taken back.
    chance = min((rows.shape[1] - 1) / len(rows) / (logs.var() + 1e-12), 1)
    return Projection(mean=mean, axes=axes / np.exp((1 - chance) * logs / 2))


def fill(whitened: Projection, rows: Matrix) -> Matrix:
    """Give each blank the value that brings its row nearest to the mean: its expected value.

    Conjugate gradients solve all rows at once, exactly unless a row has very many blanks.
    """
    if not (blanks := np.isnan(rows)).any():
        return rows
    gapped = np.flatnonzero(blanks.any(axis=1))
    filled, precision = rows.copy(), whitened["axes"] @ whitened["axes"].T
    for some in np.array_split(gapped, len(gapped) // _ROWS_AT_ONCE + 1):
        blank, offsets = blanks[some], np.nan_to_num(rows[some] - whitened["mean"])
        direction = residual = -(offsets @ precision) * blank
        size = _dots(residual, residual)
        for _ in range(min(blank.sum(axis=1).max(), _MOST_STEPS)):
            turned = (direction @ precision) * blank
            step = size / (_dots(direction, turned) + 1e-300)
            offsets += step * direction
            residual = residual - step * turned
            size, before = _dots(residual, residual), size
            direction = residual + size / (before + 1e-300) * direction
        filled[some] = offsets + whitened["mean"]
    return filled


def _dots(left: Matrix, right: Matrix) -> Matrix:
    return np.asarray(np.einsum("ij,ij->i", left, right)[:, None])


def _decompose(rows: Matrix) -> tuple[Vector, Matrix, Vector]:
    mean, covariance = _moments(rows)
    spread = np.sqrt(np.diag(covariance))
    # A column that never moved keeps its scale, so that a later change in it shows.
    spread = np.where(spread > 1e-12 * (1 + np.abs(mean)), spread, 1.0)
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    return mean, axes[:, ::-1] / spread[:, None], variances[::-1]


def _moments(rows: Matrix) -> tuple[Vector, Matrix]:
    """The means, and the covariance of each pair of columns over the rows that have both."""
    if not np.isnan(mean := rows.mean(axis=0)).any():
        offsets = rows - mean
        return mean, offsets.T @ offsets / len(rows)
    known = (~np.isnan(rows)).astype(np.float64)
    pairs = np.maximum(known.T @ known, 1)
    mean = np.nansum(rows, axis=0) / np.diag(pairs)
    offsets = np.nan_to_num(rows - mean)
    # A column that these rows hardly have keeps the variance that it was scaled to.
    return mean, offsets.T @ offsets / pairs + np.diag(np.diag(pairs) < 3)
