"""Frequent itemsets from a prefix tree."""

import warnings

import pandas as pd

from tundish import Miner
from tundish.contracts.miner import Items


class FPGrowth(Miner):
    """Mine with mlxtend's FP-growth, which holds the rows in a prefix tree."""

    name = "fpgrowth"

    def itemsets(self, rows: Items, least: int, longest: int) -> list[frozenset[int]]:
        # Importing mlxtend changes the warning filters of the whole process.
        with warnings.catch_warnings():
            from mlxtend.frequent_patterns import fpgrowth

        # Half a row short, so that rounding cannot lose a set with exactly `least` rows.
        found = fpgrowth(pd.DataFrame(rows), min_support=(least - 0.5) / len(rows), max_len=longest)
        return list(found["itemsets"])
