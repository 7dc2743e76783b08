"""A k-d tree with wide leaves, searched by a leaf of queries at a time.

Nearby queries visit nearly the same leaves, so a leaf is fetched once for all of them, and
every inner loop runs over `LEAF` adjacent numbers, which the compiler turns into vector code.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.jit import kernel

Positions = NDArray[np.int64]

LEAF = 64
NOBODY = np.iinfo(np.int64).max
_ROUNDING = 1e-11
_SPLIT_SAMPLE = 128


class Tree(NamedTuple):
    """Node 0 is the root. Nodes from `len(children)` on are the leaves, in order."""

    members: Positions
    """By leaf: its rows' positions. The last leaf is padded."""
    values: Matrix
    """By leaf, column and member."""
    places: Matrix
    """The same along the tree's axes, which serve only to rule leaves out."""
    children: Positions
    low: Matrix
    high: Matrix
    earliest: Positions
    """By node: its first row, so that a crowd of repeated rows need not all be visited."""


def build(rows: Matrix, axes: Matrix | None) -> Tree:
    """Index the rows, along orthonormal `axes` if any are given."""
    leaves = -(-len(rows) // LEAF)
    places = rows if axes is None else rows @ axes
    order = np.minimum(np.arange(leaves * LEAF), len(rows) - 1)
    children = _split(places, order[: len(rows)], leaves)
    order[len(rows) :] = order[len(rows) - 1]

    def by_leaf(table: Matrix) -> Matrix:
        return np.ascontiguousarray(table[order].reshape(leaves, LEAF, -1).transpose(0, 2, 1))

    values = by_leaf(rows)
    places = values if axes is None else by_leaf(places)
    order[len(rows) :] = NOBODY
    members = order.reshape(leaves, LEAF)
    margin = 0 if axes is None else _ROUNDING * np.abs(values).max(axis=(1, 2))[:, None]
    low = _gather(np.minimum, places.min(axis=2) - margin, children)
    high = _gather(np.maximum, places.max(axis=2) + margin, children)
    earliest = _gather(np.minimum, members.min(axis=1), children)
    return Tree(members, values, places, children, low, high, earliest)


def _split(places: Matrix, order: Positions, leaves: int) -> Positions:
    """Sort `order` into leaves by halving along the widest axis, and return the branches."""
    children = np.empty((leaves - 1, 2), dtype=np.int64)
    pending = [(0, 0, leaves)] if leaves > 1 else []
    while pending:
        node, first, last = pending.pop()
        half = (last - first) // 2
        members = order[first * LEAF : last * LEAF]
        sample = places[members[:: max(len(members) // _SPLIT_SAMPLE, 1)]]
        axis = np.abs(sample - sample.mean(axis=0)).sum(axis=0).argmax()
        members[:] = members[np.argpartition(places[members, axis], half * LEAF)]
        halves = (node + 1, first, first + half), (node + half, first + half, last)
        for side, (child, start, stop) in enumerate(halves):
            children[node, side] = child if stop - start > 1 else leaves - 1 + start
            if stop - start > 1:
                pending.append((child, start, stop))
    return children


def _gather(merge: np.ufunc, of_leaves: NDArray[Any], children: Positions) -> NDArray[Any]:
    nodes = np.concatenate([of_leaves[1:], of_leaves])
    for node, (left, right) in reversed(list(enumerate(children.tolist()))):
        nodes[node] = merge(nodes[left], nodes[right])
    return nodes


@kernel()
def search(
    tree: Tree,
    queries: Tree,
    first: int,
    last: int,
    squared: bool,
    skip_self: bool,
    distances: Matrix,
    positions: Positions,
) -> None:
    """Fill in the neighbours of the queries in leaves `first` to `last`."""
    branches, k = len(tree.children), distances.shape[1]
    bounds, gaps, worst = np.empty(LEAF), np.empty(LEAF), np.empty(LEAF)
    stack = np.empty(LEAF, dtype=np.int64)
    for packet in range(first, last):
        asking = queries.members[packet]
        _begin(asking, worst, distances, positions)
        stack[0], depth = 0, 1
        while depth:
            depth -= 1
            node = stack[depth]
            _box_distances(tree.low, tree.high, node, queries.places, packet, squared, bounds)
            for q in range(LEAF):
                if bounds[q] > worst[q]:
                    continue
                row = asking[q]
                if bounds[q] == worst[q] and tree.earliest[node] > positions[row, k - 1]:
                    continue
                if node < branches:
                    left, right = tree.children[node, 0], tree.children[node, 1]
                    own = len(queries.children) + packet
                    if _apart(tree, left, queries, own) > _apart(tree, right, queries, own):
                        left, right = right, left
                    stack[depth], stack[depth + 1] = right, left
                    depth += 2
                    break
                leaf = node - branches
                if not _measure(tree.values, leaf, queries.values, packet, q, squared, gaps, worst):
                    continue
                for member in range(LEAF):
                    if gaps[member] <= worst[q]:
                        other = tree.members[leaf, member]
                        if other != NOBODY and not (skip_self and other == row):
                            insert(distances, positions, row, gaps[member], other)
                            worst[q] = distances[row, k - 1]


@kernel(inline="always")
def _begin(asking: Positions, worst: Matrix, distances: Matrix, positions: Positions) -> None:
    """Any row is near enough for a query at first, and none is for the padding."""
    for q in range(LEAF):
        worst[q] = -1.0 if asking[q] == NOBODY else np.inf
        for rank in range(distances.shape[1] if asking[q] != NOBODY else 0):
            distances[asking[q], rank], positions[asking[q], rank] = np.inf, NOBODY


@kernel(inline="always")
def _box_distances(
    low: Matrix, high: Matrix, node: int, places: Matrix, packet: int, squared: bool, out: Matrix
) -> None:
    for q in range(LEAF):
        out[q] = 0.0
    for axis in range(low.shape[1]):
        start, end = low[node, axis], high[node, axis]
        for q in range(LEAF):
            place = places[packet, axis, q]
            gap = max(start - place, place - end, 0.0)
            out[q] += gap * (gap if squared else 1.0) * (1 - _ROUNDING)


@kernel(inline="always")
def _apart(tree: Tree, node: int, queries: Tree, own: int) -> float:
    """How far a node's box is from the middle of the queries' box."""
    total = 0.0
    for axis in range(tree.low.shape[1]):
        middle = (queries.low[own, axis] + queries.high[own, axis]) / 2
        total += max(tree.low[node, axis] - middle, middle - tree.high[node, axis], 0.0)
    return total


@kernel(inline="always")
def _measure(
    values: Matrix,
    leaf: int,
    queries: Matrix,
    packet: int,
    q: int,
    squared: bool,
    out: Matrix,
    worst: Matrix,
) -> int:
    """Put one query's distances to a leaf's rows in `out`, and count the promising ones."""
    for member in range(LEAF):
        out[member] = 0.0
    for column in range(values.shape[1]):
        value = queries[packet, column, q]
        for member in range(LEAF):
            gap = values[leaf, column, member] - value
            out[member] += gap * gap if squared else abs(gap)
    close, limit = 0, worst[q]
    for member in range(LEAF):
        close += out[member] <= limit
    return close


@kernel(inline="always")
def insert(distances: Matrix, positions: Positions, row: int, gap: float, other: int) -> None:
    last = rank = distances.shape[1] - 1
    while rank >= 0 and (
        distances[row, rank] > gap or (distances[row, rank] == gap and positions[row, rank] > other)
    ):
        if rank < last:
            distances[row, rank + 1] = distances[row, rank]
            positions[row, rank + 1] = positions[row, rank]
        rank -= 1
    if rank < last:
        distances[row, rank + 1], positions[row, rank + 1] = gap, other
