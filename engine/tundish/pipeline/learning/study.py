"""Lays out what can be learned about one target, and deals it into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from tundish.contracts.completer import Examples
from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask, Positions
from tundish.errors import TundishError
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.encoding import Encoder
from tundish.pipeline.learning.target import Target

_MOST_ROWS = 30_000
_FEWEST_COMPOSITIONS = 10
FOLDS = 5


@dataclass(frozen=True)
class Study:
    target: Target
    encoder: Encoder
    rows: Matrix
    veiled: Matrix
    """The same rows, with the blanks of the rows in question. Models are tested on these."""
    blanks: Mask
    """Which of the encoder's columns each row lacks."""
    values: Matrix
    groups: Positions
    """Rows of one group, such as the repeats of a composition, are never split by a fold."""
    unlabelled: Matrix
    unlabelled_groups: Positions
    by_composition: bool

    def examples(self) -> Examples:
        """Veiled copies join in, so that a model learns to do without what will be blank."""
        differs = np.any(self.rows != self.veiled, axis=1)
        return Examples(
            np.concatenate([self.rows, self.veiled[differs]]),
            np.concatenate([self.values, self.values[differs]]),
            self.unlabelled,
            classes=bool(self.target.classes),
        )

    def deal(self, folds: int, random: np.random.Generator) -> list[Positions]:
        """The groups of each fold."""
        groups = random.permutation(np.unique(self.groups))
        return np.array_split(groups, min(folds, len(groups)))

    def split(self, fold: Positions) -> tuple[Self, Self]:
        """What lies outside a fold, and what lies in it."""
        held, waiting = np.isin(self.groups, fold), np.isin(self.unlabelled_groups, fold)
        return self.take(~held, ~waiting), self.take(held, waiting)

    def take(self, labelled: Mask | Positions, unlabelled: Mask | Positions) -> Self:
        return replace(
            self,
            rows=self.rows[labelled],
            veiled=self.veiled[labelled],
            blanks=self.blanks[labelled],
            values=self.values[labelled],
            groups=self.groups[labelled],
            unlabelled=self.unlabelled[unlabelled],
            unlabelled_groups=self.unlabelled_groups[unlabelled],
        )

    def sample(self, most: int, random: np.random.Generator) -> Self:
        """At most so many rows of each kind, in their own proportion as far as that allows."""
        share, sizes = most / len(self.rows), (len(self.rows), len(self.unlabelled))
        kept = (random.permutation(size)[: min(most, round(share * size))] for size in sizes)
        return self.take(*map(np.sort, kept))


def lay_out(
    data: Dataset, target: Target, inputs: Sequence[str], asked: pd.DataFrame | None, seed: int
) -> Study:
    """Prepare to estimate the target for rows like `asked`, from the inputs that those have.

    Without `asked`, the rows will be like the measured ones.
    """
    random = np.random.default_rng(seed)
    frame = data.frame[data.learnable]
    measured = frame[target.name].notna().to_numpy()
    known = frame[measured]
    asked = known if asked is None else asked
    names = [
        name
        for name in inputs
        if name != target.name and known[name].notna().any() and asked[name].notna().any()
    ]
    if not (known[names].nunique() > 1).any():
        raise TundishError(
            f'{data.name}: there is nothing to learn "{target.label}" from. No column that varies'
            " is given both where it is measured and where it is wanted."
        )
    data.require_readable(names)
    veiled = known[names]
    if asked is not known:
        veiled = veiled.mask(_blanks_like(asked[names], known.index, data, random))
    gappy = [name for name in names if asked[name].hasnans]
    encoder = Encoder.fit(known, names, data.categories, gappy)
    rows = encoder.encode(frame)
    groups, by_composition = _groups(data.composition.amounts(frame), rows, measured)
    if len(np.unique(groups[measured])) < FOLDS:
        raise TundishError(
            f'{data.name}: "{target.label}" is measured under fewer than {FOLDS} different'
            " conditions, which is too few to test a model on."
        )
    study = Study(
        target=target,
        encoder=encoder,
        rows=rows[measured],
        veiled=encoder.encode(veiled),
        blanks=known[names].isna().to_numpy(),
        values=target.encode(known[target.name]),
        groups=groups[measured],
        unlabelled=rows[~measured],
        unlabelled_groups=groups[~measured],
        by_composition=by_composition,
    )
    return study.sample(_MOST_ROWS, random)


def _blanks_like(
    asked: pd.DataFrame, known: pd.Index, data: Dataset, random: np.random.Generator
) -> Mask:
    """For each known row, the blanks of a row in question: from its own table, if there is one."""
    models = random.integers(len(asked), size=len(known))
    if len(data.tables) > 1:
        for source in np.unique(data.source[asked.index]):
            own = data.source[known] == source
            models[own] = random.choice(
                np.flatnonzero(data.source[asked.index] == source), own.sum()
            )
    return np.asarray(asked.isna())[models]


def _groups(amounts: Matrix, rows: Matrix, measured: Mask) -> tuple[Positions, bool]:
    if amounts.size:
        groups = alike(amounts)
        if len(np.unique(groups[measured])) >= _FEWEST_COMPOSITIONS:
            return groups, True
    return alike(rows), False


def alike(rows: Matrix) -> Positions:
    """A number for each row, shared by the rows that equal it but for rounding."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(rows.round(6) + 0.0), index=False)
    return np.asarray(pd.factorize(hashes)[0], dtype=np.int64)
