"""Weighs each cell against its witnesses and its linear relation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tundish.contracts.detector import State
from tundish.plugins.detectors.cellwise.forest import witnesses
from tundish.plugins.detectors.cellwise.relations import misfits
from tundish.plugins.detectors.cellwise.trees import WITNESSES, Cells, Folds, laid_out

_FENCED = 2.0
_CELLS_AT_ONCE = 6000
_SMALLEST_ERROR = 0.4
"""In steps of its column. However exact a relation, a smaller departure is not reported."""


@dataclass(frozen=True)
class Testimony:
    """What the witnesses say about number cells."""

    low: Cells
    middle: Cells
    high: Cells
    gap: Cells
    """To the nearest few witnesses, so that a column may have several usual values."""

    @classmethod
    def of(cls, values: Cells, witnessed: Cells) -> Self:
        """`witnessed` is like `values`, with the ranks as its last axis but one."""
        ranked = witnessed.swapaxes(0, -2)
        gaps = ranked - values
        np.abs(gaps, out=gaps)
        # The three nearest witnesses have adjacent ranks.
        threes = gaps[:-2] + gaps[1:-1]
        threes += gaps[2:]
        return cls(ranked[3], ranked[WITNESSES // 2], ranked[-4], threes.min(axis=0) / 3)

    def surprise(self, noise: float | Cells) -> Cells:
        return np.asarray(self.gap / (noise + (self.high - self.low) / 3))

    def unease(self) -> Cells:
        """A bounded measure for adding up over a row. Foreign rows do not loosen it."""
        return np.asarray(np.fmax(np.log1p(np.minimum(self.surprise(0.2), 3)), 0))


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
    hearing, table = Hearing(cells.shape), laid_out(cells)
    step = max(_CELLS_AT_ONCE // max(len(table), 1), 1)
    for grove in state["groves"]:
        for start in range(0, len(grove["columns"]), step):
            forests = slice(start, start + step)
            _hear_witnesses(hearing, grove, forests, cells, witnesses(grove, table, folds, forests))
    _hear_relations(hearing, state["relations"], cells[: len(state["scales"]["step"])])
    return hearing


def _hear_witnesses(
    hearing: Hearing, grove: State, forests: slice, cells: Cells, witnessed: Cells
) -> None:
    columns = grove["columns"][forests]
    testimony = Testimony.of(values := cells[columns], witnessed)
    hearing.low[columns], hearing.high[columns] = testimony.low, testimony.high
    hearing.expected[columns] = hearing.witnessed[columns] = testimony.middle
    if "foreseeable" in grove:
        # A label is odd if the witnesses agree on another one, and none of them shares it.
        judged = np.isin(values, grove["foreseeable"]) & (testimony.low == testimony.high)
        oddness = judged * (1.2 - 8 * agreement(values[0], witnessed[0]))
    else:
        noise, limit, floor, ceiling = grove["bounds"][forests].T[..., None]
        fenced = (values < floor) | (values > ceiling)
        oddness = np.fmax(testimony.surprise(noise) / limit, _FENCED * fenced)
        hearing.unease[columns] = testimony.unease()
    hearing.by_witnesses[columns] = np.maximum(oddness, 0)


def _hear_relations(hearing: Hearing, relations: State, numbers: Cells) -> None:
    if not len(relations["columns"]):
        return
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
    return np.asarray((witnessed == labels).mean(axis=0))
