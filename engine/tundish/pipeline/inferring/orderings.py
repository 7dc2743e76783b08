"""Finds pairs of related columns of which one stays below the other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tundish.pipeline.inferring.draft import Draft
from tundish.pipeline.inferring.sums import SURE
from tundish.ruleset.expression import quote
from tundish.table.headers import without_unit
from tundish.table.units import SAME, conversion
from tundish.wording import count

_SEARCH_ROWS = 2000
_FEWEST_ROWS = 30
_RELATED, _CLOSELY_RELATED = 0.4, 0.7
_MOST_BROKEN = 0.03
_ALLOWANCE = 0.015
_MOST = 12


@dataclass(frozen=True)
class _Ordering:
    lower: str
    upper: str
    rows: int
    broken: int
    correlation: float
    by_chance: float
    """The share of rows that would break it if the columns had nothing to do with each other."""


def guess_orderings(draft: Draft, numbers: pd.DataFrame) -> None:
    found = sorted(_orderings(draft, numbers), key=lambda one: -one.correlation)
    pairs = {(one.lower, one.upper) for one in found}
    spent, added = 0.0, 0
    for one in found:
        follows = any((one.lower, by) in pairs and (by, one.upper) in pairs for by in numbers)
        cost = (one.broken + 1) / len(numbers)
        if follows or added == _MOST or (added and spent + cost > _ALLOWANCE):
            continue
        spent, added = spent + cost, added + 1
        is_law = one.correlation >= _CLOSELY_RELATED and one.by_chance >= 0.1 and one.rows >= 300
        draft.add_rule(
            f"{without_unit(one.lower)} not above {without_unit(one.upper)}",
            {"check": f"{quote(one.lower)} <= {quote(one.upper)}"},
            f"Holds in {one.rows - one.broken:,} of {count(one.rows, 'row')};"
            f" the two rise together (correlation {one.correlation:.2f}).",
            sure=is_law and 1 - one.broken / one.rows >= SURE and spent <= 2 * (1 - SURE),
        )
    draft.doubted += spent


def _orderings(draft: Draft, numbers: pd.DataFrame) -> Iterator[_Ordering]:
    names, values = list(numbers), numbers.to_numpy()
    correlations = numbers.head(_SEARCH_ROWS).rank().corr(min_periods=_FEWEST_ROWS).to_numpy()
    units = [draft.columns[name].keys.get("unit", "") for name in names]
    for low, high in np.argwhere(correlations >= _RELATED):
        stated = bool(units[low] and units[high])
        if low == high or np.mean(values[:100, low] > values[:100, high]) > 0.15:
            continue
        if (units[low] or units[high]) and not (
            stated and conversion(units[low], units[high]) == SAME
        ):
            continue
        both = values[:, [low, high]]
        lower, upper = both[np.isfinite(both).all(axis=1)].T
        broken = int(np.sum(lower > upper))
        if broken > _MOST_BROKEN * len(lower) or np.mean(lower < upper) < 0.5:
            continue
        by_chance = float(np.searchsorted(np.sort(upper), lower).mean() / len(lower))
        # Sharing a stated unit is evidence in itself.
        surprising = by_chance >= 0.03 and by_chance * len(lower) >= 5 * (broken + 2 - stated)
        alike = stated and correlations[low, high] >= _CLOSELY_RELATED
        if surprising or (alike and np.median(upper) < 2 * np.median(lower)):
            yield _Ordering(
                names[low], names[high], len(lower), broken, correlations[low, high], by_chance
            )
