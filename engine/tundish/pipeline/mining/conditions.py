"""What rules are made of: a column, or a pair of columns, compared with a value."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.ruleset.expression import quote
from tundish.wording import listing

PAIRINGS = {"-": np.subtract, "*": np.multiply, "/": np.divide}
_SIGNS = {"-": "−", "*": "×", "/": "÷"}
_BOUNDS = {
    "<": (operator.lt, "below"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "above"),
    ">=": (operator.ge, "at least"),
}
_DIGITS = 10
_PLAINNESS = {"": 0.95, "-": 0.75, "*": 0.7, "/": 0.6}


@dataclass(frozen=True)
class Columns:
    """The usable columns as plain arrays. A blank is NaN, or a code of -1."""

    arrays: Mapping[str, NDArray[Any]]
    levels: Mapping[str, list[Any]]
    """What the codes of each category stand for."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Columns":
        categories = {}
        for name, column in rows.select_dtypes("category").items():
            nameable = [level for level in column.cat.categories.tolist() if literal(level)]
            categories[name] = column.cat.set_categories(nameable).cat
        return cls(
            {n: (categories[n].codes if n in categories else rows[n]).to_numpy() for n in rows},
            {name: column.categories.tolist() for name, column in categories.items()},
        )

    @property
    def numbers(self) -> list[str]:
        return [name for name in self.arrays if name not in self.levels]


@dataclass(frozen=True)
class Quantity:
    """A column, or the difference, product or ratio of two."""

    names: tuple[str, ...]
    pairing: str = ""
    decimals: int = field(default=0, compare=False)
    """Where a pair's digits end and the noise of binary arithmetic begins."""
    proven: bool = field(default=False, compare=False)
    """A pair that has earned its place in one rule counts as a column from then on."""

    @classmethod
    def pair(cls, pairing: str, sizes: Mapping[str, float]) -> "Quantity":
        """Pair two columns of these typical sizes, the larger first."""
        first, second = sorted(sizes, key=lambda name: -sizes[name])
        large, small = np.log10([sizes[first], sizes[second]])
        size = {"-": large, "*": large + small, "/": large - small}[pairing]
        return cls((first, second), pairing, _DIGITS - int(size))

    def values(self, columns: Columns, rows: Any = slice(None)) -> NDArray[Any]:
        operands: list[NDArray[Any]] = [columns.arrays[name][rows] for name in self.names]
        if not self.pairing:
            return operands[0]
        with np.errstate(all="ignore"):
            values: NDArray[Any] = np.round(PAIRINGS[self.pairing](*operands), self.decimals)
        values[np.isinf(values)] = np.nan
        return values

    @property
    def plainness(self) -> float:
        """The share of its evidence that a rule keeps for each condition on this quantity.

        So a condition must earn its place, and a pair must do far better than a column.
        """
        return _PLAINNESS["" if self.proven else self.pairing]

    @property
    def expression(self) -> str:
        return f" {self.pairing} ".join(map(quote, self.names))

    @property
    def words(self) -> str:
        names = (" ".join(name.split()) for name in self.names)
        return f" {_SIGNS.get(self.pairing)} ".join(names)


@dataclass(frozen=True)
class Condition:
    """A bound on a number, or a choice among categories. A blank meets no condition."""

    quantity: Quantity
    sign: str
    """One of <, <=, > and >=, with one value; or `in` or `not in`, with any number."""
    values: tuple[Any, ...]
    cost: float = field(default=0.0, compare=False)
    """The evidence that chance alone could have found for it."""

    @property
    def is_bound(self) -> bool:
        return self.sign in _BOUNDS

    def admits(self, values: NDArray[Any]) -> Mask:
        """Which numbers are within this bound."""
        return np.asarray(_BOUNDS[self.sign][0](values, self.values[0]))

    def meets(self, columns: Columns, rows: Any = slice(None)) -> Mask:
        values = self.quantity.values(columns, rows)
        if self.is_bound:
            return self.admits(values)
        levels = columns.levels[self.quantity.names[0]]
        listed = set(self.values)
        admitted = [(level in listed) == (self.sign == "in") for level in levels]
        return np.take([*admitted, False], values)

    @property
    def expression(self) -> str:
        literals = ", ".join(map(literal, self.values))
        if len(self.values) > 1:
            return f"{self.quantity.expression} {self.sign} [{literals}]"
        sign = {"in": "==", "not in": "!="}.get(self.sign, self.sign)
        return f"{self.quantity.expression} {sign} {literals}"

    @property
    def words(self) -> str:
        """What follows "x is"."""
        values = listing(map(spelled, self.values), "or")
        if self.is_bound:
            return f"{_BOUNDS[self.sign][1]} {values}"
        return f"not {values}" if self.sign == "not in" else values


def spelled(value: Any) -> str:
    return repr(value + 0.0).removesuffix(".0") if isinstance(value, float) else str(value)


def literal(value: Any) -> str:
    """A value as an expression spells it, or nothing for text that no quotes can hold."""
    if not isinstance(value, str):
        return spelled(value)
    mark = "'" if '"' in value else '"'
    unfit = mark in value or value.endswith("\\") or set(value) & set("\r\n\0")
    return "" if unfit else mark + value + mark
