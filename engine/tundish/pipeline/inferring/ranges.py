"""Guesses usual ranges that wrong values do not stretch, overall and for each category."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask, Positions
from tundish.contracts.values import Floats
from tundish.pipeline.inferring.draft import Draft
from tundish.table.headers import without_unit
from tundish.table.spelling import folded
from tundish.wording import count, figure

_REACHES = (1, 2, 4, 8)
"""How far beyond the middle 90% a value may lie, in widths of that middle."""
_ALLOWANCE = 0.025
"""The share of rows that a draft may warn on before its ranges are widened."""
_SMALL_TABLE = 200
"""Fewer rows show too little of the tails for the shortest reach."""
_FEWEST = 8
_FEWEST_IN_GROUP = 40
_MOST_GROUPS = 20
_EXPLAINED = 0.6
# A limit table gives these headers a meaning of its own.
_RESERVED = re.compile(r"(?i)column|element|aliases|.*\b(min|max).*|.*_(min|max).*")


def usual_range(values: Floats, reach: float) -> tuple[float, float]:
    """The span of the plausible values, with room for those not yet seen. They come sorted."""
    usual = values[len(values) // 2]
    # Where most rows hold one value, such as none of an element, the others set the scale.
    others = values[values != usual]
    varied = others if _FEWEST <= len(others) < len(values) / 2 else values
    tail = max(1, len(varied) // 20)
    low, high = min(varied[tail], usual), max(varied[-1 - tail], usual)
    width = max(high - low, abs(usual) / 100) or np.inf
    kept = values[(values >= low - reach * width) & (values <= high + reach * width)]
    low, high = kept[0], kept[-1]
    scant = len(others) if usual == 0 else len(values)
    room = max(high - low, abs(usual) / 20) * reach * (0.05 + 12 / max(scant, 12))
    if not room:
        return -np.inf, np.inf
    step = 10 ** np.floor(np.log10(room))
    lowest = np.floor((low - room) / step) * step
    if low >= 0 >= lowest:
        # Zero stays suspect unless the values come close to it.
        lowest = float(f"{low / (4 * reach):.1g}") if low > high / 50 else 0.0
    return float(figure(lowest)), float(figure(np.ceil((high + room) / step) * step))


@dataclass
class _Range:
    """The limits of one column in some groups of rows, at each reach."""

    column: str
    by: str | None
    limits: list[dict[str, tuple[float, float]]]
    flagged: list[Mask]
    level: int = 0

    @classmethod
    def of(cls, column: str, values: Floats, by: str | None, groups: dict[str, Positions]) -> Self:
        found = cls(
            column, by, [{} for _ in _REACHES], [np.zeros(len(values), bool) for _ in _REACHES]
        )
        for label, rows in groups.items():
            rows = rows[np.isfinite(values[rows])]
            if len(rows) >= (_FEWEST_IN_GROUP if by else _FEWEST):
                found._fit(label, values[rows], rows)
        return found

    def _fit(self, label: str, values: Floats, rows: Positions) -> None:
        ordered, fold = np.sort(values), np.arange(len(values)) % 4
        others = [np.sort(values[fold != at]) for at in range(4)]
        for reach, limits, flagged in zip(_REACHES, self.limits, self.flagged, strict=True):
            limits[label] = usual_range(ordered, reach)
            # Limits learned without a row show how new rows will fare.
            low, high = np.array([usual_range(rest, reach) for rest in others])[fold].T
            flagged[rows] = (values < low) | (values > high)


def guess_ranges(draft: Draft, numbers: pd.DataFrame, categories: pd.DataFrame) -> None:
    """The rows come shuffled."""
    groupings = {
        name: _groups(categories[name]) for name in categories if not _RESERVED.fullmatch(name)
    }
    groupings = {name: one for name, one in groupings.items() if 2 <= len(one) <= _MOST_GROUPS}
    ranges: list[_Range] = []
    for name in numbers:
        values = numbers[name].to_numpy(float)
        ranges.append(_Range.of(name, values, None, {"": np.arange(len(values))}))
        if by := _best_grouping(values, groupings):
            ranges.append(_Range.of(name, values, by, groupings[by]))
    for one in ranges:
        one.level = int(len(numbers) < _SMALL_TABLE)
    # The fewer the rows, the more the next table may differ from this one.
    doubt = draft.doubted + np.sqrt(_ALLOWANCE / len(numbers))
    _widen(ranges, max(_ALLOWANCE - doubt, _ALLOWANCE / 4))
    grouped = defaultdict(list)
    for one in ranges:
        if one.by:
            grouped[one.by].append(one)
        elif one.limits[one.level] and np.isfinite(span := one.limits[one.level][""]).all():
            values, column = numbers[one.column], draft.columns[one.column]
            column.keys |= {"warn_below": span[0], "warn_above": span[1]}
            column.evidence.append(
                f"Seen from {figure(values.min(), 6)} to {figure(values.max(), 6)}; "
                f"{values.between(*span).sum():,} of {values.count():,} lie in the usual range."
            )
    for by, found in grouped.items():
        _add_table(draft, by, found)


def _groups(column: pd.Series) -> dict[str, Positions]:
    codes, labels = pd.factorize(column)
    spelled = [label if isinstance(label, str) else figure(label, 15) for label in labels]
    alike = defaultdict(list)
    for code, label in enumerate(spelled):
        alike[folded(label)].append(code)
    groups = {spelled[same[0]]: np.flatnonzero(np.isin(codes, same)) for same in alike.values()}
    return {
        label: rows
        for label, rows in sorted(groups.items())
        if len(rows) >= _FEWEST_IN_GROUP and any(map(str.isalnum, label))
    }


def _best_grouping(values: Floats, groupings: dict[str, dict[str, Positions]]) -> str | None:
    """The category that explains most of a column's spread, if it explains enough."""
    if np.isfinite(values).sum() < 2 * _FEWEST_IN_GROUP:
        return None
    tamed = np.clip(values, *np.nanquantile(values, [0.03, 0.97]))
    explained = {}
    for name, groups in groupings.items():
        parts = [tamed[rows][np.isfinite(tamed[rows])] for rows in groups.values()]
        parts = [part for part in parts if len(part) >= _FEWEST_IN_GROUP]
        if len(parts) > 1 and np.ptp(whole := np.concatenate(parts)):
            within = sum(part.var() * len(part) for part in parts)
            explained[name] = 1 - within / (whole.var() * len(whole))
    best = max(explained, key=explained.__getitem__, default=None)
    return best if best and explained[best] >= _EXPLAINED else None


