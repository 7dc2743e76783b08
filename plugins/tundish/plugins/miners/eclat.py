"""Frequent itemsets from intersections of bitsets."""

from collections.abc import Iterator

import numpy as np

from tundish import Miner
from tundish.contracts.itemsets import CACHE_WORDS, NO_ITEM, Bits, Items, Itemsets, ones, pack

_WORTH_REPACKING = 20


class Eclat(Miner):
    """Mine depth first on bitsets, with one bit of memory per row and condition."""

    name = "eclat"

    def itemsets(self, rows: Items, least: int, longest: int) -> Itemsets:
        batches = list(_by_first_item(rows, least, longest))
        found = np.full((sum(map(len, batches)), longest), NO_ITEM)
        start = 0
        for batch in batches:
            found[start : start + len(batch), : batch.shape[1]] = batch
            start += len(batch)
        return found


def _by_first_item(rows: Items, least: int, longest: int) -> Iterator[Itemsets]:
    bits = pack(rows)
    frequent = np.flatnonzero(ones(bits) >= least)
    yield frequent[:, None]
    bits, by_row = bits[frequent], np.ascontiguousarray(rows)
    for place, first in enumerate(frequent if longest > 1 else ()):
        shared = bits[place + 1 :] & bits[place]
        joins = ones(shared) >= least
        if not len(partners := frequent[place + 1 :][joins]):
            continue
        if len(partners) > _WORTH_REPACKING and longest > 2:
            # Only the rows with the first item matter from here on, and they take fewer words.
            shared = pack(by_row.compress(rows[:, first], axis=0).T[partners].T)
        else:
            shared = shared[joins]
        pairs = np.column_stack([np.full(len(partners), first), partners])
        yield from _descend(pairs, shared, least, longest)


def _descend(sets: Itemsets, bits: Bits, least: int, longest: int) -> Iterator[Itemsets]:
    """These frequent sets, all of one length and in order, and all that grow from them."""
    yield sets
    if sets.shape[1] == longest or len(sets) < 2:
        return
    # A set grows by the last item of a later sibling: one that differs only in that item.
    family = np.cumsum(np.append(True, (sets[1:, :-1] != sets[:-1, :-1]).any(axis=1)))
    positions = np.arange(len(sets))
    siblings = np.searchsorted(family, family, side="right") - positions - 1
    earlier = np.cumsum(siblings) - siblings
    batch = earlier * bits.shape[1] // CACHE_WORDS
    for parents in np.split(positions, np.flatnonzero(np.diff(batch)) + 1):
        left = np.repeat(parents, siblings[parents])
        right = left + 1 + np.arange(len(left)) - (earlier[left] - earlier[parents[0]])
        shared = bits.take(left, axis=0)
        shared &= bits.take(right, axis=0)
        frequent = ones(shared) >= least
        grown = np.column_stack([sets[left[frequent]], sets[right[frequent], -1]])
        if grown.shape[1] == longest:
            yield grown
        else:
            yield from _descend(grown, shared[frequent], least, longest)
