"""Reads from a column of labels which rows are wrong."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.detection.columns import labelled
from tundish.errors import TundishError
from tundish.wording import did_you_mean, listing


def wrong_by_label(column: pd.Series, bad: Sequence[object]) -> tuple[NDArray[np.bool_], list[str]]:
    """The rows whose label is bad, and those labels. Unless stated, it is 1, true or the rarest."""
    codes, labels = labelled(column)
    if len(labels) < 2:
        raise TundishError(f'"{column.name}" must mark some rows as wrong and others as sound.')
    chosen = [str(value) for value in bad]
    if not chosen:
        yes_or_no = labels in (["0", "1"], ["False", "True"])
        chosen = [labels[1 if yes_or_no else int(np.bincount(codes).argmin())]]
    for value in chosen:
        if value not in labels:
            raise TundishError(
                f'"{column.name}" has no label "{value}".{did_you_mean(value, labels)}'
                f" It has {listing(labels)}."
            )
    if set(chosen) == set(labels):
        raise TundishError(f'Every label of "{column.name}" is called bad, so no row is sound.')
    return np.isin(codes, [labels.index(value) for value in chosen]), chosen
