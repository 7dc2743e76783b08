"""Linear relations between columns, such as a composition that adds up to 100.

Trees follow these only roughly. A relation finds smaller errors than they can, and a near-exact
one also clears a rare value that the rest of its row accounts for.
"""

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, State
from tundish.plugins.detectors.cellwise.scales import quantiles, rare_error, tail_end

_MOST_ROWS = 2000
_MOST_TERMS = 40
_ROWS_PER_TERM = 8
_PASSES = 9
_EXACT, _NEAR_EXACT = 1e-5, 0.2
_BLANK_REACH = 5
"""How many steps from its centre a blank cell may really lie."""


def fit_relations(numbers: Matrix, trusted: NDArray[np.bool_], to_beat: Matrix) -> State:
    """For each scaled column, the tightest relation that has it, if that is worth having.

    `to_beat` is the size of error that the trees can find in each column.
    """
    width = numbers.shape[1]
    sample, trusted = numbers[:_MOST_ROWS], trusted[:_MOST_ROWS]
    blank, filled = np.isnan(sample), np.nan_to_num(sample)
    weights, offsets, tolerances = np.zeros((width, width)), np.zeros(width), np.full(width, np.inf)
    for column, partners in enumerate(_partners(filled[trusted])):
        known = ~blank[:, column]
        # A column that is mostly one value is "predicted" exactly by no column at all.
        if known.sum() < _ROWS_PER_TERM * 2 or np.mean(filled[known, column] == 0) > 0.5:
            continue
        terms = np.append(partners[: known.sum() // _ROWS_PER_TERM - 1], column)
        at = np.ix_(known, terms)
        slopes, offset, errors = _regress(filled[at], blank[at], trusted[known])
        tolerance = _tolerance(errors, width) * (1 + 3 * len(terms) / known.sum())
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


def misfits(relations: State, numbers: NDArray[np.float32]) -> tuple[Matrix, Matrix]:
    """By related column and row: how far the cell lies above its prediction, and how far it may."""
    weights, blank = relations["weights"], np.isnan(numbers)
    errors = np.repeat(relations["offsets"][:, None], numbers.shape[1], axis=1)
    doubts = np.zeros_like(errors)
    # Not a matrix product, whose last digit can depend on the number of rows.
    for column in np.flatnonzero(weights.any(axis=0)):
        used = slice(None) if weights[:, column].all() else np.flatnonzero(weights[:, column])
        errors[used] += weights[used, column, None] * np.where(blank[column], 0, numbers[column])
        if blank[column].any():
            doubts[used] += weights[used, column, None] ** 2 * blank[column]
    return errors, relations["tolerances"][:, None] + _BLANK_REACH * np.sqrt(doubts)


def _tolerance(errors: Matrix, width: int) -> float:
    reach = max(tail_end(errors), _EXACT)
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


def _regress(
    rows: Matrix, blank: NDArray[np.bool_], trusted: NDArray[np.bool_]
) -> tuple[Matrix, float, Matrix]:
    """Predict the last column by reweighted least squares, which wrong rows drop out of.

    Returns the slopes and offset that make a row add up to 0, and the errors of sound rows.
    """
    design, wanted = np.column_stack([rows[:, :-1], np.ones(len(rows))]), rows[:, -1]
    leverage = np.maximum(np.abs(rows).max(axis=1) / 3, 1) ** 2
    weights = np.where(trusted & ~blank.any(axis=1), 1, 0.01) / leverage
    gaps = blank[:, :-1].astype(np.float64)
    for turn in range(_PASSES):
        weighted = design.T * weights
        ridge = 1e-9 * np.eye(design.shape[1])
        solution = np.linalg.solve(weighted @ design + ridge, weighted @ wanted)
        if turn > 0:
            _settle_sparse(design, wanted, solution)
        errors = np.abs(wanted - design @ solution)
        doubts = np.sqrt(gaps @ solution[:-1] ** 2)
        informed = doubts <= max(quantiles(doubts, 0.2)[0], quantiles(errors, 0.2)[0], _EXACT)
        usual = quantiles(errors[informed], 0.7)[0] + _EXACT / 10
        weights = 1 / (1 + (errors**2 + doubts**2) / (2 * usual) ** 2) ** 2 / leverage
    sound = informed & trusted if (informed & trusted).any() else informed
    return np.append(-solution[:-1], 1), float(-solution[-1]), errors[sound]


def _settle_sparse(design: Matrix, wanted: Matrix, solution: Matrix) -> None:
    """Give each mostly-zero column its rows' median slope, or one wrong row could dictate it."""
    errors, counts = wanted - design @ solution, np.count_nonzero(design, axis=0)
    for term in np.flatnonzero((counts > 0) & (counts < len(design) / 10)):
        rows = np.flatnonzero(design[:, term])
        (change,) = quantiles(errors[rows] / design[rows, term], 0.5)
        solution[term] += change
        errors[rows] -= change * design[rows, term]
