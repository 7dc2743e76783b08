"""Matches a table's headers to the names that a ruleset declares."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from unicodedata import normalize

from tundish.contracts.format import flat_names
from tundish.errors import TundishError
from tundish.table.spelling import folded
from tundish.table.units import SAME, common_unit, conversion, is_unit
from tundish.wording import did_you_mean, listing

_BRACKETED = re.compile(r"(.*?)/?\s*[(\[【]([^()\[\]【】]*)[)\]】]")
_BEFORE_UNIT = re.compile(r"\s+in\s+|[/,\s_]|(?=wt|at\.?%|[%°])")
# `Al (min.)` is a minimum, not minutes.
_REMARKS = {"min", "min.", "max", "max.", "bal", "bal.", "-", ""}
_LONGEST = 300


@dataclass(frozen=True)
class Wanted:
    """A column to look for."""

    aliases: Sequence[str] = ()
    unit: str = ""
    optional: bool = False
    other_units: Sequence[str] = ()
    """Units that a function of the ruleset converts."""
    not_at: int | None = None
    """A header that is spelled like it, but whose cells show it to be something else."""


@dataclass(frozen=True)
class Match:
    position: int
    unit: str
    """As the header states it, if it does."""


def split_unit(header: str) -> tuple[str, str]:
    """`Torque [Nm]` gives Torque and Nm. What the brackets hold may be a mere remark."""
    text = normalize("NFKC", header[:_LONGEST]).strip()
    if bracketed := _BRACKETED.fullmatch(text):
        return bracketed[1].strip(), bracketed[2].strip()
    for gap in _BEFORE_UNIT.finditer(text):
        if common_unit(unit := text[gap.end() :]):
            return text[: gap.start()].strip(), unit.strip()
    return text, ""


def without_unit(header: str) -> str:
    """`UTS (MPa)` gives UTS. `Al (min.)` and `pressure_mpa` stay as they are."""
    stem, unit = split_unit(header)
    stands_apart = unit.lower() not in _REMARKS and not header.endswith(f"_{unit}")
    return stem if stem and stands_apart and common_unit(unit) else header


def match_headers(
    headers: Sequence[str], wanted: Mapping[str, Wanted], table: str
) -> tuple[dict[str, Match], list[str]]:
    """Pair names with headers, closest spellings first. Also gives notes on those passed over."""
    matches: dict[str, Match] = {}
    notes: dict[int, str] = {}
    shown = flat_names(headers)
    for _, offers in sorted(_offers(headers, wanted).items()):
        taken = {match.position for match in matches.values()}
        usable = {}
        for (name, position), unit in offers.items():
            if name in matches or position in taken:
                continue
            if (fitting := _fitting_unit(unit, wanted[name])) is not None:
                usable[name, position] = fitting
                continue
            clash = f'"{shown[position]}" is in {unit}, which cannot become {wanted[name].unit}'
            if not wanted[name].optional:
                raise TundishError(f"{table}: {clash}, the unit of {name}.")
            notes[position] = f"{clash}, so it is not checked as {name}."
        for name, position in _runners_up(usable, headers, wanted):
            del usable[name, position]
            notes[position] = f'"{shown[position]}" is not checked, as another column is {name}.'
        _refuse_ties(list(usable), shown, table)
        matches |= {name: Match(position, unit) for (name, position), unit in usable.items()}
    taken = {match.position for match in matches.values()}
    return matches, [note for position, note in notes.items() if position not in taken]


def find_header(name: str, headers: Sequence[str], table: str) -> int:
    """The position of the column that a user named."""
    if name in (names := flat_names(headers)):
        return names.index(name)
    matches, _ = match_headers(headers, {name: Wanted()}, table)
    if name not in matches:
        raise TundishError(
            f'{table} has no column "{name}".{did_you_mean(name, names)}'
            f" It has {listing(names, most=30)}."
        )
    return matches[name].position


def _offers(
    headers: Sequence[str], wanted: Mapping[str, Wanted]
) -> dict[tuple[int, ...], dict[tuple[str, int], str]]:
    """Every possible pairing with its header's unit, under a rank that is lower when closer."""
    answering = defaultdict(list)
    for name, column in wanted.items():
        for is_alias, spelling in ((0, name), *((1, alias) for alias in column.aliases)):
            answering[folded(spelling)].append((name, is_alias, spelling))
    caseless = not any(map(str.isupper, "".join(headers)))
    offers: dict[tuple[int, ...], dict[tuple[str, int], str]] = defaultdict(dict)
    for position, header in enumerate(headers):
        for distance, (text, unit) in enumerate(_readings(header)):
            for name, is_alias, spelling in answering.get(folded(text), ()):
                if not distance:
                    unit = _unit_within(text, wanted[name])
                respelled = text != spelling
                is_stray = wanted[name].optional and _is_stray(
                    text, unit, respelled and not caseless
                )
                if not is_stray and position != wanted[name].not_at:
                    offers[distance, is_alias, respelled].setdefault((name, position), unit)
    return offers


