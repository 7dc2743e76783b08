"""Finds, for a cell, the values of rows that should hold much the same: its witnesses.

A column's trees split on the other columns, so they learn which of those matter. They grow in
rounds. A round deals the rows into folds by a hash of their content and grows a tree without
each fold, and a row consults only the trees grown without its own. So no row vouches for itself
or for a copy, and training rows and new ones are scored in just the same way.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import State
from tundish.plugins.detectors.cellwise.trees import LEAF, Cells, Places, Rows, grow, summon

Folds = NDArray[np.uint8]
"""By round, then row."""

ROUNDS = 16
_FOLDS = 4
_ROWS_PER_TREE = 3000
_FEWEST_ROWS_PER_TREE = 500
_CELLS_PER_TREE = 60_000
"""Wide tables get smaller trees, which bounds the time to fit and the size of a model."""
_LOUDEST = 4
"""Farther values count as this far while trees grow, or they would decide every split."""


def deal(cells: Cells) -> Folds:
    """Each row's fold in each round. `cells` is by column, then row."""
    mixed = np.zeros(cells.shape[1], dtype=np.uint64)
    for column in cells:
        bits = np.where(np.isnan(column), np.float32(np.inf), column + np.float32(0))
        mixed = (mixed + bits.view(np.uint32) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    shifts = np.arange(32, 32 + 2 * ROUNDS, 2, dtype=np.uint64)
    return (mixed >> shifts[:, None]).astype(np.uint8) % np.uint8(_FOLDS)


@dataclass(frozen=True)
class Nursery:
    """What the forests of all columns grow from."""

    cells: Cells
    samples: list[Rows]
    """By round and fold: the rows that a tree may use, shuffled."""
    rows_per_tree: int
    luck: Cells

    @classmethod
    def of(cls, cells: Cells, folds: Folds, rng: np.random.Generator) -> Self:
        width, count = cells.shape
        size = min(max(_CELLS_PER_TREE // width, _FEWEST_ROWS_PER_TREE), _ROWS_PER_TREE)
        # With rows to spare, half of them fill a tree, and half as many trees will do.
        ways = 2 if count >= 2 * size else _FOLDS
        # Where repeats are the custom, or a row is very common, later copies do vouch for it.
        copies = _copies_before(folds)
        established = copies >= (2 if np.mean(copies > 0) > 0.5 else max(count // 30, 3))
        samples = []
        for dealt in folds:
            order = rng.permutation(count).astype(np.int16)
            own, kept = dealt[order] % ways, established[order]
            samples += [order[(own != fold) | kept] for fold in range(ways)]
        return cls(cells, samples, size, rng.random(1 << 16, dtype=np.float32))

    def plant(self, column: int, values: Cells, *, is_number: bool) -> State | None:
        """The forest of one column, or None if too few of its values can be witnesses."""
        known = ~np.isnan(values)
        if known.sum() < 5:
            return None
        usable = [rows[known[rows]][: self.rows_per_tree] for rows in self.samples]
        usable = [rows if len(rows) else np.flatnonzero(known).astype(np.int16) for rows in usable]
        samples, ends = np.concatenate(usable), np.cumsum([0, *map(len, usable)])
        nodes = np.empty((len(samples), 3), dtype=np.int16)
        cuts = np.zeros(len(samples), dtype=np.float32)
        roots = np.empty(len(usable), dtype=np.int64)
        tamed = values.clip(-_LOUDEST, _LOUDEST) if is_number else values
        size = grow(self.cells, column, tamed, samples, ends, self.luck, nodes, cuts, roots)
        return {
            "column": column,
            "values": values,
            "nodes": nodes[:size].copy(),
            "cuts": cuts[:size].copy(),
            "roots": roots.reshape(ROUNDS, -1),
        }


def witnesses(forest: State, cells: Cells, folds: Folds) -> Cells:
    """By row, its witnesses' values in rising order."""
    roots = np.tile(forest["roots"], _FOLDS // forest["roots"].shape[1])
    starts = np.take_along_axis(roots, folds, axis=1)
    values = summon(cells, starts, forest["nodes"], forest["cuts"], forest["values"])
    values.sort(axis=1)
    return values


def check(forest: State, width: int) -> None:
    """The compiled walk checks no bounds, and a state may come from a damaged file."""
    column, first, second = np.ascontiguousarray(forest["nodes"].T, dtype=np.int32)
    size, roots = len(column), forest["roots"]
    leaf = (first >= 0) & (second >= 0) & (np.maximum(first, second) < len(forest["values"]))
    branch = (column >= 0) & (column < width) & (first > 0) & (first < np.arange(size)[::-1])
    sound = ((column == LEAF) & leaf | branch).all() and len(forest["cuts"]) == size
    if not (sound and forest["nodes"].dtype == np.int16 and 0 <= roots.min() <= roots.max() < size):
        raise ValueError("its trees do not fit these columns")


def _copies_before(folds: Folds) -> Places:
    fingerprints = _FOLDS ** np.arange(ROUNDS) @ folds
    order = np.argsort(fingerprints, kind="stable")
    ordered, copies = fingerprints[order], np.empty(len(order), dtype=np.int64)
    copies[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return copies
