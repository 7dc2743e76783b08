"""Decides which peaks of a density are real: those parted by a valley too deep for chance.

A depth is a difference between the square roots of two counts, scaled so that chance alone
gives about a standard normal deviate, whatever the density.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import Vector, kernel_sums

Positions = NDArray[np.intp]
Pair = tuple[int, int]

# Both tests look in many places, so chance reaches further than in a single draw.
_REAL_DIP = 2.8
_REAL_PASS = 4.0
_FEWEST_ROWS = 10
_STRAY_ROWS = 5
_NO_CONTACT = 1e-100
_ENTWINED = 0.3
_CLEAR, _CLEARANCE_WEIGHT = 0.55, 4.0
_RIDGE_HEIGHT, _RIDGE_LENGTH, _RIDGE_DENSITY = 0.7, 5.0, 3.0
_EDGES = np.linspace(-0.5, 1.5, 33)
_NARROWEST = 1.0
_WINDOWS = (2, 3, 4, 6, 8, 12)


def merge_basins(
    rows: Matrix, basins: Positions, total: int, sigma: float, clusters: int | None
) -> Positions:
    """Join basins, the most tightly linked first. Return the basin that each ends up in.

    Joining stops at `clusters`, or else once a real valley parts each from its closest neighbour.
    """
    land = _Landscape(rows, basins, total, sigma)
    links = {pair: land.link(pair) for pair in combinations(range(total), 2)}
    for left in range(total, clusters or 1, -1):
        tightest = sorted(links, key=links.__getitem__, reverse=True)
        # Stray rows must not be left over to count as the clusters that were asked for.
        strays = land.strays()
        if clusters and strays and len(strays) >= left - clusters:
            tightest = [pair for pair in tightest if strays.intersection(pair)]
        chosen = next((pair for pair in _closest(tightest) if not land.parted(pair)), None)
        if chosen is None and clusters is None:
            break
        kept, joined = chosen or tightest[0]
        land.join(kept, joined)
        links = {
            pair: land.link(pair) if kept in pair else link
            for pair, link in links.items()
            if joined not in pair
        }
    return land.owners


class _Landscape:
    def __init__(self, rows: Matrix, basins: Positions, total: int, sigma: float) -> None:
        self.owners = np.arange(total)
        self._members = {basin: rows[basins == basin] for basin in range(total)}
        self._sigma = sigma
        # What each basin adds to the density at each row.
        self._shares = kernel_sums(rows, rows, np.eye(total)[basins], sigma).T.copy()

    def join(self, kept: int, joined: int) -> None:
        self.owners[self.owners == joined] = kept
        self._members[kept] = np.vstack([self._members[kept], self._members.pop(joined)])
        self._shares[kept] += self._shares[joined]

    def strays(self) -> set[int]:
        return {basin for basin, rows in self._members.items() if len(rows) < _STRAY_ROWS}

    def link(self, pair: Pair) -> float:
        """The height of the pass as a share of the summit; less than 0 if they are far apart."""
        meeting, summit = self._heights(pair)
        if not summit:
            return np.inf
        if meeting > _NO_CONTACT:
            return meeting / summit
        one, other = (self._members[basin] for basin in pair)
        return -float(np.linalg.norm(one.mean(axis=0) - other.mean(axis=0)))

    def parted(self, pair: Pair) -> bool:
        one, other = (self._members[basin] for basin in pair)
        if min(len(one), len(other)) < _FEWEST_ROWS:
            return False
        start = one.mean(axis=0)
        line = other.mean(axis=0) - start
        length = max(float(np.linalg.norm(line)), 1e-100)
        meeting, summit = self._heights(pair)
        # Two stretches of one winding ridge can show a dip along the straight line between them.
        well_measured = length > _RIDGE_LENGTH * self._sigma and summit > _RIDGE_DENSITY
        if well_measured and meeting > _RIDGE_HEIGHT * summit:
            return False
        low, high = ((rows - start) @ line / length**2 for rows in (one, other))
        # And no straight line shows the valley between groups that wind round each other.
        entwined = max(np.mean(low > high.min()), np.mean(high < low.max())) > _ENTWINED
        if entwined and 2 * (summit**0.5 - meeting**0.5) >= _REAL_PASS:
            return True
        return _deepest_dip(low, high) >= _REAL_DIP

    def _heights(self, pair: Pair) -> tuple[float, float]:
        """The density where two basins meet, to which each adds half, and the lower summit."""
        one, other = (self._shares[basin] for basin in pair)
        return 2 * np.minimum(one, other).max(), min(one.max(), other.max())


def _closest(pairs: list[Pair]) -> Iterator[Pair]:
    """A basin may join only its closest neighbour, and never leap over that to another."""
    seen: set[int] = set()
    for pair in pairs:
        if not seen.issuperset(pair):
            yield pair
        seen.update(pair)


def _deepest_dip(low: Vector, high: Vector) -> float:
    """How far the count in a window between two groups falls below the counts on both sides.

    The groups lie on a line, with their means at 0 and 1.
    """
    totals = np.searchsorted(np.sort(np.concatenate([low, high])), _EDGES)
    first, last = np.sort(low)[len(low) * 4 // 5], np.sort(high)[len(high) // 5]
    deepest = 0.0
    # Chance leaves narrow gaps anywhere, but a valley is at least as wide as a mode's spread.
    narrowest = _NARROWEST * min(low.std(), high.std()) / (_EDGES[1] - _EDGES[0])
    for width in (width for width in _WINDOWS if width >= narrowest):
        roots = np.sqrt(totals[width:] - totals[:-width] + 3 / 8)
        left, right = np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1]
        middles = (_EDGES[width:] + _EDGES[:-width]) / 2
        dips = (np.minimum(left, right) - roots)[(middles > first) & (middles < last)]
        deepest = dips.max(initial=deepest)
    # The halves of one mode stand close, so a dip between such groups needs more evidence.
    return float(np.sqrt(2) * deepest + _CLEARANCE_WEIGHT * min(last - first - _CLEAR, 0.0))
