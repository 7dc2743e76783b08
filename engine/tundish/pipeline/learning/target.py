"""The column to be estimated: numbers or classes, and whether enough of it is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix
from tundish.errors import TundishError
from tundish.pipeline.learning.dataset import Dataset
from tundish.table.roles import holds_numbers
from tundish.wording import count, figure

Kind = Literal["number", "class"]

FEWEST_ROWS = 12
_MOST_CODES = 10
_MOST_CLASSES = 50


@dataclass(frozen=True)
class Target:
    name: str
    label: str
    """As the user wrote it."""
    unit: str
    classes: tuple[Any, ...]
    """Empty for a number."""

    @property
    def class_names(self) -> list[str]:
        return [figure(name) if isinstance(name, float) else str(name) for name in self.classes]

    def encode(self, column: pd.Series) -> Matrix:
        if self.classes:
            return np.asarray(np.eye(len(self.classes))[pd.Index(self.classes).get_indexer(column)])
        return np.asarray(column, dtype=np.float64)[:, None]


def find_targets(data: Dataset, labels: str | Sequence[str], kind: Kind | None) -> list[Target]:
    """One target for each column named, however often it was named."""
    labels = [labels] if isinstance(labels, str) else labels
    if not labels:
        raise TundishError("Name the column to estimate with --target.")
    if kind not in (None, "number", "class"):
        raise TundishError(f'--kind is "number" or "class", not "{kind}".')
    names = {data.column(label): label for label in labels}
    return [_target(data, name, label, kind) for name, label in names.items()]


def _target(data: Dataset, name: str, label: str, kind: Kind | None) -> Target:
    data.require_readable([name])
    known = data.frame[name][data.learnable].dropna()
    place = f'{data.name}: "{label}"'
    if len(known) < FEWEST_ROWS:
        raise TundishError(
            f"{place} is measured in {count(len(known), 'usable row')}, which is too few."
            f" Learning it takes at least {FEWEST_ROWS}."
        )
    levels = sorted(known.unique().tolist())
    if len(levels) == 1:
        raise TundishError(f"{place} is {levels[0]} wherever it is given, so it teaches nothing.")
    unit = data.unit(name)
    if holds_numbers(known):
        coded = len(levels) <= min(_MOST_CODES, len(known) / 4) and not unit
        coded = coded and all(level == round(level) and abs(level) <= 20 for level in levels)
        if kind == "number" or not (kind or coded or name in data.categories):
            data.set_aside_absurd(name)
            return Target(name, label, unit, ())
    else:
        words = known[pd.to_numeric(known.astype(str), errors="coerce").isna()]
        mostly_numbers = len(words) < len(known) / 2 and len(levels) > _MOST_CODES
        if len(words) and (kind == "number" or (mostly_numbers and not kind)):
            raise TundishError(
                f"{place} should hold numbers, but row {words.index[0] + 1} has the text"
                f' "{words.iloc[0]}". Correct it, or give --kind class.'
            )
    if len(levels) > min(_MOST_CLASSES, len(known) / 2):
        raise TundishError(
            f"{place} has {len(levels):,} different values in {count(len(known), 'row')},"
            " which is too many to learn as classes."
        )
    return Target(name, label, unit, tuple(levels))
