"""The compiled loops that grow and walk the trees of `forest`.

Indexes are cast to unsigned types, which spares numba its test for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from tundish.plugins.numerics.jit import kernel

Cells = NDArray[np.float32]
Nodes = NDArray[np.uint16]
"""Four numbers to a node: a place in a row from `laid_out`, the steps to its left child, which
the right one follows, and two witnesses. A leaf has no steps and an infinite cut, so a row that
has reached it stays there."""
Rows = NDArray[np.uint16]
Places = NDArray[np.uint32]
Folds = NDArray[np.uint8]
"""By round, then row."""

NODE = 4
WITNESSES = 32
_PER_LEAF = 2
_TRIALS = 16
_ROWS_PER_TRIAL = 64
_ROWS_IN_CACHE = 256
_STRIDE = 3
_HIGHEST = np.finfo(np.float32).max


def laid_out(cells: Cells) -> Cells:
    """By row, every column twice: with its blanks below any cut, then with them above."""
    table = np.empty((cells.shape[1], 2, len(cells)), dtype=np.float32)
    table[:, 0] = cells.T
    np.fmin(table[:, 0], np.inf, out=table[:, 1])
    np.fmax(table[:, 0], -np.inf, out=table[:, 0])
    return table.reshape(len(table), 2 * len(cells))


@kernel(error_model="numpy")
def grow(
    table: Cells,
    column: int,
    values: Cells,
    samples: Rows,
    ends: Places,
    luck: Cells,
    nodes: Nodes,
    cuts: Cells,
    roots: Places,
) -> int:
    """Grow trees that predict `values` from all but one column of `table`. Count their nodes.

    Tree t takes the shuffled rows `samples[ends[t]:ends[t + 1]]`.
    """
    starts, stops = np.empty(len(cuts), np.int64), np.empty(len(cuts), np.int64)
    spare, places = np.empty(len(table), np.uint32), np.empty(_TRIALS, np.uint32)
    wanted, tried = np.empty(_ROWS_PER_TRIAL, np.float32), np.empty(_TRIALS, np.float32)
    rights, sums = np.empty(_TRIALS, np.float32), np.empty(_TRIALS, np.float32)
    seen = np.empty(_ROWS_PER_TRIAL * _TRIALS, np.float32)
    node = size = drawn = 0
    for tree in range(len(roots)):
        roots[tree], starts[size], stops[size] = size, ends[tree], ends[tree + 1]
        size += 1
        while node < size:
            start, stop = starts[node], stops[node]
            nodes[NODE * node + 2], nodes[NODE * node + 3] = samples[start], samples[stop - 1]
            count = stop - start if stop - start < _ROWS_PER_TRIAL else _ROWS_PER_TRIAL
            alike = count == stop - start
            for i in range(count):
                wanted[i] = values[samples[np.uint32(start + i)]] - values[samples[start]]
                alike &= wanted[i] == 0
            if not alike and count >= 2 * _PER_LEAF and table.shape[1] > 2:
                drawn = (drawn + 4 * _TRIALS + 1) & (len(luck) // 2 - 1)
                _propose(table, column, samples, start, count, luck, drawn, places, seen, tried)
                best = _best(seen, tried, wanted, count, rights, sums)
                if best >= 0:
                    place, cuts[node] = places[best], tried[best]
                    nodes[NODE * node], nodes[NODE * node + 1] = place, size - node
                    nodes[NODE * node + 2] = nodes[NODE * node + 3] = 0
                    middle = _partition(table, place, cuts[node], samples, start, stop, spare)
                    starts[size], stops[size] = start, middle
                    starts[size + 1], stops[size + 1] = middle, stop
                    size += 2
            node += 1
    return size


@kernel(inline="always")
def _propose(
    table: Cells,
    column: int,
    samples: Rows,
    start: int,
    count: int,
    luck: Cells,
    drawn: int,
    places: Places,
    seen: Cells,
    tried: Cells,
) -> None:
    """For each trial: draw a place, note what the rows hold there, and cut between two of them."""
    width = table.shape[1] // 2
    for trial in range(_TRIALS):
        other = np.int32(luck[np.uint32(drawn + trial)] * np.float32(width - 1))
        blanks_right = luck[np.uint32(drawn + _TRIALS + trial)] < 0.5
        places[trial] = other + (other >= column) + width * blanks_right
    for i in range(count):
        row = samples[np.uint32(start + i)]
        for trial in range(_TRIALS):
            seen[np.uint32(i * _TRIALS + trial)] = table[row, places[trial]]
    for trial in range(_TRIALS):
        first = np.int32(luck[np.uint32(drawn + 2 * _TRIALS + trial)] * np.float32(count))
        second = np.int32(luck[np.uint32(drawn + 3 * _TRIALS + trial)] * np.float32(count))
        one = seen[np.uint32(first * _TRIALS + trial)]
        two = seen[np.uint32(second * _TRIALS + trial)]
        middle = (one + two) * np.float32(0.5)
        cut = two if abs(one) > _HIGHEST else one if abs(two) > _HIGHEST else middle
        # Two blanks give the cut that parts the blanks from the rest.
        tried[trial] = _HIGHEST if cut > _HIGHEST else cut


@kernel(inline="always")
def _best(seen: Cells, tried: Cells, wanted: Cells, count: int, rights: Cells, sums: Cells) -> int:
    """The trial that leaves the least squared error, or -1 if each leaves a side too small.

    The trials run side by side, since they fill a vector register and most nodes' rows do not.
    """
    total = np.float32(0)
    for trial in range(_TRIALS):
        rights[trial] = sums[trial] = 0
    for i in range(count):
        value = wanted[i]
        total += value
        for trial in range(len(sums)):
            right = np.float32(seen[np.uint32(i * _TRIALS + trial)] > tried[trial])
            rights[trial] += right
            sums[trial] += right * value
    for trial in range(_TRIALS):
        lefts, rest = np.float32(count) - rights[trial], total - sums[trial]
        gain = sums[trial] * sums[trial] / rights[trial] + rest * rest / lefts
        fair = (rights[trial] >= _PER_LEAF) & (lefts >= _PER_LEAF)
        sums[trial] = gain if fair else np.float32(-1)
    best, most = -1, np.float32(-1)
    for trial in range(_TRIALS):
        if sums[trial] > most:
            best, most = trial, sums[trial]
    return best


@kernel(inline="always")
def _partition(
    table: Cells, place: int, cut: float, samples: Rows, start: int, stop: int, spare: Places
) -> int:
    """Keeps the order on each side, so that the first rows of a node are a fair sample of it."""
    middle, moved = start, 0
    for i in range(start, stop):
        row = samples[np.uint32(i)]
        right = table[row, place] > cut
        samples[np.uint32(middle)] = spare[np.uint32(moved)] = row
        moved += right
        middle += 1 - right
    for i in range(moved):
        samples[np.uint32(middle + i)] = spare[i]
    return middle


@kernel()
def summon(
    table: Cells, folds: Folds, roots: Places, nodes: Nodes, cuts: Cells, values: Cells, out: Cells
) -> None:
    """Fill `out`, by forest, rank and row, with the witnesses' values in rising order."""
    at, moving = np.empty(len(table), np.uint32), np.empty(_ROWS_IN_CACHE, np.uint32)
    for forest in range(len(roots)):
        for first in range(0, len(table), _ROWS_IN_CACHE):
            count = len(table) - first if len(table) - first < _ROWS_IN_CACHE else _ROWS_IN_CACHE
            for turn in range(len(folds)):
                for i in range(count):
                    moving[i] = row = np.uint32(first + i)
                    at[row] = roots[forest, turn, folds[turn, row]]
                _descend(table, nodes, cuts, at, moving, count)
                for i in range(count):
                    row = np.uint32(first + i)
                    out[forest, 2 * turn, row] = values[forest, nodes[NODE * at[row] + 2]]
                    out[forest, 2 * turn + 1, row] = values[forest, nodes[NODE * at[row] + 3]]
            _sort(out, forest, first, count)


