"""Control limits, and the rows that they are calibrated on."""

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector, spread_evenly

FOLDS = 5
_BLOCK_ROWS = 15
_MOST_BLOCKS_PER_FOLD = 3
_TAIL_ROWS = 15
_TAIL_RATIO = 5
_ENOUGH_ALARMS = 30
_BULK_TRIM = 0.02
_WILD_REACH = 3.0


def blocked_folds(rows: int) -> NDArray[np.intp]:
    """The fold of each row. Neighbours in time are alike, so they are held out together.

    A fold has several blocks if it can, so that it does not hold out the whole of a short mode.
    """
    blocks = FOLDS * min(max(rows // (FOLDS * _BLOCK_ROWS), 1), _MOST_BLOCKS_PER_FOLD)
    return np.arange(rows) * blocks // rows % FOLDS


def control_limit(held_out: Vector, rate: float) -> float:
    """The value that a new row like these exceeds with probability `rate`.

    A quantile this high would rest on a row or two, so an exponential tail is fitted to several
    times as many. The formula is its predictive quantile, which allows for the error of that fit.
    """
    ordered = np.sort(held_out)[::-1]
    alarms = rate * (len(ordered) + 1)
    if alarms >= _ENOUGH_ALARMS or rate > 1 / _TAIL_RATIO / 2:
        return float(np.interp(alarms - 1, np.arange(len(ordered)), ordered))
    tail = min(max(int(_TAIL_RATIO * alarms), _TAIL_ROWS), len(ordered) - 1)
    # The very highest rows may be wrong ones, so they count only as reaching the next.
    censored = max(int(alarms / 2), 1)
    excess = np.sum(np.minimum(ordered[:tail], ordered[censored]) - ordered[tail])
    return float(ordered[tail] + excess * (((tail + 1) / alarms) ** (1 / (tail - censored)) - 1))


def wild_rows(rows: Matrix) -> NDArray[np.bool_]:
    """Rows with a cell so far beyond its column's range that they would spoil scale and limit."""
    ordered = np.sort(rows[spread_evenly(len(rows), 2000)], axis=0)
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    trim = np.ceil(_BULK_TRIM * last).astype(int)
    low, high = np.take_along_axis(ordered, np.array([trim, last - trim]), axis=0)
    reach = np.where(high > low, _WILD_REACH * (high - low), np.inf)
    wild = ((rows < low - reach) | (rows > high + reach)).any(axis=1)
    # If many rows are so, then long tails are this process's nature.
    return np.asarray(wild & (wild.sum() <= max(len(rows) / 10, 1)))
