"""What surrounds the layers of a chart: the grid, ticks, labels and legend."""

from collections.abc import Sequence
from html import escape

import numpy as np

from tundish.plugins.reports.charts.axis import Axis
from tundish.plugins.reports.charts.layers import SIDE, Layer, tone_class

DIGIT_WIDTH = 7.5


def figure(title: str, body: str) -> str:
    return f'<figure class="chart"><figcaption>{escape(title)}</figcaption>{body}</figure>'


def plot(title: str, layers: Sequence[Layer], across: Axis, up: Axis, height: int) -> str:
    """Text is placed by percentages, outside the stretched square, so it keeps its size."""
    x_ticks, y_ticks = _placed(across), [(1 - at, label) for at, label in _placed(up)]
    grid = "".join(f"M0 {at * SIDE:.0f}H{SIDE}" for at, _ in y_ticks)
    marks = "".join(f"M{at * SIDE:.0f} {SIDE}v{4 * SIDE // height}" for at, _ in x_ticks)
    margin = max((len(label) for _, label in y_ticks), default=0) * DIGIT_WIDTH + 10
    limits = [layer for layer in layers if layer.style == "limit" and layer.label]
    return "".join(
        [
            f'<div class="plot" style="padding-left:{margin:.0f}px">',
            f'<svg role="img" aria-label="{escape(title)}" height="{height}">',
            f'<svg viewBox="0 0 {SIDE} {SIDE}" preserveAspectRatio="none">',
            f'<path class="gridlines" d="{grid}"/>',
            f'<path class="axis" d="M0 {SIDE}H{SIDE}{marks}"/>',
            *(layer.path(across, up) for layer in layers),
            '</svg><g class="x-ticks" text-anchor="middle">',
            *(_text(label, at, 1, 'dy="18"') for at, label in x_ticks),
            '</g><g class="y-ticks" text-anchor="end">',
            *(_text(label, 0, at, 'dx="-7" dy="4"') for at, label in y_ticks),
            "</g>",
            *(_limit_label(limit, across, up, turn) for turn, limit in enumerate(limits)),
            "</svg></div>",
        ]
    )


def legend(layers: Sequence[Layer]) -> str:
    entries = (
        f'<span><svg aria-hidden="true">{layer.swatch()}</svg>{escape(layer.label)}</span>'
        for layer in layers
        if layer.label and layer.style != "limit" and layer.x.size
    )
    return f'<div class="legend">{"".join(dict.fromkeys(entries))}</div>'


def _placed(axis: Axis) -> list[tuple[float, str]]:
    places = axis.place(np.array(list(axis.ticks), dtype=float))
    return list(zip(places.tolist(), axis.ticks.values(), strict=True))


def _limit_label(limit: Layer, across: Axis, up: Axis, turn: int) -> str:
    (left, right), (y, _) = across.place(limit.x[0]), 1 - up.place(limit.y[0])
    if left != right:
        x, where = 0, 'dx="4" dy="-5"'
    else:
        # Upright limits take turns on three lines, so that close ones stay readable.
        side = 'dx="5"' if left < 0.5 else 'dx="-5" text-anchor="end"'
        x, y, where = left, 0, f'{side} dy="{9 + turn % 3 * 14}"'
    return _text(limit.label, x, y, f'{where} class="limit-label {tone_class(limit.tone)}"')


def _text(text: str, x: float, y: float, attributes: str) -> str:
    return f'<text x="{x:.1%}" y="{y:.1%}" {attributes}>{escape(text)}</text>'
