"""Finds, for a cell, the values of rows that should hold much the same: its witnesses.

A column's trees split on the other columns, so they learn which of those matter. They grow in
rounds. A round deals the rows into folds by a hash of their content and grows a tree without
each fold, and a row consults only the trees grown without its own. So no row vouches for itself
or for a copy, and training rows and new ones are scored in just the same way.

A grove holds the forests of one or more columns in shared arrays, to be walked in one call.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import State
from tundish.plugins.detectors.cellwise import trees
from tundish.plugins.detectors.cellwise.trees import NODE, WITNESSES, Cells, Folds, Rows

ROUNDS = WITNESSES // 2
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

    table: Cells
    samples: Rows
    """For each round and fold in turn: the rows that a tree may use, shuffled."""
    ends: NDArray[np.intp]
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
            order = rng.permutation(count).astype(np.uint16)
            own, kept = dealt[order] % ways, established[order]
            samples += [order[(own != fold) | kept] for fold in range(ways)]
        ends, luck = np.cumsum([0, *map(len, samples)]), rng.random(1 << 16, dtype=np.float32)
        return cls(trees.laid_out(cells), np.concatenate(samples), ends, size, luck)

    def plant(self, column: int, values: Cells, *, is_number: bool) -> State | None:
        """The grove of one column, or None if too few of its values can be witnesses."""
        known = ~np.isnan(values)
        if known.sum() < 5:
            return None
        samples, ends = self._usable(known)
        nodes = np.zeros(NODE * len(samples), dtype=np.uint16)
        cuts = np.full(len(samples), np.inf, dtype=np.float32)
        roots = np.empty(len(ends) - 1, dtype=np.uint32)
        tamed = values.clip(-_LOUDEST, _LOUDEST) if is_number else values
        size = trees.grow(self.table, column, tamed, samples, ends, self.luck, nodes, cuts, roots)
        return {
            "columns": np.array([column]),
            "values": values[None],
            "nodes": nodes[: NODE * size].copy(),
            "cuts": cuts[:size].copy(),
            "roots": roots.reshape(1, ROUNDS, -1).take(range(_FOLDS), axis=2, mode="wrap"),
        }

    def _usable(self, known: NDArray[np.bool_]) -> tuple[Rows, trees.Places]:
        """Each tree's first rows that have a value, end to end, and where each tree's end."""
        if known.all() and len(known) <= self.rows_per_tree and np.diff(self.ends).all():
            return self.samples.copy(), self.ends.astype(np.uint32)
        offered = (self.samples[start:stop] for start, stop in pairwise(self.ends.tolist()))
        usable = [rows[known.take(rows)][: self.rows_per_tree] for rows in offered]
        usable = [rows if len(rows) else np.flatnonzero(known).astype(np.uint16) for rows in usable]
        return np.concatenate(usable), np.cumsum([0, *map(len, usable)], dtype=np.uint32)


def joined(groves: list[State]) -> State:
    """One grove from several, whose entries are all arrays."""
    starts = accumulate((len(grove["cuts"]) for grove in groves), initial=0)
    moved = [grove | {"roots": grove["roots"] + next(starts)} for grove in groves]
    return {key: np.concatenate([grove[key] for grove in moved]) for key in groves[0]}


def witnesses(grove: State, table: Cells, folds: Folds, forests: slice = slice(None)) -> Cells:
    """By forest, rank and row: the witnesses' values in rising order. `table` is laid out."""
    roots, values = grove["roots"][forests], grove["values"][forests]
    found = np.empty((len(roots), WITNESSES, len(table)), dtype=np.float32)
    folds = np.ascontiguousarray(folds)
    trees.summon(table, folds, roots, grove["nodes"], grove["cuts"], values, found)
    return found


def check(grove: State, width: int) -> None:
    """The compiled walk checks no bounds, and a state may come from a damaged file."""
    roots, cuts, (forests, rows) = grove["roots"], grove["cuts"], grove["values"].shape
    places, steps, first, second = grove["nodes"].reshape(len(cuts), NODE).T
    room = np.arange(len(cuts) - 1, -1, -1, dtype=np.uint32)
    if not (
        (steps.dtype, roots.dtype, cuts.dtype) == (np.uint16, np.uint32, np.float32)
        and roots.shape == (forests, ROUNDS, _FOLDS)
        and roots.max() < len(cuts)
        and places.max() < 2 * width
        and max(first.max(), second.max()) < rows
        and ((steps == 0) & (cuts == np.inf) | (steps > 0) & (steps < room)).all()
    ):
        raise ValueError("its trees do not fit these columns")


def _copies_before(folds: Folds) -> NDArray[np.int64]:
    fingerprints = _FOLDS ** np.arange(ROUNDS) @ folds
    order = np.argsort(fingerprints, kind="stable")
    ordered, copies = fingerprints[order], np.empty(len(order), dtype=np.int64)
    copies[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return copies
