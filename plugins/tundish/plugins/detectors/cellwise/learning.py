"""Grows the forests and relations, and finds how much surprise is usual in each column."""

from dataclasses import dataclass

import numpy as np

from tundish.contracts.detector import Features, Matrix, State
from tundish.plugins.detectors.cellwise.clumps import Clump, find_clumps
from tundish.plugins.detectors.cellwise.forest import Folds, Nursery, deal, witnesses
from tundish.plugins.detectors.cellwise.hearing import P, Testimony, agreement
from tundish.plugins.detectors.cellwise.relations import fit_relations
from tundish.plugins.detectors.cellwise.scales import (
    FARTHEST,
    encode,
    fit_scales,
    quantiles,
    tail_end,
)
from tundish.plugins.detectors.cellwise.trees import Cells
from tundish.threads import in_threads

_TRIAL_ROWS = 4000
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
        to_beat[column], far = quantiles(np.abs(values - testimony.middle), 0.8, P["far"])
        noise = P["floor"] + P["wide"] * min(far, P["cap"])
        surprise = testimony.surprise(noise)
        limit = max(P["least"], P["tail"] * tail_end(surprise, offset=P["off"]))
        suspect[column] = (surprise > limit) | (np.isnan(values) & ~np.isnan(trial[column]))
        return forest | {"noise": noise, "limit": limit}

    forests = list(filter(None, in_threads(learn_column, range(len(cells)))))
    relations = fit_relations(trial[:width].T.astype(np.float64), ~suspect.any(axis=0), to_beat)
    return {"scales": scales, "forests": forests, "relations": relations}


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
        return bool(clump.holds(witnessed).mean() > P.get("told", 0.5))


def _without(clumps: list[Clump], values: Matrix) -> Matrix:
    for clump in clumps:
        values = np.where(clump.holds(values), np.nan, values)
    return values
