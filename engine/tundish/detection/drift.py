"""Leaves room for a process that has been seen to drift, so that its next move is not an error."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from tundish.contracts.detector import BLANK, Features, Matrix
from tundish.detection.record import Floats, Positions, Record

LEAST_ROWS = 200
_PERIODS = 20
_LEAST_PERIOD_ROWS = 40
# The share of a column's variation that must lie between periods.
_MOVING = 0.1
_FURTHER_RANGES = 3
_FURTHER_TURNS = 12
_SETTING_VALUES = 5
_BRIEFLY = 0.005
# Just short of a slipped decimal point, which drift never excuses.
_FACTOR = 9


class Drift(Record):
    numbers: Positions
    """The number columns that moved from period to period."""
    low: Floats
    high: Floats
    """How far each may yet move."""
    categories: Positions

    @classmethod
    def fit(cls, rows: Features) -> Self:
        """From rows in order of time."""
        count = min(_PERIODS, len(rows) // _LEAST_PERIOD_ROWS)
        periods = np.arange(len(rows)) * count // len(rows)
        numbers = pd.DataFrame(rows.numbers)
        moving = [at for at in numbers if _moves(numbers[[at]].dropna().rank(), periods)]
        by_period = numbers[moving].groupby(periods)
        levels = by_period.median()
        scatter = (by_period.quantile(0.8) - by_period.quantile(0.2)).median()
        is_setting = (numbers[moving].nunique() <= _SETTING_VALUES) & (scatter == 0)
        # A setting that was tried only briefly is no period's median, but is a level all the same.
        tried = numbers[moving].quantile([_BRIEFLY, 1 - _BRIEFLY], interpolation="nearest")
        low, high = _room(
            levels.min().mask(is_setting, tried.min()).to_numpy(),
            levels.max().mask(is_setting, tried.max()).to_numpy(),
            scatter.to_numpy(),
            settings=is_setting.to_numpy(),
        )
        marks = (
            pd.DataFrame({code: codes == code for code in np.unique(codes)[:50]}, dtype=float)
            for codes in rows.categories.T
        )
        categories = [at for at, marked in enumerate(marks) if _moves(marked, periods)]
        return cls(
            numbers=np.array(moving, dtype=np.intp),
            low=low,
            high=high,
            categories=np.array(categories, dtype=np.intp),
        )

    def forgive(self, rows: Features) -> Features:
        """The rows with blanks wherever drift could explain the value."""
        numbers, categories = rows.numbers.copy(), rows.categories.copy()
        moving = numbers[:, self.numbers]
        numbers[:, self.numbers] = np.where(
            (self.low <= moving) & (moving <= self.high), np.nan, moving
        )
        categories[:, self.categories] = BLANK
        return replace(rows, numbers=numbers, categories=categories)

    def columns(self, like: Features) -> list[str]:
        names = [like.number_names[at] for at in self.numbers]
        return names + [like.category_names[at] for at in self.categories]


def clock(frame: pd.DataFrame) -> np.typing.NDArray[np.float64] | None:
    """Each row's rank in time, by the column of dates that spans the longest, if there is one."""
    dated = (frame[name] for name in frame if frame[name].dtype.kind == "M")
    usable = [column for column in dated if column.nunique() >= 5 and column.isna().mean() < 0.5]
    if not usable:
        return None
    longest = max(usable, key=lambda column: column.max() - column.min())
    return np.asarray(longest.ffill().bfill().rank(), dtype=np.float64)


def _moves(values: pd.DataFrame, periods: Positions) -> bool:
    offsets = values - values.mean()
    between = offsets.groupby(periods[values.index]).transform("mean")
    chance = 3 * periods[-1] / max(len(values), 1)
    return bool((between**2).sum(axis=None) > max(_MOVING, chance) * (offsets**2).sum(axis=None))


def _room(
    lowest: Floats, highest: Floats, scatter: Floats, *, settings: np.typing.NDArray[np.bool_]
) -> Matrix:
    """From the lowest and highest level of each column, and its scatter within a period."""
    reach = scatter + _FURTHER_RANGES * (highest - lowest + 2 * scatter)
    positive = lowest > 0
    # How far someone once turned a setting says little about how far they will turn it next.
    reach = np.where(settings, _FURTHER_TURNS * (highest - lowest), reach)
    floor = np.where(positive, np.minimum(highest / _FACTOR, lowest / 2), -np.inf)
    ceiling = np.where(positive, np.maximum(lowest * _FACTOR, highest * 2), np.inf)
    return np.array([lowest - reach, highest + reach]).clip(floor, ceiling)
