"""Linear relations between columns, such as a composition that adds up to 100.

Trees follow these only roughly. A relation finds smaller errors than they can, and a near-exact
one also clears a rare value that the rest of its row accounts for.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, State
from tundish.plugins.detectors.cellwise.regression import EXACT, Regression, regress
from tundish.plugins.detectors.cellwise.scales import rare_error, tail_end
from tundish.plugins.numerics.jit import kernel
from tundish.threads import in_threads, one_blas_thread

_MOST_ROWS = 2000
_MOST_TERMS = 40
_ROWS_PER_TERM = 8
_CELLS_AT_ONCE = 100_000
_NEAR_EXACT = 0.2
_BLANK_REACH = 5
"""How many steps from its centre a blank cell may really lie."""


def fit_relations(numbers: Matrix, trusted: NDArray[np.bool_], to_beat: Matrix) -> State:
    """For each scaled column, the tightest relation that has it, if that is worth having.

    `to_beat` is the size of error that the trees can find in each column.
    """
    width = numbers.shape[1]
    sample = np.ascontiguousarray(numbers[:_MOST_ROWS].T)
    weights, offsets, tolerances = np.zeros((width, width)), np.zeros(width), np.full(width, np.inf)
    for terms, slopes, offset, errors in _candidates(sample, trusted[:_MOST_ROWS]):
        column = terms[-1]
        known = np.count_nonzero(~np.isnan(sample[column]))
        tolerance = _tolerance(errors, width) * (1 + 3 * len(terms) / known)
        if tolerance < to_beat[column]:
            relation = np.zeros(width)
            relation[terms] = slopes
            # Solved for any of its other columns, it may be the best that those have, too.
            tighter = tolerance < np.abs(relation) * np.minimum(tolerances, 0.5)
            tighter[column] = tolerance < tolerances[column]
            weights[tighter] = relation / relation[tighter, None]
            offsets[tighter] = offset / relation[tighter]
            tolerances[tighter] = tolerance / np.abs(relation[tighter])
    columns = np.flatnonzero(np.isfinite(tolerances))
    return {
        "columns": columns,
        "weights": weights[columns],
        "offsets": offsets[columns],
        "tolerances": tolerances[columns],
    }


def _candidates(cells: Matrix, trusted: NDArray[np.bool_]) -> Iterator[Regression]:
    """Each column's regression on its partners. `cells` is by column, then row."""
    known = np.count_nonzero(~np.isnan(cells), axis=1)
    # A column that is mostly one value is "predicted" exactly by no column at all.
    worthy = (known >= 2 * _ROWS_PER_TERM) & (np.sum(cells == 0, axis=1) <= known / 2)
    with one_blas_thread():
        partners = _partners(np.nan_to_num(cells.T[trusted]))
        wanted = [
            np.append(partners[column, : known[column] // _ROWS_PER_TERM - 1], column)
            for column in np.flatnonzero(worthy)
        ]
        step = max(_CELLS_AT_ONCE // (len(trusted) * max(map(len, wanted), default=1)), 1)
        batches = (wanted[start : start + step] for start in range(0, len(wanted), step))
        for batch in in_threads(lambda batch: regress(cells, batch, trusted), batches):
            yield from batch


def misfits(relations: State, numbers: NDArray[np.float32]) -> tuple[Matrix, Matrix]:
    """By related column and row: how far the cell lies above its prediction, and how far it may."""
    weights = relations["weights"]
    if weights.shape[1] != len(numbers):
        raise ValueError("its relations do not fit these columns")
    errors, doubts = np.zeros((2, len(weights), numbers.shape[1]))
    _add_terms(weights, np.ascontiguousarray(numbers), errors, doubts)
    errors += relations["offsets"][:, None]
    return errors, relations["tolerances"][:, None] + _BLANK_REACH * np.sqrt(doubts)


@kernel()
def _add_terms(weights: Matrix, numbers: NDArray[np.float32], sums: Matrix, doubts: Matrix) -> None:
    """Not a matrix product, whose last digit can depend on the number of rows."""
    for relation in range(len(weights)):
        for column in range(len(numbers)):
            weight = weights[relation, column]
            for row in range(numbers.shape[1] if weight else 0):
                value = numbers[column, row]
                sums[relation, row] += weight * value if value == value else 0.0
                doubts[relation, row] += weight * weight * (value != value)


def _tolerance(errors: Matrix, width: int) -> float:
    reach = max(tail_end(errors), EXACT)
    # A loose relation may just not hold in some corner of the table. A near-exact one is a law.
    return reach if reach < _NEAR_EXACT else max(reach, 1.6 * rare_error(errors, width))


def _partners(rows: Matrix) -> NDArray[np.intp]:
    """For each column, the others that add most to what the rest say about it, best first."""
    tamed = rows.clip(-4, 4)
    tamed -= tamed.sum(axis=0) / max(len(rows), 1)
    tamed /= np.linalg.norm(tamed, axis=0) + 1e-12
    precision = np.linalg.inv(tamed.T @ tamed + 0.01 * np.eye(rows.shape[1]))
    links = np.abs(precision) / np.sqrt(np.diag(precision))
    np.fill_diagonal(links, -1)
    return np.argsort(-links, axis=1, kind="stable")[:, : min(len(links) - 1, _MOST_TERMS)]
