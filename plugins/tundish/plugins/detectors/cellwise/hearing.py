"""Weighs each cell against its witnesses and its linear relation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import State
from tundish.plugins.detectors.cellwise.forest import Folds, witnesses
from tundish.plugins.detectors.cellwise.relations import misfits
from tundish.plugins.detectors.cellwise.trees import Cells

_FENCED = 2.0
_SMALLEST_ERROR = 0.4
"""In steps of its column. However exact a relation, a smaller departure is not reported."""


@dataclass(frozen=True)
class Testimony:
    """What the witnesses say about one number column, by row."""

    low: Cells
    middle: Cells
    high: Cells
    gap: Cells
    """To the nearest few witnesses, so that a column may have several usual values."""

    @classmethod
    def of(cls, values: Cells, witnessed: Cells) -> Self:
        gaps = np.abs(witnessed - values[:, None])
        gaps.sort(axis=1)
        gap = (gaps[:, 0] + gaps[:, 1] + gaps[:, 2]) / 3
        return cls(witnessed[:, 3], witnessed[:, witnessed.shape[1] // 2], witnessed[:, -4], gap)

    def surprise(self, noise: float) -> Cells:
        return np.asarray(self.gap / (noise + (self.high - self.low) / 3))

    def unease(self) -> Cells:
        """A bounded measure for adding up over a row. Foreign rows do not loosen it."""
        return np.asarray(np.nan_to_num(np.log1p(np.minimum(self.surprise(0.2), 3))))


@dataclass(frozen=True)
class Hearing:
    """By column and row, in scaled units. An oddness above 1 is a flag; a blank cell has 0."""

    by_witnesses: Cells
    by_relation: Cells
    low: Cells
    expected: Cells
    high: Cells
    witnessed: Cells
    """The middle witness, even where a relation gives the expected value."""
    implied: NDArray[np.bool_]
    """Where it does."""

    cleared: NDArray[np.bool_]
    """Where a near-exact relation holds, which outweighs the witnesses."""
    unease: Cells

    @property
    def oddness(self) -> Cells:
        return np.maximum(self.by_witnesses * ~self.cleared, self.by_relation)

    @property
    def foreignness(self) -> Cells:
        """By row: the unease of all its cells but the oddest."""
        # A plain sum would add in another order for a single row.
        return np.asarray(self.unease.cumsum(axis=0)[-1] - self.unease.max(axis=0))


def hear(state: State, cells: Cells, folds: Folds) -> Hearing:
    by_witnesses, by_relation, unease, low, middle, high = np.zeros(
        (6, *cells.shape), dtype=np.float32
    )
    for forest in state["forests"]:
        column, witnessed = forest["column"], witnesses(forest, cells, folds)
        testimony = Testimony.of(cells[column], witnessed)
        low[column], middle[column], high[column] = testimony.low, testimony.middle, testimony.high
        if "foreseeable" in forest:
            judged = np.isin(cells[column], forest["foreseeable"]) & (low[column] == high[column])
            by_witnesses[column] = judged * (1.2 - 8 * agreement(cells[column], witnessed))
        else:
            by_witnesses[column] = testimony.surprise(forest["noise"]) / forest["limit"]
            unease[column] = testimony.unease()
            fenced = (cells[column] < forest["fences"][0]) | (cells[column] > forest["fences"][1])
            by_witnesses[column, fenced] = np.maximum(by_witnesses[column, fenced], _FENCED)
    related, expected = state["relations"]["columns"], middle.copy()
    errors, tolerances = misfits(state["relations"], cells[: len(state["scales"]["step"])])
    known = ~np.isnan(cells[related])
    by_relation[related] = known * np.abs(errors) / np.maximum(tolerances, _SMALLEST_ERROR)
    exact = tolerances < _SMALLEST_ERROR
    cleared = np.zeros(cells.shape, dtype=bool)
    cleared[related] = exact & (by_relation[related] <= 1)
    leads = exact | (by_relation[related] > by_witnesses[related])
    implied = np.zeros(cells.shape, dtype=bool)
    implied[related] = leads
    predicted = cells[related] - errors
    for bound, side in ((low, -1), (expected, 0), (high, 1)):
        bound[related] = np.where(leads, predicted + side * tolerances / 2, bound[related])
    return Hearing(
        np.fmax(by_witnesses, 0),
        by_relation,
        low,
        expected,
        high,
        middle,
        implied,
        cleared,
        unease * ~cleared,
    )


def agreement(labels: Cells, witnessed: Cells) -> Cells:
    return np.asarray((witnessed == labels[:, None]).mean(axis=1))
