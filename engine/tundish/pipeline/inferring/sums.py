"""Finds columns that add up to a whole, or to another column."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask
from tundish.contracts.values import Floats
from tundish.pipeline.inferring.draft import Draft
from tundish.ruleset.expression import quote
from tundish.table.headers import without_unit
from tundish.wording import count, figure

_WHOLES = (100.0, 1.0)
_FAR = 0.03
"""A total this far from the whole counts as a miss, however much further it is."""
_SEARCH_ROWS = 1000
_FEWEST_ROWS = 15
_NEARLY_ALL = 0.93
SURE = 0.997
"""A relation that holds in this share of the rows may reject those where it does not."""


def guess_sums(draft: Draft, numbers: pd.DataFrame) -> set[str]:
    """Returns the columns that are parts of a whole."""
    taken: set[str] = set()
    for whole in _WHOLES:
        fitting = numbers.columns[(numbers.min() >= 0) | (numbers.quantile(0.05) >= 0)]
        free = [name for name in fitting if numbers[name].median() <= whole and name not in taken]
        while len(free) > 1:
            chosen = _closest_parts(numbers[free].head(_SEARCH_ROWS).fillna(0).to_numpy() / whole)
            parts = [name for name, is_part in zip(free, chosen, strict=True) if is_part]
            if len(parts) < 2 or not _add_sum(draft, numbers[parts], whole):
                break
            taken |= set(parts)
            free = [name for name in free if name not in taken]
    return taken


def _miss(totals: Floats) -> Floats:
    return np.asarray(np.minimum(np.abs(totals - 1), _FAR).mean(axis=0))


def _closest_parts(shares: Floats) -> Mask:
    """Start from the best run of neighbours and from least squares, and improve on each."""
    columns = np.arange(shares.shape[1])
    running = np.cumsum(np.pad(shares[:200], ((0, 0), (1, 0))), axis=1)
    runs = np.array([_miss(running - running[:, [start]]) for start in columns])
    start, end = np.unravel_index(runs.argmin(), runs.shape)
    starts = [(columns >= start) & (columns < end), _by_least_squares(shares)]
    best = min(
        (_improved(shares, one) for one in starts), key=lambda one: float(_miss(shares @ one))
    )
    # A part that no row has yet is known only by standing among the others.
    absent = ~shares.any(axis=0)
    best &= ~absent
    for _ in range(int(absent.sum())):
        best |= absent & (np.convolve(best, [1, 1, 1])[1:-1] > 0)
    return best


def _by_least_squares(shares: Floats) -> Mask:
    rows = shares[(np.abs(shares) <= 1 + _FAR).all(axis=1)]
    weights: Any = np.zeros(shares.shape[1])
    for _ in range(4 if len(rows) else 0):
        weights = np.linalg.lstsq(rows, np.ones(len(rows)))[0]
        off = np.abs(rows @ weights - 1)
        rows = rows[off <= np.quantile(off, 0.93)]
    return np.asarray(weights > 0.5)


def _improved(shares: Floats, parts: Mask) -> Mask:
    while True:
        totals = shares @ parts
        misses = _miss(totals[:, None] + shares * np.where(parts, -1, 1))
        if misses.min() >= _miss(totals) - 1e-12:
            return parts
        parts[misses.argmin()] ^= True


def _add_sum(draft: Draft, parts: pd.DataFrame, whole: float) -> bool:
    stated = parts.dropna()
    blanks_are_none = len(stated) < len(parts) / 2
    rows = (parts.dropna(how="all").fillna(0) if blanks_are_none else stated).to_numpy()
    if len(rows) < _FEWEST_ROWS:
        return False
    off = np.abs(rows.sum(axis=1) - whole)
    usual = np.quantile(off, 0.9)
    spreads = np.quantile(np.abs(rows - np.median(rows, axis=0)), 0.9, axis=0)
    # Steady columns add up to something steady without being parts of anything.
    if usual > min(spreads.max() / 3, whole * _FAR / 2):
        return False
    tolerance = float(f"{max(1.5 * off[off <= 4 * usual].max(), whole / 1000):.1g}")
    names = list(parts)
    keys = {"sum": names, "equals": whole, "tolerance": tolerance}
    if blanks_are_none:
        total = " + ".join(f"first_known({quote(name)}, 0)" for name in names)
        keys = {"check": f"abs({total} - {figure(whole)}) <= {figure(tolerance)}"}
    return _add_if_usual(draft, f"sums to {figure(whole)}", keys, off <= tolerance)


def guess_totals(draft: Draft, numbers: pd.DataFrame) -> None:
    """Columns that are the sum of two others."""
    varied = numbers.loc[:, (numbers.fillna(0) != 0).mean() > 0.5]
    names, values = list(varied), varied.to_numpy()
    glance, used = values[:15], set[int]()
    for first, second in combinations(range(len(names)), 2):
        both = glance[:, [first]] + glance[:, [second]]
        for total in np.flatnonzero((np.abs(glance - both) <= 1e-9 * np.abs(both)).sum(axis=0) > 9):
            rows = values[:, [first, second, total]]
            rows = rows[np.isfinite(rows).all(axis=1)]
            if total in used or len(rows) < _FEWEST_ROWS or len(np.unique(rows[:, 2])) < 5:
                continue
            holds = np.isclose(rows[:, 0] + rows[:, 1], rows[:, 2], rtol=1e-12, atol=0)
            check = "{} == {} + {}".format(*(quote(names[at]) for at in (total, first, second)))
            if _add_if_usual(
                draft, f"{without_unit(names[total])} adds up", {"check": check}, holds
            ):
                used.add(int(total))


def _add_if_usual(draft: Draft, name: str, keys: dict[str, object], holds: Mask) -> bool:
    if (share := float(holds.mean())) < _NEARLY_ALL:
        return False
    draft.doubted += 1 - share
    evidence = f"Holds in {holds.sum():,} of {count(len(holds), 'row')}."
    draft.add_rule(name, keys, evidence, sure=share >= SURE and len(holds) >= 100)
    return True
