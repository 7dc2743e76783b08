"""Looks for the one change of a cell that makes its row pass every rule. It changes nothing."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from tundish.contracts.arithmetic import decimal
from tundish.contracts.format import Mask, Positions
from tundish.contracts.rule import Rule
from tundish.contracts.sentences import join, numerals, with_unit
from tundish.contracts.values import Floats, Numbers
from tundish.ruleset.assessing import assess, judge
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope
from tundish.table.units import Conversion, common_unit

_SHIFTS = {
    f"if the decimal point slipped by {places}": [Conversion(10.0**-shift), Conversion(10.0**shift)]
    for shift, places in enumerate(["one place", "two places", "three places"], start=1)
}
_MIX_UPS = {
    "degC": {"°F": Conversion(1 / 1.8, -32 / 1.8), "K": Conversion(1, -273.15)},
    "kelvin": {"°C": Conversion(1, 273.15)},
    "degF": {"°C": Conversion(1.8, 32)},
    "MPa": {
        "bar": Conversion(0.1),
        "ksi": Conversion(6.894757),
        "psi": Conversion(0.006894757),
    },
    "bar": {"MPa": Conversion(10), "psi": Conversion(0.06894757)},
    "second": {"minutes": Conversion(60)},
    "mm": {"inches": Conversion(25.4)},
}


class Repairs:
    """A repair turns a value that is odd for its column into one that is not, if that is known.

    Slips are tried before the balance of a sum, which any of its parts could strike.
    """

    def __init__(
        self, rules: Sequence[NamedRule], scope: RowScope, usual: Mapping[str, tuple[float, float]]
    ) -> None:
        self._rules = [rule for rule in rules if isinstance(rule.check, Rule)]
        self._scope, self._usual = scope, usual
        self._ways = np.zeros(scope.rows, np.int64)
        self._found: list[tuple[Positions, str, pa.Array]] = []

    def search(self, suspects: Mapping[str, Mask]) -> None:
        """`suspects` gives, for each column, the rows whose failures it could explain alone."""
        numeric = {
            name: mask
            for name, mask in suspects.items()
            if isinstance(column := self._scope[name], Numbers) and not column.is_date
        }
        if not numeric:
            return
        amounts = np.array([self._scope.numbers(name).middle for name in numeric])
        suspect = np.array(list(numeric.values()))
        usual = [
            self._is_usual(*pair, unless_known=False) for pair in zip(numeric, amounts, strict=True)
        ]
        odd = suspect & (~np.array(usual) | (suspect.sum(axis=0) == 1))
        for name, mask in zip(numeric, odd, strict=True):
            self._try_slips(name, np.flatnonzero(mask))
        # The balance is struck with the largest of the odd parts, or with one that has no value.
        choices = np.where(odd.any(axis=0), odd, suspect) & (self._ways == 0)
        largest = np.where(choices, np.nan_to_num(amounts, nan=np.inf), -np.inf).argmax(axis=0)
        for at, name in enumerate(numeric):
            self._try_balance(name, np.flatnonzero(choices[at] & (largest == at)))
        self._ways[choices.sum(axis=0) > 1] *= 2

    @property
    def certain(self) -> Mask:
        """Where just one cell can put the row right, and its column shows it to be odd."""
        certain = np.zeros(self._scope.rows, bool)
        for rows, name, _ in self._found:
            certain[rows] = (self._ways[rows] == 1) & (name in self._usual)
        return certain

    @property
    def columns(self) -> pa.Array:
        return self._by_row(
            [pa.repeat(self._scope.label(name), len(rows)) for rows, name, _ in self._found]
        )

    @property
    def suggestions(self) -> pa.Array:
        return self._by_row([wording for _, _, wording in self._found])

    def _try_slips(self, name: str, rows: Positions) -> None:
        units = _MIX_UPS.get(common_unit(self._scope.unit(name)) or "", {})
        if not re.search(r"(?i)press|压", name):
            # For a strength, a factor of ten is a slipped point, since no one gives it in bar.
            units = {unit: change for unit, change in units.items() if unit != "bar"}
        slips = [(f"if it was written in {unit}", change) for unit, change in units.items()]
        slips += [(why, change) for why, changes in _SHIFTS.items() for change in changes]
        column = self._scope.numbers(name).take(rows)
        rows, values = rows[column.low == column.high], column.low[column.low == column.high]
        tried = np.stack([values * change.scale + change.offset for _, change in slips], axis=1)
        plausible = self._is_usual(name, tried, unless_known=True)
        ordinary = self._is_usual(name, values, unless_known=False)
        plausible[ordinary] = False
        if units and ordinary.any():
            # If even its typical value fails, the whole column may be in another unit.
            typical = np.full(ordinary.sum(), np.mean(self._usual[name]))
            plausible[ordinary, : len(units)] = ~self._passes(name, rows[ordinary], typical)[
                :, None
            ]
        tried[~plausible] = np.nan
        works = self._passes(name, np.repeat(rows, len(slips)), tried.ravel()).reshape(tried.shape)
        solved = works.any(axis=1)
        first = works[solved].argmax(axis=1)
        whys = pa.array([why for why, _ in slips]).take(first)
        self._record(name, rows[solved], decimal(tried[solved, first], 6), whys)

    def _try_balance(self, name: str, rows: Positions) -> None:
        for rule in self._rules:
            if len(rows) and name in rule.inputs and isinstance(rule.check, Rule):
                values = rule.check.repair(self._scope.take(rows), name)
                if values is not None:
                    values[~self._is_usual(name, values, unless_known=True)] = np.nan
                    solved = self._passes(name, rows, decimal(values, 10))
                    self._record(
                        name, rows[solved], decimal(values[solved], 10), f"to balance {rule.name}"
                    )
                    rows = rows[~solved]

    def _passes(self, name: str, rows: Positions, values: Floats) -> Mask:
        alive = np.flatnonzero(np.isfinite(values))
        if self._scope.vocabulary.types[name] == "integer":
            alive = alive[decimal(values[alive]) % 1 == 0]
        scope = None
        for rule in (rule for rule in self._rules if name in rule.inputs and rule.stage == "rule"):
            if len(alive):
                scope = scope or self._scope.take(rows[alive], {name: Numbers.of(values[alive])})
                outcome = assess(rule, scope)
                failed = outcome.failed
                if outcome.unchecked:
                    # A value that only makes a broken rule unanswerable is no repair.
                    dodges = (
                        judge(rule, self._scope.take(rows[alive])).false & ~judge(rule, scope).known
                    )
                    failed = np.union1d(failed, np.flatnonzero(dodges))
                if len(failed):
                    alive, scope = np.delete(alive, failed), None
        passes = np.zeros(len(rows), bool)
        passes[alive] = True
        return passes

    def _is_usual(self, name: str, values: Floats, *, unless_known: bool) -> Mask:
        if name not in self._usual:
            return np.full(values.shape, unless_known)
        low, high = self._usual[name]
        return (values >= low) & (values <= high)

    def _record(self, name: str, rows: Positions, values: Floats, why: object) -> None:
        first = self._ways[rows] == 0
        self._ways[rows] += 1
        if first.any():
            shown = with_unit(numerals(values), self._scope.unit(name))
            wording = join(self._scope.called(name), " = ", shown, ", ", why)
            self._found.append((rows[first], name, wording.filter(first)))

    def _by_row(self, pieces: list[pa.Array]) -> pa.Array:
        places = np.full(self._scope.rows, -1)
        rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _, _ in self._found)])
        places[rows] = np.arange(len(rows))
        return pa.concat_arrays([pa.array([], pa.string()), *pieces]).take(
            pa.array(places, mask=places < 0)
        )
