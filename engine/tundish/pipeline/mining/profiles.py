"""The counts behind each rule's plots."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.pipeline.mining.conditions import Columns, Condition, spelled
from tundish.results.mine import Profile

_BINS = 16
_MOST_CATEGORIES = 10


def profiles(conditions: Sequence[Condition], columns: Columns, members: Mask) -> list[Profile]:
    """One per quantity of a rule, with the conditions on its other quantities held."""
    meeting = {condition: condition.meets(columns) for condition in conditions}
    found = []
    for quantity in dict.fromkeys(condition.quantity for condition in conditions):
        own = [condition for condition in conditions if condition.quantity == quantity]
        held = [rows for condition, rows in meeting.items() if condition not in own]
        values = quantity.values(columns)
        levels = columns.levels.get(quantity.names[0])
        rows = np.logical_and.reduce([values >= 0 if levels else ~np.isnan(values), *held])
        inside = np.logical_and.reduce([meeting[condition] for condition in own])
        sides = (values[rows], members[rows], inside[rows])
        if levels:
            found.append(_by_category(quantity.words, *sides, levels))
        else:
            found.append(_by_bin(quantity.words, *sides, own))
    return found


def _by_category(
    name: str, codes: NDArray[Any], members: Mask, inside: Mask, levels: list[Any]
) -> Profile:
    rows, hits, covered = _counts(codes, members, inside, len(levels))
    shown = np.lexsort((-rows, -covered))[: min(_MOST_CATEGORIES, np.count_nonzero(rows))]
    counts = (rows[shown].tolist(), hits[shown].tolist(), (covered[shown] > 0).tolist())
    return Profile(name, *counts, categories=[spelled(levels[code]) for code in shown])


def _by_bin(
    name: str, values: NDArray[Any], members: Mask, inside: Mask, bounds: Sequence[Condition]
) -> Profile:
    cuts = sorted(bound.values[0] for bound in bounds)
    # A failed sensor's reading would squeeze all the others into one bin.
    usual = [*np.quantile(values, [0.02, 0.98]), *np.quantile(values[inside], [0.4, 0.6]), *cuts]
    low, high = min(usual), max(usual)
    width = (high - low) / _BINS or 1.0
    # A cut is always an edge, and has at least one bin on each side.
    stops = [min(low, cuts[0] - width), *cuts, max(high, cuts[-1] + width)]
    spans = pairwise(stops)
    edges = np.unique(
        np.concatenate([np.linspace(a, b, 1 + max(1, round((b - a) / width))) for a, b in spans])
    )
    bins = edges[1:-1].searchsorted(values, "right")
    for bound in bounds:
        if bound.sign in ("<=", ">"):
            bins[values == bound.values[0]] -= 1
    rows, hits, covered = _counts(np.maximum(bins, 0), members, inside, len(edges) - 1)
    return Profile(name, rows.tolist(), hits.tolist(), (covered > 0).tolist(), edges.tolist(), cuts)


def _counts(bins: NDArray[Any], members: Mask, inside: Mask, size: int) -> list[NDArray[np.int64]]:
    return [np.bincount(part, minlength=size) for part in (bins, bins[members], bins[inside])]
