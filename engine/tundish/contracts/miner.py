"""Miners list the sets of conditions that many rows of a class meet."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.itemsets import NO_ITEM, Itemsets, Rules, expected_itemsets, measure
from tundish.contracts.itemsets import Items as Items
from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError

MOST_ITEMSETS = 1_000_000


class Miner(Plugin):
    """Find frequent itemsets. Only `itemsets` must be written."""

    kind = "miner"

    @abstractmethod
    def itemsets(
        self, rows: Items, least: int, longest: int
    ) -> Iterable[Collection[int]] | Itemsets:
        """Every set of 1 to `longest` columns that are all true in at least `least` rows.

        Each is a collection of column positions, and they may come in any order.
        """

    def rules(
        self,
        items: Items,
        in_class: NDArray[np.bool_],
        *,
        min_support: float,
        min_confidence: float,
        longest: int,
    ) -> Rules:
        """The rules for one class, ranked. `min_support` is a share of that class's rows."""
        rows = items.T.compress(in_class, axis=1).T
        least = rows_needed(min_support, len(rows))
        if not rows.size:
            return measure(_padded([], longest), items, in_class, least, min_confidence)
        if (expected := expected_itemsets(rows, least, longest)) > MOST_ITEMSETS:
            raise TundishError(
                f"A minimum support of {min_support:g} would give about"
                f" {float(f'{expected:.2g}'):,.0f} sets of conditions, and the limit is"
                f" {MOST_ITEMSETS:,}. Raise --min-support, lower --max-conditions, or leave"
                " columns out with --ignore."
            )
        found = self.itemsets(rows, least, longest)
        itemsets = found if isinstance(found, np.ndarray) else _padded(found, longest)
        return measure(itemsets, items, in_class, least, min_confidence).ranked()


def rows_needed(share: float, rows: int) -> int:
    # Rounded first, because 0.07 * 100 is a little over 7.
    return max(1, math.ceil(round(share * rows, 9)))


def _padded(sets: Iterable[Collection[int]], longest: int) -> Itemsets:
    rows = [sorted(items) + [NO_ITEM] * (longest - len(items)) for items in sets]
    return np.array(rows, dtype=np.int64).reshape(-1, longest)
