"""Weighs each cell against its witnesses and its linear relation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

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


class Hearing:
    """By column and row, in scaled units. An oddness above 1 is a flag; a blank cell has 0."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.by_witnesses, self.by_relation, self.unease = np.zeros((3, *shape), dtype=np.float32)
        self.low, self.expected, self.high = np.zeros((3, *shape), dtype=np.float32)
        self.witnessed = np.zeros(shape, dtype=np.float32)
        """The middle witness, even where a relation gives the expected value."""
        self.implied = np.zeros(shape, dtype=bool)
        """Where a relation gives it."""
        self.cleared = np.zeros(shape, dtype=bool)
        """Where a near-exact relation holds, which outweighs the witnesses."""

    @property
    def oddness(self) -> Cells:
        return np.asarray(np.maximum(self.by_witnesses * ~self.cleared, self.by_relation))

    @property
    def foreignness(self) -> Cells:
        """By row: the unease of all its cells but the oddest."""
        unease = self.unease * ~self.cleared
        # A plain sum would add in another order for a single row.
        return np.asarray(unease.cumsum(axis=0)[-1] - unease.max(axis=0))


def hear(state: State, cells: Cells, folds: Folds) -> Hearing:
    hearing = Hearing(cells.shape)
    for forest in state["forests"]:
        _hear_witnesses(hearing, forest, cells[forest["column"]], witnesses(forest, cells, folds))
    _hear_relations(hearing, state["relations"], cells[: len(state["scales"]["step"])])
    return hearing


def _hear_witnesses(hearing: Hearing, forest: State, values: Cells, witnessed: Cells) -> None:
    column, testimony = forest["column"], Testimony.of(values, witnessed)
    hearing.low[column], hearing.high[column] = testimony.low, testimony.high
    hearing.expected[column] = hearing.witnessed[column] = testimony.middle
    if "foreseeable" in forest:
        # A label is odd if the witnesses agree on another one, and none of them shares it.
        judged = np.isin(values, forest["foreseeable"]) & (testimony.low == testimony.high)
        oddness = judged * (1.2 - 8 * agreement(values, witnessed))
    else:
        fenced = (values < forest["fences"][0]) | (values > forest["fences"][1])
        oddness = np.fmax(testimony.surprise(forest["noise"]) / forest["limit"], _FENCED * fenced)
        hearing.unease[column] = testimony.unease()
    hearing.by_witnesses[column] = np.maximum(oddness, 0)


def _hear_relations(hearing: Hearing, relations: State, numbers: Cells) -> None:
    related, (errors, tolerances) = relations["columns"], misfits(relations, numbers)
    known, exact = ~np.isnan(numbers[related]), tolerances < _SMALLEST_ERROR
    oddness = known * np.abs(errors) / np.maximum(tolerances, _SMALLEST_ERROR)
    hearing.by_relation[related] = oddness
    hearing.cleared[related] = exact & (oddness <= 1)
    hearing.implied[related] = leads = known & (exact | (oddness > hearing.by_witnesses[related]))
    predicted = numbers[related] - errors
    for bound, side in (hearing.low, -1), (hearing.expected, 0), (hearing.high, 1):
        bound[related] = np.where(leads, predicted + side * tolerances / 2, bound[related])


def agreement(labels: Cells, witnessed: Cells) -> Cells:
    return np.asarray((witnessed == labels[:, None]).mean(axis=1))
