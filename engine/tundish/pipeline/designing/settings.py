"""Tells a table's process settings from its other results, which a candidate cannot choose."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from tundish.contracts.completer import Examples
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.encoding import Encoder
from tundish.pipeline.learning.study import alike
from tundish.pipeline.learning.target import Target

_SAMPLE = 1000
_FEWEST_TO_TELL = 40
_MANY_LABELS = 20
_STANDARD_VALUES = 5
_STANDARD_SHARE = 0.4


def grade_columns(data: Dataset, names: Sequence[str]) -> list[str]:
    """Categories that name the composition or its source, so that a new one has no such label."""
    labelled = (name for name in names if name in data.categories and data.composition.parts)
    many = (name for name in labelled if data.frame[name].nunique() > _MANY_LABELS)
    return [name for name in many if _variety(data, name) < 0.3]


def result_columns(
    data: Dataset, names: Sequence[str], targets: Sequence[Target], seed: int
) -> list[str]:
    """Columns that were measured afterwards.

    A setting either keeps to a few standard values or is chosen freely. A result does neither:
    it takes many values, and follows from the composition and the standard settings. A class is
    a result if it follows from the composition, and no composition is found with two.
    """
    parts, frame = data.composition.parts, data.frame[data.learnable]
    frame = frame.sample(min(len(frame), _SAMPLE), random_state=seed).dropna(axis=1, how="all")
    parts, names = ([name for name in some if name in frame] for some in (parts, names))
    if not parts or len(frame) < _FEWEST_TO_TELL:
        return _by_place(data, frame, names, targets, seed)

    encoded = partial(_encoded, data, frame)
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


def _by_place(
    data: Dataset, frame: pd.DataFrame, names: Sequence[str], targets: Sequence[Target], seed: int
) -> list[str]:
    """With no composition to start from, or few rows, the order of the columns must help.

    Tables give causes first, so a result stands by the targets and follows from what precedes it.
    """
    order = list(frame.columns)
    first = min(order.index(target.name) for target in targets)
    before = [name for name in order[:first] if name in (*names, *data.composition.parts)]
    after = [name for name in names if name not in before]
    if not before or len(frame) < _FEWEST_TO_TELL:
        return after if len(before) > len(after) else []

    def follows(name: str, causes: Sequence[str], share: float) -> bool:
        effect = _encoded(data, frame, [name])[frame[name].notna()]
        left, whole = _unexplained(_encoded(data, frame, causes), effect, seed)
        return bool(left.sum() < share * whole.sum())

    # Where a class ends a machine's log, the readings before it all follow from each other.
    is_measured = not any(target.classes for target in targets)
    results: list[str] = []
    while is_measured and len(before) > 2 * len(results) + 2:
        if before[-1] in data.categories or not _is_varied(frame[before[-1]]):
            break
        if not follows(before[-1], before[:-1], 0.4):
            break
        results.insert(0, before.pop())
    return results + [name for name in after if follows(name, before, 0.6)]


def _encoded(data: Dataset, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(Encoder.fit(frame, names, data.categories).encode(frame), frame.index)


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
