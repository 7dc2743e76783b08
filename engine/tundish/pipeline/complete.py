"""Fills in the blank cells of one or more properties."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.confidence import Confidence
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.model import Model, train
from tundish.pipeline.learning.reconciling import load_together
from tundish.pipeline.learning.sheet import Sheet
from tundish.pipeline.learning.study import lay_out
from tundish.pipeline.learning.target import Kind, find_targets
from tundish.pipeline.learning.transfer import check_transfer
from tundish.pipeline.returning import indexed_like, publish
from tundish.registry import Choice
from tundish.results.complete import CompleteResult, Filling
from tundish.table.outputs import writer_of

_DEFAULT = ("cotrain", "extra_trees")


def complete(
    data: Any,
    *more: Any,
    target: str | Sequence[str],
    rules: Any = None,
    completer: Choice | Sequence[Choice] | None = None,
    kind: Kind | None = None,
    max_width: float = 0.7,
    min_probability: float = 0.8,
    repeats: int = 2,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Sequence[str] = (),
    seed: int = 0,
    out: str | Path | None = None,
) -> CompleteResult:
    """Fill the blank cells of each target where the best completer is sure enough.

    `data` is a path, a DataFrame or a list of them, which are stacked. A number is filled if
    its 90% interval spans at most `max_width` of the usual range, and a class if it has at least
    `min_probability`. Whether filling helps is tested `repeats` times.
    """
    if out is not None:
        writer_of(out)
    completers = trials.create(completer or _DEFAULT)
    confidence = Confidence(max_width, min_probability)
    sources = [*(data if isinstance(data, list | tuple) else [data]), *more]
    dataset = Dataset(load_together(sources, rules, sheet, encoding, ignore))
    targets = find_targets(dataset, target, kind)
    gappy = [one for one in targets if dataset.blank(one.name).any()]
    full = [
        f'"{one.label}" has nothing to fill: no cell is blank.'
        for one in targets
        if one not in gappy
    ]
    if not gappy:
        raise TundishError(f"{dataset.name}: {' '.join(full)} For new rows, use `tundish predict`.")

    output, fillings, so_far = Sheet(dataset), {}, dataset.frame
    for one in gappy:
        blank = dataset.blank(one.name)
        asked = dataset.frame[blank]
        model = train(lay_out(dataset, one, dataset.inputs, asked, seed), completers, seed)
        rejected = dataset.rejected_apart_from([one.name])[blank]
        answers, left = _sure_answers(model, confidence, asked, rejected)
        against = _against_rules(dataset, so_far, one.name, answers["value"])
        answers, left["that would break the rules"] = answers[~against], int(against.sum())
        so_far = so_far.fillna({one.name: answers["value"]})
        output.enter(one, answers, blank, {"filled": dataset.frame.index.isin(answers.index)})
        transfer = None
        if repeats > 0 and len(answers):
            transfer = check_transfer(
                model, confidence, repeats=repeats, targets=len(gappy), seed=seed
            )
        fillings[one.label] = Filling(model.validation, len(answers), left, transfer)

    table = indexed_like(sources[0], output.typed())
    result = CompleteResult(dataset.name, table, fillings, [*full, *dataset.notes])
    if out is None:
        return result
    files = publish("complete", result, output.cells, table, out, dataset.tables)
    return replace(result, files=files)


def _sure_answers(
    model: Model, confidence: Confidence, asked: pd.DataFrame, rejected: Mask
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The answers worth writing, and a count of the others by reason."""
    answers, accepted = [], np.zeros(len(asked), bool)
    for rows, fitting in model.by_blanks(asked):
        estimate = model.estimate(asked[rows])
        answers.append(fitting.answers(estimate).set_axis(asked.index[rows]))
        accepted[rows] = confidence.accepts(fitting, estimate)
    obstacles = {
        "in rejected rows": rejected,
        "far outside the measured rows": model.is_outside(asked),
        "too uncertain": ~accepted,
    }
    sure, left = np.ones(len(asked), bool), {}
    for reason, rows in obstacles.items():
        left[reason] = int(np.sum(sure & rows))
        sure &= ~rows
    return pd.concat(answers).sort_index()[sure], left


def _against_rules(dataset: Dataset, frame: pd.DataFrame, name: str, values: pd.Series) -> Mask:
    """Where a value would get its row rejected, as a yield strength above the tensile would."""
    rows = frame.loc[values.index]
    return dataset.passes_rules(rows) & ~dataset.passes_rules(rows.assign(**{name: values}))
