"""Find rows that a few random cuts set apart from all the others."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.detector import Matrix, Scores, State
from tundish.plugins.detectors.bulk import fit_bulk, overshoot
from tundish.plugins.detectors.limited import Limited
from tundish.threads import in_threads

_ROWS_PER_TASK = 8192


class IsolationForest(Limited):
    """Score a row by how quickly random trees isolate it."""

    name = "iforest"

    trees: int = Field(default=100, ge=1, le=10_000, description="More trees give steadier scores.")
    sample: int = Field(default=256, ge=4, le=8192, description="The rows that grow each tree.")

    def fit(self, rows: Matrix, seed: int) -> State:
        from tundish.plugins.detectors.isolation_trees import grow

        luck = np.random.default_rng(seed)
        size = min(self.sample, len(rows))
        samples = np.tile(np.arange(size), (self.trees, 1))
        if size < len(rows):
            samples = np.array([luck.choice(len(rows), size, replace=False) for _ in samples])
        leaves = 2 ** math.ceil(math.log2(max(size, 2)))
        columns = np.zeros((self.trees, leaves), dtype=np.uint16)
        thresholds = np.full((self.trees, leaves), np.inf, dtype=np.float32)
        sizes = np.zeros((self.trees, 2 * leaves), dtype=np.int64)
        grow(rows.astype(np.float32, order="C"), samples, luck, columns, thresholds, sizes)
        lengths = _path_lengths(thresholds, sizes[:, leaves:]) / _mean_path(max(size, 2))
        return {
            "columns": columns,
            "thresholds": thresholds,
            "lengths": lengths.astype(np.float32),
            "bulk": fit_bulk(rows),
        }

    def score(self, state: State, rows: Matrix) -> Scores:
        from tundish.plugins.detectors.isolation_trees import walk

        forest = state["columns"], state["thresholds"], state["lengths"]
        _check_forest(*forest, width=rows.shape[1])

        def score_part(start: int) -> Scores:
            part = np.ascontiguousarray(rows[start : start + _ROWS_PER_TASK], dtype=np.float64)
            totals = np.zeros(len(part))
            walk(part, *forest, totals)
            # A tree that had seen a value this far out would most likely have cut it off at once.
            totals /= len(forest[0]) * (1 + overshoot(state["bulk"], part))
            return np.asarray(np.exp2(-totals))

        if len(rows) <= _ROWS_PER_TASK:
            return score_part(0)
        return np.concatenate(list(in_threads(score_part, range(0, len(rows), _ROWS_PER_TASK))))

    def score_held_out(self, state: State, rows: Matrix, seed: int) -> Scores:
        # A row cannot hide itself here: the trees that it helped to grow cut it off all the same.
        return self.score(state, rows)

    def quiet_limit(self, state: State, held_out: Scores) -> float:
        middle, high = np.quantile(held_out, [0.5, 0.9])
        return float(np.clip(high + 3 * (high - middle), 0.65, 0.85))


def _mean_path(sizes: Any) -> Scores:
    """The mean number of further cuts that would isolate one of so many rows."""
    many = np.maximum(sizes, 3)
    cuts = 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many
    return np.asarray(np.where(sizes > 2, cuts, sizes == 2))


def _path_lengths(thresholds: NDArray[np.float32], sizes: NDArray[np.int64]) -> Scores:
    """For each leaf, the cuts above it and those that the depth limit left unmade."""
    cuts = np.zeros((len(thresholds), 1))
    while (width := cuts.shape[1]) < sizes.shape[1]:
        cuts = (cuts + np.isfinite(thresholds[:, width : 2 * width])).repeat(2, axis=1)
    return cuts + _mean_path(np.arange(sizes.max() + 1))[sizes]


def _check_forest(columns: Any, thresholds: Any, lengths: Any, *, width: int) -> None:
    """The compiled walk checks no bounds, and a state may come from a damaged file."""
    leaves = columns.shape[1]
    sound = columns.shape == thresholds.shape == lengths.shape and leaves & (leaves - 1) == 0
    if not (sound and columns.dtype == np.uint16 and columns.max() < width):
        raise ValueError("its trees do not fit these columns")
