"""Reads one cell of lab notation, such as `<0.01`, `Bal.` or `7.0±0.1`, as an interval."""

import math
import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from tundish.contracts.values import Note
from tundish.table.units import SAME, Conversion, common_unit, conversion, is_share


class Interval(NamedTuple):
    low: float = math.nan
    high: float = math.nan
    note: Note = Note.NONE


UNREADABLE = Interval(note=Note.UNREADABLE)
_TRACE_PERCENT = 0.01
_LONGEST = 60
_WORDS = {
    **dict.fromkeys(["", "-", "--", "---", "/"], Interval()),
    **dict.fromkeys(
        ["bal", "balance", "rem", "remainder", "rest", "余量", "其余", "余", "餘量"],
        Interval(note=Note.BALANCE),
    ),
    **dict.fromkeys(["nd", "notdetected", "未检出"], Interval(0, 0, Note.NOT_DETECTED)),
}
# Folded to plain digits, 10³ would become 103.
_SMALL_DIGIT = re.compile(r"(?<![a-zA-Z])[²³¹⁰-₉¼-¾⅐-⅞①-⓿]")
_TRACES = {"trace", "traces", "tr", "微量", "痕量"}
_DASHES = str.maketrans({**dict.fromkeys("‐‑‒–—―−", "-"), "〜": "~", "≦": "≤", "≧": "≥", "’": "'"})


def _grammar(point: str, comma: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{comma}' ]\d{{3}})+(?!\d)"
    number = rf"[-+]?(?:(?:{grouped}|\d+)(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(
        rf"(?P<sign><=?|>=?|≤|≥|max\.?|min\.?)?\s*(?P<first>{number})"
        rf"(?:\s*(?P<early_unit>%|°C)?\s*(?P<joint>-|~|to|至|±|\+/?-)\s*(?P<second>{number}))?"
        r"\s*(?P<unit>[^\d\s.,+-].*?)??\s*(?P<bound>max|min)?\.?",
        re.IGNORECASE,
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def read_notation(cell: str, mark: str, unit: str = "", convert: Conversion = SAME) -> Interval:
    """The interval in `unit`. `convert` applies unless the cell names a unit of its own."""
    if _SMALL_DIGIT.search(cell):
        return UNREADABLE
    text = normalize("NFKC", cell[: _LONGEST + 1]).translate(_DASHES).strip()
    word = re.sub(r"[\s.]", "", text).lower()
    if word in _WORDS and text != ".":
        return _WORDS[word]
    if word in _TRACES:
        from_percent = conversion("%", unit or "%")
        return _converted(0, _TRACE_PERCENT, from_percent) if from_percent else UNREADABLE
    if len(cell) > _LONGEST or not (found := _GRAMMARS[mark].fullmatch(text)):
        return UNREADABLE
    cell_unit, bound = found["unit"], (found["sign"] or found["bound"] or "").lower()
    if bound == "min" and not found["sign"] and common_unit(unit) in ("second", "minute", "hour"):
        cell_unit, bound = "min", ""
    if cell_unit:
        if (own := _own_conversion(cell_unit, unit)) is None:
            return UNREADABLE
        convert = own
    first, second = (_number(found[end], mark) for end in ("first", "second"))
    if not math.isfinite(first) or math.isinf(second) or (found["joint"] and bound):
        return UNREADABLE
    low, high = _ends(first, second, found["joint"], bound)
    if bound and not low and high < math.inf and common_unit(unit) in ("degC", "degF"):
        low = -math.inf
    return _converted(low, high, convert) if low <= high else UNREADABLE


def _ends(first: float, second: float, joint: str | None, bound: str) -> tuple[float, float]:
    if joint:
        return (first - second, first + second) if joint[0] in "±+" else (first, second)
    if bound.startswith(("<", "≤", "max")):
        return 0 if first > 0 else -math.inf, first
    return first, math.inf if bound else first


def _own_conversion(cell_unit: str, unit: str) -> Conversion | None:
    if not unit:
        # With no unit declared, shares are counted in percent, as the sign shows them.
        return conversion(cell_unit, "%") if is_share(cell_unit) else None
    return conversion(cell_unit, unit) if common_unit(cell_unit) or cell_unit == unit else None


def _number(text: str | None, mark: str) -> float:
    if text is None:
        return math.nan
    return float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(",", "."))


def _converted(low: float, high: float, convert: Conversion) -> Interval:
    if convert != SAME:
        low, high = convert(np.array([low, high], float))
    if low == high:
        return Interval(low, high)
    return Interval(float(f"{low:.14g}"), float(f"{high:.14g}"))
