"""Find the wrong cell: the one that the rest of its row does not predict."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Features, Reason, Scores, State, TableDetector
from tundish.threads import in_threads

if TYPE_CHECKING:
    from tundish.plugins.detectors.cellwise.trees import Cells

Outcome = TypeVar("Outcome")

_WIDE, _WIDE_SAMPLE = 120, 8000
"""The small trees of so wide a table could not make use of more rows."""
_CELLS_PER_TASK = 200_000
_FEWEST_ROWS_PER_TASK, _MOST_ROWS_PER_TASK = 500, 4000


class Cellwise(TableDetector):
    """Judge each cell by what the rest of its row predicts, and name the wrong one."""

    name = "cellwise"

    sample: int = Field(
        default=20_000,
        ge=100,
        le=32_000,
        description="A larger table is compared with a seeded sample of this many rows.",
    )
    tolerance: float = Field(
        default=1.0,
        gt=0,
        allow_inf_nan=False,
        description="Multiplies every limit. Below 1, more errors and more sound rows are flagged.",
    )

    def fit(self, rows: Features, seed: int) -> State:
        from tundish.plugins.detectors.cellwise.learning import Learner

        rng = np.random.default_rng(seed)
        wide = len(rows.number_names) > _WIDE
        size = min(self.sample, _WIDE_SAMPLE) if wide else self.sample
        return Learner(rows[rng.permutation(len(rows))[:size]], rng).learn()

    def score(self, state: State, rows: Features) -> Scores:
        from tundish.plugins.detectors.cellwise.forest import deal
        from tundish.plugins.detectors.cellwise.hearing import hear

        def score_part(part: Features, cells: "Cells") -> "Cells":
            hearing = hear(state, cells, deal(cells))
            foreign = hearing.foreignness / state["row_limit"]
            return np.asarray(np.maximum(hearing.oddness.max(axis=0), foreign))

        return np.concatenate([np.empty(0), *_in_parts(score_part, state, rows)])

    def score_held_out(self, state: State, rows: Features, seed: int) -> Scores:
        # No row is ever shown to a tree that it helped to grow.
        return self.score(state, rows)

    def limit(self, state: State, held_out: Scores) -> float:
        return self.tolerance

    def explain(self, state: State, rows: Features, *, trained: bool) -> list[list[Reason]]:
        from tundish.plugins.detectors.cellwise.reasons import reasons

        parts = _in_parts(lambda part, cells: reasons(state, part, cells), state, rows)
        return [told for part in parts for told in part]


def _in_parts(
    work: Callable[[Features, "Cells"], Outcome], state: State, rows: Features
) -> Iterator[Outcome]:
    from tundish.plugins.detectors.cellwise.forest import check
    from tundish.plugins.detectors.cellwise.scales import encode

    width = len(rows.number_names) + len(rows.category_names)
    for grove in state["groves"]:
        check(grove, width)
    step = min(max(_CELLS_PER_TASK // width, _FEWEST_ROWS_PER_TASK), _MOST_ROWS_PER_TASK)
    parts = (rows[start : start + step] for start in range(0, len(rows), step))
    return in_threads(lambda part: work(part, encode(state["scales"], part)), parts)
