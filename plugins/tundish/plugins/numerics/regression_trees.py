"""Randomised regression trees.

Cross-validation grows thousands of small trees, where scikit-learn's time goes on overhead.
Here a node tries a cut on every column at once, in loops that compile to vector instructions.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.jit import kernel
from tundish.threads import in_threads

Singles = NDArray[np.float32]
Positions = NDArray[np.int64]
Tree = dict[str, NDArray[Any]]
"""Per node: `column` (-1 in a leaf), `cut`, `left` (the right child follows it) and `value`.
Per column: `gain`, the squared error that its cuts removed."""

_LANES = 32  # A loop over a multiple of this has no slow remainder.
_MOST_LEAVES = 2_000
_DICE = 1 << 15


def grow_trees(
    rows: Matrix, values: Matrix, *, trees: int, share: float, cuts: int, resample: bool, seed: int
) -> list[Tree]:
    """Each node takes the best of `cuts` random cuts on each of a `share` of the columns."""
    size, width = rows.shape
    padded = np.zeros((size, -(-width // _LANES) * _LANES), np.float32)
    padded[:, :width] = rows
    # Centred, so that single precision is enough to compare sums.
    centre = values.mean(axis=0)
    centred = np.ascontiguousarray(values - centre, np.float32)
    dice = np.random.default_rng(seed).random(_DICE + 2 * padded.shape[1], np.float32)
    smallest = max(2, 2 * size // _MOST_LEAVES)

    def grow(number: int) -> Tree:
        random = np.random.default_rng([seed, number])
        members = np.asarray(random.integers(size, size=size) if resample else np.arange(size))
        throws = random.integers(_DICE, size=2 * size)
        column, left = np.full(2 * size, -1), np.zeros(2 * size, np.int64)
        cut = np.zeros(2 * size, np.float32)
        value = np.zeros((2 * size, values.shape[1]), np.float32)
        gain = np.zeros(padded.shape[1])
        spans = np.zeros((2 * size, 2), np.int64)
        work = np.zeros((6, padded.shape[1]), np.float32)
        nodes = _grow(
            padded, centred, members, dice, throws, share, cuts, smallest,
            column, cut, left, value, gain, spans, work,
        )  # fmt: skip
        return {
            "column": column[:nodes].copy(),
            "cut": cut[:nodes].copy(),
            "left": left[:nodes].copy(),
            "value": value[:nodes] + centre,
            "gain": gain[:width],
        }

    return list(in_threads(grow, range(trees)))


def poll_trees(trees: list[Tree], rows: Matrix) -> tuple[Matrix, Matrix]:
    """The mean and the standard deviation of the trees' answers."""
    singles = np.ascontiguousarray(rows, np.float32)
    centre = trees[0]["value"][0]
    total, squares = np.zeros((2, len(rows), len(centre)))
    leaves = np.empty(len(rows), np.int64)
    for tree in trees:
        _descend(singles, tree["column"], tree["cut"], tree["left"], leaves)
        offsets = tree["value"][leaves] - centre
        total += offsets
        squares += offsets**2
    mean = total / len(trees)
    return centre + mean, np.sqrt(np.maximum(squares / len(trees) - mean**2, 0))


@kernel()
def _descend(
    rows: Singles, column: Positions, cut: Singles, left: Positions, leaves: Positions
) -> None:
    for row in range(len(rows)):
        node = 0
        while column[node] >= 0:
            node = left[node] + (rows[row, column[node]] > cut[node])
        leaves[row] = node


@kernel()
def _grow(
    rows: Singles, values: Singles, members: Positions, dice: Singles, throws: Positions,
    share: float, cuts: int, smallest: int,
    column: Positions, cut: Singles, left: Positions, value: Singles, gain: Matrix,
    spans: Positions, work: Singles,
) -> int:  # fmt: skip
    """Fill in one tree, breadth first, and return the number of its nodes."""
    spans[0, 1] = len(members)
    node, nodes = 0, 1
    while node < nodes:
        start, stop = spans[node, 0], spans[node, 1]
        inside = members[start:stop]
        if _average(values, inside, value[node]) and len(inside) >= smallest:
            luck = dice[throws[node] :]
            tries = min(cuts, len(inside) - 1)
            best, at, won = _best_cut(rows, values, inside, value[node], luck, share, tries, work)
            if best >= 0:
                middle = start
                for place in range(start, stop):
                    if rows[members[place], best] <= at:
                        members[place], members[middle] = members[middle], members[place]
                        middle += 1
                column[node], cut[node], left[node] = best, at, nodes
                spans[nodes, 0], spans[nodes, 1] = start, middle
                spans[nodes + 1, 0], spans[nodes + 1, 1] = middle, stop
                gain[best] += won
                nodes += 2
        node += 1
    return nodes


@kernel()
def _average(values: Singles, members: Positions, mean: Singles) -> bool:
    """Fill in the members' mean, and say whether they differ."""
    differ = False
    for output in range(len(mean)):
        total = 0.0
        for member in members:
            total += values[member, output]
            differ |= values[member, output] != values[members[0], output]
        mean[output] = total / len(members)
    return differ


@kernel(fastmath=True, error_model="numpy")
def _best_cut(  # noqa: C901 (plain loops, which is what compiles well)
    rows: Singles, values: Singles, members: Positions, mean: Singles, luck: Singles,
    share: float, cuts: int, work: Singles,
) -> tuple[int, np.float32, float]:  # fmt: skip
    """The column (or -1), the cut and the squared error that it removes."""
    low, high, at, below, total, gain = work[0], work[1], work[2], work[3], work[4], work[5]
    width, size = rows.shape[1], np.float32(len(members))
    zero, one = np.float32(0), np.float32(1)
    for j in range(width):
        low[j] = high[j] = rows[members[0], j]
    for i in members:
        for j in range(width):
            low[j] = rows[i, j] if rows[i, j] < low[j] else low[j]
            high[j] = rows[i, j] if rows[i, j] > high[j] else high[j]
    best, best_at, best_gain, best_rank = -1, zero, zero, zero
    for step in range(cuts):
        for j in range(width):
            at[j] = low[j] + (high[j] - low[j]) * (np.float32(step) + luck[j]) / np.float32(cuts)
            gain[j] = zero
        for output in range(len(mean)):
            for j in range(width):
                below[j] = total[j] = zero
            for i in members:
                offset = values[i, output] - mean[output]
                for j in range(width):
                    side = one if rows[i, j] <= at[j] else zero
                    below[j] += side
                    total[j] += side * offset
            for j in range(width):
                gain[j] += total[j] * total[j]
        for j in range(width):
            if zero < below[j] < size:
                won = gain[j] * size / (below[j] * (size - below[j]))
                # A column that was not drawn serves only if no other can; luck breaks ties.
                lot = luck[width + j]
                rank = won * np.float32((1 if lot < share else 1e-9) * (1 + 1e-4 * lot))
                if best < 0 or rank > best_rank:
                    best, best_at, best_gain, best_rank = j, at[j], won, rank
    return best, best_at, float(best_gain)
