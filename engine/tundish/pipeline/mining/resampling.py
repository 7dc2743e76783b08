"""Runs a balancer: fills the blanks that it must not see, and vets what it returns."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.contracts.balancer import Balanced, Balancer
from tundish.contracts.plugin import answering
from tundish.errors import TundishError
from tundish.pipeline.mining.examples import Examples
from tundish.registry import Choice, installed


def create_balancer(choice: Choice | None, options: Mapping[str, float | None]) -> Balancer | None:
    """The chosen balancer, with those of the options that were given."""
    given = {name: value for name, value in options.items() if value is not None}
    if choice is None or choice == "none":
        if given:
            raise TundishError(f"--{next(iter(given))} needs a balancer. Add --balancer hybrid.")
        return None
    named = {choice: None} if isinstance(choice, str) else choice
    merged = {name: {**(own or {}), **given} for name, own in named.items()}
    balancer: Balancer = installed().create("balancer", merged)
    return balancer


def resample(examples: Examples, balancer: Balancer, seed: int) -> Balanced:
    """The balancer's answer, with the kept rows in table order and the made ones typed alike."""
    rows = examples.rows.fillna(
        {name: _typical(column) for name, column in examples.rows.items() if column.hasnans}
    )
    with answering(balancer):
        answer = balancer.balance(rows, examples.labels.astype(str), seed)
        kept = np.unique(np.asarray(answer.kept, dtype=np.int64))
    made = answer.made if len(answer.made) else rows.iloc[:0]
    if fault := _fault(examples, kept, made, answer):
        raise TundishError(f'The balancer "{balancer.name}" {fault}.')
    made = made[list(rows)].astype(rows.dtypes.to_dict()).reset_index(drop=True)
    return replace(answer, kept=kept, made=made, made_labels=list(answer.made_labels))


def _typical(column: pd.Series) -> object:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.value_counts().index[0]
    return column.mean() if column.count() else 0.0


def _fault(examples: Examples, kept: np.ndarray, made: pd.DataFrame, answer: Balanced) -> str:
    if len(kept) < len(answer.kept):
        return "kept a row twice. A repeated row belongs in `made`, where it is marked as synthetic"
    if len(kept) and not 0 <= kept[0] <= kept[-1] < len(examples.labels):
        return "kept a row that the table does not have"
    if set(made) != set(examples.rows):
        return "made rows whose columns are not those it was given"
    if len(answer.made_labels) != len(made) or not set(answer.made_labels) <= set(examples.sizes):
        return "did not give each row that it made one of the table's classes"
    return ""
