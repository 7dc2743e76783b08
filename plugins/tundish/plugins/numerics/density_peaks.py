"""Density-peak clustering (Rodriguez and Laio), without a matrix of all distances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import (
    Vector,
    distance_quantile,
    kernel_sums,
    spread_evenly,
)
from tundish.plugins.numerics.neighbours import nearest
from tundish.plugins.numerics.valleys import merge_basins
from tundish.threads import one_blas_thread

Positions = NDArray[np.intp]

CUTOFF = 0.02
"""The share of pairs that lie within the cut-off distance."""

_SAMPLE = 2000
_CANDIDATES = 30
_NEIGHBOURS = 8
_NOISE_REACH = 4.0


@dataclass(frozen=True)
class Peaks:
    """A clustering and its decision graph. Each array but `centres` has an entry per row."""

    density: Vector
    separation: Vector
    """The distance to the nearest denser row."""
    labels: Positions
    noise: NDArray[np.bool_]
    centres: Positions
    """The densest row of each cluster, densest first."""


@one_blas_thread()
def density_peaks(rows: Matrix, clusters: int | None = None, cutoff: float = CUTOFF) -> Peaks:
    """Cluster rows around the peaks of their density, as many as stand out unless told.

    In a large table, densities are counted, and peaks tested, on a sample of the rows.
    """
    sample = spread_evenly(len(rows), _SAMPLE)
    sigma = distance_quantile(rows, cutoff, sample=1000) / np.sqrt(2)
    # Repeats would fill each other's lists of neighbours, so each value stands once.
    points, first, point_of = _distinct(rows)
    density = kernel_sums(points, rows[sample], np.ones(len(sample)), sigma)
    order = np.argsort(-density, kind="stable")
    points, first, density = points[order], first[order], density[order]
    point_of = np.argsort(order)[point_of]

    distances, neighbours = nearest(points, k=_NEIGHBOURS)
    separation, parents = _nearest_denser(points, distances, neighbours)
    prominence = density * separation
    candidates = np.sort(
        np.argsort(-prominence, kind="stable")[: _CANDIDATES + 2 * (clusters or 0)]
    )
    basins = _follow(parents, candidates)
    peaks = merge_basins(rows[sample], basins[point_of[sample]], len(candidates), sigma, clusters)
    kept, labels = np.unique(peaks[basins], return_inverse=True)
    noise = _noise(distances, labels) & (np.bincount(point_of) <= _NEIGHBOURS)
    return Peaks(
        density[point_of] * len(rows) / len(sample),
        np.where(first[point_of] == np.arange(len(rows)), separation[point_of], 0.0),
        labels[point_of],
        noise[point_of],
        first[candidates[kept]],
    )


def _distinct(rows: Matrix) -> tuple[Matrix, Positions, Positions]:
    # Sorting each row's bytes is several times faster than np.unique(axis=0).
    packed = np.ascontiguousarray(rows + 0.0).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    return rows[first], first, inverse


def _nearest_denser(
    points: Matrix, distances: Matrix, neighbours: NDArray[np.int64]
) -> tuple[Vector, Positions]:
    """Points come densest first. Nearly all have a denser one among their own neighbours."""
    own = np.arange(len(points))
    separation, parents = np.zeros(len(points)), np.full(len(points), -1)
    for rank in reversed(range(neighbours.shape[1])):
        denser = neighbours[:, rank] < own
        separation[denser], parents[denser] = distances[denser, rank], neighbours[denser, rank]
    lengths = np.einsum("ij,ij->i", points, points)
    for point in np.flatnonzero(parents < 0)[1:]:
        parents[point] = np.argmin(lengths[:point] - points[:point] @ (2 * points[point]))
        separation[point] = np.linalg.norm(points[point] - points[parents[point]])
    separation[0], parents[0] = np.linalg.norm(points - points[0], axis=1).max(), 0
    return separation, parents


def _follow(parents: Positions, peaks: Positions) -> Positions:
    """Which of the peaks each point reaches, by stepping to its nearest denser point."""
    reached = parents.copy()
    reached[peaks] = peaks
    while not np.array_equal(further := reached[reached], reached):
        reached = further
    return np.searchsorted(peaks, reached)


def _noise(distances: Matrix, labels: Positions) -> NDArray[np.bool_]:
    """Points with far more room around them than is usual in their own cluster."""
    room = distances.max(axis=1, initial=0.0)
    usual = np.array([np.median(room[labels == label]) for label in range(labels.max() + 1)])
    return np.asarray(room > _NOISE_REACH * usual[labels])
