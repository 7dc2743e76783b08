"""Exact nearest neighbours, for every plugin that needs them."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.threads import in_threads

Metric = Literal["euclidean", "manhattan"]

_LEAVES_PER_TASK = 16
_MOST_AXES = 24
_AXIS_SAMPLE = 1000
_WIDE = 48
_FEWEST_FOR_A_TREE, _FEWEST_FOR_A_WIDE_TREE = 2000, 30_000
"""Among fewer rows a tree saves little, and its search takes a first run a second to compile."""


def nearest(
    reference: Matrix, queries: Matrix | None = None, *, k: int, metric: Metric = "euclidean"
) -> tuple[Matrix, NDArray[np.int64]]:
    """The distances and positions of each query's `k` nearest reference rows, nearest first.

    Without `queries`, each reference row is looked up among the others. Of equally distant
    rows the earlier comes first, so a query's answer never depends on the other queries.
    Values must be finite. With fewer than `k` rows to choose from, all of them are returned.
    """
    from tundish.plugins.numerics import sieve

    reference = np.asarray(reference, dtype=np.float64)
    asked = reference if queries is None else np.asarray(queries, dtype=np.float64)
    if asked.shape[1] != reference.shape[1]:
        raise ValueError("The queries and the reference rows differ in their number of columns.")
    if not (np.isfinite(reference).all() and np.isfinite(asked).all()):
        raise ValueError("Neighbours can be found only among finite values.")
    k = max(min(k, len(reference) - (queries is None)), 0)
    distances = np.empty((len(asked), k))
    positions = np.empty((len(asked), k), dtype=np.int64)
    if not distances.size:
        return distances, positions

    squared = metric == "euclidean"
    fewest = _FEWEST_FOR_A_WIDE_TREE if reference.shape[1] >= _WIDE else _FEWEST_FOR_A_TREE
    if squared and len(reference) < fewest:
        sieve.search(reference, asked, queries is None, distances, positions)
    else:
        _search_tree(reference, asked, queries is None, squared, distances, positions)
    return (np.sqrt(distances, out=distances) if squared else distances), positions


def _search_tree(
    reference: Matrix,
    queries: Matrix,
    skip_self: bool,
    squared: bool,
    distances: Matrix,
    positions: NDArray[np.int64],
) -> None:
    from tundish.plugins.numerics import kdtree

    axes = _principal_axes(reference) if squared else None
    tree = kdtree.build(reference, axes)
    packets = tree if skip_self else kdtree.build(queries, axes)

    def search(first: int) -> None:
        last = min(first + _LEAVES_PER_TASK, len(packets.members))
        kdtree.search(tree, packets, first, last, squared, skip_self, distances, positions)

    list(in_threads(search, range(0, len(packets.members), _LEAVES_PER_TASK)))


def _principal_axes(rows: Matrix) -> Matrix:
    """Boxes along these axes fit correlated columns far more tightly than along the columns."""
    sample = rows[:: len(rows) // _AXIS_SAMPLE]
    sample = np.clip(sample, *np.quantile(sample, [0.01, 0.99], axis=0))
    directions = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh
    return np.asarray(directions[:_MOST_AXES].T, dtype=np.float64)
