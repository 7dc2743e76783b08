"""Learns what is usual from trusted history, and saves it as a model."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask
from tundish.detection.fitting import fit_model
from tundish.detection.model_file import save_model
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.pipeline.evaluation.labels import wrong_by_label
from tundish.pipeline.tuning import TRIALS, obstacle_to_tuning, tune, with_false_alarms
from tundish.registry import Choice
from tundish.results.fit import FitResult
from tundish.ruleset.loading import Rules
from tundish.table.outputs import Outputs
from tundish.wording import count, listing


def fit(
    data: Any,
    rules: Rules | None = None,
    *,
    out: str | Path,
    detector: Choice | Sequence[Choice] = (),
    label: str | None = None,
    bad: Sequence[object] = (),
    trials: int = TRIALS,
    false_alarms: float | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    seed: int = 0,
) -> FitResult:
    """Fit the ruleset's detectors, or the named ones, to the rows that pass its rules.

    Args:
        label: A column that marks the faulty rows. They tune the model, and only the rest train it.
        bad: The labels that mean faulty. By default, all but the one that says "sound".
        trials: How many sets of options to try, if there is a `label`.
        false_alarms: The share of normal rows that may be flagged.
    """
    if bad and label is None:
        raise TundishError("--bad names a value of the label column, so it needs --label.")
    plan, out = Plan.of(rules), Path(out)
    detection = (plan.ruleset.spec.detect or Detection()).using(detector)
    detection.plugins()
    if false_alarms is not None:
        detection = with_false_alarms(detection, false_alarms)
    with closing(plan.open(data, sheet, encoding)) as source:
        run = Run(source, plan, ignore=ignore, every_column=True)
        column = None if label is None else run.reader.column(label, source)
        rows, detection = run.training_rows(seed), run.fitted_to(detection)
        tuning, notes, units = None, list(run.reader.notes), run.reader.vocabulary.units
        if column is not None:
            rows, faulty, note = _split_off_label(
                rows, column, [bad] if isinstance(bad, str) else bad
            )
            detection, measured = _without(detection, column), ~rows.index.isin(_unmeasured(run))
            if obstacle := obstacle_to_tuning(faulty[measured], detection):
                note = f"{note} {obstacle}"
            else:
                detection, tuning = tune(
                    rows[measured],
                    faulty[measured],
                    detection,
                    trials=trials,
                    seed=seed,
                    units=units,
                )
            rows, notes = rows[~faulty], [note, *notes]
    model = fit_model(rows, detection, seed=seed, units=units, for_new_rows=True)
    if not model.groups:
        raise TundishError(f"{source.name}: nothing could be learned. {' '.join(model.notes)}")
    with Outputs(out.parent, source.paths) as outputs:
        save_model(
            model,
            outputs.path(out.name),
            ruleset=plan.ruleset.document or None,
            conventions=run.reader.conventions.model_dump(),
        )
    return FitResult(model, out, source.name, len(rows), [*notes, *model.notes], tuning)


def _split_off_label(
    rows: pd.DataFrame, column: str, bad: Sequence[object]
) -> tuple[pd.DataFrame, Mask, str]:
    """The labelled rows, which of them are faulty, and a sentence that says so."""
    labelled = rows[rows[column].notna()]
    faulty, values = wrong_by_label(labelled[column], bad)
    note = f"Faulty, as {column} is {listing(values, 'or')}: {count(int(faulty.sum()), 'row')}."
    if blank := len(rows) - len(labelled):
        note += f" Left out, as it is blank: {count(blank, 'row')}."
    return labelled.drop(columns=column), faulty, note


def _without(detection: Detection, column: str) -> Detection:
    if column in detection.grouping or detection.columns == [column]:
        raise TundishError(f'"{column}" is the label, so the detection cannot be based on it.')
    lists = {"columns": detection.columns, "categories": detection.categories}
    kept = {
        key: [name for name in names if name != column] for key, names in lists.items() if names
    }
    return detection.model_copy(update=kept)


def _unmeasured(run: Run) -> list[int]:
    """The filled and synthetic rows, which may train a model but never test it."""
    return [
        int(position)
        for checked in (run.blocks() if run.reader.marks else ())
        for mark in run.reader.marks
        for position in checked.start + np.flatnonzero(run.reader.marked(checked.block, mark))
    ]
