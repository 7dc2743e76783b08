"""Arithmetic and comparison of intervals, made to behave as decimals do."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.contracts.values import Floats, Note, Numbers, Truths

# Some hundred times a float's precision: room for long sums, far below any measurement.
_ROUNDING = 5e-14


def constant(value: float, rows: int) -> Numbers:
    values = np.broadcast_to(np.float64(value), rows)
    return Numbers(values, values, span=(value, value))


def decimal(values: Floats, digits: int = 13) -> Floats:
    """Round to significant digits, so that 0.07 * 100 is 7."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(digits - np.ceil(np.log10(np.abs(values))), 0, 22)
        rounded = np.rint(values * scale) / scale
    return np.where(np.isfinite(values) & (np.abs(values) > 1e-9), rounded, values)


def negate(a: Numbers) -> Numbers:
    low = -a.high
    return Numbers(low, low if a.exact else -a.low, size=a.size)


def add(a: Numbers, b: Numbers) -> Numbers:
    low = a.low + b.low
    high = low if a.exact and b.exact else a.high + b.high
    if a.span and b.span and min(a.span[0], b.span[0]) >= 0:
        return Numbers(
            low,
            high,
            a.is_date != b.is_date,
            low,
            span=(a.span[0] + b.span[0], a.span[1] + b.span[1]),
        )
    return Numbers(low, high, a.is_date != b.is_date, _size(a) + _size(b))


def subtract(a: Numbers, b: Numbers) -> Numbers:
    return replace(add(a, negate(b)), is_date=a.is_date and not b.is_date)


def multiply(a: Numbers, b: Numbers) -> Numbers:
    return replace(_corners(np.multiply, a, b), size=_size(a) * _size(b))


def divide(a: Numbers, b: Numbers) -> Numbers:
    """A row is unknown where the divisor may be zero."""
    b = b.map(lambda ends: np.where((b.low <= 0) & (b.high >= 0), np.nan, ends))
    return replace(_corners(np.divide, a, b), size=_size(a) * _size(b) / b.middle**2)


def pointwise(operation: Callable[..., Floats], *terms: Numbers) -> Numbers:
    """For an operation with no simple bounds. Intervals and undefined results are unknown."""
    with np.errstate(all="ignore"):
        result = operation(*(np.where(term.low == term.high, term.low, np.nan) for term in terms))
    result = np.where(np.isfinite(result), result, np.nan)
    return Numbers(result, result, size=np.abs(result))


def at_most(a: Numbers, b: Numbers) -> Truths:
    """True where all of `a` is at or below all of `b`; false where all of it is above."""
    if a.span and b.span and a.span[1] <= b.span[0]:
        return Truths.everywhere(len(a))
    low, high = b.low, b.high
    if a.size is not None or b.size is not None:
        slack = _ROUNDING * sum(term.size for term in (a, b) if term.size is not None)
        low = low + slack
        high = low if b.exact else high + slack
    holds = a.high <= low
    return Truths(holds, ~holds if a.span and b.span else a.low > high)


def equal(a: Numbers, b: Numbers) -> Truths:
    return at_most(a, b) & at_most(b, a)


@dataclass(frozen=True)
class Total:
    """The sum of the parts that are stated, and what is missing from it."""

    stated: Numbers
    incomplete: Mask
    """A part is blank or unreadable."""
    balances: NDArray[np.int8]
    """How many parts say "the rest"."""


def add_up(parts: Iterable[Numbers], rows: int) -> Total:
    terms, incomplete, balances = [], np.zeros(rows, bool), np.zeros(rows, np.int8)
    for part in parts:
        term = part.without(Note.BALANCE)
        if not term.complete:
            is_rest = part.noted(Note.BALANCE)
            balances += is_rest
            incomplete |= ~term.known & ~is_rest
            term = term.map(lambda ends: np.where(np.isnan(ends), 0.0, ends))
        terms.append(term)
    return Total(reduce(add, terms) if terms else constant(0, rows), incomplete, balances)


def _size(a: Numbers) -> Floats:
    return np.abs(a.middle) if a.size is None else a.size


def _corners(operation: Any, a: Numbers, b: Numbers) -> Numbers:
    if a.exact and b.exact:
        return Numbers.of(operation(a.low, b.low))
    corners = [operation(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return Numbers(np.min(corners, axis=0), np.max(corners, axis=0))
