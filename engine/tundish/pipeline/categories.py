"""Merges the spellings of a category, for the jobs that learn from one."""

from collections.abc import Callable
from unicodedata import normalize

import pandas as pd


def categorical(column: pd.Series, key: Callable[[str], str] = str.lower) -> pd.Series:
    """Texts with one key become their commonest spelling. Expressions ignore case, so must this."""
    column = column.astype("category")
    levels = column.cat.categories
    if levels.dtype != "str" or levels.map(key).is_unique:
        return column
    commonest = {key(level): level for level in column.value_counts().index[::-1]}
    return (
        column.astype(str)
        .map({level: commonest[key(level)] for level in levels})
        .astype("category")
    )


def gist(value: object) -> str:
    """The same for every spelling of a class: 1 and 1.0, OK and ok."""
    return normalize("NFKC", str(value)).strip().lower().removesuffix(".0").removesuffix(".")
