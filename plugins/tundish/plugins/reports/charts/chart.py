"""A chart with two axes, built up layer by layer."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from html import escape
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tundish.plugins.reports.charts import frame, geometry, layers
from tundish.plugins.reports.charts.axis import Axis, Values, linear_axis, log_axis
from tundish.plugins.reports.charts.layers import Layer, Tone

EDGE_TO_EDGE = (-np.inf, np.inf)


@dataclass
class Chart:
    """An inline SVG chart that fills the width it is given. Later layers lie on top.

        Chart("Distance from normal", x_label="Row", y_label="D²", log_y=True)
            .line(rows, scores).horizontal(limit, label="Limit")
            .marked(rows[alarms], scores[alarms], label="Alarm")

    The axes cover every layer. NaN is left out. Infinities, values outside a given range, and
    values of zero or less on a log axis are drawn on the edge. Long series are thinned, keeping
    their extremes and every point that stands apart. A layer with a `label` joins the legend.
    """

    title: str
    _: KW_ONLY
    x_label: str = ""
    y_label: str = ""
    height: int = 200
    """Of the plot, in pixels. About 120 suits a grid of many."""
    log_y: bool = False
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_names: Sequence[str] = ()
    """Short names for the positions 0, 1, 2... in place of numbers. `Ranking` takes long ones."""
    _layers: list[Layer] = field(default_factory=list, init=False, repr=False)
    _diagonal: bool = field(default=False, init=False, repr=False)

    def points(self, x: ArrayLike, y: ArrayLike, *, label: str = "", tone: Tone = "main") -> Self:
        return self._add(layers.dots, x, y, "points", tone, label)

    def marked(self, x: ArrayLike, y: ArrayLike, *, label: str = "", tone: Tone = "bad") -> Self:
        """Larger points, for alarms and the like. They are never thinned in favour of others."""
        return self._add(layers.dots, x, y, "marked", tone, label)

    def line(self, x: ArrayLike, y: ArrayLike, *, label: str = "", tone: Tone = "main") -> Self:
        """Join points in the order given. NaN leaves a gap."""
        return self._add(layers.polyline, x, y, "line", tone, label)

    def bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        *,
        width: ArrayLike = 0.7,
        label: str = "",
        tone: Tone = "main",
    ) -> Self:
        """Upright bars from zero, centred on `x`."""
        middle, half = _floats(x), _floats(width) / 2
        sides = _ends(middle - half, middle + half)
        return self._add(layers.boxes, sides, _ends(0, heights), "bars", tone, label)

    def histogram(
        self, counts: ArrayLike, edges: ArrayLike, *, label: str = "", tone: Tone = "main"
    ) -> Self:
        """Binned values, as in `chart.histogram(*np.histogram(values, 30))`."""
        widths = np.diff(_floats(edges))
        middles = _floats(edges)[:-1] + widths / 2
        return self.bars(middles, counts, width=widths * 0.9, label=label, tone=tone)

    def intervals(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, *, label: str = "", tone: Tone = "main"
    ) -> Self:
        """An upright stroke from `low` to `high` at each `x`."""
        return self._add(layers.whiskers, _ends(x, x), _ends(low, high), "intervals", tone, label)

    def horizontal(self, y: float, *, label: str = "", tone: Tone = "bad") -> Self:
        """A dashed limit across the plot, with its label beside it."""
        return self._limit(y, _ends(*EDGE_TO_EDGE), _ends(y, y), tone, label)

    def vertical(self, x: float, *, label: str = "", tone: Tone = "bad") -> Self:
        """A dashed limit up the plot, with its label beside it."""
        return self._limit(x, _ends(x, x), _ends(*EDGE_TO_EDGE), tone, label)

    def band(
        self,
        *,
        x: tuple[float, float] = EDGE_TO_EDGE,
        y: tuple[float, float] = EDGE_TO_EDGE,
        label: str = "",
        tone: Tone = "good",
    ) -> Self:
        """Shade a range of `x`, of `y`, or of both. An infinite end runs to the edge."""
        return self._add(layers.boxes, _ends(*x), _ends(*y), "band", tone, label)

    def diagonal(self) -> Self:
        """The line y = x. Both axes become linear and take the same range."""
        self._diagonal = True
        corners = _ends(*EDGE_TO_EDGE)
        return self._add(layers.segments, corners, corners, "limit", "muted", "")

    def contour(
        self,
        x: ArrayLike,
        y: ArrayLike,
        grid: ArrayLike,
        level: float,
        *,
        label: str = "",
        tone: Tone = "ink",
    ) -> Self:
        """Where `grid` crosses `level`. It has a row per `y` and a column per `x`, as from
        `np.meshgrid(x, y)`; 60 of each give a smooth curve."""
        ends = geometry.contour(_floats(x), _floats(y), _floats(grid) - level)
        return self._add(layers.segments, *ends, "line", tone, label)

    def __html__(self) -> str:
        title = str(self.title)
        drawn = any(np.any(~np.isnan(layer.x) & ~np.isnan(layer.y)) for layer in self._layers)
        body = '<p class="muted">No values to draw.</p>'
        if drawn:
            y_label = f"{self.y_label} (log scale)" if self.log_y else str(self.y_label)
            body = (
                f'<div class="key"><span class="y-label">{escape(y_label)}</span>'
                f"{frame.legend(self._layers)}</div>"
                f"{frame.plot(title, self._layers, *self._axes(), self.height)}"
                f'<div class="x-label">{escape(str(self.x_label))}</div>'
            )
        return frame.figure(title, body)

    def _axes(self) -> tuple[Axis, Axis]:
        x = _floats(self.x_range or np.concatenate([layer.x.ravel() for layer in self._layers]))
        y = _floats(self.y_range or np.concatenate([layer.y.ravel() for layer in self._layers]))
        if self._diagonal:
            both = linear_axis(np.r_[x, y])
            return both, both
        up = log_axis(y) if self.log_y else linear_axis(y)
        if names := {float(at): str(name) for at, name in enumerate(self.x_names)}:
            return Axis(-0.5, len(names) - 0.5, names), up
        return linear_axis(x).spaced(), up

    def _limit(self, at: float, x: Values, y: Values, tone: Tone, label: str) -> Self:
        return self._add(layers.segments, x, y, "limit", tone, label) if np.isfinite(at) else self

    def _add(
        self,
        trace: Callable[[Values, Values], str],
        x: ArrayLike,
        y: ArrayLike,
        style: str,
        tone: Tone,
        label: str,
    ) -> Self:
        across, up = np.broadcast_arrays(_floats(x), _floats(y))
        self._layers.append(Layer(trace, across, up, style, tone, str(label)))
        return self


def _floats(values: ArrayLike) -> Values:
    return np.atleast_1d(np.asarray(values, dtype=np.float64))


def _ends(start: ArrayLike, end: ArrayLike) -> Values:
    return np.column_stack(np.broadcast_arrays(_floats(start), _floats(end)))
