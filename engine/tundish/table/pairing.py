"""Decides which of a table's columns stands for which name, from the headers alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tundish.contracts.format import Source
from tundish.ruleset.ruleset import Ruleset
from tundish.table.headers import Match, Wanted, find_header, flat_names, match_headers, split_unit
from tundish.table.units import common_unit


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
    matches, notes = among(free, wanted)
    free -= {match.position for match in matches.values()}
    # An empty or repeated header goes by the name that `flat_names` gives it.
    nameless = {
        headers[at]: at for at in free if headers[at] in wanted and headers[at] not in matches
    }
    matches |= {name: Match(at, "") for name, at in nameless.items()}
    gone = among(hidden, {name: replace(one, unit="") for name, one in wanted.items()})[0]
    ignored = [*by_name, *(name for name in gone if name not in matches)]
    kept = {name: match for name, match in matches.items() if name not in ignored}
    return Pairing(headers, wanted, kept, ignored, sorted(free - set(nameless.values())), notes)


def header_unit(header: str) -> str:
    """Only from brackets, since with no ruleset to confirm it, `line_c` need not be in °C."""
    unit = split_unit(header)[1]
    is_certain = header.endswith((")", "]")) and not unit.lower().startswith("min")
    return unit if is_certain and common_unit(unit) else ""


def _declared(ruleset: Ruleset, name: str) -> Wanted:
    column = ruleset.columns[name]
    groups = (group for group in ruleset.spec.groups.values() if name in group.columns)
    others = [common_unit(unit) or unit for group in groups for unit in group.convert]
    return Wanted(column.aliases, column.unit, column.optional, others)


def _by_header(name: str) -> Wanted:
    unit = header_unit(name)
    return Wanted([split_unit(name)[0]] if unit else [], unit)
