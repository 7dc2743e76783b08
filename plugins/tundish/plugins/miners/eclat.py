"""Frequent itemsets from intersections of bitsets."""

from collections.abc import Iterator

import numpy as np

from tundish import Miner
from tundish.contracts.itemsets import CACHE_WORDS, NO_ITEM, Bits, Items, Itemsets, ones, pack


class Eclat(Miner):
    """Mine depth first on bitsets, with one bit of memory per row and condition."""

    name = "eclat"

    def itemsets(self, rows: Items, least: int, longest: int) -> Itemsets:
        bits = pack(rows)
        frequent = np.flatnonzero(ones(bits) >= least)
        batches = list(_descend(frequent[:, None], bits[frequent], least, longest))
        found = np.full((sum(map(len, batches)), longest), NO_ITEM)
        start = 0
        for batch in batches:
            found[start : start + len(batch), : batch.shape[1]] = batch
            start += len(batch)
        return found


def _descend(sets: Itemsets, bits: Bits, least: int, longest: int) -> Iterator[Itemsets]:
    """These frequent sets, all of one length and in order, and all that grow from them."""
    yield sets
    if sets.shape[1] == longest or len(sets) < 2:
        return
    # A set grows by the last item of a later sibling: one that differs only in that item.
    family = np.cumsum(np.r_[True, (sets[1:, :-1] != sets[:-1, :-1]).any(axis=1)])
    positions = np.arange(len(sets))
    siblings = np.searchsorted(family, family, side="right") - positions - 1
    earlier = np.cumsum(siblings) - siblings
    batch = earlier * bits.shape[1] // CACHE_WORDS
    for parents in np.split(positions, np.flatnonzero(np.diff(batch)) + 1):
        left = np.repeat(parents, siblings[parents])
        right = left + 1 + np.arange(len(left)) - (earlier[left] - earlier[parents[0]])
        shared = bits[left]
        shared &= bits[right]
        frequent = ones(shared) >= least
        grown = np.column_stack([sets[left[frequent]], sets[right[frequent], -1]])
        if grown.shape[1] == longest:
            yield grown
        else:
            yield from _descend(grown, shared[frequent], least, longest)
