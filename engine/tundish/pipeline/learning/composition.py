"""Finds the columns that are parts of a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask
from tundish.table.roles import holds_numbers

_TOTALS = (100.0, 1.0)
_SLACK = 0.01
_SAMPLE = 2000


@dataclass(frozen=True)
class Composition:
    parts: list[str]
    total: float | None = None
    """None if they add up to no constant, as when the table leaves out the balance."""

    def amounts(self, frame: pd.DataFrame) -> Matrix:
        return np.nan_to_num(np.asarray(frame.reindex(columns=self.parts), dtype=np.float64))

    def is_whole(self, frame: pd.DataFrame) -> Mask:
        """Where the parts that are given leave no room for another."""
        sums = self.amounts(frame).sum(axis=1)
        return np.asarray(np.isclose(sums, self.total or np.nan, rtol=_SLACK, atol=0))

    def with_absent_parts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Where the given parts make a whole, a part that is blank or has no column is zero."""
        whole = self.is_whole(frame)
        if not whole.any():
            return frame
        parts = frame.reindex(columns=self.parts)
        return frame.assign(**parts.mask(parts.isna() & whole[:, None], 0.0))


def find_composition(frame: pd.DataFrame, declared: Sequence[str] = ()) -> Composition:
    """The declared parts, or else the columns that add up to 100 or to 1."""
    sample = frame.iloc[:: len(frame) // _SAMPLE + 1]
    if declared:
        options = (Composition(list(declared), total) for total in _TOTALS)
        whole = (option for option in options if option.is_whole(sample).mean() > 0.5)
        return next(whole, Composition(list(declared)))
    for total in _TOTALS:
        names = [name for name in sample if _could_be_part(sample[name], total)]
        if len(names) > 1:
            chosen = _adding_up(Composition(names).amounts(sample) / total)
            if chosen.sum() > 1:
                return Composition(np.array(names)[chosen].tolist(), total)
    return Composition([])


def _could_be_part(column: pd.Series, total: float) -> bool:
    if not holds_numbers(column) or column.isna().all():
        return False
    is_flag = set(column.dropna().unique()) == {0, 1} and total == 1
    return not is_flag and bool(column.dropna().between(0, total).mean() > 0.9)


def _adding_up(shares: Matrix) -> Mask:
    """The columns whose sum is 1 in most rows, or none."""
    sound = np.ones(len(shares), bool)
    for _ in range(4):
        # Each pass drops the rows that fit worst, since a few may hold a misprint.
        weights = np.linalg.lstsq(shares[sound], np.ones(sound.sum()))[0]
        misfit = np.abs(shares @ weights - 1)
        sound = misfit <= np.quantile(misfit, 0.85)
    chosen: Mask = weights > 0.5
    for _ in chosen:
        # Least squares is unsure of the small parts, so try each one in and out.
        gap = shares[:, chosen].sum(axis=1, keepdims=True) - 1
        after = np.abs(gap + np.where(chosen, -shares, shares))
        saving = np.mean(np.abs(gap).clip(max=0.1) - after.clip(max=0.1), axis=0)
        if saving.max() <= 1e-12:
            break
        chosen[saving.argmax()] ^= True
    # A trace hardly moves the sum, but its place among the other parts gives it away.
    among = (np.cumsum(chosen) > 0) & (np.cumsum(chosen[::-1])[::-1] > 0)
    chosen |= among & (shares.mean(axis=0) < _SLACK / 4)
    miss = np.quantile(np.abs(shares[:, chosen].sum(axis=1) - 1), 0.7)
    largest_swing = shares[:, chosen].std(axis=0).max(initial=0)
    return chosen & bool(miss <= min(_SLACK, 0.3 * largest_swing + 1e-9))
