"""Tells which synthetic rows would land among the rows of another class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tundish import Matrix
from tundish.contracts.format import Mask, Positions
from tundish.plugins.numerics.neighbours import nearest
from tundish.threads import in_threads

_EXACT_PAIRS = 200_000_000
_FEWEST_RIVALS = 10_000
_RIVALS_PER_NEIGHBOUR = 2
_BLOCK_VALUES = 500_000


class Steps(NamedTuple):
    """New rows, each a share of the way from one row of its class to another."""

    starts: Positions
    ends: Positions
    shares: NDArray[np.float64]

    @property
    def nearer(self) -> Positions:
        """The row that each takes its categories from."""
        return np.where(self.shares > 0.5, self.ends, self.starts)

    def between(self, values: Matrix) -> Matrix:
        starts = values[self.starts]
        return starts + self.shares[:, None] * (values[self.ends] - starts)


class NoiseTest:
    """True where more than half of a new row's nearest real rows are of another class.

    Where searching the whole table for every new row would take too long, each is compared
    with a shortlist: the real rows near the nearer end of its step.
    """

    def __init__(
        self,
        points: Matrix,
        members: Mask,
        neighbours: Positions,
        numbers: int,
        extra: int,
        random: np.random.Generator,
    ) -> None:
        self._points, self._members, self._numbers = points, members, numbers
        self._own = own = np.ascontiguousarray(points[members])
        self._k = neighbours.shape[1]
        self._exact = extra * len(points) * max(points.shape[1] / 16, 1) <= _EXACT_PAIRS
        if not self._exact:
            sample = max(_FEWEST_RIVALS, _EXACT_PAIRS // 2 // len(own))
            others = points[np.sort(random.permutation(np.flatnonzero(~members))[:sample])]
            rivals = nearest(others, own, k=_RIVALS_PER_NEIGHBOUR * self._k)[1]
            self._shortlists = np.column_stack([np.arange(len(own)), neighbours, len(own) + rivals])
            self._listed = np.vstack([own, others], dtype=np.float32)

    def __call__(self, steps: Steps) -> Mask:
        if self._exact:
            foreign = ~self._members[nearest(self._points, self._place(steps), k=self._k)[1]]
        else:
            size = 1 + _BLOCK_VALUES // self._shortlists.shape[1] // self._own.shape[1]
            blocks = (
                Steps._make(part[start : start + size] for part in steps)
                for start in range(0, len(steps.starts), size)
            )
            foreign = np.concatenate(list(in_threads(self._foreign_on_shortlist, blocks)))
        return np.asarray(2 * foreign.sum(axis=1) > self._k)

    def _place(self, steps: Steps) -> Matrix:
        placed = self._own[steps.nearer]
        placed[:, : self._numbers] = steps.between(self._own[:, : self._numbers])
        return placed

    def _foreign_on_shortlist(self, steps: Steps) -> Mask:
        gaps = self._listed.take(self._shortlists[steps.nearer], axis=0)
        gaps -= self._place(steps).astype(np.float32)[:, None]
        closest = np.argsort(np.einsum("ijk,ijk->ij", gaps, gaps), axis=1)[:, : self._k]
        # A shortlist starts with the row itself and its neighbours.
        return np.asarray(closest > self._k)
