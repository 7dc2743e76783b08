"""Decides which of a table's columns stands for which name, from the headers alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tundish.contracts.format import Source, flat_names
from tundish.contracts.values import Note
from tundish.ruleset.ruleset import Ruleset
from tundish.table.cells import Reading, read_column
from tundish.table.conventions import GUESSED_BLANKS, Sample
from tundish.table.headers import Match, Wanted, find_header, match_headers, split_unit
from tundish.table.reader import WHOLE
from tundish.table.units import common_unit

_ENOUGH_CELLS = 5


@dataclass(frozen=True)
class Pairing:
    headers: Sequence[str]
    wanted: Mapping[str, Wanted]
    matches: Mapping[str, Match]
    ignored: Sequence[str]
    """The declared columns that the user left out."""
    unmatched: Sequence[int]
    notes: Sequence[str]


def pair(source: Source, ruleset: Ruleset, named: Iterable[str], ignore: Sequence[str]) -> Pairing:
    """`named` are the further columns that a model needs. `ignore` has names or headers."""
    headers = flat_names(source.headers)
    wanted = {name: _declared(ruleset, name) for name in ruleset.columns}
    wanted |= {name: _by_header(name) for name in named}
    by_name = [name for name in ignore if name in ruleset.columns and name not in headers]
    hidden = {find_header(n, source.headers, source.name) for n in ignore if n not in by_name}

    def among(
        positions: set[int], looking_for: Mapping[str, Wanted]
    ) -> tuple[dict[str, Match], list[str]]:
        visible = [header if at in positions else "" for at, header in enumerate(source.headers)]
        return match_headers(visible, looking_for, source.name)

    free = set(range(len(headers))) - hidden
    # An empty or repeated header goes by the name that `flat_names` gives it.
    renamed = (
        at
        for at in free
        if headers[at] != flat_names([source.headers[at]])[0] or not source.headers[at].strip()
    )
    nameless = {headers[at]: at for at in renamed if headers[at] in wanted}
    free -= set(nameless.values())
    sought = {name: one for name, one in wanted.items() if name not in nameless}
    matches, notes = among(free, sought)
    if namesakes := _namesakes(source, ruleset, matches):
        sought |= {name: replace(sought[name], not_at=at) for name, at in namesakes.items()}
        matches, notes = among(free, sought)
        notes += [
            f'"{headers[at]}" is not checked as {name}, since none of its cells could be that.'
            for name, at in namesakes.items()
        ]
    free -= {match.position for match in matches.values()}
    matches |= {name: Match(at, "") for name, at in nameless.items()}
    gone = among(hidden, {name: replace(one, unit="") for name, one in wanted.items()})[0]
    ignored = [*by_name, *(name for name in gone if name not in matches)]
    kept = {name: match for name, match in matches.items() if name not in ignored}
    return Pairing(headers, wanted, kept, ignored, sorted(free), notes)


def header_unit(header: str) -> str:
    """Only from brackets, since with no ruleset to confirm it, `line_c` need not be in °C."""
    unit = split_unit(header)[1]
    is_certain = header.endswith((")", "]")) and not unit.lower().startswith("min")
    return unit if is_certain and common_unit(unit) else ""


def _namesakes(source: Source, ruleset: Ruleset, matches: Mapping[str, Match]) -> dict[str, int]:
    """Optional columns found under a header of a letter or two, whose cells are something else."""
    aliases = {alias for column in ruleset.columns.values() for alias in column.aliases}
    doubtful = {
        name: match.position
        for name, match in matches.items()
        if (column := ruleset.columns.get(name)) and column.optional and column.held == "number"
        if len(header := source.headers[match.position].strip()) <= 2
        if len(header) == 1 or (header == name) == (header in aliases)
    }
    head = Sample(source, list(doubtful.values())).head if doubtful else {}
    parts = {part for members in ruleset.vocabulary.groups.values() for part in members}

    def fits(name: str, at: int) -> bool:
        how = Reading(
            "number", ruleset.columns[name].unit, blanks=GUESSED_BLANKS, takes_balance=True
        )
        each: Any = [read_column(head[at], replace(how, decimal=mark)) for mark in ".,"]
        # A few bad cells are findings. Only a header with a second meaning needs no more proof.
        if np.sum(~each[0].blank) < (1 if name in aliases else _ENOUGH_CELLS):
            return True
        most = WHOLE if name in parts else math.inf
        return any((one.low <= most).any() or one.noted(Note.BALANCE).any() for one in each)

    return {name: at for name, at in doubtful.items() if not fits(name, at)}


def _declared(ruleset: Ruleset, name: str) -> Wanted:
    column = ruleset.columns[name]
    groups = (group for group in ruleset.spec.groups.values() if name in group.columns)
    others = [common_unit(unit) or unit for group in groups for unit in group.convert]
    return Wanted(column.aliases, column.unit, column.optional, others)


def _by_header(name: str) -> Wanted:
    unit = header_unit(name)
    return Wanted([split_unit(name)[0]] if unit else [], unit)
