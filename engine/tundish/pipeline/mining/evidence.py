"""How strongly a set of rows speaks for a class, and how much of that chance could explain.

Evidence is a log-likelihood ratio. Chance gives evidence e with probability under exp(-e), so the
best of n tries must beat log(n): that is the cost of a condition.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MARGIN = 2.0
"""What a rule's evidence must exceed the cost of its conditions by."""
_PURITY = 0.75


def evidence(hits: ArrayLike, matches: ArrayLike, members: float, rows: float) -> NDArray[Any]:
    """For `hits` of `matches` rows being of a class with `members` of all `rows`.

    It is 0 where the class is no more common among the matches than elsewhere.
    """
    hits, matches = np.asarray(hits, dtype=np.float64), np.asarray(matches, dtype=np.float64)
    gain = _disorder(members, rows) - _disorder(hits, matches)
    gain -= _disorder(members - hits, rows - matches)
    return np.where(hits * rows > matches * members, gain, 0.0)


def purity(hits: ArrayLike, matches: ArrayLike) -> NDArray[Any]:
    """A weight for ranking. Evidence alone would favour a broad rule with many false alarms."""
    return np.asarray(np.abs(np.asarray(hits) / np.maximum(matches, 1)) ** _PURITY)


def price(cost: ArrayLike, hits: ArrayLike, matches: ArrayLike) -> NDArray[Any]:
    """The cost of a rule's conditions, weighted like its evidence down to even odds."""
    return np.asarray(cost * np.maximum(purity(hits, matches), 0.5**_PURITY))


def log_choices(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)


def _disorder(part: Any, whole: Any) -> Any:
    return _times_log(whole) - _times_log(part) - _times_log(whole - part)


def _times_log(count: Any) -> Any:
    return count * np.log(np.maximum(count, 1e-9))