@kernel(inline="always")
def _descend(
    table: Cells, nodes: Nodes, cuts: Cells, at: Places, moving: Places, left: int
) -> None:
    """The rows take a few steps in turn, without branching, so that their loads overlap."""
    while left:
        for _ in range(_STRIDE):
            for i in range(left):
                row = moving[i]
                node = np.uint64(at[row])
                fields = np.uint64(NODE) * node
                right = table[row, nodes[fields]] > cuts[node]
                at[row] = node + nodes[fields + np.uint64(1)] + np.uint64(right)
        kept = 0
        for i in range(left):
            moving[np.uint32(kept)] = row = moving[i]
            kept += nodes[NODE * at[row] + 1] > 0
        left = kept


@kernel(inline="always")
def _sort(out: Cells, forest: int, first: int, count: int) -> None:
    """A sorting network makes the same comparisons in every row, so they become vector code."""
    for pair in range(len(_NETWORK)):
        lower = out[forest, _NETWORK[pair, 0], first:]
        upper = out[forest, _NETWORK[pair, 1], first:]
        for i in range(count):
            one, two = lower[i], upper[i]
            lower[i], upper[i] = one if one < two else two, two if one < two else one


def _network(size: int) -> Places:
    """The pairs of Batcher's odd-even merge sort."""
    runs = [1 << power for power in range(size.bit_length() - 1)]
    pairs = [
        (i, i + gap)
        for run in runs
        for gap in reversed(runs)
        for i in range(size - gap)
        if gap <= run and i // (2 * run) == (i + gap) // (2 * run) and bool(i & gap) == (gap < run)
    ]
    return np.array(pairs, dtype=np.uint32)


_NETWORK = _network(WITNESSES)
