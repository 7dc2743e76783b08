"""Finds the conditions worth mining: cuts where the outcome changes, given the other cuts.

A limit such as "speed below 1380" may matter only when another condition holds, and no cut of one
column at a time would find it. So cuts are found as parts of draft rules, each draft on the rows
that the earlier ones leave unexplained.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.contracts.miner import rows_needed
from tundish.pipeline.mining.conditions import Columns, Condition
from tundish.pipeline.mining.cuts import best_cut, rounded
from tundish.pipeline.mining.evidence import MARGIN, evidence, price, purity
from tundish.pipeline.mining.settings import Settings
from tundish.pipeline.mining.shortlist import Shortlist

Draft = tuple[Condition, ...]

_SHORTLISTED = 3
_STARTS = 3
_ROUNDS = 3
_FIRMNESS = (2.0, 200.0)
"""How hard a draft is pushed towards the minimum confidence, step by step."""


def plainness(draft: Draft) -> float:
    return math.prod(sorted(condition.quantity.plainness for condition in draft))


def drafts(
    columns: Columns, members: Mask, shortlist: Shortlist, settings: Settings
) -> Iterator[Draft]:
    """Draft rules for one class, until what is left could be chance."""
    open_rows = np.ones(len(members), dtype=bool)
    while (members & open_rows).any():
        climb = _Climb(columns, members, open_rows, shortlist, settings, firmness=0.0)
        starts = climb.starts()
        free = draft = max(map(climb.improve, starts), key=climb.value)
        if climb.value(free) < MARGIN:
            return
        for firmness in _FIRMNESS:
            if not climb.is_confident(draft):
                climb = _Climb(columns, members, open_rows, shortlist, settings, firmness)
                draft = climb.improve(draft)
        if climb.is_confident(draft) and climb.value(draft) >= MARGIN:
            yield _tidied(draft, columns)
        else:
            draft = free
            yield ()
        shortlist.close(draft)
        open_rows = open_rows & ~climb.meeting(draft)


class _Climb:
    """Improves a draft by adding, dropping or replacing one condition at a time."""

    def __init__(
        self,
        columns: Columns,
        members: Mask,
        open_rows: Mask,
        shortlist: Shortlist,
        settings: Settings,
        firmness: float,
    ) -> None:
        self._columns, self._members, self._open = columns, members, open_rows
        self._shortlist, self._settings, self._firmness = shortlist, settings, firmness
        self._totals = self._count(open_rows)
        self._least = rows_needed(settings.min_support, int(members.sum()))
        self._masks: dict[Condition, Mask] = {}
        self._additions: dict[frozenset[Condition], list[Condition]] = {}

    def starts(self) -> list[Draft]:
        """Two conditions whether they pay or not, since one may say little without the other."""
        firsts = sorted(self._longer(()), key=self._worth, reverse=True)[:_STARTS]
        if self._settings.max_conditions == 1:
            return firsts or [()]
        return [max(self._longer(one), key=self._worth, default=one) for one in firsts] or [()]

    def improve(self, draft: Draft) -> Draft:
        for _ in range(_ROUNDS * self._settings.max_conditions):
            shorter = [draft[:i] + draft[i + 1 :] for i in range(len(draft))]
            moves = [draft, *shorter, *(move for rest in shorter for move in self._longer(rest))]
            if len(draft) < self._settings.max_conditions:
                moves += self._longer(draft)
            if (best := max(moves, key=self.value)) is draft:
                break
            draft = best
        return draft

    def value(self, draft: Draft) -> float:
        """The draft's worth, if each condition tells more than chance would given the others."""
        worth = self._worth(draft)
        if worth <= 0:
            return worth if draft else -math.inf
        counts = self._count(self.meeting(draft))
        for condition in draft:
            others = self._count(self.meeting(tuple(c for c in draft if c is not condition)))
            if evidence(*counts, *others) < condition.cost:
                return 0.0
        return worth

    def is_confident(self, draft: Draft) -> bool:
        hits, matches = self._count(self.meeting(draft))
        return hits > 0 and hits / matches >= self._settings.min_confidence

    def meeting(self, draft: Draft) -> Mask:
        rows = self._open
        for condition in draft:
            if condition not in self._masks:
                self._masks[condition] = condition.meets(self._columns)
            rows = rows & self._masks[condition]
        return rows

    def _count(self, rows: Mask) -> tuple[int, int]:
        return int(np.count_nonzero(rows & self._members)), int(np.count_nonzero(rows))

    def _worth(self, draft: Draft) -> float:
        counts = np.array(self._count(self.meeting(draft)))
        cost = math.fsum(condition.cost for condition in draft)
        return float(self._score(*counts) * plainness(draft) - price(cost, *counts))

    def _score(self, hits: NDArray[Any], matches: NDArray[Any]) -> NDArray[Any]:
        score = evidence(hits, matches, *self._totals) * purity(hits, matches)
        score *= hits >= self._least
        if self._firmness:
            reached = hits / np.maximum(matches, 1) / self._settings.min_confidence
            score *= np.clip(reached, 0.1, 1) ** self._firmness * np.where(reached < 1, 0.8, 1)
        return np.asarray(score)

    def _longer(self, draft: Draft) -> list[Draft]:
        if (key := frozenset(draft)) not in self._additions:
            rows = np.flatnonzero(self.meeting(draft))
            cuts = (
                best_cut(quantity, self._columns, rows, self._members[rows], self._score)
                for quantity in self._shortlist.best(draft, self._score, _SHORTLISTED)
            )
            self._additions[key] = [cut for cut in cuts if cut]
        return [(*draft, cut) for cut in self._additions[key]]


def _tidied(draft: Draft, columns: Columns) -> Draft:
    """Each bound at the roundest number that leaves the draft's rows as they are."""
    tidy = list(draft)
    for position, condition in enumerate(draft):
        if condition.is_bound:
            values = condition.quantity.values(columns)
            others = [c.meets(columns) for c in tidy if c is not condition]
            rows = np.logical_and.reduce([~np.isnan(values), *others])
            tidy[position] = rounded(condition, values[rows])
    return tuple(tidy)
