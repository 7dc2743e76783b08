"""What a candidate may vary, within which bounds, and how far it then is from a known row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix
from tundish.errors import TundishError
from tundish.pipeline.designing.condition import Condition
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.encoding import Encoder
from tundish.table.headers import split_unit
from tundish.wording import figure

_DIGITS = 3


class Space:
    """Candidates are rows of the inputs, whose index is the known row that each came from."""

    def __init__(
        self, data: Dataset, known: pd.DataFrame, process: list[str], limits: Sequence[Condition]
    ) -> None:
        self.known, self.composition = known, data.composition
        self.parts = data.composition.parts
        self.choices = [name for name in process if name in data.categories]
        self.numbers = [*self.parts, *(name for name in process if name not in self.choices)]
        self.low, self.high = known[self.numbers].min(), known[self.numbers].max()
        for limit in limits:
            self._narrow(limit)
        self._whole = [
            n for n in self.numbers[len(self.parts) :] if (known[n].dropna() % 1 == 0).all()
        ]
        # Less of a part than nearly any known row has would be noise, not a recipe.
        self._traces = known[self.parts][known[self.parts] > 0].quantile(
            0.05, interpolation="lower"
        )
        self._process = Encoder.fit(known, process, data.categories)
        self._scales = [typical_distance(block) for block in self._blocks(known)]

    def place(self, rows: pd.DataFrame) -> Matrix:
        """Coordinates in which two known rows are typically 1 apart, in each of their halves."""
        blocks = zip(self._blocks(rows), self._scales, strict=True)
        return np.hstack([block / scale for block, scale in blocks])

    def series(self, rows: pd.DataFrame) -> pd.Series:
        """The two largest parts, such as Al-Zn."""
        amounts = self.composition.amounts(rows)
        if not self.parts:
            return pd.Series("", rows.index)
        stems = np.array([split_unit(part)[0] for part in self.parts])
        largest = np.argsort(-amounts, axis=1, kind="stable")[
            :, : 2 if self.composition.total else 1
        ]
        return pd.Series(["-".join(names) for names in stems[largest]], rows.index)

    def repair(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Round the numbers, bring them within bounds and let the largest part be the balance."""
        rows = rows.copy()
        rows[self.numbers] = _rounded(rows[self.numbers].to_numpy(np.float64))
        rows[self._whole] = rows[self._whole].round()
        rows[self.parts] = rows[self.parts].mask(rows[self.parts] < self._traces, 0.0)
        rows[self.numbers] = rows[self.numbers].clip(self.low, self.high, axis=1)
        if self.composition.total:
            amounts = self.composition.amounts(rows)
            rest = self.composition.total - amounts.sum(axis=1)
            amounts[np.arange(len(rows)), amounts.argmax(axis=1)] += rest
            rows[self.parts] = amounts.round(10)
        return rows

    def vary(self, rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """Move each row a little towards a known one, and nudge some of its numbers."""
        mates = self._mates(rows, random)
        here, there = (table[self.numbers].to_numpy(np.float64) for table in (rows, mates))
        pull = random.uniform(0, 0.6, (len(rows), 1)) * (random.random(here.shape) < 0.5)
        moved = here + pull * np.nan_to_num(there - here)
        # Amounts change in proportion, so that a part that is absent stays absent.
        size = np.minimum(np.abs(moved), 2 * self.known[self.numbers].std().to_numpy())
        moved += 0.1 * size * random.normal(size=here.shape) * (random.random(here.shape) < 0.4)
        rows = rows.copy()
        rows[self.numbers] = moved
        for name in self.choices:
            rows[name] = rows[name].mask(random.random(len(rows)) < 0.2, mates[name].to_numpy())
        return self.repair(rows)

    def _mates(self, rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        """A known row for each, of its own series if there is one."""
        picks = random.integers(len(self.known), size=len(rows))
        ours, theirs = self.series(rows).to_numpy(), self.series(self.known).to_numpy()
        for series in sorted(set(ours) & set(theirs)):
            kin = np.flatnonzero(theirs == series)
            picks[ours == series] = random.choice(kin, np.sum(ours == series))
        return self.known.iloc[picks]

    def _narrow(self, limit: Condition) -> None:
        for name, low, high in limit.bounds():
            if name not in self.numbers:
                continue
            if low > self.high[name] or high < self.low[name]:
                raise TundishError(
                    f"{limit.expression.quoted} cannot be met. The table and the other limits keep"
                    f" {name} between {figure(self.low[name])} and {figure(self.high[name])}."
                )
            self.low[name], self.high[name] = max(low, self.low[name]), min(high, self.high[name])

    def _blocks(self, rows: pd.DataFrame) -> list[Matrix]:
        return [self.composition.amounts(rows), self._process.encode(rows)]


def typical_distance(rows: Matrix) -> float:
    shuffled = np.random.default_rng(0).permutation(rows)
    return float(np.abs(rows - shuffled).sum(axis=1).mean()) or 1.0


def _rounded(values: Matrix) -> Matrix:
    """To three significant digits, since nobody can melt to more."""
    size = np.floor(np.log10(np.abs(values), where=np.abs(values) > 0, out=np.zeros_like(values)))
    step = 10.0 ** (np.maximum(size, -5) - _DIGITS + 1)
    return np.asarray((np.round(values / step) * step).round(10))
