"""Grows and walks isolation trees.

Each tree is complete, so a walk needs no branches: node n has the children 2n and 2n + 1, and
the root is 1. A node that is not split has an infinite threshold, which sends every row left.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.plugins.numerics.jit import kernel

Array = NDArray[Any]

_TILE = 128


@kernel()
def grow(
    rows: Array, samples: Array, luck: Any, columns: Array, thresholds: Array, sizes: Array
) -> None:
    """Fill in each tree's splits, and how many of its sample reach each node."""
    deck = np.arange(rows.shape[1])
    for tree in range(len(samples)):
        members = samples[tree]
        sizes[tree, 1] = len(members)
        start = 0
        for node in range(1, columns.shape[1]):
            if node & (node - 1) == 0:
                start = 0
            end = start + sizes[tree, node]
            middle = end
            # Columns are drawn without replacement, until one varies among these rows.
            for drawn in range(len(deck) if end - start > 1 else 0):
                pick = drawn + int(luck.random() * (len(deck) - drawn))
                column = deck[pick]
                deck[pick], deck[drawn] = deck[drawn], column
                low, high = np.inf, -np.inf
                for at in range(start, end):
                    low = min(low, rows[members[at], column])
                    high = max(high, rows[members[at], column])
                if low < high:
                    columns[tree, node] = column
                    thresholds[tree, node] = low + luck.random() * (high - low)
                    middle = start
                    for at in range(start, end):
                        if rows[members[at], column] <= thresholds[tree, node]:
                            members[at], members[middle] = members[middle], members[at]
                            middle += 1
                    break
            sizes[tree, 2 * node] = middle - start
            sizes[tree, 2 * node + 1] = end - middle
            start = end


@kernel()
def walk(rows: Array, columns: Array, thresholds: Array, lengths: Array, totals: Array) -> None:
    """Add up each row's path length in every tree."""
    leaves = np.uint32(columns.shape[1])
    tile = np.zeros(rows.shape[1] * _TILE, dtype=np.float32)
    nodes = np.empty(_TILE, dtype=np.uint32)
    for start in range(0, len(rows), _TILE):
        size = min(_TILE, len(rows) - start)
        for row in range(size):
            for column in range(rows.shape[1]):
                tile[column * _TILE + row] = rows[start + row, column]
        sums = totals[start : start + size]
        for tree in range(len(columns)):
            split_on, split_at, length = columns[tree], thresholds[tree], lengths[tree]
            nodes[:] = 1
            width = 1
            while width < leaves:
                for row in range(size):
                    node = nodes[row]
                    value = tile[np.uint32(split_on[node] * _TILE + row)]
                    nodes[row] = 2 * node + (value > split_at[node])
                width *= 2
            for row in range(size):
                sums[row] += length[np.uint32(nodes[row] - leaves)]
