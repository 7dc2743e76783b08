"""Find rows that lie in emptier surroundings than their neighbours do."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.detector import Matrix, Scores, State
from tundish.plugins.detectors.limited import Limited
from tundish.plugins.numerics.neighbours import nearest

# In standard deviations. Rows closer than this to each other are not told apart.
_FINEST = 0.02


class Lof(Limited):
    """Score a row by its local outlier factor, with exact neighbours."""

    name = "lof"

    neighbours: int = Field(default=20, ge=1, description="How many rows a row is compared with.")

    def fit(self, rows: Matrix, seed: int) -> State:
        # Repeats count once, or their density is infinite and every row near them an outlier.
        cells = np.ascontiguousarray(rows + 0.0).view(f"V{rows.itemsize * rows.shape[1]}")[:, 0]
        _, firsts, copy_of = np.unique(cells, return_index=True, return_inverse=True)
        distinct = rows[firsts]
        if len(distinct) < 4:
            return {"rows": distinct, "few": True, "held_out": _gap_held_out(distinct, copy_of)}
        k = min(self.neighbours, len(distinct) // 2)
        distances, near = nearest(distinct, k=k)
        radius = np.maximum(distances[:, -1], _FINEST)
        reach = _reach(radius, distances, near)
        held_out = _factor(reach, reach[near])[copy_of]
        return {"rows": distinct, "k": k, "radius": radius, "reach": reach, "held_out": held_out}

    def score(self, state: State, rows: Matrix) -> Scores:
        if state.get("few"):
            return 1 + nearest(state["rows"], rows, k=1)[0][:, 0]
        distances, near = nearest(state["rows"], rows, k=state["k"])
        return _factor(_reach(state["radius"], distances, near), state["reach"][near])

    def score_held_out(self, state: State, rows: Matrix, seed: int) -> Scores:
        return np.asarray(state["held_out"])

    def quiet_limit(self, state: State, held_out: Scores) -> float:
        middle, high = np.quantile(held_out, [0.5, 0.9], method="lower")
        # With few columns or few rows, chance alone gives large factors.
        chance = 1.4 + 3 / np.sqrt(state["rows"].shape[1]) + 20 / len(held_out)
        return float(max(high + 6 * (high - middle), chance))


def _reach(radius: Scores, distances: Matrix, near: NDArray[np.int64]) -> Scores:
    """The mean reachability distance, which is one over the local density."""
    return np.asarray(np.maximum(distances, radius[near]).mean(axis=1))


def _factor(own_reach: Scores, their_reach: Matrix) -> Scores:
    return np.asarray(own_reach * (1 / their_reach).mean(axis=1))


def _gap_held_out(distinct: Matrix, copy_of: NDArray[np.intp]) -> Scores:
    """With too few distinct rows for densities, the distance to the nearest other row serves."""
    gaps = nearest(distinct, k=1)[0].sum(axis=1)
    return np.asarray(1 + np.where(np.bincount(copy_of) > 1, 0, gaps)[copy_of])
