"""Reads from a column of labels which rows are wrong."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.detection.columns import labelled
from tundish.errors import TundishError
from tundish.wording import did_you_mean, listing

_SOUND = {"ok", "pass", "passed", "good", "normal", "sound", "none", "合格", "正常", "良品"}
_NO, _YES = {"0", "false", "no", "n"}, {"1", "true", "yes", "y"}


def wrong_by_label(column: pd.Series, bad: Sequence[object]) -> tuple[NDArray[np.bool_], list[str]]:
    """The rows whose label is bad, and those labels."""
    codes, labels = labelled(column)
    if len(labels) < 2:
        raise TundishError(f'"{column.name}" must mark some rows as wrong and others as sound.')
    chosen = [str(value) for value in bad] or _bad_labels(str(column.name), labels, codes)
    for value in chosen:
        if value not in labels:
            raise TundishError(
                f'"{column.name}" has no label "{value}".{did_you_mean(value, labels)}'
                f" It has {listing(labels)}."
            )
    if set(chosen) == set(labels):
        raise TundishError(f'Every label of "{column.name}" is called bad, so no row is sound.')
    return np.isin(codes, [labels.index(value) for value in chosen]), chosen


def _bad_labels(name: str, labels: list[str], codes: NDArray[np.intp]) -> list[str]:
    """Every label but the one that says "sound". If none does, every one but the commonest."""
    words, sizes = [label.lower() for label in labels], np.bincount(codes[codes >= 0])
    sound = _SOUND.intersection(words) or (_YES if name.lower() in _SOUND else _NO).intersection(
        words
    )
    if not sound and sizes.max() < sizes.sum() / 2:
        raise TundishError(
            f'Say with --bad which labels of "{name}" are faults: {listing(labels)}.'
        )
    sound = sound or {words[sizes.argmax()]}
    return [label for label, word in zip(labels, words, strict=True) if word not in sound]
