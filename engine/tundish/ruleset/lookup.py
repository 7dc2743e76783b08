"""Tables of facts and limits, and the look-up of each row's entry in them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tundish.contracts.format import Positions
from tundish.contracts.rule import Limits, Scope
from tundish.contracts.values import Floats, Numbers, Texts, Value
from tundish.errors import TundishError
from tundish.table.spelling import folded
from tundish.wording import did_you_mean

Band = tuple[float, float]
Key = frozenset[str] | Band | None
"""The spellings that an entry answers to, or a range of numbers, or None for any value."""
NUMBER = re.compile(r"[-+]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Entry:
    """One row of a table."""

    keys: tuple[Key, ...]
    cells: Mapping[str, str]
    bounds: Mapping[str, tuple[str, str]]
    """A column's minimum and maximum, as written."""
    place: str


@dataclass(frozen=True)
class LookupTable:
    """The first entry that fits wins, but entries with a blank key come last."""

    name: str
    by: Sequence[str]
    entries: Sequence[Entry]

    @cached_property
    def ranked(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: entry.keys.count(None))

    def match(self, scope: Scope) -> "Matches":
        cases = np.zeros(scope.rows, np.int64)
        fitting = [(1 << len(self.entries)) - 1]
        for place, name in enumerate(self.by):
            kinds, fits = self._fits(place, name, scope)
            pairs, cases = np.unique(cases * len(fits) + kinds, return_inverse=True)
            fitting = [fitting[pair // len(fits)] & fits[pair % len(fits)] for pair in pairs]
        return Matches(self, cases, [list(self._chosen(bits)) for bits in fitting])

    def _chosen(self, bits: int) -> Iterable[Entry]:
        while bits:
            yield self.ranked[(bits & -bits).bit_length() - 1]
            bits &= bits - 1

    def _fits(self, place: int, name: str, scope: Scope) -> tuple[Positions, list[int]]:
        """Sort rows into kinds by one column, and give the entries that fit each kind as bits."""
        keys = [entry.keys[place] for entry in self.ranked]
        anything = sum(1 << at for at, key in enumerate(keys) if key is None)
        if bands := {at: key for at, key in enumerate(keys) if isinstance(key, tuple)}:
            edges, values = np.unique(list(bands.values())), scope.numbers(name).middle
            places = np.searchsorted(edges, values) + np.searchsorted(edges, values, "right")
            _, firsts, kinds = np.unique(
                np.where(np.isnan(values), -1, places), return_index=True, return_inverse=True
            )
            inside = (
                sum(1 << at for at, (low, high) in bands.items() if low <= value <= high)
                for value in values[firsts]
            )
            return kinds, [bits | anything for bits in inside]
        answering: dict[str, int] = {}
        for at, key in enumerate(keys):
            for spelling in key if isinstance(key, frozenset) else ():
                answering[spelling] = answering.get(spelling, 0) | 1 << at
        texts = scope.texts(name)
        fits = [answering.get(folded(label), 0) | anything for label in texts.labels.to_pylist()]
        return texts.codes.astype(np.int64) + 1, [anything, *fits]


@dataclass(frozen=True)
class Matches:
    """The entries that fit each row."""

    table: LookupTable
    cases: Positions
    entries: Sequence[Sequence[Entry]]

    def column(self, name: str) -> Value:
        headers = {folded(header): header for e in self.table.entries for header in e.cells}
        if (header := headers.get(folded(name))) is None:
            hint = did_you_mean(name, headers.values())
            raise TundishError(f'uses "{name}", which the table {self.table.name} lacks.{hint}')
        cells = [entries[0].cells.get(header, "") if entries else "" for entries in self.entries]
        written = filter(None, (entry.cells.get(header) for entry in self.table.entries))
        if all(map(NUMBER.fullmatch, written)):
            return Numbers.of(self._numbers(cells))
        return Texts.of([cell or None for cell in cells]).take(self.cases)

    def limits(self) -> list[Limits]:
        found = []
        for column in dict.fromkeys(name for e in self.table.entries for name in e.bounds):
            bounds = [
                next((e.bounds[column] for e in entries if column in e.bounds), ("", ""))
                for entries in self.entries
            ]
            ends = [[bound[end] for bound in bounds] for end in (0, 1)]
            decimals = [np.array([_decimals(cell) for cell in end])[self.cases] for end in ends]
            found.append(Limits(column, *map(self._numbers, ends), *decimals))
        return found

    def _numbers(self, cells: Sequence[str]) -> Floats:
        return np.array([float(cell or "nan") for cell in cells])[self.cases]


def _decimals(cell: str) -> float:
    plain = NUMBER.fullmatch(cell) if "e" not in cell.lower() else None
    return float(len(plain[1] or plain[2] or "")) if plain else 12.0
