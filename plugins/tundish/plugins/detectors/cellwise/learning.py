"""Grows the forests and relations, and finds how much surprise is usual in each column."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Features, Matrix, State
from tundish.plugins.detectors.cellwise.clumps import (
    Clump,
    find_clumps,
    in_another_unit,
    in_any,
    stuck_values,
)
from tundish.plugins.detectors.cellwise.forest import Nursery, deal, joined, witnesses
from tundish.plugins.detectors.cellwise.hearing import Testimony, agreement, hear
from tundish.plugins.detectors.cellwise.relations import fit_relations
from tundish.plugins.detectors.cellwise.scales import (
    FARTHEST,
    centre_and_step,
    encode,
    quantiles,
    rare_error,
    straight_tail_end,
    tail_end,
)
from tundish.plugins.detectors.cellwise.trees import Cells
from tundish.threads import in_threads

_ALL = slice(None)
_TRIAL_ROWS, _WIDE_TRIAL_ROWS = 4000, 1500
"""The rows on which limits are set."""
_WIDE = 60
_FEWEST_FOR_THREADS = 100
_LEAST_NOISE = 0.3
_LEAST_LIMIT = 1.6
_LEAST_ROW_LIMIT = 1.5
_FORETOLD = 0.5
"""Odd values that are this share of their own witnesses are a way of working, not a fault."""
_MOST_LABELS = 32
_FEWEST_OF_A_LABEL = 20


class Learned(NamedTuple):
    """About one number column."""

    grove: State
    stuck: list[float]
    suspects: NDArray[np.bool_]
    """Among the trial rows."""
    smallest_found: float
    """The size of error that its trees can find."""


class Learner:
    """Learns a state from shuffled rows."""

    def __init__(self, rows: Features, rng: np.random.Generator) -> None:
        self.rows, self.width = rows, len(rows.number_names)
        self.spread = in_threads if len(rows) >= _FEWEST_FOR_THREADS else map
        surveys = self.spread(_survey, rows.numbers.T)
        self.numbers, self.clumps, centres, steps = zip(*surveys, strict=True)
        self.scales = {"centre": np.array(centres), "step": np.array(steps)}
        self.cells = encode(self.scales, rows)
        self.folds = deal(self.cells)
        self.trial = slice(_WIDE_TRIAL_ROWS if len(self.cells) > _WIDE else _TRIAL_ROWS)
        self.nursery = Nursery.of(self.cells, self.folds, rng)

    def learn(self) -> State:
        learned = list(self.spread(self._number_forest, range(self.width)))
        found = list(filter(None, learned))
        groves = [joined([each.grove for each in found])] if found else []
        groves += filter(
            None, self.spread(self._category_forest, range(self.width, len(self.cells)))
        )
        trial = self.cells[: self.width, self.trial].T.astype(np.float64)
        suspects = np.any([np.zeros(len(trial)), *(each.suspects for each in found)], axis=0)
        to_beat = np.array([each.smallest_found if each else 0 for each in learned])
        state = {
            "scales": self.scales,
            "groves": groves,
            "stuck": [each.stuck if each else [] for each in learned],
            "relations": fit_relations(trial, ~suspects, to_beat),
        }
        foreignness = hear(state, self.cells[:, self.trial], self.folds[:, self.trial]).foreignness
        return state | {"row_limit": max(straight_tail_end(foreignness, 4), _LEAST_ROW_LIMIT)}

    def _number_forest(self, column: int) -> Learned | None:
        if not (forest := self._plant(column)):
            return None
        clumps = [c for c in self.clumps[column] if c.coded or not self._foretold(forest, c)]
        testimony = self._testimony(forest, self.trial)
        barred = in_any(clumps, self.numbers[column]) | self._stuck(forest)
        if self._in_another_unit(column, testimony, self.trial).any():
            barred |= self._in_another_unit(column, self._testimony(forest, _ALL), _ALL)
        if barred.any():
            forest = self._plant(column, barred) or forest
            testimony = self._testimony(forest, self.trial)
        centre, step = self.scales["centre"][column], self.scales["step"][column]
        fences = {clump.side: float((clump.fence - centre) / step) for clump in clumps}
        floor, ceiling = (fences.get(side, side * FARTHEST) for side in (-1, 1))
        found, counts = np.unique(self.numbers[column][barred], return_counts=True)
        noise, limit = _limits(forest["values"][0, self.trial], testimony, self.width)
        (span,) = quantiles(testimony.high - testimony.low, 0.5)
        return Learned(
            forest | {"bounds": np.array([[noise, limit, floor, ceiling]], dtype=np.float32)},
            stuck=found[counts >= max(barred.sum() / 3, 3)].tolist(),
            suspects=(testimony.surprise(noise) > limit) | barred[self.trial],
            smallest_found=limit * (noise + span / 3) + span / 2,
        )

    def _category_forest(self, column: int) -> State | None:
        """Only labels that the rest of a row nearly always gives away can be doubted."""
        few = 1 < len(self.rows.labels[column - self.width]) <= _MOST_LABELS
        if not (few and len(self.rows) >= _FEWEST_OF_A_LABEL and (forest := self._plant(column))):
            return None
        labels = self.cells[column, self.trial]
        agreed = agreement(labels, self._witnesses(forest, self.trial))
        found, counts = np.unique(labels[~np.isnan(labels)], return_counts=True)
        foreseeable = [
            int(label)
            for label in found[counts >= _FEWEST_OF_A_LABEL]
            if quantiles(agreed[labels == label], 0.15)[0] >= 0.75
        ]
        return forest | {"foreseeable": foreseeable} if foreseeable else None

    def _plant(self, column: int, barred: NDArray[np.bool_] | bool = False) -> State | None:
        values = np.where(barred, np.float32(np.nan), self.cells[column])
        return self.nursery.plant(column, values, is_number=column < self.width)

    def _witnesses(self, forest: State, rows: slice | NDArray[np.bool_]) -> Cells:
        return np.asarray(witnesses(forest, self.nursery.table[rows], self.folds[:, rows])[0])

    def _testimony(self, forest: State, rows: slice) -> Testimony:
        return Testimony.of(forest["values"][0, rows], self._witnesses(forest, rows))

    def _foretold(self, forest: State, clump: Clump) -> bool:
        (column,) = forest["columns"]
        members = clump.holds(self.numbers[column])
        witnessed = self._unscaled(column, self._witnesses(forest, members))
        return bool(clump.holds(witnessed).mean() > _FORETOLD)

    def _stuck(self, forest: State) -> NDArray[np.bool_]:
        (values,) = forest["values"]
        unforetold = [
            value
            for value in stuck_values(values)
            if np.mean(self._witnesses(forest, values == value) == value) <= _FORETOLD
        ]
        return np.isin(values, unforetold)

    def _in_another_unit(self, column: int, testimony: Testimony, rows: slice) -> NDArray[np.bool_]:
        expected = self._unscaled(column, testimony.middle)
        return in_another_unit(self.numbers[column][rows], expected)

    def _unscaled(self, column: int, cells: Cells) -> NDArray[np.float64]:
        return np.asarray(self.scales["centre"][column] + self.scales["step"][column] * cells)


def _survey(column: Matrix) -> tuple[Matrix, list[Clump], float, float]:
    """A column's values side by side, its clumps, and the centre and step of the rest."""
    values = np.ascontiguousarray(column)
    clumps = find_clumps(values)
    return values, clumps, *centre_and_step(values[~in_any(clumps, values)])


def _limits(values: Cells, testimony: Testimony, width: int) -> tuple[float, float]:
    """A column's `noise`, the spread to allow for even where witnesses agree, and its `limit`."""
    errors = np.abs(values - testimony.middle)
    noise = _LEAST_NOISE + rare_error(errors, width) / 4
    if np.sum(values == 0) > np.sum(np.abs(values) > 0):
        # In a column that is mostly one value, only the other values put witnesses to the test.
        noise = max(noise, 1.3 * min(quantiles(errors[values != 0], 0.75)[0], 1))
    return noise, max(_LEAST_LIMIT, 1.7 * tail_end(testimony.surprise(noise), offset=_LEAST_NOISE))
