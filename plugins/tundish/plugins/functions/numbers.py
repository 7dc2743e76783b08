"""Functions of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tundish import Function
from tundish.contracts.arithmetic import add_up, decimal, pointwise
from tundish.contracts.values import Group, Numbers


class Abs(Function):
    """A number without its sign."""

    name = "abs"
    takes = ("number",)

    def call(self, x: Numbers) -> Numbers:
        high = np.maximum(np.abs(x.low), np.abs(x.high))
        low = high if x.exact else np.maximum(np.maximum(x.low, -x.high), 0)
        return Numbers(low, high, size=x.size)


class Round(Function):
    """A number rounded to so many decimals, or to none. Halves go away from zero, as in Excel."""

    name = "round"
    takes = ("number", "number", "...")

    def call(self, x: Numbers, *decimals: Numbers) -> Numbers:
        scale = 10.0 ** decimals[0].low if decimals else 1
        return x.map(lambda ends: np.trunc(decimal(ends * scale) + np.sign(ends) / 2) / scale)


class Min(Function):
    """The smallest of its arguments."""

    name = "min"
    takes = ("number", "...")

    def call(self, *numbers: Numbers) -> Numbers:
        return _extreme(np.min, numbers)


class Max(Function):
    """The largest of its arguments."""

    name = "max"
    takes = ("number", "...")

    def call(self, *numbers: Numbers) -> Numbers:
        return _extreme(np.max, numbers)


class Total(Function):
    """The sum of a group's stated parts. Blanks and the balance count as 0."""

    name = "total"
    takes = ("group",)

    def call(self, group: Group) -> Numbers:
        return add_up(group.values(), group.rows).stated


class _Pointwise(Function):
    takes = ("number",)

    def call(self, x: Numbers) -> Numbers:
        return pointwise(getattr(np, "log" if self.name == "ln" else self.name), x)


class Sqrt(_Pointwise):
    """The square root."""

    name = "sqrt"


class Exp(_Pointwise):
    """e to the power of x."""

    name = "exp"


class Ln(_Pointwise):
    """The natural logarithm."""

    name = "ln"


class Log10(_Pointwise):
    """The logarithm to base 10."""

    name = "log10"


def _extreme(pick: Any, numbers: Sequence[Numbers]) -> Numbers:
    low = pick([number.low for number in numbers], axis=0)
    exact = all(number.exact for number in numbers)
    high = low if exact else pick([number.high for number in numbers], axis=0)
    sizes = [number.size for number in numbers if number.size is not None]
    return Numbers(low, high, size=np.max(sizes, axis=0) if sizes else None)
