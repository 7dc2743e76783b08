"""Finds wrong cells that are so many and so alike that they would be each other's witnesses.

A failed sensor writes one value again and again, and a whole batch gets typed in the wrong unit.
"""

from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.detectors.cellwise.scales import Values, quantiles
from tundish.plugins.detectors.cellwise.slips import is_code

_FEWEST_ROWS = 3
_SMALL, _LARGEST = 0.03, 0.12
"""Shares of a column. A clump between the two must be one value, or lie very far out."""
_VERY_FAR = 2
_FEWEST_DISTINCT = 8


@dataclass(frozen=True)
class Clump:
    """Values that an empty gap cuts off from the rest of their column."""

    side: int
    """1 above the bulk, -1 below it."""
    fence: float
    """The middle of the gap."""
    coded: bool
    """Mostly zeros or sensor codes, which no other column can excuse."""

    def holds(self, values: Matrix) -> NDArray[np.bool_]:
        return self.side * values > self.side * self.fence


def find_clumps(column: Matrix) -> list[Clump]:
    ordered = np.sort(column[~np.isnan(column)])
    found = _upper_clump(ordered, 1), _upper_clump(-ordered[::-1], -1)
    return [clump for clump in found if clump]


def in_any(clumps: list[Clump], values: Matrix) -> NDArray[np.bool_]:
    return reduce(or_, (clump.holds(values) for clump in clumps), np.zeros(len(values), dtype=bool))


def _upper_clump(ordered: Matrix, side: int) -> Clump | None:
    count = len(ordered)
    if count < 10:
        return None
    # In a short column, even two wrong cells are a large share, and vouch for each other.
    most = max(int(_LARGEST * count), min(_FEWEST_ROWS, count // 5))
    starts = np.arange(count - most, count - (2 if count < 100 else _FEWEST_ROWS) + 1)
    gaps, middle = ordered[starts] - ordered[starts - 1], ordered[count // 2]
    # In a heavy tail the gaps grow too, but seldom beyond the distance already covered.
    for start in starts[gaps > ordered[starts - 1] - middle]:
        bulk, clump = ordered[:start], ordered[start:]
        low, high = quantiles(bulk, 0.1, 0.9)
        gap, width = clump[0] - bulk[-1], 1.5 * (high - low)
        commonest = clump[len(clump) // 2]
        alike = np.mean(clump == commonest) > 0.5
        varied = len(np.unique(bulk)) >= _FEWEST_DISTINCT and width > 0
        coded = alike and (is_code(side * commonest) or (varied and commonest == 0))
        suspect = varied and (alike or len(clump) <= _SMALL * count or gap > _VERY_FAR * width)
        first, last = quantiles(clump, 0, 0.5)
        if gap > max(width, (last - first) / 2) and (coded or suspect):
            return Clump(side, side * float(bulk[-1] + gap / 2), bool(coded))
    return None


def stuck_values(column: Values) -> Values:
    """The one or two values that are repeated far more often than any other, yet are a minority."""
    found, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(found) < _FEWEST_DISTINCT:
        return found[:0]
    stuck = (counts >= 4 * np.sort(counts)[-3]) & (counts <= _LARGEST * counts.sum())
    return np.extract(stuck, found)


def in_another_unit(values: Matrix, expected: Matrix) -> NDArray[np.bool_]:
    """The cells of a batch whose varied values are all off by much the same large factor."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.log(values / expected)
    ratios[np.isinf(ratios)] = np.nan
    far = max(np.log(1.7), 5 * quantiles(np.abs(ratios), 0.7)[0])
    batch = max(ratios > far, ratios < -far, key=np.count_nonzero)
    low, middle, high = quantiles(ratios[batch], 0.25, 0.5, 0.75)
    varied = len(np.unique(values[batch])) >= max(_FEWEST_DISTINCT, batch.sum() / 20)
    return np.asarray(batch & (varied and high - low < abs(middle) / 4 and batch.mean() > 0.01))
