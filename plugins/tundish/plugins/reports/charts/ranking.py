"""Labelled horizontal bars."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from html import escape

from tundish.plugins.reports.charts.frame import figure
from tundish.plugins.reports.charts.layers import Tone, tone_class
from tundish.plugins.reports.page import number


@dataclass(frozen=True)
class Ranking:
    """A bar per label, in the order given, with its value beside it. Long labels wrap.

    Ranking("Failure rate", ["Under the rule", "All rows"], [0.8, 0.1],
            full=1, show=percent, tones=["bad", "muted"])
    """

    title: str
    labels: Sequence[str]
    values: Sequence[float]
    _: KW_ONLY
    full: float = 0
    """The value that fills the width, unless a bar is longer."""
    show: Callable[[float], str] = number
    tones: Sequence[Tone] = ()
    """One per bar."""

    def __html__(self) -> str:
        lengths = [value if math.isfinite(value) else 0 for value in self.values]
        low = min([0, *lengths])
        span = max([self.full, *lengths]) - low or 1
        tones = list(self.tones) or ["main"] * len(lengths)
        rows = "".join(
            f'<span>{escape(str(label))}</span><div><i class="{tone_class(tone)}" '
            f'style="margin-left:{(min(length, 0) - low) / span:.1%};'
            f'width:{abs(length) / span:.1%}"></i></div>'
            f'<span class="number">{escape(self.show(value))}</span>'
            for label, value, length, tone in zip(
                self.labels, self.values, lengths, tones, strict=True
            )
        )
        return figure(str(self.title), f'<div class="ranking">{rows}</div>')
