"""Where to cut one quantity, and at what number."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.pipeline.mining.conditions import Columns, Condition, Quantity
from tundish.pipeline.mining.evidence import log_choices

Score = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]
"""Rates candidate cuts by their hits and matches."""
Bins = Literal["outcome", "width", "quantile"]

_MOST_PLACES = 2000
_TRIES_PER_NUMBER = 8
"""Neighbouring cuts split the rows almost alike, so a column's cuts amount to a few tries."""


def roundest(first: float, second: float) -> float:
    """The number with the fewest digits between two others, both included.

    Of several, it is one that ends in 5 and lies inside, else the most central, else `second`.
    """
    low, high = sorted([Decimal(repr(first)), Decimal(repr(second))])
    if low <= 0 <= high:
        return 0.0
    step = Decimal(1).scaleb(max(abs(low), abs(high)).adjusted())
    while math.ceil(low / step) > math.floor(high / step):
        step /= 10

    def awkwardness(cut: Decimal) -> tuple[bool, Decimal, bool]:
        is_half = low < cut < high and cut / step % 5 == 0
        return not is_half, abs(2 * cut - low - high), float(cut) != second

    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return float(min((multiple * step for multiple in multiples), key=awkwardness))


def rounded(bound: Condition, values: NDArray[np.float64]) -> Condition:
    """The bound at the roundest number that splits these values the same way."""
    is_upper = bound.sign.startswith("<")
    inside = bound.admits(values)
    within, beyond = values[inside], values[~inside & ~np.isnan(values)]
    if not (len(within) and len(beyond)):
        return bound
    own, other = (within.max(), beyond.min()) if is_upper else (within.min(), beyond.max())
    cut = roundest(float(own), float(other))
    return replace(bound, sign=bound.sign[0] + "=" * bool(cut == own), values=(cut,))


def cost(quantity: Quantity, columns: Columns, chosen: int = 1) -> float:
    """The log of the number of conditions like this one that a search could have tried."""
    if quantity.pairing and not quantity.proven:
        return math.log(3 * math.comb(len(columns.numbers), 2) * _TRIES_PER_NUMBER)
    levels = columns.levels.get(quantity.names[0])
    tries = log_choices(len(levels), chosen) if levels else math.log(_TRIES_PER_NUMBER)
    return math.log(len(columns.arrays)) + tries


def best_cut(
    quantity: Quantity, columns: Columns, rows: NDArray[np.int64], members: Mask, score: Score
) -> Condition | None:
    """The condition on this quantity that scores best on these rows, if any splits them."""
    values = quantity.values(columns, rows)
    if quantity.names[0] in columns.levels:
        return _best_choice(quantity, columns, values, members, score)
    own, others = (np.sort(values[side & ~np.isnan(values)]) for side in (members, ~members))
    # The best cut lies where the class changes, so next to a row of the rarer side.
    places = np.unique(min(own, others, key=len))
    if not len(places):
        return None
    places = np.append(places[:: 1 + len(places) // _MOST_PLACES], places[-1])
    hits, misses = (_within_each_bound(side, places) for side in (own, others))
    scores = np.where(hits + misses < len(own) + len(others), score(hits, hits + misses), 0)
    if scores.max() <= 0:
        return None
    sign, place = np.unravel_index(scores.argmax(), scores.shape)
    sides = ("<", "<=", ">=", ">")
    bound = Condition(quantity, sides[sign], (float(places[place]),), cost(quantity, columns))
    return rounded(bound, values)


def _within_each_bound(ordered: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    below = np.array([ordered.searchsorted(places, "left"), ordered.searchsorted(places, "right")])
    return np.vstack([below, len(ordered) - below])


def _best_choice(
    quantity: Quantity, columns: Columns, codes: NDArray[Any], members: Mask, score: Score
) -> Condition | None:
    levels = columns.levels[quantity.names[0]]
    hits, matches = (np.bincount(c[c >= 0], minlength=len(levels)) for c in (codes[members], codes))
    present = np.flatnonzero(matches)
    if len(present) < 2:
        return None
    # Shrunk, so that a category with one lucky row does not come first.
    order = present[np.argsort(-hits[present] / (matches[present] + 1), kind="stable")]
    costs = np.array([cost(quantity, columns, size) for size in range(1, len(order))])
    scores = score(hits[order].cumsum()[:-1], matches[order].cumsum()[:-1])
    size = int((scores - costs).argmax()) + 1
    sign, listed = ("in", order[:size])
    if size > 2 * (len(order) - size):
        sign, listed = ("not in", order[size:])
    return Condition(quantity, sign, tuple(levels[i] for i in sorted(listed)), costs[size - 1])


def fixed_bins(columns: Columns, bins: Bins, number: int) -> Iterator[tuple[Condition, ...]]:
    """Every category, and every column's bins of equal width or of equal count."""
    for name, values in columns.arrays.items():
        quantity = Quantity((name,))
        price = cost(quantity, columns)
        if name in columns.levels:
            yield from ((Condition(quantity, "in", (v,), price),) for v in columns.levels[name])
        elif len(values := values[~np.isnan(values)]):
            shares = np.arange(1, number) / number
            even = values.min() + shares * np.ptp(values)
            edges = np.quantile(values, shares) if bins == "quantile" else even
            # An edge at the least value would have nothing below it.
            edges = np.maximum(edges, np.nextafter(values.min(), np.inf))
            uppers = [Condition(quantity, "<", (float(edge),), price) for edge in edges]
            yield from _between(list(dict.fromkeys(rounded(upper, values) for upper in uppers)))


def _between(uppers: list[Condition]) -> Iterator[tuple[Condition, ...]]:
    lowers = [replace(upper, sign=">=" if upper.sign == "<" else ">") for upper in uppers]
    yield from ((uppers[0],), (lowers[-1],))
    for lower, upper in zip(lowers, uppers[1:], strict=False):
        yield lower, replace(upper, cost=0.0)
