"""A histogram of each numeric column, drawn from a sample of the rows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tundish.contracts.format import Positions
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.values import Floats, Numbers
from tundish.plugins.reports.charts import Chart
from tundish.plugins.reports.charts.axis import HUGE
from tundish.plugins.reports.check.excerpt import Finding
from tundish.plugins.reports.page import number
from tundish.results.summary import Summary
from tundish.wording import listing

_SAMPLE = 10_000
_BINS = 24
_MOST_CHARTS = 300


@dataclass
class _Column:
    name: str
    unit: str
    sample: list[Floats] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    picked: list[tuple[Positions, Floats]] = field(default_factory=list)
    """Row numbers and values of the rows that have findings."""

    def at(self, rows: Sequence[int]) -> Floats:
        if not rows or not self.picked:
            return np.zeros(0)
        numbers, values = map(np.concatenate, zip(*self.picked, strict=True))
        return np.asarray(values[np.isin(numbers, rows) & ~np.isnan(values)])


class Distributions:
    """Each block gives a smaller sample than the last, and its values weigh more."""

    def __init__(self) -> None:
        self.sampled = False
        self.columns: dict[str, _Column] = {}
        self._draw = np.random.default_rng(0)

    def add(self, checked: CheckedBlock, picked: Positions) -> None:
        if not (rows := checked.rows):
            return
        size = min(rows, math.ceil(_SAMPLE * rows / (checked.start + rows)))
        self.sampled |= size < rows
        drawn = np.sort(self._draw.choice(rows, size, replace=False, shuffle=False))
        for name, values in _numeric_columns(checked, np.r_[drawn, picked]):
            label = checked.scope.label(name)
            column = self.columns.setdefault(label, _Column(name, checked.scope.unit(name)))
            column.sample.append(values[:size])
            column.weights.append(rows / size)
            column.picked.append((picked + checked.start + 1, values[size:]))

    def charts(
        self, summary: Summary, findings: Iterable[Finding]
    ) -> tuple[list[Chart], list[Chart]]:
        """The charts of columns with findings, and of the others."""
        rows, limits = defaultdict[str, list[int]](list), defaultdict[str, set[float]](set)
        for finding in findings:
            for label in {finding["column"], finding["blame"]}:
                rows[label].append(finding["row"])
        for rule in summary.rules.values():
            for name, bounds in rule.bounds.items():
                limits[name].update(filter(math.isfinite, bounds))
        flagged: list[Chart] = []
        others: list[Chart] = []
        for label in sorted(self.columns, key=lambda one: -len(rows[one]))[:_MOST_CHARTS]:
            column = self.columns[label]
            chart = _chart(label, column, sorted(limits[column.name]), column.at(rows[label]))
            if chart:
                (flagged if rows[label] else others).append(chart)
        return flagged, others


def _numeric_columns(checked: CheckedBlock, positions: Positions) -> Iterator[tuple[str, Floats]]:
    typed = checked.scope.columns
    for name, values in typed.items():
        if isinstance(values, Numbers) and not values.is_date:
            yield name, values.take(positions).middle
    if (features := checked.features) is not None:
        undeclared = [name for name in features.columns if name not in typed]
        if undeclared:
            numeric = features[undeclared].select_dtypes("number")
            for label, column in numeric.reindex(positions + checked.start).items():
                yield str(label), column.to_numpy(np.float64, na_value=np.nan)


def _chart(label: str, column: _Column, limits: Sequence[float], flagged: Floats) -> Chart | None:
    values = np.concatenate(column.sample)
    weights = np.repeat(column.weights, [len(piece) for piece in column.sample])
    known = np.abs(values) < HUGE
    if not known.any():
        return None
    values, weights = values[known], weights[known]
    edges = _edges(values, *_bulk(values))
    low, high = edges[0], edges[-1]
    reach = high - low
    near = [limit for limit in limits if low - reach <= limit <= high + reach]
    marks = flagged[(flagged >= low - reach) & (flagged <= high + reach)]
    ends = min([low, *near, *marks]), max([high, *near, *marks])
    notes = [column.unit]
    if limits:
        notes.append(f"limit{'s' * (len(limits) > 1)} {listing(map(number, limits), most=4)}")
    if beyond := sorted({*flagged, values.min(), values.max()} - {*marks}):
        far = [number(value) for value in beyond if not ends[0] <= value <= ends[1]]
        notes += [f"off the scale: {listing(far, most=2)}"] if far else []
    chart = Chart(
        label, x_label=" · ".join(filter(None, notes)), y_label="Rows", height=100, x_range=ends
    )
    chart.histogram(*np.histogram(values, edges, weights=weights))
    for limit in near:
        chart.vertical(limit, tone="ink")
    return chart.marked(flagged, 0, label="Flagged") if len(flagged) else chart


def _edges(values: Floats, low: float, high: float) -> Floats:
    """Rounded readings get equally many steps in each bar, or the bars would look like a comb."""
    steps = np.diff(np.unique(values[(values >= low) & (values <= high)]))
    if len(steps) < 2 or (step := steps.min()) < (high - low) / (8 * _BINS):
        return np.linspace(low, high, _BINS + 1)
    places = round((high - low) / step) + 1
    each = math.ceil(places / _BINS)
    return np.asarray(low + step * (each * np.arange(math.ceil(places / each) + 1) - 0.5))


def _bulk(values: Floats) -> tuple[float, float]:
    """The range without the wild values that would squeeze all others into one bar."""
    first, last = np.quantile(values, [0.05, 0.95], method="nearest")
    if reach := 2 * (last - first):
        values = values[(values >= first - reach) & (values <= last + reach)]
    low, high = float(values.min()), float(values.max())
    margin = 0 if low < high else abs(low) / 10 or 0.5
    return low - margin, high + margin
