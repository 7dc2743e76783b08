"""Grows the forests and relations, and finds how much surprise is usual in each column."""

from dataclasses import dataclass

import numpy as np

from tundish.contracts.detector import Features, Matrix, State
from tundish.plugins.detectors.cellwise.clumps import Clump, find_clumps
from tundish.plugins.detectors.cellwise.forest import Folds, Nursery, deal, witnesses
from tundish.plugins.detectors.cellwise.hearing import Testimony, agreement, hear
from tundish.plugins.detectors.cellwise.relations import fit_relations
from tundish.plugins.detectors.cellwise.scales import (
    FARTHEST,
    encode,
    fit_scales,
    quantiles,
    rare_error,
    tail_end,
)
from tundish.plugins.detectors.cellwise.trees import Cells
from tundish.threads import in_threads

_TRIAL_ROWS = 4000
_LEAST_NOISE = 0.3
_LEAST_LIMIT = 1.6
_LEAST_ROW_LIMIT = 1.5
_MOST_LABELS = 32
_FEWEST_OF_A_LABEL = 20


def learn(rows: Features, rng: np.random.Generator) -> State:
    """Learn from shuffled rows."""
    width = len(rows.number_names)
    clumps = [find_clumps(column) for column in rows.numbers.T]
    scales = fit_scales(list(map(_without, clumps, rows.numbers.T)))
    cells = encode(scales, rows)
    folds = deal(cells)
    trial = np.ascontiguousarray(cells[:, :_TRIAL_ROWS])
    school = _School(Nursery.of(cells, folds, rng), folds, trial)
    suspect, to_beat = np.zeros(trial.shape, dtype=bool), np.zeros(width)

    def learn_column(column: int) -> State | None:
        if column >= width:
            few = 1 < len(rows.labels[column - width]) <= _MOST_LABELS
            return school.category_forest(column) if few else None
        centre, step = scales["centre"][column], scales["step"][column]
        fenced = [Clump(c.side, (c.fence - centre) / step, c.coded) for c in clumps[column]]
        if not (forest := school.number_forest(column, fenced)):
            return None
        values = forest["values"][:_TRIAL_ROWS]
        testimony = Testimony.of(values, school.witnesses(forest))
        noise = _noise(values, testimony, width)
        surprise = testimony.surprise(noise)
        limit = max(_LEAST_LIMIT, 1.7 * tail_end(surprise, offset=_LEAST_NOISE))
        (span,) = quantiles(testimony.high - testimony.low, 0.5)
        to_beat[column] = limit * (noise + span / 3) + span / 2
        suspect[column] = ~(surprise <= limit) & ~np.isnan(trial[column])
        return forest | {"noise": noise, "limit": limit}

    forests = list(filter(None, in_threads(learn_column, range(len(cells)))))
    relations = fit_relations(trial[:width].T.astype(np.float64), ~suspect.any(axis=0), to_beat)
    state = {"scales": scales, "forests": forests, "relations": relations}
    middle, high = quantiles(hear(state, trial, folds[:, :_TRIAL_ROWS]).foreignness, 0.5, 0.9)
    reach = high + 4 * (1 + 10 / trial.shape[1]) * (high - middle)
    return state | {"row_limit": max(reach, _LEAST_ROW_LIMIT)}


@dataclass(frozen=True)
class _School:
    nursery: Nursery
    folds: Folds
    trial: Cells
    """The first rows, on which limits are set."""

    def witnesses(self, forest: State) -> Cells:
        return witnesses(forest, self.trial, self.folds[:, :_TRIAL_ROWS])

    def number_forest(self, column: int, clumps: list[Clump]) -> State | None:
        """Clumps are fenced off, unless other columns foretell them as a way of working."""
        values = self.nursery.cells[column]
        forest = self.nursery.plant(column, values, is_number=True)
        if forest and (clumps := [c for c in clumps if c.coded or not self._foretold(forest, c)]):
            forest = self.nursery.plant(column, _without(clumps, values), is_number=True)
        fences = {clump.side: clump.fence for clump in clumps}
        return forest and forest | {"fences": [fences.get(s, s * FARTHEST) for s in (-1, 1)]}

    def category_forest(self, column: int) -> State | None:
        """Only labels that the rest of a row nearly always gives away can be doubted."""
        if not (forest := self.nursery.plant(column, self.nursery.cells[column], is_number=False)):
            return None
        labels = self.trial[column]
        agreed = agreement(labels, self.witnesses(forest))
        found, counts = np.unique(labels[~np.isnan(labels)], return_counts=True)
        foreseeable = [
            int(label)
            for label in found[counts >= _FEWEST_OF_A_LABEL]
            if quantiles(agreed[labels == label], 0.15)[0] >= 0.75
        ]
        return forest | {"foreseeable": foreseeable} if foreseeable else None

    def _foretold(self, forest: State, clump: Clump) -> bool:
        members = np.flatnonzero(clump.holds(forest["values"]))
        witnessed = witnesses(forest, self.nursery.cells.take(members, 1), self.folds[:, members])
        return bool(clump.holds(witnessed).mean() > 0.5)


def _noise(values: Cells, testimony: Testimony, width: int) -> float:
    """A spread to allow for even where the witnesses agree, from how far they can be off."""
    errors = np.abs(values - testimony.middle)
    noise = _LEAST_NOISE + rare_error(errors, width) / 4
    if np.sum(values == 0) > np.sum(np.abs(values) > 0):
        # In a column that is mostly one value, only the other values put witnesses to the test.
        return max(noise, 1.3 * min(quantiles(errors[values != 0], 0.75)[0], 1))
    return noise


def _without(clumps: list[Clump], values: Matrix) -> Matrix:
    for clump in clumps:
        values = np.where(clump.holds(values), np.nan, values)
    return values