def _is_stray(text: str, unit: str, other_case: bool) -> bool:
    """A lone letter is often a variable and not an element: `n` among capitals, or `H (HV)`."""
    if len(text) > 1:
        return False
    return not (common_unit(unit) or unit.lower() in _REMARKS) if unit else other_case


def _runners_up(
    usable: Mapping[tuple[str, int], str], headers: Sequence[str], wanted: Mapping[str, Wanted]
) -> list[tuple[str, int]]:
    """Of rivals for an optional column, one in its own unit wins, then the earlier alias."""

    def rank(name: str, position: int) -> tuple[bool, int]:
        column, unit = wanted[name], usable[name, position]
        aliases, stem = list(map(folded, column.aliases)), folded(split_unit(headers[position])[0])
        is_own_unit = not unit or conversion(unit, column.unit or unit) == SAME
        return not is_own_unit, aliases.index(stem) if stem in aliases else -1

    ranks = {pair: rank(*pair) for pair in usable if wanted[pair[0]].optional}
    best = {name: one for (name, _), one in sorted(ranks.items(), key=itemgetter(1), reverse=True)}
    order = list(wanted)
    first = {at: name for name, at in sorted(ranks, key=lambda pair: -order.index(pair[0]))}
    return [
        (name, at) for (name, at), one in ranks.items() if one > best[name] or first[at] != name
    ]


def _readings(header: str) -> Iterator[tuple[str, str]]:
    """The names that a header may stand for, each with its unit, the most literal first."""
    lines = [line.strip() for line in header.splitlines() if line.strip()]
    whole = " ".join(lines)
    stem, unit = split_unit(whole)
    yield whole, ""
    yield stem, unit
    if len(lines) > 1:
        parts = [split_unit(line) for line in lines]
        if common_unit(lines[-1]) and len(lines[-1]) > 1:
            parts[-1] = "", lines[-1]
        stems = [stem for stem, _ in parts if stem]
        unit = next((unit for _, unit in reversed(parts) if unit), "")
        yield from ((name, unit) for name in (" ".join(stems), " ".join(stems[::-1]), *stems[-1:]))
    else:
        inner, inner_unit = split_unit(stem)
        yield inner, unit or inner_unit
        # `浇注温度 (pouring temperature)` and `Yield strength (Rp0.2)` name it twice.
        if len(unit) > 2 and not common_unit(unit):
            yield unit, inner_unit


def _unit_within(header: str, column: Wanted) -> str:
    """An alias may be a whole header with its unit, but in `w(C)` the C is no unit."""
    unit = split_unit(header)[1]
    is_remark = unit.lower() in _REMARKS or not header.endswith((")", "]"))
    return (
        unit
        if not is_remark and common_unit(unit) and conversion(unit, column.unit or unit)
        else ""
    )


def _fitting_unit(unit: str, column: Wanted) -> str | None:
    """The header's unit, or "" if it has none, or None if it cannot be this column's."""
    if not unit or not column.unit:
        return unit if common_unit(unit) and unit.lower() not in _REMARKS else ""
    if common_unit(unit) in column.other_units:
        return unit
    if unit.lower() in _REMARKS and common_unit(column.unit) not in ("second", "minute", "hour"):
        return ""
    if conversion(unit, column.unit):
        return unit
    return None if is_unit(unit) else ""


def _refuse_ties(pairs: Sequence[tuple[str, int]], headers: Sequence[str], table: str) -> None:
    for name, position in pairs:
        rivals = [f'"{headers[at]}" (column {at + 1})' for other, at in pairs if other == name]
        if len(rivals) > 1:
            raise TundishError(
                f"{table}: {listing(rivals)} could each be {name}."
                " Rename one, or leave it out with --ignore."
            )
        if len(names := [other for other, at in pairs if at == position]) > 1:
            raise TundishError(
                f'{table}: "{headers[position]}" could be {listing(names, "or")}.'
                " Spell the header as one of them."
            )
