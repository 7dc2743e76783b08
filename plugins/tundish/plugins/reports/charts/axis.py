"""Place values along an axis that has round ticks."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tundish.plugins.reports.page import number

Values = NDArray[np.float64]

# Beyond these, the span of an axis or its step cannot be held in a float.
HUGE = 1e300
TINY = 1e-300
ROOM_FOR_CHARACTERS = 30


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are exponents on a log axis. `ticks` maps a value to its label."""

    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def place(self, values: Values) -> Values:
        """From 0 at the low end to 1 at the high end. What lies beyond stays on the edge."""
        if self.log:
            values = np.log10(np.maximum(values, TINY))
        return (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)

    def spaced(self) -> "Axis":
        """Every other tick, if their labels would collide side by side on a narrow chart."""
        if sum(map(len, self.ticks.values())) <= ROOM_FOR_CHARACTERS:
            return self
        return replace(self, ticks=dict(list(self.ticks.items())[::2]))


def linear_axis(values: Values) -> Axis:
    """An axis that covers the finite values, with a margin except at zero."""
    values = np.clip(values[np.isfinite(values)], -HUGE, HUGE)
    if not values.size:
        return Axis(0, 1, {})
    low, high = float(values.min()), float(values.max())
    if high - low <= max(abs(high) * 1e-12, TINY):
        reach = abs(high) / 10 if abs(high) > TINY else 1
        low, high = low and low - reach, high + reach
    step = _round_step((high - low) / 5)
    if (values == np.round(values)).all():
        step = max(step, 1)
    margin = (high - low) * 0.03
    low, high = low and low - margin, high + margin
    ticks = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, {tick: _label(tick) for tick in ticks})


def log_axis(values: Values) -> Axis:
    """An axis that covers the positive values, with ticks at powers of ten where it spans any."""
    values = np.clip(values[np.isfinite(values) & (values > 0)], TINY, HUGE)
    if not values.size:
        return Axis(0, 1, {}, log=True)
    low, high = math.log10(values.min()), math.log10(values.max())
    margin = max((high - low) * 0.03, (1 - (high - low)) / 2)
    low, high = low - margin, high + margin
    powers = range(math.floor(low), math.ceil(high), math.ceil((high - low) / 6))
    ticks = [
        multiple * 10.0**power
        for power in powers
        for multiple in ((1, 2, 5) if high - low < 2.2 else (1,))
        if low <= power + math.log10(multiple) <= high
    ]
    return Axis(low, high, {tick: _label(tick) for tick in ticks}, log=True)


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.9)


def _label(tick: float) -> str:
    """Round thousands and millions are shortened, so that labels fit a narrow chart."""
    if abs(tick) >= 1e9:
        return np.format_float_scientific(tick, precision=13, trim="-").replace(".e", "e")
    if abs(tick) >= 1e6 and tick % 1e5 == 0:
        return f"{tick / 1e6:g}M"
    if abs(tick) >= 1e4 and tick % 1e3 == 0:
        return f"{number(tick / 1e3, 6)}k"
    return number(tick, 14)
