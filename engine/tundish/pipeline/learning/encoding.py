"""Turns input columns into the matrix that completers see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask

_MOST_LABELS = 30
_FEW_LABELS = 15
_OVERSHOOT = 0.25


@dataclass(frozen=True)
class _Number:
    low: float
    high: float
    usual: float
    has_blanks: bool

    @classmethod
    def fit(cls, column: pd.Series, has_blanks: bool) -> Self:
        values = column.dropna().to_numpy(np.float64)
        first, usual, last = np.quantile(values, [0.01, 0.5, 0.99], method="nearest")
        # One sensor code must not flatten the rest of its column.
        room = 3 * (last - first) or np.inf
        low, high = max(values.min(), first - room), min(values.max(), last + room)
        return cls(low, high, usual, has_blanks)

    def encode(self, column: pd.Series) -> Matrix:
        scaled = self._scale(column.fillna(self.usual)).clip(-1, 2)
        if self.low == 0:
            # In an amount, the step from none to a little counts for more than the next one.
            scaled = (scaled + np.sqrt(scaled.clip(0))) / 2
        return np.column_stack([scaled, column.isna()] if self.has_blanks else [scaled])

    def is_strange(self, column: pd.Series) -> Mask:
        return np.abs(self._scale(column) - 0.5) > 0.5 + _OVERSHOOT

    def _scale(self, column: pd.Series) -> Matrix:
        span = self.high - self.low or abs(self.low) or 1
        return (np.asarray(column, dtype=np.float64) - self.low) / span


@dataclass(frozen=True)
class _Category:
    labels: list[Any]
    """Commonest first."""

    def encode(self, column: pd.Series) -> Matrix:
        common = pd.Index(self.labels[:_MOST_LABELS])
        return np.eye(len(common) + 1)[common.get_indexer(column), :-1]

    def is_strange(self, column: pd.Series) -> Mask:
        # Where labels are many, such as grades, a new one is to be expected.
        unseen: Mask = np.asarray(column.notna() & ~column.isin(self.labels))
        return unseen & (len(self.labels) <= _FEW_LABELS)


@dataclass(frozen=True)
class Encoder:
    """Numbers run from 0 to 1 and a category has a column per label. No cell stays blank."""

    columns: dict[str, _Number | _Category]

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        names: Sequence[str],
        categories: Collection[str],
        gappy: Collection[str] = (),
    ) -> Self:
        """A number that is `gappy`, or has blanks, gains a column that marks them."""
        return cls(
            {
                name: _Category(frame[name].value_counts().index.tolist())
                if name in categories
                else _Number.fit(frame[name], name in gappy or frame[name].hasnans)
                for name in names
            }
        )

    def encode(self, frame: pd.DataFrame) -> Matrix:
        # By name, so that the order of a table's columns does not change what a seed draws.
        blocks = [self.columns[name].encode(frame[name]) for name in sorted(self.columns)]
        return np.hstack([np.empty((len(frame), 0)), *blocks])

    def is_strange(self, frame: pd.DataFrame) -> Mask:
        """Rows with a number well past the known range, a label never met, or nothing at all."""
        found = [coder.is_strange(frame[name]) for name, coder in self.columns.items()]
        return np.asarray(np.any(found, axis=0) | frame[list(self.columns)].isna().all(axis=1))

    def emptied(self, rows: Matrix, names: Collection[str]) -> Matrix:
        """Encoded rows as they would be with these columns blank."""
        blank = pd.Series([np.nan])
        blocks = {name: self.columns[name].encode(blank)[0] for name in sorted(self.columns)}
        chosen = np.repeat([name in names for name in blocks], list(map(len, blocks.values())))
        return np.where(chosen, np.concatenate(list(blocks.values())), rows)
