"""Measures of spread that a few wrong values cannot stretch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Features, Matrix, State

Values = NDArray[np.floating[Any]]

FARTHEST = 1e9
_HEAVIEST = 2.5
_ROWS_AT_ONCE = 500


def encode(scales: State, rows: Features) -> NDArray[np.float32]:
    """By column, then row: the scaled numbers, then the categories' codes. NaN where unknown."""
    width = len(rows.number_names)
    cells = np.empty((width + len(rows.category_names), len(rows)), dtype=np.float32)
    # A block is turned round within the processor's cache.
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        scaled = (rows.numbers[block] - scales["centre"]) / scales["step"]
        cells[:width, block] = scaled.clip(-FARTHEST, FARTHEST, out=scaled).T
    cells[width:] = np.where(rows.categories < 0, np.nan, rows.categories).T
    return cells


def quantiles(values: Values, *shares: float) -> list[float]:
    """Of the values that are not blank, each rounded down to one of them. 0 if there are none."""
    ordered = np.sort(values[~np.isnan(values)])
    return [float(ordered[int(s * (len(ordered) - 1))]) if len(ordered) else 0.0 for s in shares]


def rare_error(errors: Values, width: int) -> float:
    """The largest error of sound cells, if slips are in under a tenth of the rows and are
    shared among `width` columns."""
    return quantiles(errors, 1 - max(0.1 / width, 0.01))[0]


def tail_end(sizes: Values, offset: float = 0.0) -> float:
    """A size that sound values seldom pass, from how fast their tail grows before any errors.

    For the sizes of normal errors it is 4.6 standard deviations. Heavier tails get far more.
    """
    usual, high, higher, highest = (
        size + offset + 1e-12 for size in quantiles(sizes, 0.6, 0.8, 0.88, 0.95)
    )
    # A tail that takes off only at its very end is one column's share of errors.
    growth = min(highest / high, (higher / usual) ** 3, _HEAVIEST)
    # Few rows say little about a tail.
    return high * growth**3 * (1 + 10 / max(int(np.isfinite(sizes).sum()), 1))


def straight_tail_end(sizes: Values, reach: float) -> float:
    """For sizes with a light tail: `reach` times the way from the median to the ninth decile,
    beyond that decile."""
    middle, high = quantiles(sizes, 0.5, 0.9)
    return high + reach * (1 + 10 / len(sizes)) * (high - middle)


def centre_and_step(column: Matrix) -> tuple[float, float]:
    """The middle of a column, and the usual size of a step away from it."""
    (centre,) = quantiles(column, 0.5)
    away = np.abs(column - centre)
    # Ties are left out: in a column that is mostly zero, the other values set the scale.
    away = away[away > 1e-12 * abs(centre)]
    if not len(away):
        return centre, abs(centre) / 1000 or 0.001
    (far,) = quantiles(away, 0.9)
    step = far * np.sqrt(np.mean(np.minimum(away / far, 4) ** 2))
    # One or two departures from a constant are no scale to excuse themselves by.
    return centre, float(step / 5 if len(away) <= min(max(len(column) // 20, 1), 2) else step)
