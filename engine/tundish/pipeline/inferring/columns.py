"""Guesses each column's type, unit, presence, allowed values and uniqueness."""

from collections import Counter
from typing import Any

from tundish.pipeline.inferring.census import Census
from tundish.pipeline.inferring.draft import Draft, Guess
from tundish.table.headers import split_unit, without_unit
from tundish.table.roles import Role
from tundish.table.spelling import folded
from tundish.table.units import is_unit
from tundish.wording import count, did_you_mean, listing

_STRAY = 0.01
"""A fault in up to this share of the rows is taken for a slip, and not for the custom."""
_SURE_ROWS = 100
_FEWEST_KEYS = 20


def describe_column(draft: Draft, name: str, census: Census, role: Role) -> None:
    filled = f"Filled in {census.filled:,} of {count(census.rows, 'row')}."
    column = draft.columns[name] = Guess(_reading(name, census, role), [filled])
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


def _reading(name: str, census: Census, role: Role) -> dict[str, Any]:
    how = census.binding.reading
    keys: dict[str, Any] = {"type": how.type}
    if how.type == "number":
        # Whole readings are still readings: the next may well have decimals.
        if census.is_whole and role in (Role.IDENTIFIER, Role.COUNTER, Role.CATEGORY):
            keys["type"] = "integer"
        if unit := how.unit or _rarer_unit(name) or "%" * census.has_balance:
            keys["unit"] = unit
    if census.blank_spellings:
        keys["blank"] = sorted(census.blank_spellings)
    return keys


def _rarer_unit(header: str) -> str:
    """A single letter in brackets is more often a label than a unit."""
    unit = split_unit(header)[1]
    is_stated = header.endswith((")", "]")) and len(unit) > 1 and not unit.lower().startswith("min")
    return unit if is_stated and is_unit(unit) else ""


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
