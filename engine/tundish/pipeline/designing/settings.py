"""Tells a table's process settings from its other results, which a candidate cannot choose."""

from collections.abc import Sequence

import pandas as pd

from tundish.contracts.completer import Examples
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.encoding import Encoder
from tundish.pipeline.learning.study import alike

_SAMPLE = 1000
_MANY_LABELS = 20
_STANDARD_VALUES = 5
_STANDARD_SHARE = 0.4


def grade_columns(data: Dataset, names: Sequence[str]) -> list[str]:
    """Categories that name the composition or its source, so that a new one has no such label."""
    labelled = (name for name in names if name in data.categories and data.composition.parts)
    many = (name for name in labelled if data.frame[name].nunique() > _MANY_LABELS)
    return [name for name in many if _variety(data, name) < 0.3]


def result_columns(data: Dataset, names: Sequence[str], seed: int) -> list[str]:
    """Columns that were measured afterwards.

    A setting either keeps to a few standard values or is chosen freely. A result does neither:
    it takes many values, and follows from the composition and the standard settings. A class is
    a result if it follows from the composition, and no composition is found with two.
    """
    parts, frame = data.composition.parts, data.frame[data.learnable]
    if not parts:
        return []
    frame = frame.sample(min(len(frame), _SAMPLE), random_state=seed).dropna(axis=1, how="all")
    parts, names = ([name for name in some if name in frame] for some in (parts, names))

    def encoded(columns: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame(Encoder.fit(frame, columns, data.categories).encode(frame), frame.index)

    results = []
    if varied := [n for n in names if n not in data.categories and _is_varied(frame[n])]:
        causes = encoded([*parts, *(name for name in names if name not in varied)])
        left, whole = _unexplained(causes, frame[varied].rank(pct=True), seed)
        results += [name for name in varied if left[name] < 0.8 * whole[name]]
    for name in names:
        if name in data.categories and _variety(data, name) < 0.02:
            left, whole = _unexplained(encoded(parts), encoded([name])[frame[name].notna()], seed)
            results += [name] if left.sum() < 0.4 * whole.sum() else []
    return results


def _is_varied(column: pd.Series) -> bool:
    shares = column.value_counts(normalize=True)
    return bool(shares.head(_STANDARD_VALUES).sum() < _STANDARD_SHARE)


def _variety(data: Dataset, name: str) -> float:
    """The share of repeated compositions that come with more than one label."""
    labels = data.frame[name].groupby(alike(data.composition.amounts(data.frame)))
    return float((labels.nunique() > 1).sum() / max((labels.count() > 1).sum(), 1))


def _unexplained(
    causes: pd.DataFrame, effects: pd.DataFrame, seed: int
) -> tuple[pd.Series, pd.Series]:
    """Each effect's squared error on held-out rows: by a model of the causes, and by its mean."""
    rows, effects = causes.loc[effects.index].to_numpy(), effects - effects.mean()
    training = alike(rows) % 3 > 0
    held = effects[~training]
    if not training.any():
        return (held**2).sum(), (held**2).sum()
    examples = Examples(rows[training], effects[training].fillna(0).to_numpy(), rows[:0])
    [completer] = trials.create("extra_trees")
    guesses = trials.try_out(completer, examples, rows[~training], seed).values
    return ((held - guesses) ** 2).sum(), (held**2).sum()
