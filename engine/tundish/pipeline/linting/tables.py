"""Finds gaps and overlaps in limit tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from tundish.ruleset.document import Mistake, Place
from tundish.ruleset.lookup import Band, Entry, Key, LookupTable
from tundish.ruleset.ruleset import Ruleset
from tundish.table.spelling import folded
from tundish.wording import figure, listing


def table_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    for name, table in ruleset.vocabulary.tables.items():
        places = [ruleset.place("tables", name, "rows", at) for at in range(len(table.entries))]
        found = [*_overlaps(table, places), *_holes(table, places, ruleset)]
        found += [(ruleset.place("tables", name), gap) for gap in _gaps(table, ruleset)]
        for entry, place in zip(table.entries, places, strict=True):
            found += [(place, fault) for fault in _faults(entry, table, ruleset)]
        yield from (Mistake(place, f'table "{name}" {what}') for place, what in found)


def _faults(entry: Entry, table: LookupTable, ruleset: Ruleset) -> Iterator[str]:
    for by, key in zip(table.by, entry.keys, strict=True):
        if isinstance(key, tuple) and key[0] > key[1]:
            yield f"has a band of {by} that ends before it starts."
    for name, (least, most) in entry.bounds.items():
        low, high, column = float(least or "-inf"), float(most or "inf"), ruleset.columns.get(name)
        if low > high:
            yield f"has a min of {least} for {name}, above its max of {most}."
        elif column and (
            (isinstance(column.max, float) and low > column.max)
            or (isinstance(column.min, float) and high < column.min)
        ):
            yield f"has limits for {name} that lie outside the column's own, so no value can pass."


def _overlaps(table: LookupTable, places: Sequence[Place]) -> Iterator[tuple[Place, str]]:
    """Entries may share a key if they limit different columns."""
    earlier: dict[object, list[Entry]] = defaultdict(list)
    for entry, place in zip(table.entries, places, strict=True):
        spellings = (sorted(k) if isinstance(k, frozenset) else [k is None] for k in entry.keys)
        slots = list(product(product(*spellings), entry.bounds or [None]))
        rivals = (rival for slot in slots for rival in earlier[slot])
        if rival := next((one for one in rivals if all(map(_cross, one.keys, entry.keys))), None):
            yield place, f"has an entry that overlaps the one at {rival.place}, which wins."
        for slot in slots:
            earlier[slot].append(entry)


def _cross(one: Key, other: Key) -> bool:
    """One band may start where another ends."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return one == other or (one[0] < other[1] and other[0] < one[1])
    return True


def _holes(
    table: LookupTable, places: Sequence[Place], ruleset: Ruleset
) -> Iterator[tuple[Place, str]]:
    for at, by in enumerate(table.by):
        step = 1 if ruleset.vocabulary.types.get(by) == "integer" else 0
        series: dict[object, list[tuple[Band, Place]]] = defaultdict(list)
        for entry, place in zip(table.entries, places, strict=True):
            if not isinstance(key := entry.keys[at], frozenset):
                band = key or (float("-inf"), float("inf"))
                series[entry.keys[:at], entry.keys[at + 1 :]].append((band, place))
        for bands in map(sorted, series.values()):
            reached = bands[0][0][1]
            for (low, high), place in bands:
                if low > reached + step:
                    yield (
                        place,
                        f"has a gap in {by} between {figure(reached)} and {figure(low)}.",
                    )
                reached = max(reached, high)


def _gaps(table: LookupTable, ruleset: Ruleset) -> Iterator[str]:
    for at, by in enumerate(table.by):
        keys = [entry.keys[at] for entry in table.entries]
        spellings = [key for key in keys if isinstance(key, frozenset)]
        if by in ruleset.columns and len(spellings) == len(keys):
            covered = frozenset[str]().union(*spellings)
            allowed = ruleset.columns[by].values or ()
            if lacking := [f'"{value}"' for value in allowed if folded(value) not in covered]:
                yield f"has a gap: no entry for {by} {listing(lacking, 'or')}."
