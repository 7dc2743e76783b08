"""Undersampling that keeps the shape of a class and the rows behind its best rules."""

import numpy as np
import pandas as pd
from pydantic import Field

from tundish import installed
from tundish.contracts.format import Mask, Positions
from tundish.contracts.itemsets import NO_ITEM, Items, Itemsets
from tundish.plugins.balancers.sizing import Clusters, Resampler, quotas
from tundish.plugins.balancers.space import embed
from tundish.plugins.numerics.kmeans import clusters

_MOST_ITEMS = 60
_LONGEST = 2


class KeyRule(Resampler):
    """Shrink each cluster of the largest class to the rows that meet its most confident rules."""

    name = "key_rule"

    clusters: Clusters = 20
    miner: str = Field("eclat", description="The miner that finds the key rules.")
    min_support: float = Field(
        0.1, gt=0, le=1, description="The least share of the largest class that a key rule covers."
    )
    min_confidence: float = Field(
        0.85, gt=0, le=1, description="The least confidence of a key rule."
    )

    def sizes(self, counts: list[int], notes: list[str]) -> tuple[int, int]:
        return round(min(counts[0], self.r2 * counts[1])), 0

    def shrink(
        self, rows: pd.DataFrame, members: Mask, size: int, random: np.random.Generator
    ) -> Positions:
        items = _items(rows, members, self.min_support)
        miner = installed().create("miner", self.miner)
        rules = miner.rules(
            items,
            members,
            min_support=self.min_support,
            min_confidence=self.min_confidence,
            longest=_LONGEST,
        )
        positions = np.flatnonzero(members)
        groups = [positions[own] for own in clusters(embed(rows[members]), self.clusters, random)]
        shares = quotas([len(group) for group in groups], size)
        return np.concatenate(
            [
                narrow(group, share, items, rules.itemsets, random)
                for group, share in zip(groups, shares, strict=True)
            ]
        )


def narrow(
    group: Positions, quota: int, items: Items, rules: Itemsets, random: np.random.Generator
) -> Positions:
    """Apply one rule after another until too few rows are left, then top up from the last cut."""
    for rule in rules:
        meets = np.logical_and.reduce([items[group, item] for item in rule[rule != NO_ITEM]])
        if (short := quota - meets.sum()) >= 0:
            extra = random.choice(group[~meets], short, replace=False)
            return np.concatenate([group[meets], extra])
        group = group[meets]
    return random.choice(group, quota, replace=False)


def _items(rows: pd.DataFrame, members: Mask, min_support: float) -> Items:
    """The quartiles and categories that are common in the class and most particular to it."""
    candidates = []
    for _, column in rows.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy()
        else:
            values = column.to_numpy()
            quartiles = np.quantile(values[:: 1 + len(values) // 10_000], [0.25, 0.5, 0.75])
            codes = np.sum([values > edge for edge in quartiles], axis=0, dtype=np.int8)
        hits, matches = np.bincount(codes[members]), np.bincount(codes)
        common = np.flatnonzero(hits >= min_support * members.sum())
        candidates += [(hits[code] / matches[code], codes, code) for code in common]
    best = sorted(candidates, key=lambda candidate: -candidate[0])[:_MOST_ITEMS]
    flags = np.array([codes == code for _, codes, code in best], dtype=bool)
    return flags.reshape(-1, len(rows)).T
