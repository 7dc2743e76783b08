"""Exact neighbours among few rows or many columns, where a tree rules out too little.

A matrix product in single precision bounds every distance from below, and only the rows that
this leaves in doubt are measured.
"""

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.jit import kernel
from tundish.plugins.numerics.kdtree import NOBODY, Positions, insert
from tundish.threads import in_threads, one_blas_thread

Singles = NDArray[np.float32]

_PAIRS_PER_TASK = 1_000_000
_UNDERFLOW = 1e-30


@one_blas_thread()
def search(
    reference: Matrix, queries: Matrix, skip_self: bool, distances: Matrix, positions: Positions
) -> None:
    """Fill in each query's neighbours, with their squared distances."""
    reference, queries = np.ascontiguousarray(reference), np.ascontiguousarray(queries)
    origin = np.median(reference[:: len(reference) // 100 + 1], axis=0)
    unit = max(_UNDERFLOW, *(2 * max(rows.max(), -rows.min()) for rows in (reference, queries)))
    rounding = 2 * (reference.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def rough(rows: Matrix) -> tuple[Singles, Matrix]:
        """The rows, and their squared lengths less all that rounding could add to a distance."""
        singles = ((rows - origin) / unit).astype(np.float32)
        lengths = np.einsum("ij,ij->i", singles, singles).astype(np.float64)
        return singles, lengths * (1 - rounding) - _UNDERFLOW

    theirs, their_lengths = rough(reference)
    distances[:], positions[:] = np.inf, NOBODY
    step = max(_PAIRS_PER_TASK // len(reference), 64)

    def search_from(first: int) -> None:
        ours, our_lengths = rough(queries[first : first + step])
        bounds = ours @ theirs.T, our_lengths, their_lengths, unit * unit
        _measure(reference, queries, first, *bounds, skip_self, distances, positions)

    list(in_threads(search_from, range(0, len(queries), step)))


@kernel(fastmath={"reassoc"})
def _measure(
    reference: Matrix,
    queries: Matrix,
    first: int,
    products: Singles,
    our_lengths: Matrix,
    their_lengths: Matrix,
    scale: float,
    skip_self: bool,
    distances: Matrix,
    positions: Positions,
) -> None:
    for place in range(len(products)):
        row, limit = first + place, np.inf
        for other in range(len(reference)):
            if their_lengths[other] - 2 * products[place, other] > limit:
                continue
            if not (skip_self and other == row):
                gap = 0.0
                for column in range(reference.shape[1]):
                    step = reference[other, column] - queries[row, column]
                    gap += step * step
                insert(distances, positions, row, gap, other)
                if distances[row, -1] == 0:
                    break
                limit = distances[row, -1] / scale - our_lengths[place]
