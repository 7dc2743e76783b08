"""Plants simulated errors in a typed table."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, Scores
from tundish.errors import TundishError
from tundish.wording import did_you_mean, listing

Damage = Callable[[Scores, Scores, np.random.Generator], Scores]
"""From a row's measurements and their columns' spreads, a wrong value to try for each cell."""


def _offset(values: Scores, spreads: Scores, luck: np.random.Generator) -> Scores:
    steps = luck.uniform(3, 6, len(values)) * spreads
    # A negative amount would give itself away.
    down = (luck.random(len(values)) < 0.5) & ((values > steps) | (values < 0))
    return values + np.where(down, -steps, steps)


def _slip(values: Scores, spreads: Scores, luck: np.random.Generator) -> Scores:
    return np.asarray(values * luck.choice([10, 0.1], len(values)))


# With the share of its row's cells that each kind changes. One cell is always changed.
KINDS: dict[str, tuple[Damage, float]] = {
    "offset": (_offset, 0),
    "slip": (_slip, 0),
    "foreign": (_offset, 0.5),
}


def plant(
    frame: pd.DataFrame, columns: Sequence[str], kinds: Sequence[str], rate: float, seed: int
) -> tuple[pd.DataFrame, NDArray[np.str_]]:
    """A damaged copy, and the kind of error in each row, or "" where there is none."""
    for kind in kinds:
        if kind not in KINDS:
            raise TundishError(
                f'There is no kind of error "{kind}".{did_you_mean(kind, KINDS)}'
                f" The kinds are {listing(KINDS)}."
            )
    luck = np.random.default_rng(seed)
    values = frame[list(columns)].to_numpy(dtype=np.float64, copy=True)
    spreads, digits = frame[list(columns)].std().to_numpy(), _decimals(values)
    planted: dict[int, str] = {}
    for row in luck.permutation(len(frame)).tolist():
        if len(planted) >= max(round(rate * len(frame)), 1):
            break
        kind = kinds[len(planted) % len(kinds)]
        damage, share = KINDS[kind]
        wrong = np.round(damage(values[row], spreads, luck) * 10.0**digits) / 10.0**digits
        # A smaller change could as well be a true value, and no method should be asked to find it.
        fit = luck.permutation(np.flatnonzero(np.abs(wrong - values[row]) >= 2 * spreads))
        if len(cells := fit[: max(int(np.ceil(share * len(fit))), 1)]):
            values[row, cells], planted[row] = wrong[cells], kind
    damaged = frame.copy()
    damaged[list(columns)] = values
    return damaged, np.array([planted.get(row, "") for row in range(len(frame))])


def _decimals(values: Matrix) -> NDArray[np.intp]:
    """The digits that nearly all of a column's values have, so that a planted one looks alike."""
    head = values[:1000]
    longer = [(np.abs(head.round(digits) - head) > 1e-12).mean(axis=0) for digits in range(10)]
    return np.asarray((np.array(longer) > 0.01).sum(axis=0))
