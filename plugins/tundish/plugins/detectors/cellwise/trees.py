"""The compiled loops that grow and walk the trees of `forest`."""

import numpy as np
from numpy.typing import NDArray

from tundish.plugins.numerics.jit import kernel

Cells = NDArray[np.float32]
Nodes = NDArray[np.int16]
"""A branch is (column, steps to its left child, whether blanks go right); the right child
follows the left one. A leaf is (LEAF, witness, witness)."""
Rows = NDArray[np.int16]
Places = NDArray[np.int64]

LEAF = -1
_WITNESSES = 2
_TRIALS = 16
_ROWS_PER_TRIAL = 64


@kernel()
def grow(
    cells: Cells,
    column: int,
    values: Cells,
    samples: Rows,
    ends: Places,
    luck: Cells,
    nodes: Nodes,
    cuts: Cells,
    roots: Places,
) -> int:
    """Grow trees that predict `values` from all but one column of `cells`. Count their nodes.

    Tree t takes the shuffled rows `samples[ends[t]:ends[t + 1]]`.
    """
    spans = np.empty((len(nodes), 2), dtype=np.int64)
    spare = np.empty(cells.shape[1], dtype=np.int16)
    wanted, seen = np.empty(_ROWS_PER_TRIAL, np.float32), np.empty(_ROWS_PER_TRIAL, np.float32)
    node = size = drawn = 0
    for tree in range(len(roots)):
        roots[tree], spans[size, 0], spans[size, 1] = size, ends[tree], ends[tree + 1]
        size += 1
        while node < size:
            start, stop = spans[node, 0], spans[node, 1]
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = LEAF, samples[start], samples[stop - 1]
            count = min(stop - start, _ROWS_PER_TRIAL)
            best, alike = -1.0, count == stop - start
            for i in range(count):
                wanted[i] = values[samples[start + i]] - values[samples[start]]
                alike &= wanted[i] == 0
            for _ in range(0 if alike or count < 2 * _WITNESSES or len(cells) < 2 else _TRIALS):
                drawn = drawn + 4 if drawn + 8 < len(luck) else (drawn + 1) % 4
                other = int(luck[drawn] * (len(cells) - 1))
                other += other >= column
                for i in range(count):
                    seen[i] = cells[np.uint32(other), np.uint16(samples[np.uint32(start + i)])]
                cut = _midway(
                    seen[int(luck[drawn + 1] * count)], seen[int(luck[drawn + 2] * count)]
                )
                blanks_right = luck[drawn + 3] < 0.5
                gain = _gain(seen, wanted, count, cut, blanks_right)
                if gain > best:
                    best, cuts[node] = gain, cut
                    nodes[node, 0], nodes[node, 1] = other, size - node
                    nodes[node, 2] = blanks_right
            if best >= 0:
                middle = _partition(cells, nodes, cuts, node, samples, start, stop, spare)
                spans[size, 0], spans[size, 1] = start, middle
                spans[size + 1, 0], spans[size + 1, 1] = middle, stop
                size += 2
            node += 1
    return size


@kernel(inline="always")
def _midway(one: np.float32, other: np.float32) -> np.float32:
    return np.float32(other if one != one else one if other != other else (one + other) / 2)


@kernel(inline="always")
def _goes_right(value: np.float32, cut: np.float32, blanks_right: bool) -> bool:
    return bool((value > cut) | ((value != value) & blanks_right))


@kernel(fastmath={"reassoc"})
def _gain(seen: Cells, wanted: Cells, count: int, cut: np.float32, blanks_right: bool) -> float:
    """More for a split that leaves less squared error; -1 if a side would be too small."""
    rows = right_sum = total = np.float32(0)
    for i in range(count):
        right = np.float32(_goes_right(seen[i], cut, blanks_right))
        rows += right
        right_sum += wanted[i] * right
        total += wanted[i]
    if min(rows, count - rows) < _WITNESSES:
        return -1.0
    return float(right_sum**2 / rows + (total - right_sum) ** 2 / (count - rows))


@kernel(inline="always")
def _partition(
    cells: Cells,
    nodes: Nodes,
    cuts: Cells,
    node: int,
    samples: Rows,
    start: int,
    stop: int,
    spare: Rows,
) -> int:
    """Keeps the order on each side, so that the first rows of a node are a fair sample of it."""
    column, cut, blanks_right = nodes[node, 0], cuts[node], nodes[node, 2] > 0
    middle, moved = start, 0
    for i in range(start, stop):
        row = samples[i]
        right = _goes_right(cells[column, row], cut, blanks_right)
        samples[middle] = spare[moved] = row
        moved += right
        middle += 1 - right
    for i in range(moved):
        samples[middle + i] = spare[i]
    return middle


@kernel()
def summon(cells: Cells, roots: Places, nodes: Nodes, cuts: Cells, values: Cells) -> Cells:
    """By row, the values of the witnesses in each of its trees, which start at `roots`."""
    rounds, count = roots.shape
    witnesses = np.empty((count, _WITNESSES * rounds), dtype=np.float32)
    at, moving = np.empty(count, dtype=np.uint32), np.empty(count, dtype=np.uint32)
    for turn in range(rounds):
        left = 0
        for row in range(count):
            at[row], moving[left] = roots[turn, row], row
            left += nodes[at[row], 0] != LEAF
        # All rows take one step at a time, without branching, so that their loads overlap.
        while left:
            kept = 0
            for i in range(left):
                place = moving[i]
                node = at[place]
                value = cells[np.uint32(nodes[node, 0]), place]
                step = nodes[node, 1] + _goes_right(value, cuts[node], nodes[node, 2] > 0)
                at[place] = node = np.uint32(node + step)
                moving[np.uint32(kept)] = place
                kept += nodes[node, 0] != LEAF
            left = kept
        for row in range(count):
            witnesses[row, 2 * turn] = values[nodes[at[row], 1]]
            witnesses[row, 2 * turn + 1] = values[nodes[at[row], 2]]
    return witnesses
