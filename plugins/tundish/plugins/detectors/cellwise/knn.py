"""Find foreign rows: those far from the others as a whole, though no one cell stands out."""

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Matrix, Scores, State
from tundish.plugins.detectors.cellwise.scales import quantiles, straight_tail_end
from tundish.plugins.detectors.limited import Limited
from tundish.plugins.numerics.neighbours import nearest

_LEAST_LIMIT = 1.5


class Knn(Limited):
    """Score a row by how far it must reach to find a number of other rows."""

    name = "knn"

    neighbours: int = Field(
        default=20, ge=1, description="That number. A smaller clump of rows cannot hide itself."
    )
    sample: int = Field(
        default=600,
        ge=10,
        description="A larger table is compared with a seeded sample of this many rows.",
    )

    def fit(self, rows: Matrix, seed: int) -> State:
        drawn = np.random.default_rng(seed).permutation(len(rows))[: self.sample]
        k = min(self.neighbours, max(len(drawn) // 8, 1))
        return {"rows": _tamed(rows[drawn]), "drawn": drawn, "k": k}

    def score(self, state: State, rows: Matrix) -> Scores:
        return nearest(state["rows"], _tamed(rows), k=state["k"])[0][:, -1].copy()

    def score_held_out(self, state: State, rows: Matrix, seed: int) -> Scores:
        scores = np.empty(len(rows))
        others = np.delete(np.arange(len(rows)), state["drawn"])
        scores[others] = self.score(state, rows[others])
        scores[state["drawn"]] = nearest(state["rows"], k=state["k"])[0][:, -1]
        return scores

    def quiet_limit(self, state: State, held_out: Scores) -> float:
        # Where most rows are repeats, only the others say what distance is usual.
        apart = held_out[held_out > 0]
        usual = quantiles(apart, 0.5)[0] if 2 < len(apart) < len(held_out) / 2 else 0
        return max(straight_tail_end(held_out, 3.5), 2 * usual, _LEAST_LIMIT)


def _tamed(rows: Matrix) -> Matrix:
    """Draws long tails in, so that many odd cells count for more than one extreme cell."""
    return np.arcsinh(rows)
