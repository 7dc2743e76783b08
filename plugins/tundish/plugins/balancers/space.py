"""Places rows of numbers and categories in one space, for clustering and neighbours."""

import numpy as np
import pandas as pd

from tundish import Matrix

_MOST_LEVELS = 30


def number_columns(rows: pd.DataFrame) -> list[str]:
    return list(rows.select_dtypes("number").columns)


def embed(rows: pd.DataFrame) -> Matrix:
    """The numbers in standard deviations, then the categories, any two of which are 1 apart."""
    numbers = rows[number_columns(rows)].to_numpy(dtype=np.float64).T
    categories = [rows[name].cat.codes.to_numpy() for name in rows.select_dtypes("category")]
    levels = [np.argsort(-np.bincount(codes), kind="stable")[:_MOST_LEVELS] for codes in categories]
    axes = np.empty((len(numbers) + sum(map(len, levels)), len(rows)))
    for axis, values in zip(axes, numbers, strict=False):
        # Scaled down first, because the square of a wild reading can overflow.
        axis[:] = values / (np.abs(values).max() or 1)
        axis[:] = (axis - axis.mean()) / (axis.std() or 1)
    flags = (codes == level for codes, own in zip(categories, levels, strict=True) for level in own)
    for axis, flag in zip(axes[len(numbers) :], flags, strict=True):
        axis[:] = flag * 0.5**0.5
    return axes.T
