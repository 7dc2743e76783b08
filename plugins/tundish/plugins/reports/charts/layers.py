"""Turn one layer of a chart into an SVG path."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tundish.plugins.reports.charts.axis import Axis, Values
from tundish.plugins.reports.charts.geometry import thin_line, thin_points

Tone = Literal["main", "bad", "good", "warning", "muted", "ink"] | int
"""A colour by its meaning, or the number of a series or cluster (six colours, then they repeat)."""

SERIES_COLOURS = 6
SIDE = 1000
"""Paths are drawn on a square of this side, which the browser stretches over the plot."""


@dataclass(frozen=True)
class Layer:
    """Data, and the function that traces it once it is placed in the unit square."""

    trace: Callable[[Values, Values], str]
    x: Values
    y: Values
    style: str
    tone: Tone
    label: str

    def path(self, across: Axis, up: Axis) -> str:
        return self._element(self.trace(across.place(self.x), 1 - up.place(self.y)))

    def swatch(self) -> str:
        dot, box = "M8 5h.1", "M2 0h12v10H2z"
        shapes = {"points": dot, "marked": dot, "bars": box, "band": box, "intervals": "M8 0v10"}
        return self._element(shapes.get(self.style, "M0 5h16"))

    def _element(self, outline: str) -> str:
        return f'<path class="{self.style} {tone_class(self.tone)}" d="{outline}"/>'


def tone_class(tone: Tone) -> str:
    return f"tone-{tone if isinstance(tone, str) else tone % SERIES_COLOURS}"


def dots(x: Values, y: Values) -> str:
    # A tiny stroke with round caps stays a circle however the plot is stretched.
    kept = thin_points(x, y)
    return "".join(dict.fromkeys(f"M{at}h.1" for at in _pairs(x[kept], y[kept])))


def polyline(x: Values, y: Values) -> str:
    y = np.where(np.isnan(x), np.nan, y)
    kept = thin_line(y)
    x, y = x[kept], y[kept]
    known = ~np.isnan(y)
    joined = np.r_[False, known][:-1][known]
    vertices = zip(_pairs(x[known], y[known]), joined, strict=True)
    return "".join(f"L{at}" if join else f"M{at}h.1" for at, join in vertices)


def segments(x: Values, y: Values) -> str:
    """`x` and `y` have a row per segment and a column per end."""
    known = ~np.isnan(x + y).any(axis=1)
    ends = _pairs(x[known].ravel(), y[known].ravel())
    pieces = (f"M{start} {end}" for start, end in zip(ends[::2], ends[1::2], strict=True))
    return "".join(dict.fromkeys(pieces))


def whiskers(x: Values, y: Values) -> str:
    kept = np.union1d(thin_points(x[:, 0], y[:, 0]), thin_points(x[:, 1], y[:, 1]))
    return segments(x[kept], y[kept])


def boxes(x: Values, y: Values) -> str:
    """`x` and `y` have a row per box, and a column for each of two opposite corners."""
    corners = np.c_[x, y][~np.isnan(x + y).any(axis=1)] * SIDE
    # One row among a million must still show as a bar.
    slight = (corners[:, 2] > corners[:, 3]) & (corners[:, 2] - corners[:, 3] < 8)
    corners[slight, 3] = corners[slight, 2] - 8
    outlines = (f"M{x0:.0f} {y0:.0f}H{x1:.0f}V{y1:.0f}H{x0:.0f}z" for x0, x1, y0, y1 in corners)
    return "".join(dict.fromkeys(outlines))


def _pairs(x: Values, y: Values) -> list[str]:
    return [f"{across:.0f} {down:.0f}" for across, down in (np.c_[x, y] * SIDE).tolist()]