def _widen(ranges: list[_Range], allowance: float) -> None:
    """Widen the ranges that flag most, until the draft as a whole flags few enough rows."""
    if not ranges:
        return
    flags = np.sum([one.flagged[one.level] for one in ranges], axis=0)
    gross = np.any([one.flagged[-1] for one in ranges], axis=0).mean()
    doubtful = [[int(np.sum(at & ~one.flagged[-1])) for at in one.flagged] for one in ranges]
    while np.mean(flags > 0) > max(allowance, gross + allowance / 5):
        gains = [counts[one.level] for one, counts in zip(ranges, doubtful, strict=True)]
        if not max(gains):
            return
        widest = ranges[int(np.argmax(gains))]
        flags -= widest.flagged[widest.level]
        widest.level += 1
        flags += widest.flagged[widest.level]


def _add_table(draft: Draft, by: str, ranges: list[_Range]) -> None:
    ranges = [one for one in ranges if "warn_above" in draft.columns[one.column].keys]
    entries: list[dict[str, Any]] = []
    for one in ranges:
        overall = draft.columns[one.column].keys
        entries += [
            {by: label, "column": one.column, "min": low, "max": high}
            for label, (low, high) in one.limits[one.level].items()
            if np.isfinite(low)
        ]
        # An entry with no category covers those with too few rows to tell.
        entries.append(
            {"column": one.column, "min": overall["warn_below"], "max": overall["warn_above"]}
        )
    if not entries:
        return
    table = f"usual_{len(draft.tables) + 1}"
    draft.tables[table] = by, entries
    keys = {
        "limits": table,
        "usual": True,
        "unless_failed": [f"{one.column}.usual" for one in ranges],
    }
    evidence = (
        f"{by} explains over {_EXPLAINED:.0%} of the spread of {count(len(ranges), 'column')}."
    )
    draft.add_rule(f"usual for {without_unit(by)}", keys, evidence, sure=False)
