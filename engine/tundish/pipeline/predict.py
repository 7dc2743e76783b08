"""Predicts properties of new rows from a table of measured ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.completer import Completer
from tundish.contracts.format import Mask
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.model import FORWARD_MODELS
from tundish.pipeline.learning.model import train as train_model
from tundish.pipeline.learning.reconciling import load_together
from tundish.pipeline.learning.sheet import Sheet
from tundish.pipeline.learning.study import lay_out
from tundish.pipeline.learning.target import Kind, Target, find_targets
from tundish.pipeline.returning import indexed_like, publish
from tundish.registry import Choice
from tundish.results.predict import Prediction, PredictResult
from tundish.table.outputs import writer_of
from tundish.wording import count, listing

_TRACE = 0.001


def predict(
    data: Any,
    *,
    train: Any,
    target: str | Sequence[str],
    rules: Any = None,
    completer: Choice | Sequence[Choice] | None = None,
    kind: Kind | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Sequence[str] = (),
    seed: int = 0,
    out: str | Path | None = None,
) -> PredictResult:
    """Predict each target for the rows of `data`, with the model that does best on `train`.

    Only the columns that both tables have are used. Each is a path or a DataFrame.
    """
    if out is not None:
        writer_of(out)
    completers = trials.create(completer or FORWARD_MODELS)
    members = load_together([train, data], rules, sheet, encoding, ignore)
    known, new = (Dataset([member]) for member in members)
    targets = find_targets(known, target, kind)
    used = [*known.inputs, *(one.name for one in targets)]
    new.require_readable(name for name in used if name not in known.categories)
    asked = _in_terms_of(known, new)
    foreign = _has_foreign_part(known, new, asked)

    output = Sheet(new)
    predictions = {}
    for one in targets:
        predictions[one.label] = prediction = _predict(known, one, asked, foreign, completers, seed)
        answers, blank = prediction.answers, new.blank(one.name)
        marks = {"filled": blank, "outside": answers["outside"].to_numpy()}
        written = answers.drop(columns=["outside", "measured"])
        if one.classes:
            # It is the predicted class's probability, so beside a measured class it would mislead.
            written = written[blank]
        output.enter(one, written, blank, marks)

    notes = _notes(known, new, asked, targets)
    table = indexed_like(data, output.typed())
    result = PredictResult(new.name, known.name, table, predictions, notes)
    if out is None:
        return result
    tables = [*known.tables, *new.tables]
    return replace(result, files=publish("predict", result, output.cells, table, out, tables))


def _in_terms_of(known: Dataset, new: Dataset) -> pd.DataFrame:
    """The new rows, with every column of the training table."""
    frame = new.frame.reindex(columns=known.frame.columns)
    parts, conventions = known.composition.parts, known.tables[0].conventions
    if conventions.shares == "fraction" and not (frame[parts] > 1).any(axis=None):
        # With too few parts to add up to 1, nothing in the new rows says that they are fractions.
        frame[parts] *= 100
    return known.composition.with_absent_parts(frame)


def _has_foreign_part(known: Dataset, new: Dataset, asked: pd.DataFrame) -> Mask:
    """New rows with more than a trace of a part that no known composition has."""
    parts, total = known.composition.parts, known.composition.total
    if not total:
        return np.zeros(len(new.frame), bool)
    named = new.frame[[part for part in new.composition.parts if part not in known.frame]]
    # Too few rows to show their own composition still show that the known parts leave a gap.
    has_gap = asked[parts].notna().all(axis=1) & ~known.composition.is_whole(asked)
    return np.asarray(has_gap | (named.sum(axis=1) > _TRACE * total))


def _predict(
    known: Dataset,
    target: Target,
    asked: pd.DataFrame,
    foreign: Mask,
    completers: Sequence[Completer],
    seed: int,
) -> Prediction:
    model = train_model(lay_out(known, target, known.inputs, asked, seed), completers, seed)
    answers = pd.concat(
        fitting.answers(model.estimate(asked[rows])).set_axis(asked.index[rows])
        for rows, fitting in model.by_blanks(asked)
    ).sort_index()
    answers = answers.assign(outside=model.is_outside(asked) | foreign, measured=asked[target.name])
    tested = answers.dropna(subset="measured")
    value, measured = tested["value"], tested["measured"]
    misses = value != measured if target.classes else np.abs(value - measured)
    return Prediction(model.validation, answers, float(misses.mean()) if len(tested) else None)


def _notes(known: Dataset, new: Dataset, asked: pd.DataFrame, targets: list[Target]) -> list[str]:
    notes = [*known.notes, *new.remarks]
    wanted = [target.name for target in targets]
    if unused := [n for n in known.inputs if n not in wanted and asked[n].isna().all()]:
        notes.append(f"Did not use {listing(unused)}, which the new rows do not give.")
    if len(rejected := np.flatnonzero(new.rejected_apart_from([*wanted, *unused])) + 1):
        notes.append(f"The rules reject {count(len(rejected), 'new row')}: {listing(rejected)}.")
    return list(dict.fromkeys(notes))
