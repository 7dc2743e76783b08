"""Counting and pruning sets of conditions: the work that every miner shares."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Items = NDArray[np.bool_]
"""A row per table row and a column per condition: whether the row meets it."""
Bits = NDArray[np.uint64]
"""A row per condition and a bit per table row."""
Counts = NDArray[np.int64]
Itemsets = NDArray[np.int64]
"""A row per set: the positions of its conditions in rising order, padded with NO_ITEM."""

NO_ITEM = -1
CACHE_WORDS = 1 << 15
"""Bitsets are combined this many words at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Rules:
    """Sets of conditions that point to one class."""

    itemsets: Itemsets
    hits: Counts
    """The rows of the class that meet each set."""
    matches: Counts
    """The rows of any class that meet it."""

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(self.itemsets[chosen], self.hits[chosen], self.matches[chosen])

    @property
    def confidence(self) -> NDArray[np.float64]:
        return self.hits / np.maximum(self.matches, 1)

    def ranked(self) -> Self:
        """By confidence, then support, then brevity."""
        return self[np.lexsort((*self.itemsets.T, -self.hits, -self.confidence))]

    def pruned(self) -> Self:
        """Without each rule that a shorter one with at least its confidence covers."""
        sets = [tuple(i for i in row if i != NO_ITEM) for row in self.itemsets.tolist()]
        known = dict(zip(sets, self.confidence.tolist(), strict=True))

        def is_covered(items: tuple[int, ...]) -> bool:
            confidence = known[items]
            for length in range(len(items) - 1, 0, -1):
                for part in combinations(items, length):
                    if known.get(part, -1.0) >= confidence:
                        return True
            return False

        return self[np.array([not is_covered(items) for items in sets], dtype=bool)]


def pack(items: Items) -> Bits:
    octets = np.packbits(np.ascontiguousarray(items.T), axis=1)
    padding = np.zeros((len(octets), -octets.shape[1] % 8), dtype=np.uint8)
    return np.concatenate([octets, padding], axis=1).view(np.uint64)


def ones(bits: Bits) -> Counts:
    return np.asarray(np.einsum("ij->i", np.bitwise_count(bits), dtype=np.uint32), dtype=np.int64)


def tally(bits: Bits, itemsets: Itemsets) -> Counts:
    """How many rows meet each set."""
    # Meeting a condition twice changes nothing, so the first one stands in for the padding.
    filled = np.where(itemsets == NO_ITEM, itemsets[:, :1], itemsets)
    counts = np.zeros(len(filled), dtype=np.int64)
    step = max(1, CACHE_WORDS // max(1, bits.shape[1]))
    for start in range(0, len(filled), step):
        first, *others = filled[start : start + step].T
        shared = bits.take(first, axis=0)
        for other in others:
            shared &= bits.take(other, axis=0)
        counts[start : start + step] = ones(shared)
    return counts


def measure(
    itemsets: Itemsets,
    items: Items,
    in_class: NDArray[np.bool_],
    least: int,
    min_confidence: float,
) -> Rules:
    """The sets that at least `least` rows of the class meet, with enough confidence."""
    hits = tally(pack(items.T.compress(in_class, axis=1).T), itemsets)
    rules = Rules(itemsets, hits, hits.copy())[hits >= least]
    others = pack(items) & pack(~in_class[:, None])
    # Most sets meet too many other rows early on, and need not be counted to the end.
    start, width = 0, 8
    while start < others.shape[1]:
        rules.matches[:] += tally(others[:, start : start + width].copy(), rules.itemsets)
        rules = rules[rules.confidence >= min_confidence]
        start, width = start + width, 2 * width
    return rules


def expected_itemsets(rows: Items, least: int, longest: int, draws: int = 400) -> float:
    """About how many sets are frequent, without listing them.

    A set that n rows meet can be drawn from any of the n, so each draw counts for 1/n of a set.
    """
    random = np.random.default_rng(0)
    bits = pack(rows)
    drawn = rows[random.integers(len(rows), size=draws)] & (ones(bits) >= least)
    sizes = drawn.sum(axis=1)
    shuffled = np.argsort(random.random(drawn.shape) - drawn, axis=1)
    total = 0.0
    for length in range(1, min(longest, sizes.max()) + 1):
        support = tally(bits, shuffled[:, :length])
        choices = np.array([float(comb(size, length)) for size in sizes.tolist()])
        total += np.mean(choices * (support >= least) / np.maximum(support, 1)) * len(rows)
    return total
