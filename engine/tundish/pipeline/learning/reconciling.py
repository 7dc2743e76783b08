"""Reads tables and makes them agree on names, types and units, or says why they cannot."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.categories import categorical, gist
from tundish.pipeline.learning.composition import Composition, find_composition
from tundish.pipeline.loading import Table, load
from tundish.ruleset.loading import load_ruleset
from tundish.table.headers import split_unit, without_unit
from tundish.table.roles import Role, column_roles, holds_numbers
from tundish.table.spelling import folded
from tundish.table.units import SAME, conversion, is_unit
from tundish.wording import figure

_USE_RULES = "Give --rules, so that both are converted to one unit."


@dataclass(frozen=True)
class Member:
    """One of the tables, under the names that they all share."""

    table: Table
    frame: pd.DataFrame
    """Measured cells only: none that was filled in or derived."""
    own: dict[str, str]
    """For each shared name, the name in `table`."""
    composition: Composition

    def position(self, name: str) -> int:
        return self.table.positions[self.own[name]]

    def header(self, name: str) -> str:
        return str(self.table.written.columns[self.position(name)])

    def rejected_apart_from(self, names: Collection[str]) -> Mask:
        rules = self.table.ruleset.rules if self.table.ruleset else ()
        excused = {rule.name for rule in rules if rule.column in names}
        rejected = ~self.table.trusted
        for block in self.table.blocks:
            for rule in block.outcomes.keys() - excused:
                rejected[block.start + block.outcomes[rule].errors] = True
        return rejected


def load_together(
    sources: Sequence[Any],
    rules: Any,
    sheet: str | None,
    encoding: str | None,
    ignore: str | Sequence[str],
) -> list[Member]:
    """A column to ignore need be in only one of the tables."""
    if not sources:
        raise TundishError("Give at least one table.")
    read = partial(
        load, rules=None if rules is None else load_ruleset(rules), sheet=sheet, encoding=encoding
    )
    ignore = [ignore] if isinstance(ignore, str) else list(ignore)
    tables, found = [], set()
    for source in sources:
        own = ignore
        try:
            table = read(source, ignore=own)
        except TundishError:
            if not (ignore and sources[1:]):
                raise
            whole = read(source)
            own = [name for name in ignore if _has(whole, name)]
            table = read(source, ignore=own)
        tables.append(table)
        found.update(own)
    if unknown := [name for name in ignore if name not in found]:
        raise TundishError(f'None of the tables has a column "{unknown[0]}" to ignore.')
    return _reconcile(tables)


def _has(table: Table, name: str) -> bool:
    with suppress(TundishError):
        return bool(table.column(name))
    return False


def _reconcile(tables: Sequence[Table]) -> list[Member]:
    members: list[Member] = []
    for table in tables:
        members.append(_member(table, [name for member in members for name in member.frame]))
    wholes = [member for member in members if member.composition.total]
    for other in wholes[1:]:
        if other.composition.total != wholes[0].composition.total:
            totals = (f"{m.composition.total:g} in {m.table.name}" for m in (wholes[0], other))
            raise TundishError(
                f"The composition adds up to {' but to '.join(totals)}. {_USE_RULES}"
            )
    if len(members) > 1:
        _refuse_other_units(members)
    for name in dict.fromkeys(name for member in members for name in member.frame):
        holders = [member for member in members if name in member.frame]
        if len(holders) > 1:
            _agree_on_type(name, holders)
        _agree_on_spelling(name, holders)
    return members


def _shared_names(table: Table, known: Sequence[str]) -> dict[str, str]:
    """The table's columns in order, each under an earlier table's name for it if there is one."""
    names = sorted(table.positions, key=table.positions.__getitem__)
    free = [name for name in dict.fromkeys(known) if name not in names]
    own = {}
    for name in names:
        twins = [] if name in known else [other for other in free if _is_same(name, other)]
        own[free.pop(free.index(twins[0])) if len(twins) == 1 else name] = name
    return own


def _is_same(first: str, second: str) -> bool:
    """`YS`, `ys (MPa)` and `YS [N/mm2]` are one column."""
    if folded(without_unit(first)) != folded(without_unit(second)):
        return folded(first) == folded(second)
    units = [split_unit(name)[1] for name in (first, second) if without_unit(name) != name]
    return len(units) < 2 or conversion(units[0], units[1]) == SAME


def _member(table: Table, known: Sequence[str]) -> Member:
    own = _shared_names(table, known)
    cells = {shared: table.frame[name].mask(table.filled(name)) for shared, name in own.items()}
    frame = pd.DataFrame(cells, index=table.frame.index).replace(
        [float("inf"), float("-inf")], None
    )
    declared = [name for name in table.groups.get("composition", ()) if name in frame]
    return Member(table, frame, own, find_composition(frame, declared))


def _refuse_other_units(members: Sequence[Member]) -> None:
    """Headers such as `YS (MPa)` and `YS (ksi)` would otherwise pass for unrelated columns."""
    seen: dict[str, tuple[Member, str, str]] = {}
    for member in members:
        for name in member.frame:
            stem, unit = split_unit(name)
            if not (unit and is_unit(unit)):
                continue
            first, its_name, its_unit = seen.setdefault(folded(stem), (member, name, unit))
            if name not in first.frame and (change := conversion(unit, its_unit)) != SAME:
                raise TundishError(
                    f'The units of "{its_name}" in {first.table.name} and "{name}" in'
                    f" {member.table.name} differ. {_USE_RULES if change else 'Rename one.'}"
                )


def _agree_on_type(name: str, members: Sequence[Member]) -> None:
    given = [member for member in members if member.frame[name].notna().any()]
    numeric = [member for member in given if holds_numbers(member.frame[name])]
    if worded := [member for member in given if not holds_numbers(member.frame[name])]:
        words = worded[0].frame[name].dropna()
        words = words[pd.to_numeric(words, errors="coerce").isna()]
        for member in numeric:
            if len(words) and column_roles(member.frame[[name]])[name] is Role.MEASUREMENT:
                raise TundishError(
                    f'"{name}" holds numbers in {member.table.name}, but row {words.index[0] + 1}'
                    f' of {worded[0].table.name} has the text "{words.iloc[0]}". Correct it, or'
                    " leave the column out with --ignore."
                )
            # Labels such as grades can happen to be all digits in one of the tables.
            member.frame[name] = member.frame[name].map(figure, na_action="ignore").astype("str")
    for member in members:
        if given and member.frame[name].isna().all():
            member.frame[name] = given[0].frame[name].iloc[:0].reindex(member.frame.index)


def _agree_on_spelling(name: str, members: Sequence[Member]) -> None:
    if all(member.frame[name].dtype == "str" for member in members):
        together = pd.concat([member.frame[name] for member in members], keys=range(len(members)))
        merged = categorical(together, gist).astype("str")
        for at, member in enumerate(members):
            member.frame[name] = merged.loc[at]
