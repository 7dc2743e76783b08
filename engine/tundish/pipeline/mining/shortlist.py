"""Ranks every column and pair of columns at once, from coarse bins on a sample of the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.pipeline.mining.conditions import PAIRINGS, Columns, Condition, Quantity
from tundish.pipeline.mining.cuts import Score
from tundish.pipeline.mining.evidence import evidence

_CELLS = 5_000_000
_FEWEST_ROWS, _MOST_ROWS = 4_000, 20_000
_EDGES = 31
_BLANK = 2 * _EDGES + 1
_PAIRED_COLUMNS = 20
_CORRELATED_PAIRS = 40
_MOST_CORRELATED_COLUMNS = 1000


class Shortlist:
    """Says which few quantities are worth an exact cut."""

    def __init__(
        self,
        columns: Columns,
        members: Mask,
        real: Mask,
        pairs: Sequence[Quantity] | None,
        random: np.random.Generator,
    ) -> None:
        """`real` marks the class in the real rows. Without `pairs`, it looks for its own."""
        paired = min(len(columns.numbers), _PAIRED_COLUMNS) if pairs is None else 0
        width = len(columns.arrays) + 3 * paired**2 // 2
        size = int(np.clip(_CELLS // width, _FEWEST_ROWS, _MOST_ROWS))
        rare, common = sorted((np.flatnonzero(members), np.flatnonzero(~members)), key=len)
        rare = random.permutation(rare)[: size // 3]
        rows = np.sort(np.append(rare, random.permutation(common)[: size - len(rare)]))
        self._columns = Columns({n: a[rows] for n, a in columns.arrays.items()}, columns.levels)
        self._members = members[rows]
        self._rare = np.isin(rows, rare)
        # Weights bring the sample, balanced or not, back to the real proportions.
        self._weights = (real.sum() / self._members.sum(), (~real).sum() / (~self._members).sum())
        self._open = np.ones(len(rows), dtype=bool)

        self._quantities: list[Quantity] = []
        self._codes = np.empty((len(rows), 0), dtype=np.int32)
        self._add([Quantity((name,)) for name in columns.arrays])
        self._add(self._pairs(real) if pairs is None else pairs)

    def best(self, given: Iterable[Condition], score: Score, most: int) -> list[Quantity]:
        """The best columns and the best pairs among the open rows that meet `given`."""
        scores = self._scores(self._meeting(given), score)
        order = np.argsort(-scores * [q.plainness for q in self._quantities], kind="stable")
        singles = len(self._columns.arrays)
        chosen = [*order[order < singles][:most], *order[order >= singles][:most]]
        return [self._quantities[position] for position in chosen]

    def close(self, rule: Sequence[Condition]) -> None:
        """Leave out from now on the rows that a rule explains, and take its pairs as proven."""
        self._open &= ~self._meeting(rule)
        used = {condition.quantity for condition in rule}
        self._quantities = [replace(q, proven=True) if q in used else q for q in self._quantities]

    def _meeting(self, conditions: Iterable[Condition]) -> Mask:
        masks = [self._open, *(condition.meets(self._columns) for condition in conditions)]
        return np.asarray(np.logical_and.reduce(masks))

    def _scores(self, rows: Mask, score: Score) -> NDArray[Any]:
        hits, misses = (
            weight * self._histograms(rows & side)
            for side, weight in zip((self._members, ~self._members), self._weights, strict=True)
        )
        matches = hits + misses
        categories = np.flatnonzero([n in self._columns.levels for n in self._columns.arrays])
        order = np.argsort(hits[categories] / (matches[categories] + 1), axis=1)
        for counts in (hits, matches):
            counts[categories] = np.take_along_axis(counts[categories], order, axis=1)
        hits, matches = hits.cumsum(axis=1), matches.cumsum(axis=1)
        above = score(hits[:, -1:] - hits, matches[:, -1:] - matches)
        return np.asarray(np.maximum(score(hits, matches), above).max(axis=1))

    def _histograms(self, rows: Mask) -> NDArray[np.int64]:
        counts = np.bincount(self._codes[rows].ravel(), None, len(self._quantities) * (_BLANK + 1))
        return counts.reshape(-1, _BLANK + 1)[:, :_BLANK]

    def _add(self, quantities: Sequence[Quantity]) -> None:
        first = len(self._quantities)
        codes = [self._bin(q) + (first + i) * (_BLANK + 1) for i, q in enumerate(quantities)]
        added = np.array(codes, dtype=np.int32).reshape(-1, len(self._codes))
        self._codes = np.ascontiguousarray(np.hstack([self._codes, added.T]))
        self._quantities += quantities

    def _bin(self, quantity: Quantity) -> NDArray[Any]:
        values = quantity.values(self._columns)
        if quantity.names[0] in self._columns.levels:
            return np.where(values < 0, _BLANK, values.astype(np.int32) % _BLANK)
        blank = np.isnan(values)
        rare = np.sort(values[self._rare & ~blank])
        if not len(rare):
            return np.full(len(values), _BLANK)
        edges = rare[np.linspace(0, len(rare) - 1, _EDGES).astype(int)]
        # Each edge is a bin of its own, so that a cut can fall on either side of a repeated value.
        edges = np.union1d(edges, np.nextafter(edges, -np.inf))
        return np.where(blank, _BLANK, edges.searchsorted(values))

    def _pairs(self, real: Mask) -> list[Quantity]:
        """Pairs among the most telling columns, and pairs that move together."""
        names, arrays = self._columns.numbers, self._columns.arrays
        scores = self._scores(self._open, lambda h, m: evidence(h, m, real.sum(), len(real)))
        telling = dict(zip(arrays, scores, strict=True))
        ranked = sorted(names, key=lambda name: -telling[name])
        couples = list(combinations(ranked[:_PAIRED_COLUMNS], 2))
        if len(names) > _PAIRED_COLUMNS:
            couples += _correlated({n: arrays[n] for n in ranked[:_MOST_CORRELATED_COLUMNS]})
        sizes = {name: _typical_size(arrays[name]) for name in names}
        return [
            Quantity.pair(pairing, {name: sizes[name] for name in couple})
            for couple in dict.fromkeys(couples)
            for pairing in PAIRINGS
        ]


def _correlated(arrays: dict[str, NDArray[Any]]) -> list[tuple[str, str]]:
    """The difference of two such columns can tell much while neither tells anything."""
    names = list(arrays)
    ranks = np.argsort(np.argsort([values[:1000] for values in arrays.values()]))
    firsts, seconds = np.triu_indices(len(names), 1)
    closeness = np.abs(np.asarray(np.corrcoef(ranks)))
    closest = np.argsort(-closeness[firsts, seconds])[:_CORRELATED_PAIRS]
    return [(names[firsts[i]], names[seconds[i]]) for i in closest]


def _typical_size(values: NDArray[np.float64]) -> float:
    sizes = np.abs(values)
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0
