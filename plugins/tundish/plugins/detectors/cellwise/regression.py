"""Reweighted least squares, which wrong rows drop out of, for a batch of columns at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.detectors.cellwise.scales import quantiles

EXACT = 1e-5
_PASSES = 9
_SETTLED = 0.005
"""The passes end once no usual error changes by this share."""

Mask = NDArray[np.bool_]
Columns = NDArray[np.intp]


class Regression(NamedTuple):
    terms: Columns
    """The predicted column comes last."""
    slopes: Matrix
    offset: float
    """With the slopes, it makes a row add up to 0."""
    errors: Matrix
    """Of the sound rows."""


def regress(cells: Matrix, batch: list[Columns], trusted: Mask) -> list[Regression]:
    """In each list of columns, predict the last from the others. `cells` is by column, then row."""
    design, wanted = _stacked(cells, batch)
    known, blank = ~np.isnan(wanted), np.isnan(design)
    wanted[~known], design[blank] = 0, 0
    design *= known[:, None]
    gaps = blank.astype(np.float64) if blank.any() else None
    leverage = np.maximum(np.maximum(np.abs(design).max(axis=1), np.abs(wanted)) / 3, 1) ** 2
    weights = np.where(trusted & ~blank.any(axis=1), 1, 0.01) / leverage
    counts = np.count_nonzero(design, axis=2)
    sparse = np.argwhere((counts > 0) & (counts < known.sum(axis=1, keepdims=True) / 10))
    ridge = 1e-9 * np.eye(design.shape[1])
    usual = np.zeros(())
    for turn in range(_PASSES):
        weighted = design * weights[:, None]
        solution = np.linalg.solve(weighted @ design.mT + ridge, weighted @ wanted[..., None]).mT
        errors = wanted - (solution @ design)[:, 0]
        for at, term in sparse if turn else ():
            solution[at, 0, term] += _settle_sparse(design[at, term], errors[at])
        errors, doubts, informed = np.abs(errors), np.zeros(()), known
        if gaps is not None:
            doubts = np.sqrt(solution**2 @ gaps)[:, 0]
            enough = np.maximum(_quantile(doubts, known, 0.2), _quantile(errors, known, 0.2))
            informed = known & (doubts <= np.maximum(enough, EXACT))
        before, usual = usual, _quantile(errors, informed, 0.7) + EXACT / 10
        if turn > 1 and (np.abs(usual - before) < _SETTLED * usual).all():
            break
        weights = 1 / (1 + (errors**2 + doubts**2) / (2 * usual) ** 2) ** 2 / leverage
    sound = np.where((informed & trusted).any(axis=1, keepdims=True), informed & trusted, informed)
    return [
        Regression(terms, np.append(-fit[: len(terms) - 1], 1), float(-fit[-1]), sizes[rows])
        for terms, fit, sizes, rows in zip(batch, solution[:, 0], errors, sound, strict=True)
    ]


def _stacked(cells: Matrix, batch: list[Columns]) -> tuple[Matrix, Matrix]:
    """By regression, term and row: the predictors, padded with zeros, then a term of ones."""
    design = np.zeros((len(batch), max(map(len, batch)), cells.shape[1]))
    design[:, -1] = 1
    for predictors, terms in zip(design, batch, strict=True):
        predictors[: len(terms) - 1] = cells[terms[:-1]]
    return design, cells[[terms[-1] for terms in batch]]


def _quantile(values: Matrix, among: Mask, share: float) -> Matrix:
    """Of each line, as a column."""
    ordered = np.sort(np.where(among, values, np.inf), axis=1)
    ranks = (share * (among.sum(axis=1) - 1)).astype(np.intp)
    return np.asarray(ordered[np.arange(len(ordered)), ranks, None])


def _settle_sparse(term: Matrix, errors: Matrix) -> float:
    """Give a mostly-zero column its rows' median slope, or one wrong row could dictate it.

    Updates the errors, and returns the change of slope.
    """
    rows = np.flatnonzero(term)
    (change,) = quantiles(errors[rows] / term[rows], 0.5)
    errors[rows] -= change * term[rows]
    return change
