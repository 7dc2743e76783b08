"""Diffusion maps (Coifman and Lafon) on a nearest-neighbour graph."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector, spread_evenly
from tundish.plugins.numerics.neighbours import nearest

_LANDMARKS = 1500
_DENSE_ROWS = 300
_FAINTEST_LINK = 0.01


class DiffusionMap(TypedDict):
    landmarks: Matrix
    coordinates: Matrix
    """Each landmark's entries in the leading eigenvectors of the random walk."""
    neighbours: int
    bandwidth: float


def diffusion_map(
    points: Matrix, neighbours: int, dimensions: int
) -> tuple[DiffusionMap, Matrix, Vector]:
    """Learn a map, and `embed` its landmarks, none as its own neighbour."""
    chosen = spread_evenly(len(points), _LANDMARKS)
    distances, indices = nearest(points[chosen], k=neighbours)
    apart = distances[distances > 0]
    bandwidth = float(np.median(apart)) if len(apart) else 1.0
    learned = DiffusionMap(
        landmarks=points[chosen],
        coordinates=_eigenvectors(_affinities(distances, bandwidth), indices, dimensions),
        neighbours=indices.shape[1],
        bandwidth=bandwidth,
    )
    return learned, *_extend(learned, distances, indices)


def embed(learned: DiffusionMap, points: Matrix) -> tuple[Matrix, Vector]:
    """Diffusion coordinates by the Nyström extension, and each point's distance from the graph.

    The extension puts even the farthest point among its neighbours, hence the second measure.
    """
    return _extend(learned, *nearest(learned["landmarks"], points, k=learned["neighbours"]))


def _extend(
    learned: DiffusionMap, distances: Matrix, indices: NDArray[np.int64]
) -> tuple[Matrix, Vector]:
    steps = _affinities(distances, learned["bandwidth"])
    steps /= steps.sum(axis=1, keepdims=True)
    # One step of the walk multiplies each eigenvector by its eigenvalue, as the map requires.
    placed = np.einsum("ij,ijk->ik", steps, learned["coordinates"][indices])
    return placed, distances.mean(axis=1)


def _affinities(distances: Matrix, bandwidth: float) -> Matrix:
    # Without a floor, a few stray rows would form an island and claim an eigenvector.
    return np.asarray(np.exp(-((distances / bandwidth) ** 2) / 2) + _FAINTEST_LINK)


def _eigenvectors(weights: Matrix, indices: NDArray[np.int64], dimensions: int) -> Matrix:
    from scipy import sparse
    from scipy.sparse.linalg import eigsh

    size, links = indices.shape
    graph = sparse.csr_array((weights.ravel(), indices.ravel(), np.arange(size + 1) * links))
    graph.resize((size, size))
    graph = graph.maximum(graph.T)
    roots = np.sqrt(graph.sum(axis=1))
    symmetric = sparse.diags_array(1 / roots) @ graph @ sparse.diags_array(1 / roots)
    # The first is constant unless the graph has islands, and then it is needed.
    wanted = min(dimensions + 1, size - 1)
    if size <= max(_DENSE_ROWS, 3 * wanted):
        vectors = np.linalg.eigh(symmetric.toarray())[1][:, -wanted:]
    else:
        start = np.random.default_rng(0).random(size)
        vectors = eigsh(symmetric, wanted, which="LA", v0=start, tol=1e-4)[1]
    return np.asarray(vectors[:, ::-1] / roots[:, None] * np.linalg.norm(roots))
