"""Guesses each column's type, unit, presence, allowed values and uniqueness."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

from tundish.pipeline.inferring.census import Census
from tundish.pipeline.inferring.draft import Draft, Guess
from tundish.table.headers import split_unit, without_unit
from tundish.table.roles import Role
from tundish.table.spelling import folded
from tundish.table.units import common_unit, is_unit
from tundish.wording import count, did_you_mean, listing

_STRAY = 0.01
"""A fault in up to this share of the rows is taken for a slip, and not for the custom."""
_SURE_ROWS = 100
_FEWEST_KEYS = 20


def describe_column(draft: Draft, name: str, census: Census, role: Role) -> None:
    filled = f"Filled in {census.filled:,} of {count(census.rows, 'row')}."
    column = draft.columns[name] = Guess(_reading(census, role), [filled])
    if census.is_mixed(role):
        column.keys = {"type": "text"}
    elif census.unreadable:
        column.evidence.append(f"{count(census.unreadable, 'cell')} of another type.")
        if census.unreadable > census.rows * _STRAY / 4:
            column.keys["severity"] = "warning"
    if not census.blanks:
        column.keys["required"] = True
    elif census.blanks <= census.rows * _STRAY and draft.doubted < _STRAY:
        draft.doubted += census.blanks / census.rows
        draft.add_rule(f"{without_unit(name)} is filled", {"required": name}, filled, sure=False)
    if role in (Role.IDENTIFIER, Role.COUNTER) and census.filled >= _FEWEST_KEYS:
        _guess_key(draft, name, census)
    if role is Role.CATEGORY and census.values:
        _guess_values(draft, name, census.values)


def _reading(census: Census, role: Role) -> dict[str, Any]:
    how = census.binding.reading
    keys: dict[str, Any] = {"type": how.type}
    if how.type == "number":
        # Whole readings are still readings: the next may well have decimals.
        if census.is_whole and role in (Role.IDENTIFIER, Role.COUNTER, Role.CATEGORY):
            keys["type"] = "integer"
        if unit := how.unit or _stated_unit(census.header) or "%" * census.has_balance:
            keys["unit"] = unit
    if census.blank_spellings:
        keys["blank"] = sorted(census.blank_spellings)
    return keys


def _stated_unit(header: str) -> str:
    """In brackets on any line of the header, or alone on its last."""
    lines = [line.strip() for line in normalize("NFKC", header).splitlines()]
    alone = lines[-1:] if len(lines) > 1 and common_unit(lines[-1]) else []
    bracketed = [split_unit(line)[1] for line in reversed(lines) if line.endswith((")", "]", "】"))]
    for unit in (*alone, *bracketed):
        # A single letter is more often a label than a unit, and `min` a minimum.
        is_label = (len(unit) < 2 and unit != "%") or unit.lower().startswith("min")
        if not is_label and is_unit(unit):
            return unit
    return ""


def add_short_names(draft: Draft, columns: Mapping[str, Census]) -> None:
    """So that `UTS (MPa)` is still found as `UTS [ksi]`, or under another group heading."""
    short = {name: _short_name(name, census, draft) for name, census in columns.items()}
    uses = Counter(folded(one) for name in short for one in {name, short[name]})
    for name, alias in short.items():
        if alias != name and uses[folded(alias)] == 1:
            draft.columns[name].keys["aliases"] = [alias]


def _short_name(name: str, census: Census, draft: Draft) -> str:
    unit = draft.columns[name].keys.get("unit")
    lines = [" ".join(line.split()) for line in census.header.splitlines()]
    named = [line for line in lines if line and normalize("NFKC", line).strip("()[]") != unit]
    if not named:
        return name
    stem, stated = split_unit(named[-1])
    return stem if stem and stated == unit else named[-1]


def _guess_key(draft: Draft, name: str, census: Census) -> None:
    repeats, column = census.repeats(), draft.columns[name]
    if repeats == 0:
        column.keys["unique"] = True
        column.evidence.append("No value repeats.")
    elif repeats:
        draft.doubted += repeats / census.rows
        evidence = f"Only {repeats:,} of {count(census.filled, 'value')} repeat an earlier one."
        draft.add_rule(f"{name} is unique", {"unique": name}, evidence, sure=False)
    if repeats is not None and not census.blanks:
        draft.key = draft.key or name


def _guess_values(draft: Draft, name: str, spellings: Counter[str]) -> None:
    counts, column = _merged(spellings), draft.columns[name]
    rows = counts.total()
    slips = [value for value in counts if _is_slip(value, counts)]
    allowed = [value for value in counts if value not in slips]
    # Good and Turing: new values turn up about as often as values were seen just once.
    unseen = sum(counts[value] == 1 for value in allowed) / rows
    left_out = sum(counts[value] for value in slips)
    if unseen > _STRAY or (unseen and draft.doubted > 1.5 * _STRAY):
        return
    draft.doubted += unseen + left_out / rows
    evidence = f"Seen: {listing((f'{value} ({counts[value]:,})' for value in allowed), most=6)}."
    if slips:
        evidence += f" Left out as likely slips: {listing(slips)}."
    if rows >= _SURE_ROWS and min(counts.values()) >= 5 and not slips:
        column.keys["values"] = sorted(allowed)
        column.evidence.append(evidence)
    else:
        # Only a column's own `values` bring other spellings into line, so a rule lists them all.
        kept = set(map(folded, allowed))
        keys = {"column": name, "values": sorted(one for one in spellings if folded(one) in kept)}
        draft.add_rule(f"{without_unit(name)} is known", keys, evidence, sure=False)


def _merged(spellings: Counter[str]) -> Counter[str]:
    """Each value under its most common spelling."""
    usual: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for spelling, times in spellings.most_common():
        counts[usual.setdefault(folded(spelling), spelling)] += times
    return counts


def _is_slip(value: str, counts: Counter[str]) -> bool:
    """Very rare beside the other values, or rare and spelled much like a common one."""
    times = counts[value]
    if times > max(1, counts.total() * _STRAY / 2):
        return False
    common = [other for other in counts if counts[other] >= 20 * times]
    stands_alone = sum(counts[other] for other in common) >= (1 - _STRAY) * counts.total()
    is_word = not any(map(str.isdigit, value))
    return (stands_alone and times <= 2) or (is_word and bool(did_you_mean(value, common)))
